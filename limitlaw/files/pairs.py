"""Tables with a row for each pair of elements: edge lists, and long lists of distances."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from limitlaw.errors import LimitlawError
from limitlaw.files.cells import (
    Role,
    counted,
    label_in,
    left_out,
    listed,
    near_twins,
    quoted,
    shape_of,
)
from limitlaw.files.sheet import Sheet
from limitlaw.files.source import SHRINK
from limitlaw.runtime.memory import require_memory
from limitlaw.structures import construct
from limitlaw.structures.layouts import relation_of_tuples
from limitlaw.structures.signature import GRAPH
from limitlaw.structures.structure import Structure


@dataclass(frozen=True, eq=False)
class Pairs:
    """Elements are numbered in order of first appearance. An empty cell is -1."""

    labels: list[str]
    ends: NDArray[np.int64]

    @classmethod
    def of(cls, sheet: Sheet) -> "Pairs":
        columns = [sheet.labels(column) for column in end_columns(sheet)]
        cells = list(chain.from_iterable(zip(*columns, strict=True)))
        labels = [label for label in dict.fromkeys(cells) if label]
        element = {"": -1} | {label: at for at, label in enumerate(labels)}
        return cls(labels, np.array([element[cell] for cell in cells], np.int64).reshape(-1, 2))

    @cached_property
    def unordered(self) -> NDArray[np.int64]:
        """The distinct pairs of different elements, each as one number, ascending."""
        low, high = self.ends.min(axis=1), self.ends.max(axis=1)
        codes = np.sort((low * len(self.labels) + high)[(low >= 0) & (low < high)])
        return codes[np.diff(codes, prepend=-1) > 0]

    @property
    def is_complete(self) -> bool:
        return len(self.unordered) == len(self.labels) * (len(self.labels) - 1) // 2


def data_columns(sheet: Sheet) -> list[int]:
    """All but a leading column of row names."""
    named_rows = sheet.width > 2 and sheet.is_index(0) and not sheet.is_index(1)
    return list(range(named_rows, sheet.width))


def named_ends(sheet: Sheet) -> list[int] | None:
    for roles in [(Role.WINNER, Role.LOSER), (Role.SOURCE, Role.TARGET)]:
        if all(len(sheet.having(role)) == 1 for role in roles):
            return [sheet.having(role)[0] for role in roles]
    return None


def end_columns(sheet: Sheet) -> list[int]:
    """The two columns that name a pair."""
    if sheet.width < 2:
        raise LimitlawError("A list of pairs has two labels in each row, and this has one column.")
    columns = data_columns(sheet)
    values = sheet.having(Role.DISTANCE) if len(columns) > 2 else []
    wordy = [column for column in columns if sheet.wordy[column]][:2]
    others = [column for column in columns if column not in values[-1:]]
    return named_ends(sheet) or (wordy if len(wordy) == 2 else others[:2])


def read_long_list(sheet: Sheet) -> Structure:
    """Rows of two labels and a distance. A pair may come in both orders, and with itself."""
    sheet.require_rectangular()
    ends = end_columns(sheet)
    others = [column for column in data_columns(sheet) if column not in ends]
    numeric = [column for column in others if not sheet.wordy[column]] or others
    chosen = [column for column in others if sheet.roles[column] is Role.DISTANCE] or numeric
    if len(chosen) != 1:
        raise LimitlawError("Name exactly one column distance, beside the two that have labels.")
    for column in ends:
        sheet.full_labels(column)
    pairs, values = Pairs.of(sheet), sheet.numeric(chosen)[:, 0]
    size, (first, second) = len(pairs.labels), pairs.ends.T
    if not pairs.is_complete:
        x, y = (quoted(pairs.labels[element]) for element in _first_absent(pairs))
        raise LimitlawError(f"The distance between {x} and {y} is missing: no row has that pair.")
    entries = np.zeros((size, size))
    entries[second, first] = values
    entries[first, second] = values
    for row in np.flatnonzero(entries[first, second] != values)[:1]:
        x, y = (quoted(pairs.labels[element]) for element in pairs.ends[row])
        raise LimitlawError(f"{x} and {y} have two different distances; see {sheet.place(row)}.")
    unused = left_out([sheet.name(column) for column in others if column not in chosen])
    structure = construct.distances(entries, pairs.labels)
    return structure.noted("Read as a list of pairs with their distances.", *sheet.notes, *unused)


def _first_absent(pairs: Pairs) -> tuple[int, int]:
    size = len(pairs.labels)
    low, high = np.divmod(pairs.unordered, size)
    x = int((np.bincount(low, minlength=size) < size - 1 - np.arange(size)).argmax())
    return x, int(np.setdiff1d(np.arange(x + 1, size), high[low == x])[0])


def read_edge_list(sheet: Sheet, kind: str) -> Structure:
    """A graph, or a tournament whose edges run from the first column to the second."""
    sheet = _with_edge_header(sheet)
    pairs, ends = Pairs.of(sheet), end_columns(sheet)
    _require_real_titles(sheet, pairs)
    alone = pairs.ends[:, 1] < 0
    sheet.require_rectangular(~alone)
    sheet.full_labels(ends[0])
    edges, size = pairs.ends[~alone], len(pairs.labels)
    # A label alone declares a vertex. After the edges, one that has edges is a broken row.
    broken = alone & (np.cumsum(~alone) > 0) & np.isin(pairs.ends[:, 0], edges)
    for row in np.flatnonzero(broken)[:1]:
        raise LimitlawError(f"The edge in {sheet.place(row)} is missing its second end.")
    for row in np.flatnonzero(pairs.ends[:, 0] == pairs.ends[:, 1])[:1]:
        raise LimitlawError(f"There is a loop in {sheet.place(row)}, and a {kind} has none.")
    named = f" with the header {listed(map(sheet.name, ends))}" * (sheet.header is not None)
    notes = [f"Read as an edge list{named}.", *sheet.notes, *near_twins(pairs.labels, "labels")]
    notes += left_out([sheet.name(column) for column in data_columns(sheet) if column not in ends])
    if isolated := int((np.bincount(edges.ravel(), minlength=size) == 0).sum()):
        notes.append(f"{counted(isolated, 'label')} stood alone, with no edge.")
    if kind == "tournament":
        require_memory(4 * size**2, f"A tournament on {size:,} elements", SHRINK)
        truth = np.zeros((size, size), bool)
        truth[tuple(edges.T)] = True
        return construct.tournament(truth, pairs.labels).noted(*notes)
    if repeats := len(edges) - len(pairs.unordered):
        notes.append(f"Edges have no direction, so {counted(repeats, 'row')} only repeated one.")
    table = relation_of_tuples(size, 2, np.concatenate([edges, edges[:, ::-1]]))
    return Structure(GRAPH, size, {"E": table}, tuple(pairs.labels), notes=tuple(notes))


def _with_edge_header(sheet: Sheet) -> Sheet:
    """Settle whether a first row of two words, which occur nowhere else, is an edge."""
    if sheet.header is not None or sheet.height < 2 or sheet.width < 2:
        return sheet
    first, second = names = [label_in(cell) for cell in sheet.text[0, :2].tolist()]
    if not sheet.words[0, :2].all() or any((sheet.text[:, :2] == x).sum() > 1 for x in names):
        return sheet
    pairs = Pairs.of(sheet)
    stem = first[:-1]
    numbered = stem == second[:-1] and (first[-1] + second[-1]).lower() in ("12", "ab")
    if names == ["u", "v"] and max(map(len, pairs.labels)) > 1:
        return sheet.headed()
    if numbered and stem and not any(label.startswith(stem) for label in pairs.labels[2:]):
        return sheet.headed()
    shapes = Counter(map(shape_of, pairs.labels))
    if min(map(len, names)) < 3 or shapes[shape_of(first)] > 2:
        return sheet
    if sheet.delimiter == " " and sheet.lines[1] == sheet.lines[0] + 1:
        return sheet.noted(f"Line {sheet.lines[0]} was read as an edge, not as a header.")
    raise LimitlawError(
        f"Line {sheet.lines[0]} may be a header, or an edge from {quoted(first)} to "
        f"{quoted(second)}. Give the file the header source{sheet.delimiter}target."
    )


def _require_real_titles(sheet: Sheet, pairs: Pairs) -> None:
    """Without a header, what looked like a title may be a lone vertex or a ragged edge."""
    for line, cells in sheet.titles if sheet.header is None else ():
        if len(" ".join(cells).split()) == 1 or not set(cells).isdisjoint(pairs.labels):
            raise LimitlawError(
                f"Line {line} may be a title, or part of the graph. Put # before a title, or "
                f"put the header source{sheet.delimiter}target above the graph."
            )
