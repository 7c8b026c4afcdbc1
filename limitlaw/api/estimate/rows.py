"""The rows of an estimate, computed from their raw counts."""

import math
from dataclasses import astuple, dataclass

from limitlaw.files.checkpoint import Record, Setting
from limitlaw.logic.sampling.intervals import mean_interval, share_interval

MOST_HISTOGRAMS = 4


def row_name(size: int | None, setting: Setting) -> str:
    """
    >>> row_name(1000, {"c": 0.5})
    'n = 1,000, c = 0.5'
    """
    parts = [] if size is None else [f"n = {size:,}"]
    return ", ".join([*parts, *(f"{name} = {value}" for name, value in setting.items())])


@dataclass(frozen=True)
class _Row:
    n: int
    parameters: Setting
    #: With the parameters filled in.
    model: str
    #: How the samples were drawn, unless each was drawn whole.
    route: str | None
    #: The draws made, and those of them that met the condition.
    drawn: int
    samples: int


@dataclass(frozen=True)
class ProbabilityRow(_Row):
    """There is no interval without samples, and no probability that an unfinished one may sway."""

    successes: int
    probability: float | None = None
    low: float | None = None
    high: float | None = None

    @property
    def value(self) -> float | None:
        return self.probability


@dataclass(frozen=True)
class MeanRow(_Row):
    """An end of the interval is infinite, and null in JSON, where the samples give no bound."""

    #: Pairs of a value and how often it came, ascending.
    distribution: tuple[tuple[float, int], ...]
    mean: float | None = None
    variance: float | None = None
    low: float | None = None
    high: float | None = None
    #: Whether the interval allows for values that no sample showed, out to the term's bounds.
    allows_unseen: bool = False

    @property
    def value(self) -> float | None:
        return self.mean


Row = ProbabilityRow | MeanRow


def row_of(record: Record, numeric: bool, confidence: float) -> Row:
    samples, times = record.samples, dict(record.values)
    common = (record.n, record.parameters, record.model, record.route, record.drawn, samples)
    if not samples:
        return MeanRow(*common, ()) if numeric else ProbabilityRow(*common, 0)
    cut_short = samples < record.wanted
    if not numeric:
        successes = times.get(1.0, 0)
        share = share_interval(successes, samples, confidence, cut_short=cut_short)
        return ProbabilityRow(*common, successes, *share)
    least, greatest = record.bounds
    bounds = (-math.inf if least is None else least, math.inf if greatest is None else greatest)
    found = mean_interval(times, confidence, bounds, cut_short=cut_short)
    return MeanRow(*common, record.values, *astuple(found))
