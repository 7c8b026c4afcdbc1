"""Confidence intervals for a probability and for a mean."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np

from limitlaw.errors import LimitlawError
from limitlaw.logic.language.syntax import Arithmetic, Count, Node, Number, Size

Interval = tuple[float, float]

UNBOUNDED = (-math.inf, math.inf)
#: With fewer samples than this away from the commonest value, Student's interval is too narrow.
FEW = 30


def checked_confidence(confidence: float) -> float:
    if not (isinstance(confidence, Real) and 0 < float(confidence) < 1):
        raise LimitlawError(f"The confidence is {confidence!r}; it must be between 0 and 1.")
    return float(confidence)


def clopper_pearson(successes: int, samples: int, confidence: float = 0.95) -> Interval:
    """The equal-tailed binomial interval, which covers at least as often as it claims.

    >>> [round(end, 4) for end in clopper_pearson(0, 100)]
    [0.0, 0.0362]
    """
    from scipy.special import betainccinv, betaincinv

    tail, failures = (1 - checked_confidence(confidence)) / 2, samples - successes
    low = betaincinv(successes, failures + 1, tail) if successes else 0.0
    high = betainccinv(successes + 1, failures, tail) if failures else 1.0
    return float(low), float(high)


def student_factor(freedom: int, confidence: float) -> float:
    """How many standard errors a two-sided interval reaches to each side."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, (1 + confidence) / 2))


@dataclass(frozen=True)
class Mean:
    mean: float
    #: Unbiased; None from one sample.
    variance: float | None
    #: Infinite where the samples give no bound.
    low: float
    high: float


def mean_interval(
    times: Mapping[float, int], confidence: float = 0.95, bounds: Interval = UNBOUNDED
) -> Mean:
    """The mean of finite values, each seen so many `times`, of a quantity within `bounds`.

    The interval is Student's. When few samples differ from the commonest value it also covers
    what Clopper and Pearson allow for their share; when none does, that share may lie anywhere
    within the bounds.
    """
    values, counts = (np.array(column) for column in zip(*sorted(times.items()), strict=True))
    samples, mode = int(counts.sum()), float(values[counts.argmax()])
    others = samples - int(counts.max())
    shares = clopper_pearson(others, samples, confidence)
    if not others:
        low, high = (mode + shares[1] * (bound - mode) for bound in bounds)
        return Mean(mode, 0.0 if samples > 1 else None, min(low, mode), max(high, mode))
    scale = 2.0 ** (math.frexp(np.abs(values).max())[1] - 1)  # keeps the squares in range
    offsets = values / scale - mode / scale
    shift = math.fsum(offsets * counts) / samples
    variance = math.fsum((offsets - shift) ** 2 * counts) / (samples - 1)
    reach = student_factor(samples - 1, confidence) * math.sqrt(variance / samples)
    ends = [shift - reach, shift + reach]
    if others < FEW:
        ends += [shift * samples / others * share for share in shares]
    mean, low, high = (mode + scale * offset for offset in (shift, min(ends), max(ends)))
    low, high = min(mean, max(low, bounds[0])), max(mean, min(high, bounds[1]))
    return Mean(mean, variance * scale * scale, low, high)


def term_bounds(term: Node, size: int) -> Interval:
    """Bounds on a closed term over all structures of this size, by interval arithmetic."""
    match term:
        case Number(text):
            return float(text), float(text)
        case Size():
            return size, size
        case Count(variables):
            return 0.0, math.prod([float(size)] * len(variables))
        case Arithmetic(operator, operands):
            return _bounds_after(operator, [term_bounds(part, size) for part in operands])
    return UNBOUNDED


def _bounds_after(operator: str, operands: list[Interval]) -> Interval:
    """Each operation is monotone in each operand, away from its poles."""
    left, right = operands[0], operands[-1]
    if (operator == "/" and right[0] <= 0 <= right[1]) or (operator == "^" and left[0] < 0):
        return UNBOUNDED
    unary = {"-": np.negative, "sqrt": np.sqrt, "log": np.log}
    binary = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
    operation = (unary if len(operands) == 1 else binary)[operator]
    with np.errstate(all="ignore"):
        corners = operation(*np.meshgrid(*np.array(operands, float)))
    return UNBOUNDED if np.isnan(corners).any() else (float(corners.min()), float(corners.max()))
