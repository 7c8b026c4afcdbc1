"""Text cut into a sheet: its separator, its comments, and its decimal mark."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress, islice
from typing import Any

import numpy as np
import pyarrow.compute as pc

from limitlaw.errors import LimitlawError, counted, quoted
from limitlaw.files.cells import Flags, Role, is_number, is_word, role_of
from limitlaw.files.headers import GLANCE, count_titles, with_header
from limitlaw.files.reading import Reading
from limitlaw.files.sheet import Row, Sheet
from limitlaw.files.source import SHRINK
from limitlaw.files.texts import Texts, chosen, has_character, matching, texts_of
from limitlaw.runtime.memory import require_memory

#: A comment that starts like this is repeated in every result.
NOTE = "# note: "
_ERROR_CELL = r"^\s*#(N/A|DIV/0!|VALUE!|NUM!|REF!|NAME\?)"
#: Comments that are read.
_DIRECTIVES = (NOTE, "# limitlaw ", "# dimensions:", "#q2:")


def sheet_of(text: str, reading: Reading, *, headed: bool = False, delimiter: str = "") -> Sheet:
    """The table in this text, which may be known to be `headed`."""
    lines = pc.split_pattern(texts_of([text]), "\n").flatten()
    lines = lines[:-1] if text.endswith("\n") else lines
    require_memory(3 * len(text) + 100 * len(lines), "Reading it", SHRINK)
    kept, marked = np.arange(len(lines)) >= (reading.skip or 0), np.zeros(len(lines), bool)
    if any(mark in text for mark in "#%`"):
        marked = kept & matching(lines, r"^\s*([#%]|```)") & ~matching(lines, _ERROR_CELL)
    comments = dict(_numbered(lines, np.flatnonzero(marked)))
    kept &= ~marked
    plain = (line for _, line in _numbered(lines, np.flatnonzero(kept)) if line.strip())
    sample = list(islice(plain, GLANCE))
    delimiter = delimiter or _delimiter(sample or list(comments.values())[-GLANCE:])
    head = list(islice(_rows(lines, kept, delimiter), GLANCE if comments else 0))
    for number in list(_marked_rows(comments, head, delimiter)):
        kept[number - 1] = True
        del comments[number]
    head = list(islice(_rows(lines, kept, delimiter), GLANCE))
    header = None if reading.columns else _commented_header(comments, head, delimiter)
    settled = header or reading.skip is not None
    titles = () if settled else tuple(head[: count_titles([x for _, x in head], delimiter)])
    notes = [x.removeprefix(NOTE)[:300] for x in comments.values() if x.startswith(NOTE)][:8]
    if titles:
        kept[: head[len(titles)][0] - 1] = False
        title = quoted(lines[titles[0][0] - 1].as_py().strip(f"{delimiter} "))
        notes.append(f"Skipped {counted(len(titles), 'line')} above the table: {title}.")
    if remarks := sum(k != header and not x.startswith(_DIRECTIVES) for k, x in comments.items()):
        notes.append(f"Skipped {counted(remarks, 'comment')}.")
    sheet = replace(_cut(lines, kept, delimiter), delimiter=delimiter, titles=titles).noted(*notes)
    if header:
        names = _cells(comments[header].lstrip("#% "), delimiter) + [""] * sheet.width
        sheet = replace(sheet, header=tuple(names[: sheet.width]))
    elif sheet.height:
        sheet = with_header(sheet, reading, known=headed)
    types = [_cells(line, delimiter) for line in comments.values() if line.startswith("#q2:types")]
    declared = {k for row in types for k, x in enumerate(row) if x.casefold() == "categorical"}
    categorical = frozenset(range(sheet.width)) & declared
    return replace(sheet, categorical=categorical, comments=tuple(comments.values()))


def _numbered(lines: Texts, positions: Any) -> Iterator[tuple[int, str]]:
    for start in range(0, len(positions), GLANCE):
        batch = positions[start : start + GLANCE]
        yield from zip((batch + 1).tolist(), chosen(lines, batch).to_pylist(), strict=True)


def _delimiter(sample: Sequence[str]) -> str:
    """The first of tab, semicolon and comma that cuts most lines; or else white space."""
    bare = [re.sub(r'"[^"]*"', "q", line[:2000]).rstrip() for line in sample]
    if any("\t" in line.lstrip() for line in bare):  # then a last tab precedes an empty cell
        bare = [f"{x}\t" if line[-1] == "\t" else x for x, line in zip(bare, sample, strict=True)]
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
    decimal = all(is_number(word) and word[-1] != "," for word in words if "," in word)
    return decimal and sum(map(is_number, words)) > 1


def _cut(lines: Texts, kept: Flags, delimiter: str) -> Sheet:
    """Arrow splits the lines, unless quotation marks may hide a separator."""
    body = lines if kept.all() else chosen(lines, kept)
    if delimiter == " ":
        rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(body))
    else:
        rows = pc.split_pattern(body, delimiter)
    cells = rows.flatten()
    if has_character(cells, '"'):
        if not matching(cells, r'^([^"]*|"[^"]*")$').all():
            return Sheet.of_rows(_rows(lines, kept, delimiter))
        cells = pc.ascii_trim(cells, '"')
    return Sheet.of(
        cells, np.diff(np.from_dlpack(rows.offsets)).astype(int), np.flatnonzero(kept) + 1
    )


def _rows(lines: Texts, kept: Flags, delimiter: str) -> Iterator[Row]:
    """The rows that are not blank."""
    positions, done = np.flatnonzero(kept), 0
    plain: Iterable[str] = (line for _, line in _numbered(lines, positions))
    if delimiter == " ":
        plain = (line.replace("\t", " ").strip() for line in plain)
    ended = (line + "\n" for line in plain)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield int(positions[done]) + 1, [cell.strip() for cell in cells]
            done = reader.line_num
    except csv.Error as error:
        raise LimitlawError(
            f"Line {positions[done] + 1} cannot be cut into cells ({error}). "
            "Check its quotation marks."
        ) from None


def _cells(line: str, delimiter: str) -> list[str]:
    line = " ".join(line.split()) if delimiter == " " else line
    quotes = '"' in line and len(line) < csv.field_size_limit()
    cells = next(csv.reader([line], delimiter=delimiter)) if quotes else line.split(delimiter)
    return [cell.strip() for cell in cells]


def _marked_rows(marked: dict[int, str], head: Sequence[Row], delimiter: str) -> Iterator[int]:
    """The lines that start as comments do, and have the shape of the table's rows."""
    lines = {k: _cells(x, delimiter) for k, x in marked.items() if not x.startswith(_DIRECTIVES)}
    tagged = {k: cells for k, cells in lines.items() if re.match(r"#[^\s#]", cells[0])}
    rows = [cells for _, cells in head]
    if (rows and all(is_number(cells[0]) for cells in rows)) or not (rows or tagged):
        return  # no first column could hold a label
    models = rows[-9:] if rows[1:] else [*tagged.values()][-1:] + rows
    _, *numeric = map(is_number, max(models[::-1], key=_fullness))
    for number, (label, *cells) in lines.items():
        shaped = len(cells) == len(numeric) and not any(map(is_word, compress(cells, numeric)))
        if head and number > head[0][0] and number in tagged and delimiter != " ":
            # Among the rows, a damaged one must be refused, and a triangle's has no fixed length.
            shaped = len(cells) == len(numeric) or (bool(cells) and all(map(is_number, cells)))
        # Above the first plain row, it may be a header itself, or a remark above one.
        names = [[label, *cells], *rows[:1]] if not head or number < head[0][0] else []
        header = any(x[0][2:] and all(map(role_of, x)) for x in names)
        spaced = label.strip("#%`") and any(map(is_number, compress(cells, numeric)))
        if shaped and (number in tagged or spaced) and not header:
            yield number


def _fullness(cells: Sequence[str]) -> tuple[int, int]:
    return sum(map(bool, cells)), sum(map(is_number, cells[1:]))


def _commented_header(comments: dict[int, str], head: Sequence[Row], delimiter: str) -> int | None:
    """The line of a header behind a #, as NumPy, QIIME and SNAP write it."""
    first_line, first = head[0] if head else (0, [""])
    if not first[0] or (role_of(first[0]) and not any(map(is_number, first))):
        return None
    for number, line in reversed([item for item in comments.items() if item[0] < first_line][-20:]):
        names = _cells(line.lstrip("#% "), delimiter)
        if len(names) != len(first) or any(map(is_number, names)) or line.startswith(_DIRECTIVES):
            continue
        prose = delimiter == " " or any(name.count(" ") > 1 for name in names) or ", " in line
        numeric = any(map(is_number, first)) or role_of(names[0]) is Role.ID
        if all(map(role_of, names)) or (len(names) > 1 and numeric and not prose):
            return number
    return None


def with_decimals_settled(sheet: Sheet, *, or_text: bool = False) -> Sheet:
    """A point or a comma in a number is decimal. In doubt those cells are refused, `or_text`."""
    if sheet.delimiter != ";" and not has_character(sheet.cells, ","):
        return sheet
    cells, numeric = sheet.texts(), ~np.isnan(sheet.numbers)
    numeric[:, [*range(sheet.indexed), *sheet.having(Role.ID)]] = False
    commas, points, grouped = (
        numeric & matching(cells, pattern).reshape(numeric.shape)
        for pattern in (",", r"\.", r"^[-+]?[1-9]\d{0,2}[,.]\d{3}$")
    )

    def first(flags: Flags) -> str:
        row, column = divmod(int(flags.argmax()), sheet.width)
        return f"{sheet.lines[row]} has {quoted(sheet.cell(row, column))}"

    doubtful = commas if commas.any() else points
    if commas.any() and points.any():
        doubt = f"and line {first(points)}"
    elif commas.any():
        if sheet.delimiter == ";" or not grouped[commas].all():
            return sheet.noted("Commas in numbers are decimal commas.")
        doubt = "whose comma may separate thousands"
    elif sheet.delimiter == ";" and points.any() and grouped[points].all():
        # 1.245 beside 584 is how a spreadsheet in German writes whole numbers.
        if not (sheet.numbers[:, 1:][~points[:, 1:]] >= 100).any():
            return sheet
        doubt = "whose point may separate thousands"
    else:
        return sheet
    found = f"Line {first(doubtful)}, {doubt}"
    if or_text:
        numbers = np.where(doubtful, np.nan, sheet.numbers)
        sheet = replace(sheet, numbers=numbers, words=sheet.words | doubtful)
        return sheet.noted(f"{found}, so such numbers were read as text.")
    mark = "points" if commas.any() else "commas"
    raise LimitlawError(f"{found}. Write decimal {mark}, and no thousands separators.")
