"""Text cut into a sheet: its separator, its comments, its titles and its header."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from limitlaw.errors import LimitlawError
from limitlaw.files.cells import counted, is_number, quoted, role_of
from limitlaw.files.headers import count_titles, with_header
from limitlaw.files.sheet import Row, Sheet
from limitlaw.files.source import SHRINK
from limitlaw.runtime.memory import require_memory

#: A comment that starts like this is repeated in every result.
NOTE = "# note: "
_SAMPLE = 60
_COMMENT = ("#", "% ", "```")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")
_QUOTED = re.compile(r'"[^"]*"')


def lines_of(text: str) -> list[str]:
    """Unlike `str.splitlines`, this breaks only where an editor would."""
    cells = sum(map(text.count, ",;\t\n"))
    require_memory(2 * len(text) + 32 * cells + 64 * text.count("\n"), "Reading it", SHRINK)
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def sheet_of(lines: list[str], *, headed: bool = False, titled: bool = True) -> Sheet:
    """The table in these lines, which may be known to be `headed`, or not to be `titled`."""
    comments = {at: line for at, line in enumerate(lines) if line.lstrip().startswith(_COMMENT)}
    content = (line for at, line in enumerate(lines) if at not in comments and line.strip())
    delimiter = _delimiter(list(islice(content, _SAMPLE)))
    rows = _rows(["" if at in comments else line for at, line in enumerate(lines)], delimiter)
    head = list(islice(rows, _SAMPLE))
    header = _commented_header(comments, head, delimiter) if titled else []
    titles = count_titles([cells for _, cells in head], delimiter) if titled and not header else 0
    sheet = Sheet.of(chain(header, head[titles:], rows))
    sheet = replace(
        sheet, delimiter=delimiter, titles=tuple(head[:titles]), comments=tuple(comments.values())
    )
    sheet = sheet.noted(
        *[line.removeprefix(NOTE)[:300] for line in sheet.comments if line.startswith(NOTE)][:8]
    )
    if titles:
        title = quoted(lines[head[0][0] - 1].strip(f"{delimiter} "))
        sheet = sheet.noted(f"Skipped {counted(titles, 'line')} above the table: {title}.")
    if not sheet.height:
        return sheet
    sheet = with_header(sheet, known=headed or bool(header))
    for at, line in comments.items():
        if line.startswith("#q2:types"):
            types = _cells(line, delimiter)[: sheet.width]
            declared = (k for k, word in enumerate(types) if word.casefold() == "categorical")
            sheet = replace(sheet, categorical=frozenset(declared))
        elif not (header and header[0][0] == at + 1):
            _require_comment(at + 1, line, sheet)
    return sheet


def _delimiter(sample: Sequence[str]) -> str:
    """The first of tab, semicolon and comma that cuts most lines; or else white space."""
    bare = [_QUOTED.sub("q", line[:10_000]).rstrip() for line in sample]
    marks = [mark for mark in "\t;," if 2 * sum(mark in line for line in bare) >= len(bare) > 0]
    if "\t" in marks and any(map(_tabs_only_align, bare)):
        marks.remove("\t")
    if "," in marks and 2 * sum(map(_commas_are_decimal, bare)) > len(bare):
        marks.remove(",")
    even = [mark for mark in marks if len({line.count(mark) for line in bare}) == 1]
    if even == [","] and ";" in marks and not any(re.search(r"\D,|,\D", line) for line in bare):
        return ";"
    return (even or marks or [" "])[0]


def _tabs_only_align(line: str) -> bool:
    cells = [cell.split() for cell in line.split("\t")]
    if len(cells) > 1 and all(cell and cell[-1][-1] in ",;" for cell in cells[:-1]):
        return True
    runs = (cell for cell in cells if len(cell) > 1 and all(map(is_number, cell[-2:])))
    return len(cells) > 1 and any(is_number(run[0]) or "." in run[-1] for run in runs)


def _commas_are_decimal(line: str) -> bool:
    """As in `1,5 2,5`."""
    words = line.split()
    return sum(map(is_number, words)) > 1 and all(is_number(w) for w in words if "," in w)


def _rows(lines: Sequence[str], delimiter: str) -> Iterator[Row]:
    """The rows that are not blank."""
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise LimitlawError(
            f"Line {start} cannot be cut into cells ({error}). Check its quotation marks."
        ) from None


def _cells(line: str, delimiter: str) -> list[str]:
    cells = line.split(None if delimiter == " " else delimiter)
    return [cell.strip().strip('"') for cell in cells]


def _commented_header(comments: dict[int, str], head: Sequence[Row], delimiter: str) -> list[Row]:
    """A header behind a #, as NumPy, QIIME and SNAP write it; as a list of one row or none."""
    if not head:
        return []
    first_line, first = head[0]
    if not first[0] or (role_of(first[0]) and not any(map(is_number, first))):
        return []
    for at, line in reversed([item for item in comments.items() if item[0] < first_line][-20:]):
        names = _cells(line.lstrip("#% "), delimiter)
        if (
            len(names) != len(first)
            or any(map(is_number, names))
            or line.startswith(("#q2:", NOTE))
        ):
            continue
        prose = delimiter == " " or any(name.count(" ") > 1 for name in names) or ", " in line
        if all(map(role_of, names)) or (len(names) > 1 and not prose):
            return [(at + 1, names)]
    return []


def _require_comment(number: int, line: str, sheet: Sheet) -> None:
    """Refuse a line that may as well be a row whose label starts with #."""
    cells = _cells(line, sheet.delimiter)
    if not re.match(r"#[^\s#]", line) or len(cells) != sheet.width or not sheet.height:
        return
    numeric = ~np.isnan(sheet.numbers[0, 1:])
    if (numeric.any() or number > sheet.lines[0]) and [*map(is_number, cells[1:])] == [*numeric]:
        raise LimitlawError(
            f"Line {number} may be a comment, or a row labelled {quoted(cells[0])}. Put a space "
            "after the # of a comment, or quotation marks around a label."
        )


def with_decimals_settled(sheet: Sheet, *, or_text: bool = False) -> Sheet:
    """A point or a comma in a number is decimal. In doubt those cells are refused, `or_text`."""
    numeric = ~np.isnan(sheet.numbers)
    commas, points = (numeric & (np.strings.find(sheet.text, mark) >= 0) for mark in ",.")
    doubtful = commas if commas.any() else points
    if commas.any() and points.any():
        doubt = f"and line {_first(sheet, points)}"
    elif commas.any():
        if sheet.delimiter == ";" or not _may_be_thousands(sheet, commas):
            return sheet.noted("Commas in numbers are decimal commas.")
        doubt = "whose comma may separate thousands"
    elif sheet.delimiter == ";" and _may_be_thousands(sheet, points):
        # 1.245 beside 584 is how a spreadsheet in German writes whole numbers.
        if not (sheet.numbers[:, 1:][~points[:, 1:]] >= 100).any():
            return sheet
        doubt = "whose point may separate thousands"
    else:
        return sheet
    found = f"Line {_first(sheet, doubtful)}, {doubt}"
    if or_text:
        sheet = replace(sheet, numbers=np.where(doubtful, np.nan, sheet.numbers))
        return sheet.noted(f"{found}, so such numbers were read as text.")
    mark = "points" if commas.any() else "commas"
    raise LimitlawError(f"{found}. Write decimal {mark}, and no thousands separators.")


def _may_be_thousands(sheet: Sheet, cells: NDArray[np.bool_]) -> bool:
    grouped = (_THOUSANDS.fullmatch(cell) for cell in sheet.text[cells])
    return bool(cells.any()) and all(grouped)


def _first(sheet: Sheet, cells: NDArray[np.bool_]) -> str:
    row, column = np.unravel_index(cells.argmax(), cells.shape)
    return f"{sheet.lines[row]} has {quoted(sheet.text[row, column])}"
