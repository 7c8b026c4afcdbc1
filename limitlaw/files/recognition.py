"""Which kinds of structure a table may hold.

A reading is listed when the table was plausibly meant that way, even if it is damaged. So a
broken matrix or barcode gets its own error, and does not fall through to being points.
"""

import re

import numpy as np

from limitlaw.files import matrices, triangles
from limitlaw.files.cells import Floats, Role, is_whole
from limitlaw.files.diagrams import are_dimensions
from limitlaw.files.pairs import Pairs, data_columns, end_columns, named_ends
from limitlaw.files.sheet import Sheet

#: Column names that say nothing of what the numbers are.
_GENERIC = re.compile(r"(v|col|column|var)?[ _]?\d+|[a-dijuvw]|start|end|left|right|weight", re.I)
# The start of a row that was printed, as in [0, 1).
_BRACKETED = re.compile(r"[\[(|]+[-+.\de]*")


def readings(sheet: Sheet) -> list[str]:
    if matrices.names_its_rows(sheet):
        return ["distances"]
    if sheet.height and sheet.width and _BRACKETED.fullmatch(sheet.text[-1, 0]):
        return []
    if found := _bar_readings(sheet):
        return found
    if named_ends(sheet):
        return _named_pair_readings(sheet)
    if triangles.slope(sheet) and sheet.height == 1:
        return ["distances", "points"]
    if triangles.slope(sheet) and (sheet.height > 2 or sheet.missing[0, -1] or sheet.wordy[0]):
        return ["distances"]
    if found := _pair_readings(sheet):
        return found
    block = sheet.numbers[:, matrices.entry_columns(sheet)]
    if _is_matrix(sheet, block):
        return ["distances"]
    if sheet.wordy.all():
        return []
    columns = data_columns(sheet)
    if sheet.wordy[columns].any() or _has_telling_header(sheet):
        square = sheet.header is None and block.shape[0] == block.shape[1] > 1
        numeric = np.flatnonzero(~np.isnan(sheet.numbers).all(axis=0)).tolist()
        only_distances = numeric == sheet.having(Role.DISTANCE)
        return ["distances", "points"] if square or only_distances else ["points"]
    return bare_readings(sheet.numbers[:, columns])


def _is_matrix(sheet: Sheet, block: Floats) -> bool:
    if not block.size or np.isnan(block).all():
        return False
    if sheet.having(Role.COORDINATE) or len(block) == 1:
        # Named coordinates are points, unless the names are the labels of a flawless matrix.
        return np.array_equal(block, block.T) and not block.diagonal().any()
    return matrices.looks_like_matrix(block) if sheet.wordy.any() else is_bare_matrix(block)


def is_bare_matrix(block: Floats) -> bool:
    """As many bars as columns can resemble a damaged matrix by chance."""
    if not block.size or not matrices.looks_like_matrix(block):
        return False
    if block.shape not in [(2, 2), (3, 3), (4, 4)] or not block.diagonal().any():
        return True
    return not _look_like_bars(block) or (len(block) > 2 and matrices.is_mostly_symmetric(block))


def _has_telling_header(sheet: Sheet) -> bool:
    names = [sheet.header[column] for column in data_columns(sheet)] if sheet.header else []
    if sheet.having(Role.COORDINATE):
        return True
    # A title can pass for a header when spaces separate the cells, or when it has a comma.
    doubtful = sheet.delimiter == " " or any(" " in name for name in names)
    return not (doubtful or all(map(_GENERIC.fullmatch, names)) or sheet.having(Role.DIMENSION))


def _named_pair_readings(sheet: Sheet) -> list[str]:
    if sheet.having(Role.WINNER):
        return ["tournament"]
    if sheet.having(Role.DISTANCE):
        return ["distances"]
    values = [k for k in data_columns(sheet) if k not in end_columns(sheet) and not sheet.wordy[k]]
    weighted = len(values) == 1 and sheet.height > 2 and Pairs.of(sheet).is_complete
    return ["distances", "graph"] if weighted else ["graph"]


def _pair_readings(sheet: Sheet) -> list[str]:
    """The readings of a table whose rows name two elements, though no header says so."""
    columns = data_columns(sheet)
    if len(columns) < 2 or not sheet.height:
        return []
    ends = end_columns(sheet)
    wordy, shared = sheet.wordy[ends], _share_labels(sheet, ends)
    if len(columns) == 2:
        return ["graph"] if wordy.all() or (wordy.any() and shared and not sheet.header) else []
    values = [column for column in columns if column not in ends and not sheet.wordy[column]]
    numbered = is_whole(sheet.numbers[:, ends])
    if any(sheet.roles[column] is Role.DISTANCE for column in values):
        if wordy.all() and (shared or len(values) == 1):
            return ["distances"]
        if (shared or sheet.height == 1) and len(values) == 1 and numbered:
            return ["distances"] if Pairs.of(sheet).is_complete else ["distances", "points"]
    if numbered and len(columns) == 3 and len(values) == 1 and _is_melted(sheet):
        first, second = sheet.numbers[:, ends].T
        diagonal = sheet.numbers[first == second, values[0]]
        if len(diagonal) > 2 and not diagonal.any():
            return ["distances"]
        return ["distances", "points"] if _has_telling_header(sheet) else []
    if not wordy.all() or not values:
        return []
    if not shared:
        return ["points", "graph"] if sheet.header is None and len(columns) == 3 else []
    if len(values) > 1:
        return ["distances"] * Pairs.of(sheet).is_complete + ["points", "graph"]
    weights = re.search("simil|corr|score|weight", sheet.name(values[0]), re.IGNORECASE)
    return ["distances"] if Pairs.of(sheet).is_complete and not weights else ["distances", "graph"]


def _is_melted(sheet: Sheet) -> bool:
    """A row for every pair of some numbers, under a header that names no coordinates."""
    if sheet.height < 3 or sheet.header is None or sheet.having(Role.COORDINATE, Role.DIMENSION):
        return False
    pairs = Pairs.of(sheet)
    return pairs.is_complete and len(np.unique(pairs.ends, axis=0)) == sheet.height


def _bar_readings(sheet: Sheet) -> list[str]:
    """The readings of a table whose header speaks of births or deaths."""
    ends = sheet.having(Role.BIRTH, Role.DEATH)
    exact = [k for k in ends if sheet.name(k).casefold() in ("birth", "death")]
    others = [k for k in data_columns(sheet) if not (sheet.wordy[k] or sheet.roles[k])]
    both = sheet.having(Role.BIRTH) and sheet.having(Role.DEATH)
    if both and (len(exact) == 2 or not others):
        return ["barcode"]
    return ["points", "barcode"] if both or (exact and len(others) < 2) else []


def _share_labels(sheet: Sheet, ends: list[int]) -> bool:
    first, second = (set(sheet.labels(column)) - {""} for column in ends)
    return not first.isdisjoint(second)


def bare_readings(numbers: Floats) -> list[str]:
    """The readings of numbers with no labels and no telling header. NaN is a damaged cell."""
    height, width = numbers.shape
    found = ["points"]
    if height == 1 and width > 3:
        return ["distances", "points"]
    if width in (2, 3, 4) and _look_like_bars(numbers):
        if np.isposinf(numbers[:, -1]).any():
            return ["barcode"]
        found.append("barcode")
    ends = numbers[:, :2][~np.isnan(numbers[:, :2]).any(axis=1)]
    if width in (2, 3) and len(ends) and is_whole(ends) and (ends >= 0).all():
        loops = ends[:, 0] == ends[:, 1]
        if 4 * loops.sum() <= len(ends):
            found.append("graph")
        size = len(np.unique(ends))
        # Nearly every pair has a row, and none has two.
        most = size > 2 and 2 * (~loops).sum() >= 0.8 * size * (size - 1)
        if width == 3 and most and len(np.unique(ends, axis=0)) == len(ends):
            found.insert(0, "distances")
    if height == width > 1 and "distances" not in found:
        found.insert(0, "distances")
    return found


def _look_like_bars(numbers: Floats) -> bool:
    """Whether all but a few rows are `[[field] dimension] birth death`."""
    if not are_dimensions(np.nan_to_num(numbers[:, :-2])):
        return False
    if numbers.shape[1] == 4 and not (numbers[:, 0] == numbers[:1, 0]).all():
        return False
    birth, death = numbers[:, -2:].T
    backwards, forwards = (death < birth).sum(), (birth < death).sum()
    few = backwards <= max(1, len(numbers) / 10) and backwards < forwards
    return bool(few or np.isposinf(death).any())
