"""Telling a table's titles and header from its data.

A row with numbers in it is taken for either only on strong evidence, since a row of data that
was skipped would go unnoticed.
"""

import re
from collections.abc import Sequence
from itertools import chain
from statistics import mode

import numpy as np

from limitlaw.errors import LimitlawError
from limitlaw.files.cells import Role, counts_rows, is_number, is_whole, is_word, role_of, shape_of
from limitlaw.files.sheet import Sheet

_MOST_TITLES = 20
_LONGEST_TITLE = 40  # words
#: How many rows, or cells of a row, show what the rest are like.
_GLANCE = 60
#: Enough rows for a pattern in them to be no accident.
_SEVERAL = 5


def count_titles(head: Sequence[Sequence[str]], delimiter: str) -> int:
    """How many of a file's first rows stand above its table."""
    rows = [_trimmed(row) for row in head]
    if len(rows) < 2:
        return 0
    width = max([mode(map(len, reversed(rows))), *(len(row) for row in rows if _is_data(row))])
    for at, row in enumerate(rows[1:_MOST_TITLES], 1):
        if _is_header_under(rows[:at], row, rows[at + 1 :], width):
            return at
    titles = 0
    while titles < min(_MOST_TITLES, len(rows) - 1) and _is_title(rows[titles:], width, delimiter):
        titles += 1
    return titles


def _trimmed(row: Sequence[str]) -> list[str]:
    cells = [cell.strip() for cell in row]
    while not cells[-1]:
        cells.pop()
    return cells


def _is_data(row: Sequence[str]) -> bool:
    """Numbers, perhaps after a label."""
    return any(map(is_number, row)) and not any(map(is_word, row[1:_GLANCE]))


def _is_header_under(
    above: Sequence[list[str]], row: list[str], below: Sequence[list[str]], width: int
) -> bool:
    if len(row) != width or width < 2 or any(map(is_number, row)):
        return False
    if not all(any(map(is_word, title)) for title in above):
        return False
    over_numbers = bool(below) and any(map(is_number, below[0])) and any(map(is_word, row[1:]))
    numeric = over_numbers and all(any(map(is_number, cells)) for cells in below)
    if all(map(role_of, row)) and (numeric or _names_roles(row, [*above, *below])):
        return not any(len(title) == width and all(map(role_of, title)) for title in above)
    names = sum(map(bool, row))
    shorter = all(
        len(title) > width or sum(map(bool, title)) + (not title[0]) < names for title in above
    )
    return shorter and (over_numbers or role_of(row[0]) is Role.ID)


def _names_roles(row: Sequence[str], others: Sequence[Sequence[str]]) -> bool:
    """Whether a row of words is a header, and not an edge such as `x y` or `node1 node2`."""
    roles = [role_of(cell) for cell in row]
    telling = sum(role not in (None, Role.COORDINATE) for role in roles)
    shapes = {shape_of(cell) for other in others for cell in other if cell}
    return (telling > 1 or roles[0] is Role.ID) and shapes.isdisjoint(map(shape_of, row))


def _is_title(rows: Sequence[list[str]], width: int, delimiter: str) -> bool:
    """Whether the first of these rows is a title."""
    row, below = rows[0], rows[1:]
    if not is_word(row[0]) or _is_data(row):
        return False
    if all(role_of(cell) is Role.COORDINATE for cell in row):
        return False
    if len(row) == 1:
        return width > 1 or is_word(below[0][0])
    if numbers := sum(map(is_number, row)):
        prose = delimiter == " " and 2 * numbers < len(row) != width
        return prose and numbers != sum(map(is_number, rows[-1]))
    if delimiter != " " and not any(" " in cell for cell in row):
        return False
    if len(row) == width - 1:
        return not _are_row_names([cells[0] for cells in below]) and _is_even(below)
    if len(row) > width:
        return delimiter == " " and (width + 1 < len(row) < _LONGEST_TITLE or _is_even(below))
    return len(row) < width and role_of(row[0]) is not Role.ID and _is_even(below)


def _is_even(rows: Sequence[list[str]]) -> bool:
    """Not a triangle, whose header is as wide as none of its rows."""
    return len(rows) < 2 or len(rows[-1]) == len(rows[-2])


def _are_row_names(cells: Sequence[str]) -> bool:
    """Words, or distinct whole numbers."""
    digits = all(cell.isdigit() for cell in cells) and len(set(cells)) == len(cells)
    return digits or any(map(is_word, cells))


def with_header(sheet: Sheet, *, known: bool) -> Sheet:
    """The sheet with its first row as the header, if that is `known` or evident."""
    # R leaves out the cell above the row names.
    short = (
        sheet.height > 1
        and sheet.lengths[0] == sheet.width - 1 <= sheet.lengths[1:].min() - 1
        and _are_row_names(sheet.text[1:_GLANCE, 0].tolist())
    )
    # Under one name, 1,5 is more likely a number with a decimal comma.
    if short and (sheet.width, sheet.delimiter) == (2, ",") and not sheet.words[1:, 0].any():
        short = False
    headed = sheet.headed(shift=int(short))
    if known or _has_header(sheet, headed):
        return headed
    doubt = f"Line {sheet.lines[0]} was read as data, not as the numbers of the columns."
    return sheet.noted(doubt) if _may_number_columns(sheet) else sheet


def _may_number_columns(sheet: Sheet) -> bool:
    """A first row 0,1,2 that is not a matrix's, nor an edge."""
    if sheet.text[0].tolist() != list(map(str, range(sheet.width))) or sheet.delimiter == " ":
        return False
    if sheet.missing.any() or np.array_equal(sheet.numbers, sheet.numbers.T):
        return False
    return sheet.width > 2 or not is_whole(sheet.numbers)


def _has_header(sheet: Sheet, headed: Sheet) -> bool:
    names = headed.header or ()
    if np.isnan(sheet.numbers[0]).all():
        numeric = ~np.isnan(headed.numbers).all(axis=0) & ~headed.wordy
        below = headed.text[:_GLANCE].tolist()
        recurs = all(names) and not set(names).isdisjoint(chain(*below))
        if sheet.width == 2 and recurs and not (len(below) == 1 and headed.roles[0] is Role.ID):
            return False  # an edge, in a list whose other vertices are numbers
        if not below and all(headed.roles):
            return True
        over_numbers = any(is_word(name) and numeric[k] for k, name in enumerate(names))
        return over_numbers or not names[0] or _names_roles(names, below)
    if not headed.height or sheet.width < 2:
        return False
    if names in [("", "", "0"), ("level_0", "level_1", "0")]:  # a matrix stacked by pandas
        return True
    first_column = headed.labels(0)
    if not is_number(names[0]) and all(first_column):
        if headed.roles[0] is Role.ID and not headed.wordy[0]:
            return True
        if headed.roles[0] is Role.ID and not first_column[0].startswith(names[0][:-1]):
            return True
        # Any symmetric matrix has its first row in its first column, even with a damaged corner.
        corner = not names[0] or (is_word(names[0]) and not re.search(r"[\d#]", names[0]))
        labels = headed.wordy[0] or is_whole(headed.numbers[:, 0])
        if corner and labels and sorted(names[1:]) == sorted(set(first_column)):
            return True
        if not names[0] and (headed.wordy[0] or counts_rows(headed.numbers[:, 0])):
            return all(names[1:]) and not any("." in name for name in names)
        if not names[0] and names[1:] == tuple(map(str, range(sheet.width - 1))):
            return is_whole(headed.numbers[:, 0])
    return _has_numbered_columns(sheet, headed)


def _has_numbered_columns(sheet: Sheet, headed: Sheet) -> bool:
    """As in `0,1,2` from pandas, or `country,2001,2002,2003`."""
    start = int(sheet.words[0, 0])
    numbers, body = sheet.numbers[0, start:], headed.numbers[:, start:]
    if len(numbers) < 2 or not all(cell.isdigit() for cell in sheet.text[0, start:]):
        return False
    if start and len(numbers) > 2 and numbers[0] >= 100:
        with np.errstate(invalid="ignore"):
            steps = np.diff(sheet.numbers[:, start:])
        regular = ((steps == steps[:, :1]) & (steps > 0)).all(axis=1)
        return bool(regular[0] and not regular[1:].any())
    if not counts_rows(numbers):
        return False
    if body.shape == (len(numbers),) * 2 and len(numbers) > 2 and not body.diagonal().any():
        return True
    fractional = (np.strings.find(headed.text[:, start:], ".") >= 0) | np.isinf(body)
    few = headed.height < (_SEVERAL if len(numbers) == 2 or numbers[0] else 2)
    if few or not fractional.all() or sheet.delimiter == " ":
        return False
    if len(numbers) == 2:
        raise LimitlawError(
            f"Line {sheet.lines[0]} may be data, or the numbers of the columns. "
            "Give the table a header in words, such as x,y or birth,death."
        )
    return True
