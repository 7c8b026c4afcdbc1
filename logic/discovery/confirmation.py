"""Following one survivor of the screens to large n, in compiled code and on fresh samples."""

import math
from dataclasses import dataclass
from itertools import pairwise

from limitlaw.errors import Stopped
from limitlaw.logic.asymptotics.ladder import RUNGS, Ladder
from limitlaw.logic.asymptotics.trends import BETWEEN, UNCLEAR, Reading, classify
from limitlaw.runtime.stop import TIMEOUT, Stop
from limitlaw.structures.models.model import Model

#: The smallest size to confirm at that leaves a tenfold range of sizes below it.
SMALLEST_SIZE = 200
#: Each size gets the samples that fill this many bytes, within these bounds.
_BYTES, _FEWEST, _MOST = 300_000_000, 300, 4_000
_PACED_SIZE = 46


@dataclass(frozen=True)
class Finding:
    """The figures are those of the last of `rows`, whose samples no earlier step has seen."""

    sentence: str
    probability: float
    low: float
    high: float
    n: int
    samples: int
    rows: tuple[Reading, ...]
    #: The proved limit as text that sympy reads, and as a float. None if it was not proved.
    limit: str | None = None
    decimal: float | None = None


def pace_of(ladder: Ladder, stop: Stop) -> float:
    """The seconds for a sample at a modest size, so that cheap survivors can go first."""
    paced = ladder.model.size_from(_PACED_SIZE)
    ladder.sample([paced], _FEWEST, stop)
    return ladder.pace(paced)


def confirmed(ladder: Ladder, size: int, stop: Stop) -> Finding | None:
    """The finding, if the probability stays between 0 and 1 up to `size`.

    Raises `Stopped` when the time is up, or clearly will be before that size is sampled.
    """
    # Most impostors show themselves between the first two.
    wanted = _PACED_SIZE, 100, *(n for n in RUNGS if 10 <= n < size)
    sizes = [n for n in dict.fromkeys(map(ladder.model.size_from, wanted)) if n < size]

    def is_steady(n: int, times: int = 1) -> bool:
        ladder.sample([n], times * _samples(ladder.model, n), stop)
        stop.check()
        if any(_moves(a, b) for a, b in pairwise(ladder.readings)):
            return False
        if sizes[0] < n < size and _least_seconds(ladder, sizes[0], n, size) > stop.remaining:
            raise Stopped(TIMEOUT)
        return True

    if not all(map(is_steady, sizes)):
        return None
    trend = classify(ladder.readings).name
    if trend == UNCLEAR and all(is_steady(n, 3) for n in sizes):
        trend = classify(ladder.readings).name
    if trend != BETWEEN or not is_steady(size):
        return None
    return _finding(ladder, size)


def measured(ladder: Ladder, size: int, stop: Stop) -> Finding:
    """The finding for a sentence that is proved to stay between 0 and 1."""
    for n in (n for n in (10, _PACED_SIZE, 100, size) if n <= size):
        ladder.sample([n], _samples(ladder.model, n), stop)
    stop.check()
    return _finding(ladder, size)


def _finding(ladder: Ladder, size: int) -> Finding:
    top, text = ladder.readings[-1], str(ladder.question)
    return Finding(text, top.share, top.low, top.high, size, top.samples, ladder.readings)


def _samples(model: Model, size: int) -> int:
    return max(_FEWEST, min(_MOST, _BYTES // max(1, model.memory(size))))


def _least_seconds(ladder: Ladder, paced: int, sampled: int, size: int) -> float:
    """A low forecast for `size`: the cost grows as it has so far, but no faster than n^2."""
    power = math.log(ladder.pace(sampled) / ladder.pace(paced), sampled / paced)
    each = ladder.pace(sampled) * (size / sampled) ** min(power, 2)
    return each * _samples(ladder.model, size)


def _moves(a: Reading, b: Reading) -> bool:
    """Whether the log-odds change by more than chance and convergence like n^(-1/2) explain."""
    if not (a.is_mixed and b.is_mixed):
        return True
    counts = [(row.successes, row.samples - row.successes) for row in (a, b)]
    first, second = (math.log(yes / no) for yes, no in counts)
    error = math.sqrt(sum(1 / yes + 1 / no for yes, no in counts))
    return abs(second - first) > 1.5 / math.sqrt(a.n) + 3.5 * error
