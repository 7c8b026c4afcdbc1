"""Every order of the edges is that of a metric, and of n points in n - 1 dimensions.

An order is a matrix of ranks: 0 for distance zero, and from 1 up without gaps for the others.
"""

import math

import numpy as np
from numpy.typing import NDArray

from limitlaw.errors import TooLarge
from limitlaw.structures.construct import distances
from limitlaw.structures.points.coordinates import points
from limitlaw.structures.structure import Structure

Ranks = NDArray[np.intp]

_ATTEMPTS = 8


def edge_ranks(structure: Structure) -> Ranks:
    """
    >>> edge_ranks(distances([[0, 7, 2], [7, 0, 7], [2, 7, 0]])).tolist()
    [[0, 2, 1], [2, 0, 2], [1, 2, 0]]
    """
    entries = structure["d"]
    return np.unique(entries, return_inverse=True)[1].reshape(entries.shape)


def _twins(ranks: Ranks) -> NDArray[np.intp]:
    """For each element, the first that is at distance zero from it."""
    return (ranks == 0).argmax(axis=1) if len(ranks) else np.zeros(0, np.intp)


def obstacle(ranks: Ranks) -> tuple[int, int, int] | None:
    """Elements with d(x,y) = 0 and d(x,z) != d(y,z), which break the triangle inequality."""
    twins = _twins(ranks)
    if len(differing := np.argwhere(ranks != ranks[twins])):
        y, z = differing[0].tolist()
        return int(twins[y]), y, z
    return None


def as_metric(ranks: Ranks, labels: tuple[str, ...] | None) -> Structure:
    """Whole distances within a factor of two of each other, so every triangle is proper.

    The order must have no obstacle.
    """
    return distances(np.where(ranks > 0, ranks + ranks.max(initial=0), 0), labels)


def as_points(ranks: Ranks, labels: tuple[str, ...] | None) -> Structure:
    """Points whose squared distances are, up to scale, the ranks plus a constant.

    With a large enough constant they form a nearly regular simplex. Without ties the coordinates
    are whole numbers. The order must have no obstacle, and the result is checked to have it.
    """
    size = len(ranks)
    different, copy_of = np.unique(_twins(ranks), return_inverse=True)
    apart = ranks[np.ix_(different, different)]
    rows = np.zeros((size, max(1, size - 1)))
    if len(apart) < 2:
        return points(rows, labels=labels)
    centred = apart - apart.mean(axis=0) - apart.mean(axis=1)[:, None] + apart.mean()
    # Past this eigenvalue the points' Gram matrix is positive definite.
    shift = math.ceil(1.25 * max(0.0, np.linalg.eigvalsh(centred)[-1])) + 1
    for attempt in range(_ATTEMPTS):
        # Another constant rounds another way, should a tie have come apart.
        rows[:, : len(apart) - 1] = _simplex(apart, shift * (attempt + 1))[copy_of]
        placed = points(rows, labels=labels)
        if np.array_equal(edge_ranks(placed), ranks):
            return placed
    raise TooLarge("This order is too fine for 64-bit coordinates. Realise it as a metric.")


def _simplex(ranks: Ranks, shift: int) -> NDArray[np.float64]:
    size, longest = len(ranks), int(ranks.max())
    squares = np.where(ranks > 0, ranks + float(shift), 0)
    gram = (squares[0, 1:, None] + squares[0, 1:] - squares[1:, 1:]) / 2
    rows = np.vstack([np.zeros(size - 1), np.linalg.cholesky(gram)])
    if longest < math.comb(size, 2):
        return rows
    # Rounding moves a distance by at most sqrt(n - 1): a third of the least gap, once scaled.
    least_gap = 1 / (2 * math.sqrt(shift + longest))
    return np.round(rows * (3 * math.sqrt(size - 1) / least_gap)) + 0.0
