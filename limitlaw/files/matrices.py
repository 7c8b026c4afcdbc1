"""Distance matrices: square or triangular, with or without labels, and PHYLIP."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from limitlaw.errors import LimitlawError, suggestion
from limitlaw.files.cells import Floats, Role, counted, counts_rows, is_number, left_out, quoted
from limitlaw.files.sheet import Row, Sheet
from limitlaw.structures import construct
from limitlaw.structures.structure import Structure

Labels = Sequence[str] | None


def label_column(sheet: Sheet) -> int | None:
    """Where a matrix has its row labels."""
    if not sheet.width:
        return None
    extra = sheet.width == sheet.height + 1
    after_index = sheet.header[2:] if sheet.header and sheet.is_index(0) else ()
    if after_index and set(after_index) == {*sheet.labels(1)}:
        return 1  # pandas has numbered rows that had labels already
    if sheet.wordy[0] or sheet.is_index(0):
        return 0
    if sheet.header and extra and (sheet.roles[0] or set(sheet.header[1:]) == {*sheet.labels(0)}):
        return 0 if sheet.roles[0] is not Role.COORDINATE else None
    if sheet.wordy.any() and (sheet.header or sheet.wordy[-1]):
        return int(sheet.wordy.argmax())
    numbered = extra and sheet.height > 2 and counts_rows(sheet.numbers[:, 0])
    return 0 if numbered and not sheet.numbers[:, 1:].diagonal().any() else None


def entry_columns(sheet: Sheet) -> list[int]:
    """The columns of a matrix's entries: all but its labels, and any remarks after them."""
    labels = label_column(sheet)
    first = int(labels == 1 and sheet.is_index(0))
    columns = [column for column in range(first, sheet.width) if column != labels]
    if sheet.header and len(columns) > sheet.height:
        return [k for k in columns if not np.isnan(sheet.numbers[:, k]).all()] or columns
    return columns


def names_its_rows(sheet: Sheet) -> bool:
    """Whether most of the header repeats the row labels, as only a matrix's does."""
    if sheet.header is None or (column := label_column(sheet)) is None:
        return False
    names = [name.casefold() for k, name in enumerate(sheet.header) if k != column]
    labels = {label.casefold() for label in sheet.labels(column)}
    if all(map(is_number, names)) and (len(names) != sheet.height or len(names) < 2):
        return False  # pandas numbers both the rows and the columns of any table
    return 2 * sum(name in labels for name in names) > len(names)


def is_mostly_symmetric(block: Floats) -> bool:
    """Pairs of zeros do not count, since any sparse table has them."""
    compared = np.triu((block != 0) | (block.T != 0), 1)
    with np.errstate(all="ignore"):
        agreeing = np.isclose(block, block.T, rtol=1e-3) & compared
    return bool(2 * agreeing.sum() > compared.sum())


def looks_like_matrix(block: Floats) -> bool:
    """Whether these numbers are a distance or similarity matrix, even a damaged one."""
    size = min(block.shape)
    corner = block[:size, :size]
    symmetric = is_mostly_symmetric(corner)
    if block.shape == corner.shape:
        constant = size > 2 and (corner.diagonal() == corner[0, 0]).all()
        return (
            symmetric
            or bool(constant)
            or any(2 * (corner.diagonal() == x).sum() > size for x in (0, 1))
        )
    if size < 3:
        return False
    if symmetric and (size > 3 or (corner.diagonal() == corner[0, 0]).all()):
        return True
    # With a row or a column lost, the zeros of the diagonal still run down and to the right.
    zeros = np.argwhere(block == 0)
    near = max(block.shape) - size <= 2 and len(zeros) == size
    return near and bool((np.diff(zeros, axis=0) > 0).all())


def square(sheet: Sheet) -> tuple[Floats, Labels, tuple[str, ...]]:
    """A square table's entries, with its columns in the order of its rows; labels; and notes."""
    sheet.require_rectangular()
    at, columns = label_column(sheet), entry_columns(sheet)
    entries = sheet.numeric(columns)
    labels = None if at is None else sheet.full_labels(at)
    names = None if sheet.header is None else [sheet.header[column] for column in columns]
    notes = left_out([sheet.name(k) for k in sorted({*range(sheet.width)} - {*columns, at})])
    if labels is not None and names is not None:
        entries, matched_labels, matching = matched(entries, labels, names)
        return entries, matched_labels, notes + matching
    if len(columns) != sheet.height:
        unlabelled = labels is None and names is None and abs(len(columns) - sheet.height) == 1
        raise LimitlawError(
            f"A matrix is square, and this has {counted(sheet.height, 'row')} and "
            f"{counted(len(columns), 'column')} of numbers."
            + " Labels that are numbers must head both rows and columns."
            * unlabelled
        )
    return entries, names if labels is None else labels, notes


def matched(
    entries: Floats, rows: Sequence[str], columns: Sequence[str]
) -> tuple[Floats, Sequence[str], tuple[str, ...]]:
    """The entries with their columns matched to their rows by label; the labels; and notes."""
    construct.checked_labels(rows, len(rows))
    if len(rows) == len(columns) and set(rows) != set(columns):
        if _are_positions(rows):
            return entries, rows if _are_positions(columns) else columns, ()
        if _are_positions(columns):
            return entries, rows, ()
    keys, names = list(rows), list(columns)
    if set(keys) != set(names) and len({*map(_loosely, rows)}) == len(rows):
        keys, names = list(map(_loosely, rows)), list(map(_loosely, columns))
    position, known = dict[str, int](), set(keys)
    for column, name in enumerate(names):
        if position.setdefault(name, column) != column:
            raise LimitlawError(f"The label {quoted(columns[column])} heads two columns.")
    for key, label in zip(keys, rows, strict=True):
        if key not in position:
            spare = [columns[at] for name, at in position.items() if name not in known]
            raise LimitlawError(
                f"The row {quoted(label)} has no column with its label." + suggestion(label, spare)
            )
    for name, column in position.items():
        if name not in known:
            raise LimitlawError(f"The column {quoted(columns[column])} has no row with its label.")
    if keys == names:
        return entries, rows, ()
    order = [position[key] for key in keys]
    return entries[:, order], rows, ("The columns were matched to the rows by label.",)


def _loosely(label: str) -> str:
    """A label without what R's `make.names` or a change of case would alter."""
    return re.sub(r"^x(?=\d)", "", re.sub(r"[\W_]", ".", label.casefold()))


def _are_positions(labels: Sequence[str]) -> bool:
    """The names that pandas and R give when there are none."""
    return any(
        all(label == f"{prefix}{position}" for position, label in enumerate(labels, first))
        for prefix, first in [("", 0), ("", 1), ("V", 1), ("X", 1)]
    )


def read_square(sheet: Sheet) -> Structure:
    entries, labels, notes = square(sheet)
    form = f"Read as a square matrix{' with labels' * (labels is not None)}."
    return construct.distances(entries, labels).noted(form, *sheet.notes, *notes)


def from_condensed(vector: Floats) -> Floats:
    """The square matrix of a vector in the order of SciPy's `pdist`."""
    size = (1 + math.isqrt(1 + 8 * len(vector))) // 2
    if size * (size - 1) // 2 != len(vector):
        raise LimitlawError(
            f"A condensed vector has n(n-1)/2 entries, and this has {len(vector):,}."
        )
    return mirrored(vector, ~np.tri(size, dtype=bool))


def mirrored(values: Floats, half: NDArray[np.bool_]) -> Floats:
    """The symmetric matrix that has these values, row by row, where `half` is true."""
    entries = np.zeros(half.shape)
    entries[half] = values
    return np.where(half, entries, entries.T)


def phylip_sheet(lines: Sequence[str]) -> Sheet | None:
    """The rows of a PHYLIP file, which starts with their number; None for any other file."""
    filled = ((at + 1, line) for at, line in enumerate(lines) if line.strip())
    count = re.fullmatch(r"\s*([0-9]{1,9})\s*", next(filled, (0, ""))[1])
    if count is None or not (body := list(filled)):
        return None
    size, first = int(count[1]), body[0][1].split()
    named = not is_number(first[0])
    if re.search("[,;]", body[0][1]) or not (named or len(body) == size > 1):
        return None
    rows = _phylip_rows(body, size, named, strict=False)
    if not _is_phylip(rows, size):
        strict = _phylip_rows(body, size, named, strict=True)
        if not named:
            return None
        rows = strict if _is_phylip(strict, size) else rows
    if not named and len(first) == 2:
        return None  # a triangle without labels, whose first entry happens to count its rows
    if len(rows) != size:
        raise LimitlawError(f"The first line promises {size:,} rows, and there are {len(rows):,}.")
    sheet = replace(Sheet.of(rows), delimiter=" ", categorical=frozenset([0]))
    return sheet.noted("The file is in PHYLIP format.")


def _phylip_rows(
    body: Sequence[tuple[int, str]], size: int, named: bool, *, strict: bool
) -> list[Row]:
    """A strict name fills ten characters, and may have spaces. Long rows may be wrapped."""
    rows = list[Row]()
    for number, line in body:
        cells = line.split()
        if rows and named and len(body) > size and is_number(cells[0]):
            rows[-1][1].extend(cells)
        else:
            rows.append((number, [line[:10], *line[10:].split()] if strict else cells))
    return rows


def _is_phylip(rows: Sequence[Row], size: int) -> bool:
    counts = [len(cells) - 1 for _, cells in rows]
    if len(counts) != size or not all(is_number(c) for _, cells in rows for c in cells[1:3]):
        return False
    triangles = [[*range(size)], [*range(1, size + 1)]]
    return counts == [size] * size or counts in triangles or counts[::-1] in triangles
