"""Point tables: which columns are coordinates, which labels the points, and which come along."""

import re
from dataclasses import replace

import numpy as np

from limitlaw.errors import LimitlawError
from limitlaw.files.cells import Role, counts_rows, is_whole, left_out, listed, quoted
from limitlaw.files.columns import attached
from limitlaw.files.sheet import Sheet
from limitlaw.structures.construct import checked_labels
from limitlaw.structures.points import coordinates
from limitlaw.structures.points.coordinates import Metric
from limitlaw.structures.structure import Structure

#: From this many rows on, consecutive whole numbers are no accident.
_MANY = 8
#: More columns of distinct whole numbers than this are counts, not ids.
_FEW = 2
_DECORATED = re.compile(r"-?([$€£] ?[\d.,]+|[\d.,]+ ?[%€]|\d{1,3}([,.' \xa0]\d{3})+([.,]\d+)?)")
_SUMMARY = re.compile(r"(grand )?totals?:?|sum|mean|average", re.IGNORECASE)


def read_points(sheet: Sheet, metric: Metric, labels: list[str] | None = None) -> Structure:
    """`labels`, if given, take the place of the table's own."""
    sheet.require_rectangular()
    empty = sheet.missing.all(axis=0) & ~sheet.wordy & (sheet.height > 0)
    filled = np.flatnonzero(~empty).tolist()
    ids = [column for column in filled if _is_id(sheet, column)]
    others = [column for column in filled if column not in ids]
    along = [k for k in others if _is_text(sheet, k) or _is_class(sheet, k)]
    axes = sorted({*others} - {*along})
    numbering = [column for column in axes if len(axes) > 1 and _numbers_the_rows(sheet, column)]
    if len(numbering) > 1:  # rankings, unless the first is in order
        numbering = [k for k in numbering[:1] if counts_rows(sheet.numbers[:, k])]
    axes = sorted({*axes} - {*numbering})
    if not axes and sheet.height:
        raise LimitlawError("No column has coordinates: each holds text, ids or nothing.")
    at_label = _label_column(sheet, ids, along, numbering)
    _refuse_summary_row(sheet)
    doubtful = _possible_ids(sheet, axes)
    first = next((column for column in filled if not sheet.is_index(column)), None)
    if labels is None and first in doubtful:
        _refuse_likely_ids(sheet, doubtful[0])
    if labels is None and at_label is not None:
        labels = sheet.full_labels(at_label)
        try:
            checked_labels(labels, sheet.height)
        except LimitlawError as error:
            fix = "Labels must differ; if these are categories, put a column of ids before them."
            raise LimitlawError(f"{error} {fix}") from None
    structure = coordinates.points(sheet.numeric(axes), metric, labels)
    # A label column that is not the first may be there as a property too.
    kept = [k for k in along if k != at_label or (k != first and sheet.roles[k] is not Role.CLASS)]
    kept = sorted(kept + [k for k in ids if k != at_label and not sheet.is_index(k)])
    unused = sorted({*range(sheet.width)} - {*axes, *kept, at_label})
    notes = [f"Coordinates: {listed(map(sheet.name, axes))}."]
    if doubtful:
        names = listed(map(sheet.name, doubtful))
        notes.append(f"Distinct whole numbers under {names}: if they are ids, call the column id.")
    if at_label is not None:
        notes.append(f"Labels: {sheet.name(at_label)}.")
    if kept:
        notes.append(f"Kept as columns, not coordinates: {listed(map(sheet.name, kept))}.")
    notes += left_out([sheet.name(column) for column in unused if not sheet.is_index(column)])
    structure = replace(structure, notes=(*notes, *sheet.notes, *structure.notes))
    return attached(structure, sheet, kept, range(sheet.height))


def _is_id(sheet: Sheet, column: int) -> bool:
    numbers = sheet.numbers[:, column]
    if sheet.is_index(column) and (column == 0 or sheet.name(column).startswith("Unnamed")):
        return True
    if sheet.roles[column] is not Role.ID:
        return sheet.roles[column] is None and _is_padded(sheet, column)
    # A column called NO or index may be a measurement; one called id never is.
    certain = "id" in sheet.name(column).casefold() or sheet.words[:, column].any()
    return bool(certain) or is_whole(numbers[~np.isnan(numbers)])


def _is_padded(sheet: Sheet, column: int) -> bool:
    """As 007, 012, 345: no measurement has leading zeros."""
    padded = (len(cell) > 1 and cell[0] == "0" for cell in sheet.text[:, column])
    return _is_distinct_digits(sheet, column) and any(padded)


def _is_text(sheet: Sheet, column: int) -> bool:
    """Words, but not a coordinate that is damaged or has units, which must be refused."""
    if column in sheet.categorical or not sheet.wordy[column]:
        return column in sheet.categorical
    cells, numbers = sheet.text[:100, column].tolist(), sheet.numbers[:, column]
    if 2 * sum(bool(_DECORATED.fullmatch(cell)) for cell in cells) > len(cells):
        return False
    measured = sheet.roles[column] is Role.COORDINATE or not is_whole(numbers[np.isfinite(numbers)])
    return column == 0 or not measured


def _is_class(sheet: Sheet, column: int) -> bool:
    numbers = sheet.numbers[:, column]
    coded = is_whole(numbers[~np.isnan(numbers)])
    return coded and (sheet.roles[column] is Role.CLASS or sheet.name(column) == "target")


def _numbers_the_rows(sheet: Sheet, column: int) -> bool:
    """Whether a column that no name marks as an id is one all the same."""
    name, numbers = sheet.name(column), sheet.numbers[:, column]
    # R calls a column of row names X when it reads one.
    from_r = name == "X" and column == 0 and "Y" not in (sheet.header or ())
    if (sheet.roles[column] is Role.COORDINATE and not from_r) or name.isdigit():
        return False
    if sheet.height < 3 or not is_whole(numbers):
        return False
    many = sheet.height >= _MANY and (np.diff(np.sort(numbers)) == 1).all()
    if not many and not (column == 0 and counts_rows(numbers)):
        return False
    rest = np.delete(sheet.numbers, column, axis=1)
    if (many and sheet.header) or not is_whole(rest[~np.isnan(rest)]):
        return True
    raise _undecided(name)


def _possible_ids(sheet: Sheet, axes: list[int]) -> list[int]:
    """Columns of distinct whole numbers, beside coordinates with fractions or far smaller."""
    found = [column for column in axes if _is_distinct_digits(sheet, column)]
    if not 0 < len(found) <= _FEW or len(axes) < 2:
        return []

    def stands_apart(column: int) -> bool:
        rest = sheet.numbers[:, [k for k in axes if k != column]]
        larger = sheet.numbers[:, column].min() > 10 * np.abs(rest).max()
        return bool(larger) or not is_whole(rest[~np.isnan(rest)])

    return list(filter(stands_apart, found))


def _is_distinct_digits(sheet: Sheet, column: int) -> bool:
    if sheet.roles[column] is Role.COORDINATE or sheet.name(column).isdigit() or sheet.height < 2:
        return False
    cells = sheet.text[:, column]
    return bool(np.strings.isdigit(cells).all()) and len(set(cells.tolist())) == sheet.height


def _refuse_likely_ids(sheet: Sheet, column: int) -> None:
    """In the first column, long or rising numbers are more often ids than measurements."""
    numbers = sheet.numbers[:, column]
    rising = (np.diff(numbers) > 0).all() and (numbers[0] >= 100 or sheet.height >= _MANY)
    if rising or numbers.min() >= 1000:
        raise _undecided(sheet.name(column))


def _undecided(name: str) -> LimitlawError:
    return LimitlawError(
        f"The values under {name} may number the rows, or be a coordinate. "
        "Say which in a header: call the column id, or call it x."
    )


def _label_column(
    sheet: Sheet, ids: list[int], along: list[int], numbering: list[int]
) -> int | None:
    """A named id; or else text that tells the rows apart; or else the rows' numbers."""
    anonymous = [k for k in ids if sheet.is_index(k) and not sheet.wordy[k]]
    named = [column for column in ids if column not in anonymous]
    first = next((k for k in range(sheet.width) if k not in anonymous), None)
    for column in named + [k for k in along if sheet.wordy[k] or sheet.name(k) == "label"]:
        distinct = len(set(sheet.labels(column)))
        # A leading column with a repeat or two is labels with a fault, not a category.
        leading = column == first and (distinct > sheet.height / 2 or column in named)
        if distinct == sheet.height or (leading and _may_repeat_by_mistake(sheet, column, named)):
            return column
    return next(iter(named + anonymous + numbering), None)


def _may_repeat_by_mistake(sheet: Sheet, column: int, named: list[int]) -> bool:
    if column in named:
        return len(named) == 1
    return sheet.roles[column] is not Role.CLASS or sheet.name(column).casefold() == "label"


def _refuse_summary_row(sheet: Sheet) -> None:
    for cell in sheet.text[-1, :1].tolist() if sheet.height > 2 else ():
        if _SUMMARY.fullmatch(cell) and (sheet.text[:, 0] == cell).sum() == 1:
            raise LimitlawError(
                f"The last row, {quoted(cell)}, looks like a summary of the others, not a point. "
                "Delete it, or give it another label."
            )
