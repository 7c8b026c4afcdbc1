"""The model `points`: the distances between independent random points."""

from dataclasses import dataclass, replace

import numpy as np

from limitlaw.errors import LimitlawError, require_integer
from limitlaw.runtime.kernels import (
    ARGUMENTS,
    CELL,
    SIZE,
    STOP,
    STOPPED,
    TRUE,
    Frame,
    Kernel,
    array_argument,
    float_argument,
    is_set,
)
from limitlaw.runtime.memory import own_zeros
from limitlaw.runtime.randomness import next_uniform, state_of
from limitlaw.runtime.stop import Stop
from limitlaw.structures.models.model import Model, Sampler
from limitlaw.structures.points.coordinates import (
    EUCLIDEAN,
    Metric,
    Minkowski,
    norm_of_difference,
    points,
)
from limitlaw.structures.signature import (
    Signature,
    Sort,
    distance_signature,
)
from limitlaw.structures.structure import Structure, blank_structure


@dataclass(frozen=True)
class Points(Model):
    """Independent points, uniform in the unit cube or standard normal. O(n^2 dim) time."""

    name = "points"

    dim: int = 2
    dist: str = "uniform"
    metric: Metric = EUCLIDEAN

    def __post_init__(self) -> None:
        require_integer("dim", self.dim, 1, 10**6)
        if self.dist not in ("uniform", "normal"):
            raise LimitlawError(f"dist is {self.dist!r}; it must be uniform or normal.")

    def __str__(self) -> str:
        metric = "" if self.metric == EUCLIDEAN else f", metric={self.metric}"
        return f"points(dim={self.dim}, dist={self.dist}{metric})"

    @property
    def signature(self) -> Signature:
        return distance_signature(Sort.VALUE, inexact=not isinstance(self.metric, Minkowski))

    def memory(self, size: int) -> int:
        copies = 1 if isinstance(self.metric, Minkowski) else 4
        return copies * super().memory(size) + 16 * size * self.dim

    def sampler(self, size: int, stop: Stop) -> Sampler | None:
        if not isinstance(self.metric, Minkowski):
            return None
        blank, rows = blank_structure(self.signature, size), own_zeros((size, self.dim), np.float64)
        place = _coordinates.bind(size, stop, rows, self.dim, self.dist == "normal")
        measure = _minkowski_distances.bind(
            size, stop, *blank.tables["d"].buffers, rows, self.dim, float(self.metric.p)
        )
        return Sampler(replace(blank, coordinates=rows, metric=str(self.metric)), (place, measure))

    def draw(self, size: int, key: int, stop: Stop) -> Structure:
        if isinstance(self.metric, Minkowski):
            return super().draw(size, key, stop)
        rows = own_zeros((size, self.dim), np.float64)
        _coordinates.bind(size, stop, rows, self.dim, self.dist == "normal")(key)
        return points(rows, self.metric)


@Kernel
def _coordinates(frame: Frame) -> int:
    """Arguments: the points, their dimension, and whether they are normal."""
    state = state_of(frame[CELL])
    entries = array_argument(frame, 0, frame[SIZE] * frame[ARGUMENTS + 1], np.float64)
    for position in range(len(entries)):
        state, value = next_uniform(state)
        if frame[ARGUMENTS + 2]:
            state, turn = next_uniform(state)
            value = np.sqrt(-2 * np.log(value)) * np.cos(2 * np.pi * turn)  # Box and Muller
        entries[position] = value
    return TRUE


@Kernel
def _minkowski_distances(frame: Frame) -> int:
    """Arguments: the matrix, the points, their dimension, and the power."""
    size, dimension, p = frame[SIZE], frame[ARGUMENTS + 2], float_argument(frame, 3)
    matrix = array_argument(frame, 0, (size, size), np.float64)
    points = array_argument(frame, 1, (size, dimension), np.float64)
    columns = points.T.copy()
    for x in range(size):
        if is_set(frame[STOP]):
            return STOPPED
        row = matrix[x]
        if p != 1 and p != 2:
            for y in range(x):
                row[y] = matrix[y, x] = norm_of_difference(points[x], points[y], p)
            continue
        # Whole rows, an axis at a time, vectorise; both halves round alike.
        row[:] = 0
        for column in columns:
            here = column[x]
            for y in range(size):
                gap = column[y] - here
                row[y] += gap * gap if p == 2 else abs(gap)
        if p == 2:
            for y in range(size):
                row[y] = np.sqrt(row[y])
    return TRUE
