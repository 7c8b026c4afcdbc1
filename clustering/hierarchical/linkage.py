"""Single, complete, average and Ward's linkage of distances, with ties broken by label.

A cluster goes by its first label, and of the closest pairs of clusters the first is merged.
SciPy's linkage leaves ties to the order of the rows and cannot say when one mattered.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limitlaw.clustering.hierarchical import merge_steps
from limitlaw.clustering.hierarchical.dendrogram import Dendrogram
from limitlaw.clustering.hierarchical.merge_steps import AVERAGE, LINKAGES, SINGLE, WARD
from limitlaw.clustering.hierarchical.single import single_merges
from limitlaw.clustering.labels import Clusters, Elements, grouped, label_order
from limitlaw.errors import first_true
from limitlaw.runtime.memory import require_memory
from limitlaw.runtime.stop import Stop
from limitlaw.structures.points.table import PointTable
from limitlaw.structures.structure import Structure
from limitlaw.structures.tolerance import NO_ERROR, ULP, Floats, Tolerance

#: The relative error that one more merge can add to an average.
_ROUNDING = 3 * ULP


def link(structure: Structure, method: str, stop: Stop) -> Dendrogram:
    """The dendrogram. O(n^2) memory, and O(n^2) time on all but contrived distances.

    Single linkage of indexed points takes O(n) memory, and in few dimensions O(n log n) time.
    """
    size, labels, linkage = structure.size, structure.labels, LINKAGES.index(method)
    order, tolerance = label_order(labels), structure.tolerance or NO_ERROR
    table = structure.tables["d"]
    if linkage == SINGLE and isinstance(table, PointTable):
        merged, settled = single_merges(table, order, stop)
        return Dendrogram(labels, merged, settled, tolerance.at(settled))
    needed = (12 if table.access.stored else 20) * size**2
    require_memory(needed, f"Linkage of {size:,} elements", "Use a subsample of them.")
    forest = _Forest(linkage, tolerance, *merge_steps.empty_state(size))
    merge_steps.begin(structure["d"][np.ix_(order, order)], *forest.state)
    given = np.sort(forest.gaps) if linkage in (AVERAGE, WARD) else None
    pairs, heights, errors, tie = [], [], [], None
    for remaining in range(size, 1, -1):
        stop.check()
        a, b, height = forest.closest_pair()
        if linkage != SINGLE and not tie and (rival := forest.rival(a, b, height, remaining)):
            first, second, third, fourth = (repr(labels[order[x]]) for x in (a, b, *rival))
            tie = (
                f"A tie decided the {method}-linkage tree: the clusters of {first} and {second} "
                f"were as close as those of {third} and {fourth}. The first pair by label was "
                "merged, and the other gives another tree."
            )
        pairs.append((a, b))
        heights.append(height)
        errors.append(forest.error(height, forest.sizes[a] + forest.sizes[b]))
        merge_steps.merge(*forest.state, remaining, a, b, linkage)
    settled = np.array(heights if given is None else _settled(heights, errors, given))
    merged = order[np.array(pairs, np.intp).reshape(-1, 2)]
    return Dendrogram(labels, merged, settled, tolerance.at(settled), tie)


@dataclass(frozen=True, eq=False)
class _Forest:
    """The clusters so far, in the arrays that `merge_steps` describes."""

    linkage: int
    tolerance: Tolerance
    gaps: Floats
    floors: Floats
    sizes: Elements
    names: Elements

    @property
    def state(self) -> tuple[NDArray[Any], ...]:
        return self.gaps, self.floors, self.sizes, self.names

    def error(self, height: float, members: Any) -> Any:
        """How far off a distance near `height` may be, between clusters of so many members in all.

        Only one computed from several has any: other ties were settled with the structure.
        """
        if self.linkage not in (AVERAGE, WARD):
            return 0.0
        error = (members > 2) * (self.tolerance.at(height) + _ROUNDING * (members - 2) * height)
        # The weights of Ward's formula add up to as much as 3 in size.
        return 3 * error if self.linkage == WARD else error

    def are_tied(self, x: int, others: Elements, height: float, error: float) -> NDArray[np.bool_]:
        """Which other clusters are at `height` from x."""
        starts = merge_steps.row_start.py_func(np.minimum(x, others), len(self.sizes))
        own = self.error(height, self.sizes[x] + self.sizes[others])
        return self.gaps[starts + np.maximum(x, others)] - height <= error + own

    def closest_pair(self) -> tuple[int, int, float]:
        a, b, height = merge_steps.closest_pair(self.gaps, self.floors)
        if self.linkage in (AVERAGE, WARD):
            # Rounding may have put an earlier pair just above this one.
            size, error = len(self.sizes), self.error(height, self.sizes[a] + self.sizes[b])
            near = self.floors[: a + 1] - height <= error + self.error(height, size)
            for x in np.flatnonzero(near).tolist():
                later = np.arange(x + 1, size)
                if (tied := later[self.are_tied(x, later, height, error)]).size:
                    y = int(tied[0])
                    return x, y, self.gaps[merge_steps.row_start.py_func(x, size) + y]
        return a, b, height

    def rival(self, a: int, b: int, height: float, remaining: int) -> list[int] | None:
        """An equally close pair that merging a and b would push apart, if there is one.

        Just then do the heights depend on the choice. Other ties only reorder merges of one height.
        """
        others = self.names[:remaining]
        others = others[(others != a) & (others != b)]
        error = self.error(height, self.sizes[a] + self.sizes[b])
        to_a, to_b = (self.are_tied(x, others, height, error) for x in (a, b))
        if (position := first_true(to_a != to_b)) is not None:
            return sorted((a if to_a[position] else b, others[position]))
        return None


def _settled(heights: list[float], errors: list[float], given: Floats) -> list[float]:
    """Averages made equal to what they equal but for rounding, so that they compare exactly.

    That is one of the sorted `given` distances, the previous height, or a short decimal.
    """
    settled, previous, previous_error = [], 0.0, 0.0
    for height, error in zip(heights, errors, strict=True):
        above = int(np.searchsorted(given, height))
        nearest = min(given[max(0, above - 1) : above + 1], key=lambda value: abs(value - height))
        if abs(nearest - height) <= error:
            height = nearest
        elif height - previous <= error + previous_error:
            height = previous
        elif abs((decimal := float(f"{height:.12g}")) - height) <= error:
            height = decimal
        previous, previous_error = max(height, previous), error
        settled.append(previous)
    return settled


def stages(
    structure: Structure, method: str, tree: Dendrogram
) -> Iterator[tuple[Clusters, Floats]]:
    """The clusters after each merge, and the matrix of distances between them. O(n^3) in all."""
    row = {label: x for x, label in enumerate(structure.labels)}
    combine = {"single": np.minimum, "complete": np.maximum, "average": np.add, "ward": np.add}[
        method
    ]
    for count in range(structure.size - 1, 0, -1):
        clusters = grouped(structure.labels, tree.assignment(count))
        order = [row[label] for cluster in clusters for label in cluster]
        sizes = np.array([len(cluster) for cluster in clusters])
        starts, matrix = np.cumsum(sizes) - sizes, structure["d"][np.ix_(order, order)]
        unit = matrix.max() or 1
        matrix = (matrix / unit) ** 2 if method == "ward" else matrix
        matrix = combine.reduceat(combine.reduceat(matrix, starts), starts, axis=1)
        if combine is np.add:
            matrix = matrix / np.outer(sizes, sizes)
        if method == "ward":
            # The squared distance between two centroids, from the mean squared distances.
            apart = np.maximum(matrix - np.add.outer(matrix.diagonal(), matrix.diagonal()) / 2, 0)
            matrix = unit * np.sqrt(2 * apart / np.add.outer(1 / sizes, 1 / sizes))
        yield clusters, np.triu(matrix, 1) + np.triu(matrix, 1).T
