"""A table of cells under an optional header, whether it came from a file or from Python."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from limitlaw.errors import LimitlawError, counted, first_true, listed, quoted, suggestion
from limitlaw.files.cells import Flags, Floats, Role, is_word, label_in, role_of
from limitlaw.files.source import SHRINK
from limitlaw.files.texts import Texts, chosen, matching, numbers_in, texts_of, trimmed
from limitlaw.runtime.memory import require_memory
from limitlaw.structures.construct import ROUNDED, are_long, is_rounded

#: A row's line in its file, and its cells.
Row = tuple[int, list[str]]


@dataclass(frozen=True, eq=False)
class Sheet:
    """Blank lines, and blank columns on either side, are dropped."""

    #: The first is empty, and stands for every cell that a short row lacks.
    cells: Texts
    #: Each row's line in its file, or 0.
    lines: Any
    #: By row and column: its place in `cells`, its number or NaN, if it is a word, if it has text.
    places: Any
    numbers: Floats
    words: Flags
    filled: Flags
    header: tuple[str, ...] | None = None
    #: Columns that are declared to be text, whatever they look like.
    categorical: frozenset[int] = frozenset()
    #: " " stands for any white space.
    delimiter: str = ","
    titles: tuple[Row, ...] = ()
    comments: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, cells: Texts, lengths: Any, lines: Any) -> "Sheet":
        columns, starts = np.arange(lengths.max(initial=0)), 1 + np.cumsum(lengths) - lengths
        require_memory(48 * len(lengths) * len(columns), "Reading its cells", SHRINK)
        cells = pa.concat_arrays([texts_of([""]), trimmed(cells)])
        shape, even = (len(lengths), len(columns)), (lengths == len(columns)).all()
        places = np.arange(1, len(cells)).reshape(shape) if even else starts[:, None] + columns
        if not even:
            places[columns >= lengths[:, None]] = 0
        filled = np.from_dlpack(pc.binary_length(cells)) > 0
        numbers, words, margin = np.full(len(cells), np.nan), *np.zeros((2, len(cells)), bool)
        # The first row and column often have words, and the rest is quick to convert without them.
        margin[places[:1]] = True
        margin[places[:, :1]] |= len(places) > 1 and is_word(cells[starts[-1]].as_py())
        for part in (filled & margin, filled & ~margin):
            numbers[part], words[part] = numbers_in(chosen(cells, part))
        grids: list[Any] = [
            x[1:].reshape(shape) if even else x[places] for x in (numbers, words, filled)
        ]
        sheet = cls(cells, lines, places, *grids)
        if filled[1:].all():
            return sheet
        rows, used = sheet.filled.any(axis=1) | (lines == 0), np.flatnonzero(sheet.filled.any(0))
        span = slice(used[0], used[-1] + 1) if len(used) else slice(0)
        return sheet[slice(None) if rows.all() else rows, span]

    @classmethod
    def of_rows(cls, rows: Iterable[Row]) -> "Sheet":
        lines, lengths, pieces, remaining = list[int](), list[int](), [texts_of([])], iter(rows)
        while batch := list(islice(remaining, 256)):
            lines += [line for line, _ in batch]
            lengths += [len(cells) for _, cells in batch]
            pieces.append(texts_of([cell for _, cells in batch for cell in cells]))
        return cls.of(pa.concat_arrays(pieces), np.array(lengths, int), np.array(lines, int))

    def __getitem__(self, at: tuple[Any, Any]) -> "Sheet":
        grids = {name: getattr(self, name)[at] for name in ("places", "numbers", "words", "filled")}
        return replace(self, lines=self.lines[at[0]], **grids)

    def headed(self, shift: int = 0) -> "Sheet":
        """This sheet with its first row as the header, moved `shift` columns to the right."""
        names = [""] * shift + [label_in(cell) for cell in self.texts(0).to_pylist()]
        return replace(self[1:, :], header=tuple(names[: self.width]))

    def noted(self, *notes: str) -> "Sheet":
        return replace(self, notes=self.notes + notes)

    @property
    def height(self) -> int:
        return self.places.shape[0]

    @property
    def width(self) -> int:
        return self.places.shape[1]

    def texts(self, rows: Any = slice(None), columns: Any = slice(None)) -> Texts:
        return chosen(self.cells, self.places[rows, columns])

    def cell(self, row: int, column: int) -> str:
        return self.cells[self.places.item(row, column)].as_py()

    def matches(self, column: int, pattern: str) -> Flags:
        return matching(self.texts(columns=column), pattern)

    def labels(self, column: int) -> list[str]:
        return list(map(label_in, self.texts(columns=column).to_pylist()))

    def full_labels(self, column: int) -> list[str]:
        if (row := first_true(~self.filled[:, column])) is not None:
            raise LimitlawError(
                f"There is no label in {self.place(row)}, under {self.name(column)}."
            )
        return self.labels(column)

    @cached_property
    def missing(self) -> Flags:
        return np.isnan(self.numbers) & ~self.words

    @cached_property
    def wordy(self) -> Flags:
        """The columns that are declared to be text, or have more words than numbers."""
        wordy = np.asarray(self.words.any(axis=0))
        wordy[wordy] = self.words[:, wordy].sum(0) > (~np.isnan(self.numbers[:, wordy])).sum(0)
        wordy[list(self.categorical)] = True
        return wordy

    @cached_property
    def roles(self) -> tuple[Role | None, ...]:
        return tuple(map(role_of, self.header)) if self.header else (None,) * self.width

    def having(self, *roles: Role) -> list[int]:
        return [column for column, role in enumerate(self.roles) if role in roles]

    @cached_property
    def indexed(self) -> bool:
        """Whether the first column is the nameless one in which pandas and R write row names."""
        nameless = self.header is not None and self.header[:1] in [
            ("",),
            ("#",),
            ("Unnamed: 0",),
            ("...1",),
        ]
        return nameless and not self.missing[:, 0].all()

    def name(self, column: int) -> str:
        return (self.header and self.header[column]) or f"column {column + 1}"

    def column(self, key: str) -> int:
        """The column with this name, or else with this number from 1."""
        names, key = self.header or (), label_in(key)
        for keys in (names, map(str, range(1, self.width + 1))):
            if len(found := [k for k, name in enumerate(keys) if name == key]) == 1:
                return found[0]
        known = f"{listed(names) or f'1 to {self.width}'}.{suggestion(key, names)}"
        raise LimitlawError(f"There is no single column {quoted(key)}; they are {known}")

    def place(self, row: int) -> str:
        """How a message names a row."""
        details = [f"line {self.lines[row]}"] if self.lines[row] else []
        if self.wordy[0] and self.words[row, 0]:
            details.append(quoted(self.cell(row, 0)))
        return f"row {row + 1} ({', '.join(details)})" if details else f"row {row + 1}"

    def numeric(self, columns: Sequence[int], needed: Flags | bool = True) -> Floats:
        """These columns, which must have a number in each cell that is `needed`."""
        block = self.numbers.take([*columns], axis=1)
        if (at := first_true(np.isnan(block) & needed)) is not None:
            row, column = at // len(columns), columns[at % len(columns)]
            fault = f"is {quoted(self.cell(row, column))}, which is not a number"
            raise LimitlawError(
                f"The entry in {self.place(row)} under {self.name(column)} "
                f"{'is missing' if self.missing[row, column] else fault}."
            )
        for (row, axis), number in self.long_integers(columns).items():
            if is_rounded(number):
                cell = f"under {self.name(columns[axis])} in row {row + 1}"
                raise LimitlawError(f"The entry {cell} is {number}, {ROUNDED}")
        return block

    def long_integers(self, columns: Sequence[int]) -> dict[tuple[int, int], int]:
        """The whole numbers from 2^53 on, by their row and their place among these columns."""
        if not (long := are_long(self.numbers.take([*columns], axis=1))).any():
            return {}
        rows, axes = long.nonzero()
        cells = self.texts(rows, np.array(columns, int)[axes])
        whole = matching(cells, r"^[-+]?\d{1,400}(\.0*)?$")
        numbers = (int(cell.partition(".")[0]) for cell in chosen(cells, whole).to_pylist())
        return dict(zip(zip(rows[whole], axes[whole], strict=True), numbers, strict=True))

    def require_rectangular(self, among: Flags | bool = True) -> None:
        """Refuse a row with too few cells, or with more than the others or the header have."""
        considered = np.broadcast_to(among, self.height)
        if not considered.any() or (self.places.all() and all((self.header or ())[-1:])):
            return
        lengths = np.count_nonzero(self.places, axis=1)
        # The commonest length is the right one; of two, the one that comes first.
        usual = lengths[considered][np.bincount(lengths[considered])[lengths[considered]].argmax()]
        if self.header is not None:  # a last column without a name is for labels only
            named = max((k + 1 for k, name in enumerate(self.header) if name), default=0)
            usual = self.width if self.wordy[-1] and usual == self.width else named
        ragged = (lengths < usual) | self.filled[:, usual:].any(axis=1)
        if (row := first_true(ragged & considered)) is not None:
            advice = " Quote any label that has a space." if self.delimiter == " " else ""
            raise LimitlawError(
                f"The table is ragged: {self.place(row)} has {counted(lengths[row], 'cell')}, "
                f"and {'the header has' if self.header else 'the others have'} {usual:,}.{advice}"
            )
