"""The error bound of distances that were computed from coordinates, looked up by value."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limitlaw.runtime.kernels import jit

Floats = NDArray[np.float64]

#: The largest relative gap between neighbouring floats.
ULP = 2.0**-52
_MANY = 100_000


@dataclass(frozen=True, eq=False)
class Tolerance:
    """How far each distinct computed distance may be from its true value."""

    values: Floats  # ascending, from 0
    error_bounds: Floats

    def at(self, values: ArrayLike) -> Floats:
        """Each value's bound. One between two distances, an average say, takes the upper's."""
        wanted = np.asarray(values, dtype=np.float64)
        if wanted.size < _MANY:
            return self.error_bounds[np.searchsorted(self.values[:-1], wanted)]
        return _look_up(self.values, self.error_bounds, wanted.ravel()).reshape(wanted.shape)

    def snap(self, number: float) -> float:
        """The distance that `number` is tied to, or else `number`."""
        tied = np.flatnonzero(np.abs(self.values - number) <= self.error_bounds)
        return float(self.values[tied[-1]]) if len(tied) else number


NO_ERROR = Tolerance(np.zeros(1), np.zeros(1))


@jit()
def _look_up(values: Floats, error_bounds: Floats, wanted: Floats) -> Floats:
    """Equal-width buckets narrow each search; a plain one misses the cache at every step."""
    last = len(values) - 1
    buckets = last // 4 + 1
    top = max(values[last], 1e-290)
    scale = (buckets - 1) / top
    starts = np.zeros(buckets + 1, np.int64)
    for value in values[:last]:
        starts[int(value * scale) + 1] += 1
    starts = np.cumsum(starts)
    found = np.empty_like(wanted)
    for position, value in enumerate(wanted):
        bucket = int(min(max(value, 0.0), top) * scale)
        low, high = starts[bucket], starts[bucket + 1]
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if values[middle] < value else (low, middle)
        found[position] = error_bounds[low]
    return found
