"""The file that `estimate --out` keeps: JSON with a checksum, replaced whole, with one writer."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from limitlaw.errors import LimitlawError, TooLarge, require_integer
from limitlaw.files.saving import Destination, require_writable, write_text
from limitlaw.version import __version__

TYPE, FORMAT = "limitlaw-estimate", 1
LARGEST_FILE = 1 << 29

#: The value of each parameter: a number, or text such as "1/3".
Setting = Mapping[str, float | str]


@dataclass(frozen=True)
class Record:
    """The raw counts of one row."""

    n: int
    parameters: Setting
    #: With the parameters filled in. It names the random stream.
    model: str
    route: str | None
    wanted: int
    drawn: int
    #: Pairs of a value and how often it came, ascending. False is 0 and true is 1.
    values: tuple[tuple[float, int], ...]
    #: The least and greatest value that a term can have; None where unknown.
    bounds: tuple[float | None, float | None]

    @property
    def samples(self) -> int:
        return sum(times for _, times in self.values)

    @property
    def place(self) -> tuple[int, frozenset[tuple[str, float | str]]]:
        return self.n, frozenset(self.parameters.items())


@dataclass(frozen=True)
class Checkpoint:
    sentence: str
    model: str
    given: str | None
    where: str | None
    seed: int
    sampler_version: int
    #: A digest of what the texts above meant, for the first row.
    fingerprint: str
    numeric: bool
    notes: tuple[str, ...]
    rows: tuple[Record, ...]


def _checksum(content: Mapping[str, Any]) -> str:
    text = json.dumps(content, sort_keys=True, separators=(",", ":"), allow_nan=False)
    return hashlib.sha256(text.encode()).hexdigest()


def write_checkpoint(path: Destination, checkpoint: Checkpoint) -> None:
    heading = {"type": TYPE, "format": FORMAT, "version": __version__}
    content = {**heading, **vars(checkpoint), "rows": [vars(row) for row in checkpoint.rows]}
    write_text(path, json.dumps({**content, "checksum": _checksum(content)}) + "\n")


def read_checkpoint(path: Destination) -> Checkpoint:
    content = _json_in(path)
    if not isinstance(content, dict) or content.get("type") != TYPE:
        raise LimitlawError(f"{path} was not saved by estimate --out. Name another file.")
    if content.get("format") != FORMAT:
        raise LimitlawError(
            f"{path} has format {content.get('format')!r}, and this release reads format "
            f"{FORMAT}. Upgrade limitlaw, or name another file."
        )
    try:
        if content.pop("checksum") == _checksum(content):
            return _checkpoint_of(content)
    except (KeyError, TypeError, ValueError, OverflowError):
        pass
    raise LimitlawError(
        f"{path} is damaged: it has changed since it was saved. Restore it, or name another file."
    )


def _json_in(path: Destination) -> Any:
    file = Path(path).expanduser()
    try:
        if file.stat().st_size > LARGEST_FILE:
            raise TooLarge(f"{path} is larger than a saved estimate may be, 512 MiB.")
        text = file.read_bytes() if file.is_file() else b"null"
    except OSError as error:
        raise LimitlawError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise LimitlawError(
            f"{path} is damaged, or was not saved by estimate --out: it is not whole JSON. "
            "Restore it, or name another file."
        ) from None


def _checkpoint_of(content: dict[str, Any]) -> Checkpoint:
    rows = tuple(_record_of(Record(**row)) for row in content["rows"])
    if not rows:
        raise ValueError("no rows")
    fields = {name: content[name] for name in Checkpoint.__annotations__}
    seed, notes = require_integer("seed", content["seed"], 0), tuple(content["notes"])
    return Checkpoint(**{**fields, "seed": seed, "notes": notes, "rows": rows})


def _record_of(raw: Record) -> Record:
    values = tuple((float(value), require_integer("times", t, 1)) for value, t in raw.values)
    low, high = (None if end is None else float(end) for end in raw.bounds)
    return Record(
        require_integer("n", raw.n, 0),
        dict(raw.parameters),
        raw.model,
        raw.route,
        require_integer("wanted", raw.wanted, 1),
        require_integer("drawn", raw.drawn, sum(times for _, times in values)),
        values,
        (low, high),
    )


@contextmanager
def sole_writer(path: Destination) -> Iterator[Checkpoint | None]:
    """Hold the file's lock, and give what is saved there. A killed holder leaves it free."""
    from filelock import FileLock, Timeout

    require_writable(path)
    target = Path(path).expanduser().resolve()
    if target.exists():
        read_checkpoint(path)  # a stranger's file does not even get a lock beside it
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(target.with_name(f".{target.name}.lock"), timeout=0))
        except Timeout:
            raise LimitlawError(
                f"Another run is writing {path}. Let it end, or name another file."
            ) from None
        except OSError as error:
            raise LimitlawError(f"Cannot write {path}: {error.strerror}.") from None
        yield read_checkpoint(path) if target.exists() else None
