"""Metrics between rows of coordinates, by name: Minkowski, correlation and Mahalanobis."""

import math
import re
from dataclasses import dataclass

import numpy as np

from limitlaw.errors import LimitlawError, suggestion
from limitlaw.structures.points.coordinates import ULP, Floats, Metric, Minkowski


@dataclass(frozen=True)
class Correlation(Metric):
    """One minus Pearson's correlation of two rows: from 0 to 2."""

    def __str__(self) -> str:
        return "correlation"

    def between(self, points: Floats) -> Floats:
        from scipy.spatial.distance import pdist

        # For unit vectors this is 1 - u.v, without the cancellation near 0.
        return pdist(_directions(points)[0], "sqeuclidean") / 2

    def error_bound(self, points: Floats, distances: Floats) -> Floats:
        errors = _directions(points)[1]
        moved = np.concatenate([error + errors[x + 1 :] for x, error in enumerate(errors)])
        return moved * (np.sqrt(2 * distances) + moved)


def _directions(points: Floats) -> tuple[Floats, Floats]:
    """Each row centred and of length 1, and how far rounding may have moved it."""
    scaled = _near_one(points, axis=1)
    for row in np.flatnonzero(np.ptp(scaled, axis=1) <= 4 * ULP)[:1]:
        raise LimitlawError(
            f"Row {row + 1} is constant, so its correlation with other rows is undefined. "
            "Leave it out, or use another metric."
        )
    centred = scaled - scaled.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1)
    errors = ULP * (2 * np.linalg.norm(scaled, axis=1) / lengths + points.shape[1])
    return centred / lengths[:, None], errors


@dataclass(frozen=True)
class Mahalanobis(Metric):
    """Euclidean distance after whitening by the points' own sample covariance (divisor n - 1)."""

    def __str__(self) -> str:
        return "mahalanobis"

    def between(self, points: Floats) -> Floats:
        from scipy.spatial.distance import pdist

        return pdist(_whitened(points)[0])

    def error_bound(self, points: Floats, distances: Floats) -> Floats:
        return _whitened(points)[1] * (1 + distances)


def _whitened(points: Floats) -> tuple[Floats, float]:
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
        _near_one(points, axis=0), axis=0, return_inverse=True, return_counts=True
    )
    for column in np.flatnonzero(np.ptp(rows, axis=0) <= 4 * ULP)[:1]:
        raise singular(f"coordinate {column + 1} is constant")
    centred = rows - np.average(rows, axis=0, weights=copies)
    centred -= np.average(centred, axis=0, weights=copies)
    weighted = centred * np.sqrt(copies / (size - 1))[:, None]
    spreads = np.linalg.norm(weighted, axis=0)
    _, scales, axes = np.linalg.svd(weighted / spreads, full_matrices=False)
    error = ULP * (2 * float(np.linalg.norm(1 / spreads)) + 4 * dimension)
    if scales[-1] <= 16 * error:
        raise singular("some coordinate is a linear function of the others")
    return (centred / spreads @ axes.T / scales)[position.ravel()], error / scales[-1]


def _near_one(points: Floats, axis: int) -> Floats:
    """Each row or column scaled by a power of two, which is exact, to a largest size below 1."""
    return np.ldexp(points, -np.frexp(np.abs(points).max(axis=axis, keepdims=True))[1])


_NAMED = {
    str(metric): metric
    for metric in (Minkowski(2), Minkowski(1), Minkowski(math.inf), Correlation(), Mahalanobis())
}


def metric_named(metric: str | Metric) -> Metric:
    """The metric whose `str` is this name.

    >>> print(metric_named("Minkowski(p=3)"), metric_named("minkowski(1)"))
    minkowski(3) manhattan
    """
    if isinstance(metric, Metric):
        return metric
    name = str(metric).strip().casefold()
    if name in _NAMED:
        return _NAMED[name]
    if found := re.fullmatch(r"minkowski\s*(?:\(\s*(?:p\s*=)?(.*)\))?", name):
        try:
            power = float(found[1] or "")
        except ValueError:
            raise LimitlawError("Give minkowski its power, as in minkowski(3).") from None
        return Minkowski(power)
    raise LimitlawError(
        f"There is no metric {metric!r}.{suggestion(name, [*_NAMED, 'minkowski'])} "
        f"The metrics are {', '.join(_NAMED)} and minkowski(p)."
    )


def with_power(metric: str | Metric | None, p: float | None) -> str | Metric | None:
    """The metric that a name and a separately given Minkowski power stand for."""
    if p is None:
        return metric
    if metric is not None and str(metric).casefold() != "minkowski":
        raise LimitlawError(f"--p is the power of --metric minkowski, and the metric is {metric}.")
    return metric_named(f"minkowski({p})")
