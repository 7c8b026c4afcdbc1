"""Fitting how fast estimates approach a limit, as a power of n."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from limitlaw.logic.sampling.intervals import student_factor


@dataclass(frozen=True)
class PowerLaw:
    """The distance is about `coefficient * n ** exponent`; `low` and `high` bound the exponent."""

    exponent: float
    low: float
    high: float
    coefficient: float
    #: The sizes that the fit used.
    sizes: tuple[int, ...]


def fit_power_law(
    estimates: Iterable[tuple[int, float, float, float]], limit: float, confidence: float
) -> PowerLaw | None:
    """Weighted least squares on logarithms, over (n, estimate, low, high); None without two.

    A size whose interval holds the limit shows no distance from it, and is left out. The
    exponent's interval widens when the points stray from the line by more than their errors.
    """
    usable = [
        (n, abs(value - limit), (high - low) / 2)
        for n, value, low, high in estimates
        if n > 0 and not low <= limit <= high and math.isfinite(high - low)
    ]
    if len(usable) < 2:
        return None
    sizes, distances, reaches = np.array(usable, float).T
    # A constant term has no sampling error, only rounding.
    errors = np.maximum(reaches / distances, 1e-12)
    x, y, weights = np.log(sizes), np.log(distances), errors**-2
    mean_x, mean_y = np.average(x, weights=weights), np.average(y, weights=weights)
    spread = float(weights @ (x - mean_x) ** 2)
    slope = float(weights @ ((x - mean_x) * (y - mean_y))) / spread
    variance = 1.0  # the errors are already half-widths at this confidence
    if freedom := len(usable) - 2:
        misfit = float(weights @ (y - mean_y - slope * (x - mean_x)) ** 2) / freedom
        variance = max(variance, misfit * student_factor(freedom, confidence) ** 2)
    reach = math.sqrt(variance / spread)
    coefficient = math.exp(min(mean_y - slope * mean_x, 700))
    return PowerLaw(slope, slope - reach, slope + reach, coefficient, tuple(n for n, *_ in usable))
