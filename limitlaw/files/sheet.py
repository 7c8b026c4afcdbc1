"""A table of cells under an optional header, whether it came from a file or from Python."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.dtypes import StringDType
from numpy.typing import NDArray

from limitlaw.errors import LimitlawError
from limitlaw.files.cells import (
    NO_NUMBER,
    Floats,
    Role,
    counted,
    is_whole,
    label_in,
    number_in,
    quoted,
    role_of,
)
from limitlaw.files.source import SHRINK
from limitlaw.runtime.memory import require_memory

#: A row's line in its file, and its cells.
Row = tuple[int, list[str]]

_BYTES_A_CELL = 64
_ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Sheet:
    """Short rows are padded with empty cells. Columns after the last one in use are dropped."""

    text: NDArray[Any]
    #: NaN where a cell is not a number.
    numbers: Floats
    #: For each row: its line in the file, or 0, and how many cells it came with.
    lines: NDArray[np.int64]
    lengths: NDArray[np.int64]
    #: One name for each column.
    header: tuple[str, ...] | None = None
    #: How many cells the header came with.
    header_length: int = 0
    #: Columns that are declared to be text, whatever they look like.
    categorical: frozenset[int] = frozenset()
    #: " " stands for any white space.
    delimiter: str = ","
    #: The rows above the table.
    titles: tuple[Row, ...] = ()
    comments: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, rows: Iterable[Row]) -> "Sheet":
        lines, lengths, pieces = list[int](), list[int](), [np.array([], StringDType())]
        remaining = iter(rows)
        # Packing a few rows at a time keeps a large matrix from ever being Python strings.
        while batch := list(islice(remaining, _ROWS_AT_ONCE)):
            lines += [line for line, _ in batch]
            lengths += [len(cells) for _, cells in batch]
            flat = list(map(str.strip, chain.from_iterable(cells for _, cells in batch)))
            pieces.append(np.array(flat, StringDType()))
        shape = len(lines), max(lengths, default=0)
        require_memory(_BYTES_A_CELL * shape[0] * shape[1], "Reading its cells", SHRINK)
        text, sizes = np.zeros(shape, StringDType()), np.array(lengths, np.int64)
        for start in range(0, len(lines), _ROWS_AT_ONCE):
            batch_rows = slice(start, start + _ROWS_AT_ONCE)
            present = np.arange(shape[1]) < sizes[batch_rows, None]
            text[batch_rows][present] = pieces[1 + start // _ROWS_AT_ONCE]
        used = np.flatnonzero((text != "").any(axis=0))
        text = text[:, : used[-1] + 1 if len(used) else 0]
        numbers = np.vstack([_numbers_in(text[:1]), _numbers_in(text[1:])])
        return cls(text, numbers, np.array(lines, np.int64), sizes)

    @property
    def height(self) -> int:
        return self.text.shape[0]

    @property
    def width(self) -> int:
        return self.text.shape[1]

    @cached_property
    def missing(self) -> NDArray[np.bool_]:
        missing = np.isnan(self.numbers)
        others = self.text[missing]
        missing[missing.copy()] = np.logical_or.reduce([others == word for word in NO_NUMBER])
        return missing

    @cached_property
    def words(self) -> NDArray[np.bool_]:
        """Where a cell is neither a number nor missing."""
        return np.isnan(self.numbers) & ~self.missing

    @cached_property
    def wordy(self) -> NDArray[np.bool_]:
        """The columns that are declared to be text, or have more words than numbers."""
        wordy = self.words.sum(axis=0) > (~np.isnan(self.numbers)).sum(axis=0)
        wordy[list(self.categorical)] = True
        return wordy

    @cached_property
    def roles(self) -> tuple[Role | None, ...]:
        return tuple(map(role_of, self.header)) if self.header else (None,) * self.width

    def having(self, *roles: Role) -> list[int]:
        return [column for column, role in enumerate(self.roles) if role in roles]

    def is_index(self, column: int) -> bool:
        """Whether this is the nameless column in which pandas and R write row names."""
        if self.header is None:
            return False
        name = self.header[column]
        return name in ("", "#", "Unnamed: 0", "...1") and not self.missing[:, column].all()

    def name(self, column: int) -> str:
        return (self.header and self.header[column]) or f"column {column + 1}"

    def labels(self, column: int) -> list[str]:
        """A column as text. Whole numbers lose a needless point: 1.0 is the label 1."""
        cells, numbers = self.text[:, column].tolist(), self.numbers[:, column]
        filled = numbers[self.text[:, column] != ""]
        if column in self.categorical or not is_whole(filled) or (np.abs(filled) > 2**53).any():
            return list(map(label_in, cells))
        pairs = zip(cells, numbers.tolist(), strict=True)
        return [f"{number:.0f}" if "." in cell else cell for cell, number in pairs]

    def full_labels(self, column: int) -> list[str]:
        labels = self.labels(column)
        if "" in labels:
            place = self.place(labels.index(""))
            raise LimitlawError(f"There is no label in {place}, under {self.name(column)}.")
        return labels

    def place(self, row: int) -> str:
        """How a message names a row."""
        label = f" {quoted(self.text[row, 0])}" if self.wordy[0] and self.words[row, 0] else ""
        details = f"line {self.lines[row]}{label and ','}{label}" if self.lines[row] else label[1:]
        return f"row {row + 1}" + (f" ({details})" if details else "")

    def numeric(self, columns: Sequence[int], needed: NDArray[np.bool_] | bool = True) -> Floats:
        """These columns, which must have a number in each cell that is `needed`."""
        block = self.numbers[:, columns]
        if (bad := np.isnan(block) & needed).any():
            row, position = map(int, np.unravel_index(bad.argmax(), bad.shape))
            column = columns[position]
            fault = f"is {quoted(self.text[row, column])}, which is not a number"
            raise LimitlawError(
                f"The entry in {self.place(row)} under {self.name(column)} "
                f"{'is missing' if self.missing[row, column] else fault}."
            )
        return block

    def require_rectangular(self, among: NDArray[np.bool_] | bool = True) -> None:
        """Refuse a row with too few cells, or with more than the others or the header have."""
        considered = np.broadcast_to(among, self.height)
        if not considered.any():
            return
        lengths = np.minimum(self.lengths, self.width)
        if self.header is None:
            # The commonest length is the right one; of two, the one that comes first.
            times = np.bincount(lengths[considered])
            usual = lengths[considered][times[lengths[considered]].argmax()]
        else:
            usual = min(self.width, self.header_length)
        ragged = (lengths < usual) | (self.text[:, usual:] != "").any(axis=1)
        for row in np.flatnonzero(ragged & considered)[:1]:
            raise LimitlawError(
                f"The table is ragged: {self.place(row)} has {counted(lengths[row], 'cell')}, "
                f"and {'the header has' if self.header else 'the others have'} {usual:,}."
                + " Quote any label that has a space."
                * (self.delimiter == " ")
            )

    def headed(self, shift: int = 0) -> "Sheet":
        """This sheet with its first row as the header, moved `shift` columns to the right."""
        names = [""] * shift + [label_in(cell) for cell in self.text[0].tolist()]
        body = {name: getattr(self, name)[1:] for name in ("text", "numbers", "lines", "lengths")}
        length = int(self.lengths[0]) + shift
        return replace(self, header=tuple(names[: self.width]), header_length=length, **body)

    def noted(self, *notes: str) -> "Sheet":
        return replace(self, notes=self.notes + notes)


def _numbers_in(text: NDArray[Any]) -> Floats:
    numbers = np.full(text.shape, np.nan)
    plain = (text != "") & (np.strings.find(text, "_") < 0)
    for column, rows in enumerate(plain.T):
        cells = text[:, column][rows]
        try:
            numbers[rows, column] = cells.astype(np.float64)
        except ValueError:
            numbers[rows, column] = list(map(number_in, cells.tolist()))
    return numbers
