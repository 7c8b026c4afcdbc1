"""Half of a distance matrix: lower or upper, with or without its diagonal and its labels."""

import numpy as np
from numpy.typing import NDArray

from limitlaw.errors import LimitlawError
from limitlaw.files.cells import Floats, counted, label_in, listed
from limitlaw.files.matrices import mirrored
from limitlaw.files.sheet import Sheet
from limitlaw.structures import construct
from limitlaw.structures.structure import Structure


def _first_entry(sheet: Sheet) -> int:
    """1 if the first column has labels, and else 0."""
    return int(sheet.width > 0 and (sheet.wordy[0] or sheet.is_index(0)))


def _counts(sheet: Sheet) -> NDArray[np.int64]:
    return (~sheet.missing[:, _first_entry(sheet) :]).sum(axis=1)


def slope(sheet: Sheet) -> int:
    """1 for a lower triangle and -1 for an upper one, even with a damaged row; otherwise 0."""
    counts = _counts(sheet)
    if sheet.wordy[1:].any():
        return 0
    if sheet.height < 2:  # one distance, between two elements
        return int(sheet.header is None and counts.sum() == 1 and sheet.numbers[0, -1] > 0)
    for step in (1, -1):
        lengths = counts[::step] - np.arange(sheet.height)
        if max((lengths == shortest).sum() for shortest in (0, 1)) > max(1, 2 * sheet.height / 3):
            return step
    return 0


def read_triangle(sheet: Sheet, *, insisted: bool) -> Structure:
    """`insisted` says that the user called it distances, and so no similarities."""
    step, start, counts = slope(sheet), _first_entry(sheet), _counts(sheet)
    rising = np.arange(sheet.height)
    shortest = int(np.median(counts[::step] - rising) > 0)
    expected = (rising + shortest)[::step]
    for row in np.flatnonzero(counts != expected)[:1]:
        raise LimitlawError(
            f"The triangle is ragged or misses an entry: {sheet.place(row)} has "
            f"{counted(counts[row], 'number')}, and should have {expected[row]:,}."
        )
    filled = ~sheet.missing[:, start:]
    _require_no_gaps(sheet, filled, expected, step)
    values = sheet.numeric(range(start, sheet.width), filled)[filled]
    ends = np.cumsum(expected)
    edge = values[ends - 1 if step == 1 else ends - expected] if shortest else np.zeros(0)
    row_labels = sheet.full_labels(0) if start else None
    diagonal = bool(shortest) and _is_diagonal(sheet, edge, values, insisted)
    size = sheet.height + (shortest and not diagonal)
    labels = _labels(sheet, row_labels, size, step)
    notes = sheet.notes
    if labels is not None and row_labels is not None and size > sheet.height and not sheet.header:
        notes = notes[1:] if len(sheet.titles) == 1 else notes  # that was no title
    half = np.tri(size, k=diagonal - 1, dtype=bool)
    structure = construct.distances(mirrored(values, half if step == 1 else half.T), labels)
    form = f"{'a lower' if step == 1 else 'an upper'} triangle with{'out' * (not diagonal)}"
    return structure.noted(f"Read as {form} its diagonal.", *notes)


def _require_no_gaps(
    sheet: Sheet, filled: NDArray[np.bool_], expected: NDArray[np.int64], step: int
) -> None:
    """Rows start at the left; those of an upper triangle may all end at the right instead."""
    columns = np.arange(filled.shape[1])
    right = np.flatnonzero(filled.any(axis=0))[-1]
    shapes = [columns < expected[:, None]]
    if step == -1:
        shapes.append((columns > right - expected[:, None]) & (columns <= right))
    wrong = min(((filled != shape).any(axis=1) for shape in shapes), key=np.sum)
    if wrong.any():
        raise LimitlawError(f"An entry is missing in {sheet.place(int(wrong.argmax()))}.")


def _is_diagonal(sheet: Sheet, edge: Floats, values: Floats, insisted: bool) -> bool:
    """Whether the entries along the triangle's long side are the matrix's diagonal."""
    if 2 * (edge == 0).sum() > len(edge):
        return True
    if _first_entry(sheet):
        rows, header = {"", *sheet.labels(0)}, sheet.header or ()
        corner = rows <= {"", *header}
        rowless = {*header[corner:]} - rows
        return not (rowless or (sheet.titles and not header and (edge != 1).any()))
    top = values.max()
    if not insisted and top in (1, 100) and (edge == top).all() and values.min() < top:
        raise LimitlawError(
            f"The triangle's long side is all {top:g}, and nothing is larger, so this is likely a "
            "similarity matrix. If it is distances without their diagonal, use --as distances."
        )
    return False


def _labels(sheet: Sheet, rows: list[str] | None, size: int, step: int) -> list[str] | None:
    names = [name for name in sheet.header or () if name]
    if rows is None:
        return names or None
    if len(rows) < size:
        # The row that would be empty is named only by the header, or stood alone like a title.
        if names:
            corner = len(names) > sheet.height and names[0] not in rows and names[1] not in rows
            other = [name for name in names[corner or step == -1 :] if name not in rows][:1]
        else:
            other = [label_in(" ".join(sheet.titles[-1][1]).strip())] * (step == 1)
        rows = other + rows if step == 1 else rows + other
    if len(rows) < size:
        raise LimitlawError("One element has no label. Give it a row with its label alone.")
    allowed = (rows, rows[:-1], rows[1:])
    if names and names not in allowed and names[1:] not in allowed:
        raise LimitlawError(
            f"A triangle's columns must be in the order of its rows, {listed(rows)}; "
            f"they are {listed(names)}."
        )
    return rows
