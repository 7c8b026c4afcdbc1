"""Reading a trend from sampled probabilities at growing n. Whatever is in doubt is unclear.

`zero` needs a fall that was seen to happen and does not slow down; `one` is the same for the
negation. `between` needs log-odds that are level over a tenfold range of n.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from limitlaw.logic.sampling.intervals import clopper_pearson, share_interval

ZERO, ONE, BETWEEN, UNCLEAR = "zero", "one", "between", "unclear"

#: A size with fewer samples is not read, and no trend is read from sizes that end below this one.
FEWEST_SAMPLES, SMALLEST_TOP = 20, 100
#: A rare event's probability is measured once it has been seen this often.
_MEASURED = 100
#: A fall must get below this probability, at least as fast as n to this power.
_SMALL, _SLOWEST_POWER = 0.03, -0.15
#: How much of its steepness a fall must keep from one stretch of sizes to the next.
_KEPT_STEEPNESS = 0.85
#: In log-odds for each tenfold n: the standard error needed to judge a drift, and a negligible one.
_PRECISE, _NEGLIGIBLE = 0.07, 0.04
#: In log-odds: how far a fitted curve may be off by the terms it leaves out, and from its level.
_MISFIT, _NEARLY_THERE = 0.01, 0.1


@dataclass(frozen=True)
class Reading:
    """The samples at one size, with a 95% interval."""

    n: int
    samples: int
    successes: int
    #: Whether the time ran out inside a sample, which may be why that one was slow.
    cut_short: bool = False
    #: As in the rows of an estimate.
    route: str | None = None
    #: None where that sample could change it.
    probability: float | None = field(init=False)
    low: float = field(init=False)
    high: float = field(init=False)

    def __post_init__(self) -> None:
        value, low, high = share_interval(self.successes, self.samples, cut_short=self.cut_short)
        vars(self).update(probability=value, low=low, high=high)

    @property
    def share(self) -> float:
        return self.successes / self.samples

    def interval(self, confidence: float) -> tuple[float, float]:
        return clopper_pearson(self.successes, self.samples, confidence)

    def allows(self, probability: float) -> bool:
        """Fails for the true probability once in 100,000 times."""
        low, high = self.interval(1 - 1e-5)
        return low <= probability <= high

    @property
    def is_mixed(self) -> bool:
        return 0 < self.successes < self.samples

    def negated(self) -> "Reading":
        return Reading(self.n, self.samples, self.samples - self.successes)


@dataclass(frozen=True)
class MeanReading:
    """A term's samples at one size, with a 95% interval."""

    n: int
    samples: int
    mean: float | None
    low: float
    high: float
    route: str | None = None


@dataclass(frozen=True)
class Trend:
    name: str
    reason: str


def classify(readings: Iterable[Reading]) -> Trend:
    """The trend of readings at sizes that about double, each perhaps with n + 1 beside it."""
    rows = sorted((row for row in readings if row.samples >= FEWEST_SAMPLES), key=lambda r: r.n)
    if not rows:
        return Trend(UNCLEAR, "No size was sampled often enough to read.")
    rungs = _pooled(rows)
    if pair := _alternation(rows):
        a, b = pair
        return Trend(
            UNCLEAR,
            f"Neighbouring sizes disagree: {a.share:.3g} at n = {a.n:,} and "
            f"{b.share:.3g} at n = {b.n:,}. There may be no limit.",
        )
    if not any(row.is_mixed for row in rows):
        return Trend(UNCLEAR, _never_mixed(rows))
    if rows[-1].n < SMALLEST_TOP or len(rungs) < 3:
        return Trend(UNCLEAR, "Too few sizes were sampled, or only small ones.")
    if _vanishes(rungs):
        floor = f"{min(rung.high for rung in rungs):.2g}"
        return Trend(ZERO, f"The probability falls to below {floor} and does not level off.")
    if _vanishes(negated := [rung.negated() for rung in rungs]):
        gap = f"{min(rung.high for rung in negated):.2g}"
        return Trend(ONE, f"The probability rises to within {gap} of 1 and does not level off.")
    if (level := _level(rungs)) is not None:
        start, probability = level
        return Trend(BETWEEN, f"From n = {start:,} on, the probability settles near {probability}.")
    return Trend(UNCLEAR, "The samples show neither a level nor a steady approach to 0 or 1.")


def _never_mixed(rows: Sequence[Reading]) -> str:
    if len({row.share for row in rows}) > 1:
        return "No size gave both true and false samples, so no approach to a limit was seen."
    seen = "satisfied" if rows[0].successes == 0 else "refuted"
    return (
        f"No sample {seen} the sentence, and sampling cannot tell what never happens from what "
        "happens only at larger n."
    )


def _pooled(rows: Sequence[Reading]) -> list[Reading]:
    """One reading for n and n + 1 together."""
    rungs = [rows[0]]
    for row in rows[1:]:
        if row.n == (last := rungs[-1]).n + 1:
            rungs[-1] = Reading(last.n, last.samples + row.samples, last.successes + row.successes)
        else:
            rungs.append(row)
    return rungs


def _alternation(rows: Sequence[Reading]) -> tuple[Reading, Reading] | None:
    """Large neighbouring sizes that differ by more than chance and a smooth curve explain."""
    pairs = [(a, b) for a, b in pairwise(rows) if b.n == a.n + 1 and a.n >= 20]
    for a, b in reversed(pairs):
        p = (a.successes + b.successes) / (a.samples + b.samples)
        error = math.sqrt(p * (1 - p) * (1 / a.samples + 1 / b.samples))
        if abs(a.share - b.share) > 4 * error + 20 * p * (1 - p) / a.n:
            return a, b
    return None


def _vanishes(rungs: Sequence[Reading]) -> bool:
    measured = [i for i, rung in enumerate(rungs) if rung.successes >= _MEASURED]
    seen = [i for i, rung in enumerate(rungs) if rung.is_mixed]
    if not seen:
        return False
    last = max(measured or seen[:1])
    if min(rung.high for rung in rungs[last:]) > _SMALL:
        return False
    cut = max(last + 1, 3)
    return _collapses(rungs[last], rungs[last + 1 :]) or _decays(rungs[:cut], rungs[cut:])


def _collapses(last: Reading, later: Sequence[Reading]) -> bool:
    """Whether it drops at least tenfold in one step, too fast to measure, and goes on so."""
    if len(later) < 2:
        return False
    ceiling = later[0].interval(0.999)[1]
    drop = ceiling / last.interval(0.999)[0]
    power = math.log(drop) / math.log(later[0].n / last.n)
    return drop < 0.1 and _stays_below(later[1:], later[0].n, ceiling, power)


def _decays(measured: Sequence[Reading], later: Sequence[Reading]) -> bool:
    """Whether it falls like a power of n or faster. A positive limit would flatten the fall."""
    if any(rung.successes < _MEASURED / 5 for rung in measured[-3:]):
        return False
    span = 2 if len(measured) >= 5 and measured[-5].successes else 1
    last = measured[-1]
    power, error = _power(measured[-1 - span], last)
    before, _ = _power(measured[-1 - 2 * span], measured[-1 - span])
    final, final_error = _power(measured[-2], last)
    return (
        power + 3 * error < _SLOWEST_POWER
        and power - error < _KEPT_STEEPNESS * before
        and final - 1.5 * final_error < _KEPT_STEEPNESS * power
        and _stays_below(later, last.n, last.interval(0.68)[1], power + error)
    )


def _power(a: Reading, b: Reading) -> tuple[float, float]:
    """The slope from one reading to the other on log-log axes, and its standard error."""
    width = math.log(b.n / a.n)
    variance = sum((1 - row.share) / row.successes for row in (a, b))
    return math.log(b.share / a.share) / width, math.sqrt(variance) / width


def _stays_below(rungs: Sequence[Reading], size: int, probability: float, power: float) -> bool:
    """Whether no last stretch of the rungs has more successes than this power law gives."""
    seen = expected = 0.0
    for rung in reversed(rungs):
        seen += rung.successes
        expected += rung.samples * probability * (rung.n / size) ** power
        if seen > expected + 2 * math.sqrt(expected) + 0.5:
            return False
    return True


def _level(rungs: Sequence[Reading]) -> tuple[int, str] | None:
    """Where a level stretch up to the last rung starts, and its probability.

    The log-odds are fitted by a + b log n, and failing that by a + b log n + c/n, on the shortest
    stretch that measures the drift b well. It must be within chance there and on a longer one.
    """
    rungs = [rung for rung in rungs if rung.n >= 10]
    for terms in (2, 3):
        for start in range(len(rungs) - terms - 2, -1, -1):
            fit = _Fit(rungs[start:], terms)
            if fit.drift_error <= _PRECISE and rungs[-1].n >= 10 * rungs[start].n:
                # The lowest rung is too far from the limit for either fit.
                longer = rungs[max(start - 3, min(start, 1)) :]
                if fit.is_level and any(_Fit(longer, more).drifts_little for more in (2, 3)):
                    return rungs[start].n, fit.level
                break
    return None


class _Fit:
    """Weighted least squares on the log-odds."""

    def __init__(self, rungs: Sequence[Reading], terms: int) -> None:
        n, samples, successes = np.array([(r.n, r.samples, r.successes) for r in rungs], float).T
        yes, no = successes + 0.5, samples - successes + 0.5
        weights = 1 / (1 / yes + 1 / no + _MISFIT**2)
        design = np.column_stack([np.ones_like(n), np.log10(n / n[-1]), n[-1] / n][:terms])
        covariance = np.linalg.inv(design.T * weights @ design)
        coefficients = covariance @ (design.T * weights) @ np.log(yes / no)
        curve = 1 / (1 + np.exp(-design @ coefficients))
        spread = curve * (1 - curve)
        misses = (successes / samples - curve) / np.sqrt(spread / samples + (_MISFIT * spread) ** 2)
        self.drift_error = math.sqrt(covariance[1, 1])
        drift = abs(coefficients[1])
        self.drifts_little = drift <= max(3 * self.drift_error, _NEGLIGIBLE)
        self.is_level = (
            self.drifts_little
            and drift + self.drift_error <= 2.5 * _PRECISE
            and np.abs(coefficients[2:]).sum() <= _NEARLY_THERE
            and np.abs(misses).max() <= 3.5
        )
        top = np.average(successes[-3:] / samples[-3:], weights=weights[-3:])
        self.level = f"{top:.2g}" if top < 0.9 else f"{1 - float(f'{1 - top:.2g}'):g}"
