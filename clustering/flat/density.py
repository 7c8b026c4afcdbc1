"""Clusters and outliers by how many elements lie within a radius. The radius itself is within."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limitlaw.clustering.labels import Elements, label_order, roots_of
from limitlaw.runtime.kernels import jit
from limitlaw.runtime.stop import Stop
from limitlaw.structures.points.neighbours import Neighbourhoods
from limitlaw.structures.points.spanning import find
from limitlaw.structures.points.table import PointTable
from limitlaw.structures.structure import Structure
from limitlaw.structures.tolerance import Floats

NOISE = -1
_ENTRIES_AT_ONCE = 1 << 20


def _within(
    structure: Structure, radius: float, stop: Stop, sources: Elements | None = None
) -> Iterator[Neighbourhoods]:
    """The other elements within the radius, as a sentence would compare it, of each source."""
    if structure.tolerance is not None:
        radius = structure.tolerance.snap(radius)
    if isinstance(table := structure.tables["d"], PointTable):
        yield from table.neighbourhoods(stop, radius, sources=sources)
        return
    sources = np.arange(structure.size) if sources is None else sources
    matrix, stride = structure["d"], 1 + _ENTRIES_AT_ONCE // structure.size
    for start in range(0, len(sources), stride):
        stop.check()
        some = sources[start : start + stride]
        near = matrix[some] <= radius
        near[np.arange(len(some)), some] = False
        rows, targets = np.nonzero(near)
        offsets = np.searchsorted(rows, np.arange(len(some) + 1))
        yield Neighbourhoods(some, offsets, targets.astype(np.int32), matrix[some[rows], targets])


def neighbour_counts(structure: Structure, radius: float, stop: Stop) -> Elements:
    """How many other elements lie within the radius of each."""
    counts = np.empty(structure.size, np.intp)
    for rows in _within(structure, radius, stop):
        counts[rows.sources] = np.diff(rows.offsets)
    return counts


def neighbour_distances(structure: Structure, k: int, stop: Stop) -> Floats:
    """The distance from each element to its k-th nearest other, for k below the size."""
    distances = np.empty(structure.size)
    if isinstance(table := structure.tables["d"], PointTable):
        for rows in table.neighbourhoods(stop, np.inf, depth=k):
            distances[rows.sources] = rows.distances[k - 1 :: k]
        return distances
    for x, row in enumerate(structure["d"]):
        stop.check()
        distances[x] = np.partition(row, k)[k]
    return distances


@dataclass(frozen=True, eq=False)
class Density:
    #: A number for each element's cluster, or `NOISE`.
    assignment: Elements
    is_core: NDArray[np.bool_]
    #: How many other elements lie within the radius of each.
    counts: Elements
    #: Says which tie decided a border point's cluster, if one did.
    tie: str | None = None


def dbscan(structure: Structure, radius: float, min_points: int, stop: Stop) -> Density:
    """DBSCAN (Ester, Kriegel, Sander and Xu), with each border point given to its nearest core.

    A core point has `min_points` elements within the radius, itself among them. scikit-learn
    gives a border point to whichever cluster its rows reach first, and holds every row at once.
    """
    size, labels = structure.size, structure.labels
    counts, is_core, roots = np.empty(size, np.intp), np.zeros(size, bool), np.arange(size)
    for rows in _within(structure, radius, stop):
        counts[rows.sources] = np.diff(rows.offsets)
        is_core[rows.sources] = counts[rows.sources] + 1 >= min_points
        _join_cores(rows.sources, rows.offsets, rows.targets, is_core, roots)
    assignment, tie = np.where(is_core, roots_of(roots), NOISE), None
    order = label_order(labels)
    rank = np.empty_like(order)
    rank[order] = np.arange(size)
    for rows in _within(structure, radius, stop, order[(~is_core & (counts > 0))[order]]):
        to_core = is_core[rows.targets]
        row, core, gap = (a[to_core] for a in (rows.row_of_entry(), rows.targets, rows.distances))
        ranked = np.lexsort((rank[core], gap, row))
        row, core, gap = row[ranked], core[ranked], gap[ranked]
        nearest = np.searchsorted(row, row)
        assignment[rows.sources[row]] = assignment[core[nearest]]
        rivals = (gap == gap[nearest]) & (assignment[core] != assignment[core[nearest]])
        if tie is None and rivals.any():
            at = rivals.argmax()
            x, rival, first = (
                labels[x] for x in (rows.sources[row[at]], core[at], core[nearest[at]])
            )
            tie = (
                f"A tie decided a border point's cluster: {x!r} is as close to the core "
                f"point {rival!r} as to {first!r}, which is first by label."
            )
    return Density(assignment, is_core, counts, tie)


@jit()
def _join_cores(sources: Any, offsets: Any, targets: Any, is_core: Any, roots: Any) -> None:
    """A core point whose row is still to come is not yet marked, and will do the joining then."""
    for row, x in enumerate(sources):
        for at in range(offsets[row], offsets[row + 1] if is_core[x] else 0):
            if is_core[targets[at]]:
                a, b = find(roots, x), find(roots, np.int64(targets[at]))
                roots[max(a, b)] = min(a, b)
