"""Metrics between rows of coordinates, by name."""

import math

from limitlaw.structures.coordinates import Metric, Minkowski
from limitlaw.structures.errors import LimitlawError, suggestion

_NAMED = {"euclidean": Minkowski(2), "manhattan": Minkowski(1), "chebyshev": Minkowski(math.inf)}


def metric_named(metric: str | Metric) -> Metric:
    if isinstance(metric, Metric):
        return metric
    if metric.casefold() not in _NAMED:
        raise LimitlawError(f"There is no metric {metric!r}." + suggestion(metric, _NAMED))
    return _NAMED[metric.casefold()]
