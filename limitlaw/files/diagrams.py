"""Persistence diagrams: tables of bars, GUDHI's files and lists, and Ripser's output."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from limitlaw.errors import LimitlawError, require_integer
from limitlaw.files.cells import (
    Floats,
    Role,
    counted,
    is_whole,
    left_out,
    listed,
    number_in,
    quoted,
)
from limitlaw.files.sheet import Sheet
from limitlaw.structures import construct
from limitlaw.structures.construct import Labels
from limitlaw.structures.signature import Sort, barcode_signature
from limitlaw.structures.structure import Structure
from limitlaw.structures.tolerance import Tolerance

HIGHEST_DIMENSION = 1000
RIPSER_HEADING = "persistence intervals in dim "
_BOUND_COLUMNS = ("birth_slack", "death_slack")


@dataclass(frozen=True, eq=False)
class Diagrams:
    """(birth, death) rows by dimension. The one key is None if no dimension was given."""

    bars: Mapping[int | None, Floats]
    labels: Mapping[int | None, list[str]] | None = None
    notes: tuple[str, ...] = ()
    #: Whether every dimension that was computed is listed, so that any other is unknown.
    exhaustive: bool = False
    #: For ends that were computed from coordinates.
    tolerance: Tolerance | None = None

    def barcode(self, dim: int | None, option: str = "--dim", labels: Labels = None) -> Structure:
        if dim is not None:
            dim = require_integer("dim", dim, 0)
        elif len(self.bars) > 1:
            sizes = (f"{key} ({counted(len(bars), 'bar')})" for key, bars in self.bars.items())
            raise LimitlawError(
                f"There are bars of dimensions {listed(sizes)}. Choose one with {option}."
            )
        key = next(iter(self.bars), None) if dim is None or None in self.bars else dim
        if key is None:
            chosen = ("The bars have no dimensions, so all were kept.",) * (dim is not None)
        elif key in self.bars:
            chosen = (f"These are the bars of dimension {key}.",)
        elif self.exhaustive:
            raise LimitlawError(f"Dimension {key} was not computed, only: {listed(self.bars)}.")
        else:
            chosen = (f"There are no bars of dimension {key}, only of: {listed(self.bars)}.",)
        bars = self.bars.get(key, np.zeros((0, 2)))
        structure = construct.barcode(
            bars, (self.labels or {}).get(key) if labels is None else labels
        )
        if self.tolerance is not None:
            unbounded = structure.signature["birth"].unbounded
            signature = barcode_signature(Sort.VALUE, unbounded=unbounded, inexact=True)
            structure = replace(structure, signature=signature, tolerance=self.tolerance)
        return replace(structure, notes=(*self.notes, *chosen, *structure.notes))


def are_dimensions(numbers: Floats) -> bool:
    return is_whole(numbers) and bool(((numbers >= 0) & (numbers <= HIGHEST_DIMENSION)).all())


def _grouped(dims: Floats | None, bars: Floats) -> dict[int | None, Any]:
    if dims is None or not len(dims):
        return {None: bars}
    if not are_dimensions(dims):
        row = next(at for at in range(len(dims)) if not are_dimensions(dims[at : at + 1]))
        raise LimitlawError(
            f"The dimension in row {row + 1} is {dims[row]:g}; it must be a whole number from 0 "
            f"to {HIGHEST_DIMENSION:,}. Bars are written as dimension, birth, death."
        )
    return {int(dim): bars[dims == dim] for dim in np.unique(dims)}


def bare_columns(numbers: Floats) -> tuple[int | None, int, int]:
    """The columns of dimension, birth and death, in GUDHI's `[[field] dimension] birth death`."""
    width = numbers.shape[1]
    if not 2 <= width <= 4 or (width == 4 and len(np.unique(numbers[:, 0])) > 1):
        raise LimitlawError(
            f"A barcode has rows of birth and death, perhaps after a dimension, and this has "
            f"{counted(width, 'column')}. A header can name them: dim, birth, death."
        )
    return None if width == 2 else width - 3, width - 2, width - 1


def diagrams_of_sheet(sheet: Sheet) -> Diagrams:
    sheet.require_rectangular()
    at_label, at_dim, ends = _columns(sheet)
    for row in np.flatnonzero(np.strings.startswith(sheet.text[:, ends[1]], ">"))[:1]:
        raise LimitlawError(
            f"The bar in {sheet.place(row)} was cut off, so its death is not known. "
            "Compute the barcode again without a cut-off."
        )
    bars = sheet.numeric(ends)
    for row in np.flatnonzero((bars[:, 1] < bars[:, 0]) | np.isinf(bars[:, 0]))[:1]:
        birth, death = (sheet.text[row, column] for column in ends)
        fault = "has an infinite birth" if np.isinf(bars[row, 0]) else "dies before its birth"
        raise LimitlawError(f"The bar in {sheet.place(row)}, [{birth}, {death}), {fault}.")
    dims = None if at_dim is None else _dimensions(sheet, at_dim)
    labels = None
    if at_label is not None:
        grouped = _grouped(dims, np.array(sheet.full_labels(at_label), object))
        labels = {dim: names.tolist() for dim, names in grouped.items()}
    names = [sheet.name(k) for k in range(sheet.width)]
    error_bounds = (
        [names.index(name) for name in _BOUND_COLUMNS] if {*_BOUND_COLUMNS} <= {*names} else []
    )
    tolerance = _tolerance(sheet, bars, sheet.numeric(error_bounds)) if error_bounds else None
    unused = [
        name for k, name in enumerate(names) if k not in (at_label, at_dim, *ends, *error_bounds)
    ]
    form = f"Read as rows of {'dimension, ' * (at_dim is not None)}birth and death."
    by_dim = _grouped(dims, bars)
    computed = _listed_dimensions(sheet)
    if dims is not None and computed:
        every = sorted({*computed, *map(int, dims)})
        by_dim = {dim: by_dim.get(dim, np.zeros((0, 2))) for dim in every}
    notes = (form, *sheet.notes, *left_out(unused))
    return Diagrams(by_dim, labels, notes, bool(computed), tolerance)


def _tolerance(sheet: Sheet, ends: Floats, error_bounds: Floats) -> Tolerance:
    for row in np.flatnonzero(
        ((ends < 0) | (error_bounds < 0) | np.isinf(error_bounds)).any(axis=1)
    )[:1]:
        raise LimitlawError(
            f"The bar in {sheet.place(row)} has a negative end or slack, or an infinite slack. "
            "Remove the slack columns if the bars are no longer those that were computed."
        )
    finite = ends < np.inf
    values, first = np.unique(np.append(ends[finite], 0), return_index=True)
    return Tolerance(values, np.append(error_bounds[finite], 0)[first])


def _listed_dimensions(sheet: Sheet) -> list[int]:
    """From a comment `# dimensions: 0 1 2`, which can name a dimension that has no bars."""
    found = (
        re.fullmatch(r"# dimensions:((?: [0-9]{1,3})+)[,;\s]*", line) for line in sheet.comments
    )
    return [int(dim) for match in found if match for dim in match[1].split()]


def _dimensions(sheet: Sheet, column: int) -> Floats:
    """Dimensions are numbers, or H0, H1, ..."""
    if sheet.wordy[column]:
        dims = np.array([number_in(cell.lstrip("Hh_")) for cell in sheet.labels(column)])
        if not np.isnan(dims).any():
            return dims
    return sheet.numeric([column])[:, 0]


def _columns(sheet: Sheet) -> tuple[int | None, int | None, list[int]]:
    """The columns of the labels, the dimensions, and the births and deaths."""
    births, deaths, dims = map(sheet.having, (Role.BIRTH, Role.DEATH, Role.DIMENSION))
    named = sheet.header or ()
    ids = [k for k in range(len(named)) if sheet.roles[k] is Role.ID or named[k] == "label"]
    texts = [k for k in range(min(1, sheet.width)) if sheet.wordy[k] and k not in dims]
    candidates = (k for k in ids + texts if len({*sheet.labels(k)}) == sheet.height or k in ids)
    label = next(candidates, None)
    if births or deaths:
        ends = [
            [k for k in found if named[k].casefold() in ("birth", "death")] or found
            for found in (births, deaths)
        ]
        if [len(found) for found in ends] != [1, 1] or len(dims) > 1:
            raise LimitlawError(
                "A barcode's header names one birth, one death, and one dim at most."
            )
        return label, dims[0] if dims else None, [ends[0][0], ends[1][0]]
    rest = [k for k in range(sheet.width) if k != label and not sheet.is_index(k)]
    if dims and len(rest) == 3:
        return label, dims[0], [k for k in rest if k != dims[0]]
    dim, birth, death = bare_columns(sheet.numbers[:, rest])
    return label, None if dim is None else rest[dim], [rest[birth], rest[death]]


def diagrams_of_ripser(lines: Sequence[str]) -> Diagrams:
    """What the Ripser program prints. An infinite bar is `[0, )`."""
    bars, current = dict[int | None, list[tuple[float, float]]](), None
    for number, line in enumerate(map(str.strip, lines), 1):
        if heading := re.fullmatch(RIPSER_HEADING + r"([0-9]{1,3}):", line):
            if int(heading[1]) in bars:
                raise LimitlawError(f"Line {number} starts a second run. Keep one run in a file.")
            current = bars[int(heading[1])] = []
        elif line.startswith(RIPSER_HEADING) or (current is not None and "[" in line):
            found = re.match(r"\[([^,]+),([^,)]*)\)", line)
            birth, death = (found[1], found[2].strip() or "inf") if found else ("", "")
            bar = number_in(birth), number_in(death)
            if current is None or not -np.inf < bar[0] <= bar[1] or bar[0] == np.inf:
                raise LimitlawError(
                    f"Line {number}, {quoted(line)}, is not a bar [birth,death) with birth first."
                )
            current.append(bar)
    arrays = {dim: np.array(found).reshape(-1, 2) for dim, found in bars.items()}
    return Diagrams(arrays, notes=("Read as Ripser's output.",), exhaustive=True)


def diagrams_of_array(array: Floats) -> Diagrams:
    """Rows of (birth, death), or of (dimension, birth, death)."""
    if array.ndim != 2 or array.shape[1] != 3:
        if array.shape[1:] != (2,):
            construct.barcode(array)  # refuses any other shape, unless it is empty
        return Diagrams({None: array.reshape(-1, 2)})
    construct.barcode(array[:, 1:])
    return Diagrams(_grouped(array[:, 0], array[:, 1:]))


def diagrams_of_python(source: Any) -> Diagrams:
    """ripser's result or its list of diagrams, GUDHI's list of (dim, (birth, death)), or rows."""
    if isinstance(source, Mapping):
        source = source.get("dgms", source)
    exhaustive = False
    if isinstance(source, list | tuple) and source:
        if all(isinstance(item, np.ndarray) and item.ndim == 2 for item in source):
            source, exhaustive = dict(enumerate(source)), True
        elif all(map(_is_gudhi_bar, source)):
            source = [(dim, *bar) for dim, bar in source]
    if not isinstance(source, Mapping):
        return diagrams_of_array(construct.real_array(source, "Births and deaths"))
    dims = [key if key is None else require_integer("A dimension", key, 0) for key in source]
    arrays = (construct.real_array(bars, "Births and deaths") for bars in source.values())
    return Diagrams(dict(zip(dims, arrays, strict=True)), exhaustive=exhaustive)


def _is_gudhi_bar(item: Any) -> bool:
    pair = isinstance(item, list | tuple) and len(item) == 2
    return pair and isinstance(item[0], Integral) and isinstance(item[1], list | tuple)
