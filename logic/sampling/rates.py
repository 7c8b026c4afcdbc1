"""Fitting how fast estimates approach a limit, as a power of n."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from limitlaw.logic.sampling.intervals import student_factor

#: A true power law is rejected about this often.
_LEVEL = 0.01


@dataclass(frozen=True)
class PowerLaw:
    """The distance is about `coefficient * n ** exponent`; `low` and `high` bound the exponent."""

    exponent: float
    low: float
    high: float
    coefficient: float
    #: The sizes that the fit used.
    sizes: tuple[int, ...]


@dataclass(frozen=True)
class Misfit:
    """Why there is no power law, as a clause."""

    reason: str


def fit_power_law(
    estimates: Sequence[tuple[int, float, float, float]], limit: float, confidence: float
) -> PowerLaw | Misfit:
    """Weighted least squares on logarithms, over (n, estimate, low, high).

    A size whose interval holds the limit shows no distance from it, and is left out of the fit.
    The law is then tested against every size, by chi-squared.
    """
    usable = [
        (n, abs(value - limit), (high - low) / 2)
        for n, value, low, high in estimates
        if n > 0 and not low <= limit <= high and math.isfinite(high - low)
    ]
    if len(usable) < 2:
        return Misfit("fewer than two intervals exclude it. Take more samples")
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
    law = PowerLaw(slope, slope - reach, slope + reach, coefficient, tuple(n for n, *_ in usable))
    sides = {value > limit for n, value, *_ in estimates if n in law.sizes}
    if len(sides) > 1:
        return Misfit("the rows lie on both sides of it")
    if (chance := _chance_of_misfit(law, estimates, limit, sides.pop(), confidence)) < _LEVEL:
        size = f"p = {chance:.1g}" if chance > 1e-6 else "p < 1e-6"
        return Misfit(f"the rows do not follow a power of n (chi-squared test, {size})")
    return law


def _chance_of_misfit(
    law: PowerLaw,
    estimates: Sequence[tuple[int, float, float, float]],
    limit: float,
    is_above: bool,
    confidence: float,
) -> float:
    """The chance that rows stray this far from a true law. Two sizes cannot stray."""
    from scipy.special import chdtrc, ndtri

    sizes, values, lows, highs = np.array([row for row in estimates if row[0] > 0], float).T
    if len(sizes) < 3:
        return 1.0
    with np.errstate(over="ignore", invalid="ignore"):
        distances = law.coefficient * sizes**law.exponent
        gaps = limit + (distances if is_above else -distances) - values
        reaches = np.where(gaps > 0, highs - values, values - lows)
        rounding = 1e-9 * distances + 1e-14 * abs(limit) + 1e-300
        scores = ndtri((1 + confidence) / 2) * gaps / np.maximum(reaches, rounding)
        return float(chdtrc(len(sizes) - 2, np.nansum(scores**2)))
