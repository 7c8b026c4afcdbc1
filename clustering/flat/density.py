"""Clusters and outliers by how many elements lie within a radius. The radius itself is within."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limitlaw.clustering.labels import Elements, label_order, roots_of
from limitlaw.runtime.kernels import jit
from limitlaw.runtime.stop import Stop
from limitlaw.structures.points.spanning_tree import find
from limitlaw.structures.structure import Structure
from limitlaw.structures.table import Neighbourhoods
from limitlaw.structures.tolerance import Floats

NOISE = -1


def _within(structure: Structure, radius: float, stop: Stop) -> Iterator[Neighbourhoods]:
    """The other elements within the radius of each, as a sentence would compare it."""
    if structure.tolerance is not None:
        radius = structure.tolerance.snap(radius)
    return structure.tables["d"].neighbourhoods(stop, radius)


def neighbour_counts(structure: Structure, radius: float, stop: Stop) -> Elements:
    """How many other elements lie within the radius of each."""
    counts = np.empty(structure.size, np.intp)
    for rows in _within(structure, radius, stop):
        counts[rows.sources] = np.diff(rows.offsets)
    return counts


def neighbour_distances(structure: Structure, k: int, stop: Stop) -> Floats:
    """The distance from each element to its k-th nearest other, for k below the size."""
    distances = np.empty(structure.size)
    for rows in structure.tables["d"].neighbourhoods(stop, np.inf, depth=k):
        distances[rows.sources] = rows.distances[k - 1 :: k]
    return distances


@dataclass(frozen=True, eq=False)
class Density:
    radius: float
    min_points: int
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
    size, edges = structure.size, []
    counts, is_core, roots = np.empty(size, np.intp), np.zeros(size, bool), np.arange(size)
    for rows in _within(structure, radius, stop):
        counts[rows.sources] = lengths = np.diff(rows.offsets)
        is_core[rows.sources] = cores = lengths + 1 >= min_points
        _join_cores(rows.sources, rows.offsets, rows.targets, is_core, roots)
        kept = np.repeat(~cores, lengths)
        starts = np.repeat(rows.sources[~cores], lengths[~cores])
        edges.append((starts, rows.targets[kept], rows.distances[kept]))
    assignment = np.where(is_core, roots_of(roots), NOISE)
    starts, ends, gaps = map(np.concatenate, zip(*edges, strict=True))
    to_core = is_core[ends]
    tie = _assign_borders(
        structure.labels, assignment, starts[to_core], ends[to_core], gaps[to_core]
    )
    return Density(radius, min_points, assignment, is_core, counts, tie)


def _assign_borders(
    labels: tuple[str, ...], assignment: Elements, borders: Elements, cores: Elements, gaps: Floats
) -> str | None:
    """Each border point takes the shortest of its edges to cores. Names a tie that decided."""
    rank = np.argsort(label_order(labels))
    order = np.lexsort((rank[cores], gaps, rank[borders]))
    borders, cores, gaps = borders[order], cores[order], gaps[order]
    nearest = np.searchsorted(rank[borders], rank[borders])
    assignment[borders] = assignment[cores[nearest]]
    rivals = np.flatnonzero((gaps == gaps[nearest]) & (assignment[cores] != assignment[borders]))
    if not len(rivals):
        return None
    x, rival, first = (labels[side[rivals[0]]] for side in (borders, cores, cores[nearest]))
    return (
        f"A tie decided a border point's cluster: {x!r} is as close to the core "
        f"point {rival!r} as to {first!r}, which is first by label."
    )


@jit()
def _join_cores(sources: Any, offsets: Any, targets: Any, is_core: Any, roots: Any) -> None:
    """A core point whose row is still to come is not yet marked, and will do the joining then."""
    for row, x in enumerate(sources):
        for at in range(offsets[row], offsets[row + 1] if is_core[x] else 0):
            if is_core[targets[at]]:
                a, b = find(roots, x), find(roots, np.int64(targets[at]))
                roots[max(a, b)] = min(a, b)
