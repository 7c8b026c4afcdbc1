"""Advancing several series: a short pilot of each, a forecast, and then the rest in order.

The pilot's samples are the first of each series, so they count and change no result.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import closing

from limitlaw.logic.question import Question
from limitlaw.logic.sampling.tallying import Series
from limitlaw.structures.stop import Stop

#: Told the seconds that the rest will take, and whether that is only a lower bound.
Forecast = Callable[[float, bool], None]

#: Seconds for the pilot of one series, and for those of all together.
_ENOUGH, _ENOUGH_IN_ALL = 0.4, 3.0
#: How many times that long a pilot may wait for slow samples.
_OVERRUN = 5


def complete(
    plan: Sequence[Series], stop: Stop, on_batch: Callable[[Series], None], forecast: Forecast
) -> None:
    """Finish every series, unless stopped."""

    def tell() -> None:
        left = sum(series.seconds_left() for series in plan)
        forecast(left, not all(series.is_paced for series in plan))

    enough = min(_ENOUGH, _ENOUGH_IN_ALL / len(plan))
    longest = max(1e-3, min(_OVERRUN * enough, stop.remaining / (4 * len(plan))))
    for series in plan:
        stop.check()
        if series.missing:
            _pilot(series, stop, enough, longest, on_batch)
    stop.check()
    tell()
    for series in plan:
        stop.check()
        unknown = not series.is_paced
        with closing(series.advance(stop)) as batches:
            for _ in batches:
                on_batch(series)
                if unknown and series.is_paced and not stop.reason:
                    unknown = False
                    tell()


def _pilot(
    series: Series, stop: Stop, enough: float, longest: float, on_batch: Callable[[Series], None]
) -> None:
    series.prepare(stop)
    if series.executor is None:
        series.job.warm_up(stop)
    # A user's function cannot be cut short, and should see each sample once.
    limit = longest if isinstance(series.job.asked, Question) else math.inf
    with Stop(limit, parent=stop) as own, closing(series.advance(own, enough)) as batches:
        for _ in batches:
            on_batch(series)
