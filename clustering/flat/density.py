"""Clusters and outliers by how many elements lie within a radius. The radius itself is within."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from limitlaw.clustering.labels import Elements, label_order
from limitlaw.runtime.memory import require_memory
from limitlaw.runtime.stop import Stop
from limitlaw.structures.points.coordinates import Floats
from limitlaw.structures.structure import Structure

NOISE = -1


def _as_compared(structure: Structure, radius: float) -> float:
    """The radius as a sentence would compare it with these distances."""
    return radius if structure.tolerance is None else structure.tolerance.snap(radius)


def neighbour_counts(structure: Structure, radius: float) -> Elements:
    """How many other elements lie within the radius of each."""
    return np.count_nonzero(structure["d"] <= _as_compared(structure, radius), axis=1) - 1


def neighbour_distances(structure: Structure, k: int, stop: Stop) -> Floats:
    """The distance from each element to its k-th nearest other, for k below the size."""
    distances = np.empty(structure.size)
    for x, row in enumerate(structure["d"]):
        stop.check()
        distances[x] = np.partition(row, k)[k]
    return distances


@dataclass(frozen=True, eq=False)
class Density:
    #: A number for each element's cluster, or `NOISE`.
    assignment: Elements
    is_core: NDArray[np.bool_]
    #: Says which tie decided a border point's cluster, if one did.
    tie: str | None = None


def dbscan(structure: Structure, radius: float, min_points: int, stop: Stop) -> Density:
    """DBSCAN (Ester, Kriegel, Sander and Xu), with each border point given to its nearest core.

    A core point has `min_points` elements within the radius, itself among them. scikit-learn
    gives a border point to whichever cluster its rows reach first.
    """
    from sklearn.cluster import DBSCAN

    size, labels, distances = structure.size, structure.labels, structure["d"]
    require_memory(12 * size**2, f"DBSCAN on {size:,} elements", "Use a subsample of them.")
    # scikit-learn takes only a finite radius above 0.
    eps = np.clip(_as_compared(structure, radius), np.nextafter(0, 1), np.finfo(float).max)
    found = DBSCAN(eps=eps, min_samples=min_points, metric="precomputed").fit(distances)
    is_core = np.isin(np.arange(size), found.core_sample_indices_)
    order, assignment, tie = label_order(labels), found.labels_, None
    cores, others = order[is_core[order]], order[~is_core[order]]
    for x in others[assignment[others] != NOISE]:
        stop.check()
        to_cores = distances[x, cores]
        nearest = cores[to_cores == to_cores.min()]
        assignment[x] = assignment[nearest[0]]
        for rival in nearest[assignment[nearest] != assignment[x]][:1]:
            tie = tie or (
                f"A tie decided a border point's cluster: {labels[x]!r} is as close to the core "
                f"point {labels[rival]!r} as to {labels[nearest[0]]!r}, which is first by label."
            )
    return Density(assignment, is_core, tie)
