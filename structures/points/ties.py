"""Keeping the ties between distances whose coordinates were computed, and so have errors.

Distances are sorted into groups whose error bounds all overlap, and each group takes the value of
its most precise member. Few points have all their distances grouped. For many, the distances from
a few anchors are, and serve as landmarks for the rest: a regular arrangement shows the same
distances from all its points.
"""

import numpy as np
from numpy.typing import NDArray

from limitlaw.runtime.kernels import jit
from limitlaw.structures.points.cloud import Cloud
from limitlaw.structures.tolerance import NO_ERROR, Floats, Tolerance

_ANCHORED_DISTANCES, _FEWEST_ANCHORS, _FIRST_LOOK = 1 << 18, 3, 1 << 16
#: Among millions of unrelated distances, a smaller share than this overlap by chance.
_BY_CHANCE = 1e-3


def tie_all(cloud: Cloud, matrix: Floats) -> Tolerance:
    """Give each distance in the cloud's `matrix` the value of its group."""
    if cloud.is_exact:
        return NO_ERROR
    first, second = np.triu_indices(cloud.size, 1)
    distances = matrix[first, second]
    groups = _grouped(
        distances, cloud.error_bounds(first, second, distances), np.argsort(distances)
    )
    matrix[first, second] = matrix[second, first] = distances
    return Tolerance(*groups)


def landmarks(cloud: Cloud) -> Tolerance | None:
    """The groups of the anchors' distances; None if rounding has not broken their ties."""
    if cloud.is_exact:
        return None
    hashes = cloud.hashes()
    # Most data has no ties to keep, and a share of a large cloud is enough to show that.
    share = np.flatnonzero(hashes <= (2**64 - 1) // (1 + cloud.size // _FIRST_LOOK))
    is_telling = _FIRST_LOOK // 4 < len(share) < cloud.size
    if is_telling and _anchored_groups(cloud.restricted(share), hashes[share]) is None:
        return None
    return _anchored_groups(cloud, hashes)


def _anchored_groups(cloud: Cloud, hashes: NDArray[np.uint64]) -> Tolerance | None:
    everyone, anchors = np.arange(cloud.size), _anchors(cloud, hashes)[:, None]
    distances = cloud.distances(anchors, everyone).ravel()
    ascending = np.sort(distances)
    gaps = np.diff(ascending)
    close = gaps <= 2 * cloud.widest_error(ascending[1:])
    if close.mean() < _BY_CHANCE or not gaps[close].any():
        return None
    bounds, given = cloud.error_bounds(anchors, everyone, distances), distances.copy()
    groups = _grouped(distances, bounds, np.argsort(distances))
    return None if np.mean(distances != given) < _BY_CHANCE else Tolerance(*groups)


def _anchors(cloud: Cloud, hashes: NDArray[np.uint64]) -> NDArray[np.intp]:
    """Scattered points and an outermost one, the same whatever the order of the rows."""
    wanted = min(cloud.size, max(_FEWEST_ANCHORS, _ANCHORED_DISTANCES // cloud.size))
    scattered = np.argpartition(~hashes, wanted - 1)[:wanted]
    from_one = cloud.distances(hashes.argmax(), np.arange(cloud.size))
    farthest = np.flatnonzero(from_one == from_one.max())
    return np.append(scattered, farthest[hashes[farthest].argmax()])


@jit()
def _grouped(distances: Floats, errors: Floats, order: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """Set each distance to its group's value. Gives those values, from 0, and their bounds."""
    values, bounds = np.zeros(len(order) + 1), np.zeros(len(order) + 1)
    groups = np.empty(len(order), np.int64)
    group, ceiling, start = 0, 0.0, 0
    while start < len(order):
        # Equal distances go together, as precise as the most precise of them.
        distance, least, end = distances[order[start]], np.inf, start
        while end < len(order) and distances[order[end]] == distance:
            least = min(least, errors[order[end]])
            end += 1
        if distance - least > ceiling:
            group += 1
            bounds[group] = ceiling = np.inf
        if least < bounds[group]:
            values[group], bounds[group] = distance, least
        ceiling = min(ceiling, distance + least)
        for position in range(start, end):
            groups[position] = group
        start = end
    for position in range(len(order)):
        distances[order[position]] = values[groups[position]]
    return values[: group + 1], bounds[: group + 1]
