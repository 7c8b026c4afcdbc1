"""Writing a file so that a failure leaves what was there before."""

import csv
import os
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from types import SimpleNamespace
from typing import BinaryIO

from limitlaw.errors import LimitlawError

Destination = str | PathLike[str]

#: /dev/stdout may lead to an ordinary file, which is being written and must not be replaced.
_DEVICES = (Path("/dev"), Path("/dev/fd"))


def require_writable(path: Destination, *inputs: Destination) -> None:
    """Refuse, before any long work, a path that cannot be written or that is an input."""
    target = Path(path).expanduser()
    if target.is_dir():
        raise LimitlawError(f"Cannot write {path}: it is a folder.")
    if not target.parent.is_dir():
        raise LimitlawError(f"Cannot write {path}: there is no folder {target.parent}.")
    if target.exists() and any(Path(read).exists() and target.samefile(read) for read in inputs):
        raise LimitlawError(f"{path} is an input, and would be overwritten. Choose another name.")


@contextmanager
def replacing(path: Destination) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` in one step, once it is whole and on disk."""
    require_writable(path)
    target = Path(path).expanduser()
    try:
        if target.parent in _DEVICES or (target.exists() and not target.is_file()):
            with target.open("ab") as device:
                yield device
            return
        target = target.resolve()
        partial = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.partial")
        try:
            with partial.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                partial.chmod(target.stat().st_mode)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise LimitlawError(f"Cannot write {path}: {error.strerror or error}.") from None


def write_text(path: Destination, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="backslashreplace"))


def without_formula(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    runs = re.match(r"\s*[-=+@]|[\t\r]", text) and not re.fullmatch(r"[-+]?[0-9./]+", text)
    return f"'{text}" if runs else text


def csv_text(rows: Iterable[Iterable[object]], delimiter: str = ",") -> str:
    lines = list[str]()
    # The writer quotes a carriage return only if one is part of its own line ending.
    csv.writer(SimpleNamespace(write=lines.append), delimiter=delimiter).writerows(rows)
    return "".join(f"{line[:-2]}\n" for line in lines)
