"""Opening a data file, within the stated limits of size, and naming it in errors."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from limitlaw.errors import LimitlawError, TooLarge
from limitlaw.runtime.memory import require_memory

Source = str | PathLike[str]

LARGEST_FILE = 4 << 30
#: For graph6 and GraphML, which NetworkX reads into Python objects.
LARGEST_GRAPH_FILE = 256 << 20
SHRINK = "Use a subsample of the data."

_SPREADSHEETS = (".xls", ".xlsx", ".ods")
_ARCHIVES = (".gz", ".bz2", ".xz", ".zip", ".npz", ".qza")


def suffix_of(path: Source) -> str:
    return Path(path).suffix.lower()


@contextmanager
def naming(path: Source) -> Iterator[None]:
    """Put the file's name before any error about its content."""
    try:
        yield
    except LimitlawError as error:
        raise type(error)(f"{path}: {error}") from None


def read_bytes(path: Source) -> bytes:
    if suffix_of(path) in _SPREADSHEETS:
        raise LimitlawError("Workbooks cannot be read. Save the sheet as CSV in UTF-8.")
    if suffix_of(path) in _ARCHIVES:
        raise LimitlawError("This is an archive. Unpack it, and give the file inside.")
    try:
        file = Path(path).expanduser()
        status = file.stat()
    except (OSError, ValueError, RuntimeError) as error:
        raise _unreadable(error) from None
    if not stat.S_ISREG(status.st_mode):
        raise LimitlawError("This is a folder, a pipe or a device. Give an ordinary file.")
    require_size(status.st_size, LARGEST_FILE)
    require_memory(4 * status.st_size, "Reading it", SHRINK)
    try:
        return file.read_bytes()
    except OSError as error:
        raise _unreadable(error) from None


def _unreadable(error: Exception) -> LimitlawError:
    return LimitlawError(f"Cannot read it: {getattr(error, 'strerror', None) or error}.")


def require_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLarge(f"It is larger than the limit, {limit >> 20:,} MiB. {SHRINK}")


def decoded(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise LimitlawError(f"Line {line} is not UTF-8 text. Save the file as UTF-8.") from None
