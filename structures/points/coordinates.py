"""Distances computed from a user's coordinates, with rounding kept from breaking ties.

Each distance has an error bound: how far rounding the coordinates and the arithmetic may have moved
it. The distances are sorted, and each is tied to the first of its group when its bound overlaps
that of every earlier member. The error bound is the pair's own, so one far point blurs no others.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from limitlaw.errors import LimitlawError
from limitlaw.runtime.memory import require_memory
from limitlaw.structures.construct import Labels, checked_labels, real_array, row_name
from limitlaw.structures.layouts import Dense
from limitlaw.structures.signature import BOUND, Sort, distance_signature
from limitlaw.structures.structure import Structure
from limitlaw.structures.tolerance import Floats, Tolerance

ULP = 2.0**-52


class Metric(ABC):
    """A distance between rows of coordinates. `str` gives its name."""

    @abstractmethod
    def between(self, points: Floats) -> Floats:
        """The distances in SciPy's condensed order."""

    @abstractmethod
    def error_bound(self, points: Floats, distances: Floats) -> Floats:
        """A bound on the rounding error of each distance."""


@dataclass(frozen=True)
class Minkowski(Metric):
    """The p-norm of the difference: Manhattan at 1, Euclidean at 2, Chebyshev at infinity."""

    p: float = 2.0

    def __post_init__(self) -> None:
        if not self.p >= 1:
            raise LimitlawError(f"The Minkowski power is {self.p}; it must be at least 1.")

    def __str__(self) -> str:
        names = {1: "manhattan", 2: "euclidean", np.inf: "chebyshev"}
        return names.get(self.p, f"minkowski({self.p:.17g})")

    def between(self, points: Floats) -> Floats:
        from scipy.spatial.distance import pdist

        # Scaling by a power of two is exact, and keeps the powers from overflowing.
        _, exponent = np.frexp(np.ptp(points, axis=0).max())
        scaled = np.ldexp(points, -exponent)
        condensed = pdist(scaled, "minkowski", p=self.p)
        if 1 < self.p < np.inf:
            _mend_underflow(scaled, self.p, condensed)
        return np.ldexp(condensed, exponent)

    def error_bound(self, points: Floats, distances: Floats) -> Floats:
        return _minkowski_error_bound(points, self.p, distances)


EUCLIDEAN = Minkowski(2.0)


@njit(cache=True, nogil=True)
def norm_of_difference(first: Floats, second: Floats, p: float) -> float:
    """The p-norm, scaled by the largest gap so that no power underflows."""
    largest = 0.0
    for k in range(len(first)):
        largest = max(largest, abs(first[k] - second[k]))
    if largest == 0 or p == np.inf:
        return largest
    total = 0.0
    for k in range(len(first)):
        total += (abs(first[k] - second[k]) / largest) ** p
    return largest * total ** (1 / p)


@njit(cache=True, nogil=True)
def _mend_underflow(points: Floats, p: float, distances: Floats) -> None:
    doubtful = 1e-280 ** (1 / p)
    pair = 0
    for x in range(len(points)):
        for y in range(x + 1, len(points)):
            if distances[pair] < doubtful:
                distances[pair] = norm_of_difference(points[x], points[y], p)
            pair += 1


@njit(cache=True, nogil=True)
def _minkowski_error_bound(points: Floats, p: float, distances: Floats) -> Floats:
    """One ulp of each coordinate, weighted by its effect on the distance, plus the arithmetic's."""
    size, dimension = points.shape
    error_bound = np.zeros_like(distances)
    pair = 0
    for x in range(size):
        for y in range(x + 1, size):
            distance = distances[pair]
            moved = 0.0
            for k in range(dimension):
                gap = abs(points[x, k] - points[y, k])
                if gap > 0:
                    effect = 1.0 if p < 2 else min(1.0, gap / distance)
                    moved += effect * (abs(points[x, k]) + abs(points[y, k]))
            error_bound[pair] = ULP * (moved + (2 + dimension / 2) * distance)
            pair += 1
    return error_bound


@njit(cache=True, nogil=True)
def _tie(distances: Floats, error_bound: Floats, order: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """Set each distance to the first of its group; return the groups' values and error bounds."""
    values, error_bounds = np.zeros(len(order) + 1), np.zeros(len(order) + 1)
    group, ceiling, start = 0, 0.0, 0
    while start < len(order):
        # Equal distances go together, as precise as the most precise of them.
        distance, least, end = distances[order[start]], np.inf, start
        while end < len(order) and distances[order[end]] == distance:
            least = min(least, error_bound[order[end]])
            end += 1
        if distance - least > ceiling:
            group += 1
            values[group], ceiling = distance, np.inf
        ceiling = min(ceiling, distance + least)
        error_bounds[group] = ceiling - values[group]
        for position in range(start, end):
            distances[order[position]] = values[group]
        start = end
    return values[: group + 1].copy(), error_bounds[: group + 1].copy()


def points(array: ArrayLike, metric: Metric = EUCLIDEAN, labels: Labels = None) -> Structure:
    """The distances between rows of coordinates. A flat array is points on a line."""
    from scipy.spatial.distance import squareform

    rows = real_array(array, "Coordinates")
    rows = np.array(rows[:, None] if rows.ndim == 1 else rows, order="C")
    if rows.ndim != 2 or (rows.shape[1] == 0 and len(rows)):
        raise LimitlawError(f"Points are rows of coordinates, and this has shape {rows.shape}.")
    size, names = len(rows), checked_labels(labels, len(rows))
    for row, column in np.argwhere(~(np.abs(rows) < 1e300))[:1]:
        fault = "missing" if np.isnan(rows[row, column]) else "infinite or beyond 1e300"
        raise LimitlawError(f"Coordinate {column + 1} in row {row_name(names, row)} is {fault}.")
    require_memory(32 * size**2, f"Measuring {size:,} points", "Use a subsample of them.")
    condensed = metric.between(rows) if size > 1 else np.zeros(0)
    error_bound = metric.error_bound(rows, condensed) if size > 1 else np.zeros(0)
    tolerance = Tolerance(*_tie(condensed, error_bound, np.argsort(condensed)))
    table = Dense.of(squareform(condensed, checks=False)[:size, :size], Sort.VALUE)
    unbounded = bool(tolerance.values[-1] > BOUND)
    signature = distance_signature(Sort.VALUE, unbounded=unbounded, inexact=True)
    return Structure(signature, size, {"d": table}, names, rows, str(metric), tolerance)
