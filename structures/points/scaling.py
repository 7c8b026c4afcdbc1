"""What some metrics do to all the rows before they measure any two."""

import numpy as np

from limitlaw.errors import LimitlawError
from limitlaw.runtime.kernels import jit
from limitlaw.structures.points.decimals import Rows
from limitlaw.structures.points.doubled import gathered, minus, over, root, square
from limitlaw.structures.tolerance import ULP, Floats


def near_one(points: Floats, axis: int) -> Floats:
    """Each row or column scaled by a power of two, which is exact, to a largest size below 1."""
    return np.ldexp(points, -_exponents(points, axis))


def _exponents(points: Floats, axis: int) -> Floats:
    return np.frexp(np.abs(points).max(axis=axis, keepdims=True))[1]


def normalised(rows: Rows, *, centred: bool = False, by_sum: bool = False) -> Rows:
    """Each row divided by its length or its sum, perhaps after its mean is taken off."""
    shift = -_exponents(rows.high, axis=1)
    high, low = np.ldexp(rows.high, shift), np.ldexp(rows.low, shift)
    errors = np.ldexp(rows.errors, shift[:, 0])
    _normalise(high, low, errors, centred, by_sum)
    return rows._replace(high=high, low=low, errors=errors)


@jit(error_model="numpy")
def _normalise(high: Floats, low: Floats, errors: Floats, centred: bool, by_sum: bool) -> None:
    size, dimension = high.shape
    for x in range(size):
        total = squares = mean = (0.0, 0.0)
        for axis in range(dimension):
            total = gathered(total, (high[x, axis], low[x, axis]))
        if centred:
            mean = over(total, (float(dimension), 0.0))
        for axis in range(dimension):
            high[x, axis], low[x, axis] = entry = minus((high[x, axis], low[x, axis]), mean)
            squares = gathered(squares, square(entry))
        divisor = total if by_sum else root(squares)
        for axis in range(dimension):
            high[x, axis], low[x, axis] = over((high[x, axis], low[x, axis]), divisor)
        errors[x] *= 2 / divisor[0]


def standardised(points: Floats) -> tuple[Floats, float]:
    """The points with unit variances, and how far rounding may have moved one."""
    scaled = near_one(points, axis=0)
    if len(constant := np.flatnonzero(np.ptp(scaled, axis=0) <= 4 * ULP)):
        raise LimitlawError(
            f"Coordinate {constant[0] + 1} is constant, so it cannot be standardised. "
            "Leave it out, or use another metric."
        )
    # Working on sorted columns keeps the order of the rows from changing even the last bit.
    columns = np.sort(scaled.T).copy()
    spreads = columns.std(axis=1, ddof=1)
    error = ULP * (2 * float(np.linalg.norm(1 / spreads)) + 4 * points.shape[1])
    return (scaled - columns.mean(axis=1)) / spreads, error


def whitened(points: Floats) -> tuple[Floats, float]:
    """The points with unit covariance, and how far rounding may have moved one."""
    size, dimension = points.shape

    def singular(cause: str) -> LimitlawError:
        return LimitlawError(
            f"Mahalanobis distance is undefined, because the covariance is singular: {cause}. "
            "Leave out redundant columns, or use another metric."
        )

    if size <= dimension:
        raise singular(f"{dimension} coordinates need more than {size} points")
    # Working on sorted rows keeps their order from changing even the last bit.
    rows, position, copies = np.unique(
        near_one(points, axis=0), axis=0, return_inverse=True, return_counts=True
    )
    if len(constant := np.flatnonzero(np.ptp(rows, axis=0) <= 4 * ULP)):
        raise singular(f"coordinate {constant[0] + 1} is constant")
    centred = rows - np.average(rows, axis=0, weights=copies)
    centred -= np.average(centred, axis=0, weights=copies)
    weighted = centred * np.sqrt(copies / (size - 1))[:, None]
    spreads = np.linalg.norm(weighted, axis=0)
    _, scales, axes = np.linalg.svd(weighted / spreads, full_matrices=False)
    error = ULP * (2 * float(np.linalg.norm(1 / spreads)) + 4 * dimension)
    if scales[-1] <= 16 * error:
        raise singular("some coordinate is a linear function of the others")
    return (centred / spreads @ axes.T / scales)[position.ravel()], error / scales[-1]
