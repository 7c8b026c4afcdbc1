"""Advancing several series: a short pilot of each, a forecast, and then the rest in order.

The pilot's samples are the first of each series, so they count and change no result.
"""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import closing

from limitlaw.logic.sampling.tallies import Series
from limitlaw.runtime.stop import Stop

#: Told the seconds that the rest will take, and whether that is only a lower bound.
Forecast = Callable[[float, bool], None]

#: Seconds for the pilot of one series, at least and at most, and for those of all together.
_LEAST, _ENOUGH, _ENOUGH_IN_ALL = 0.05, 0.4, 3.0
#: How many times that long a pilot may wait for slow samples.
_OVERRUN = 5
#: The seconds that a remote worker is allowed for importing and compiling.
_REMOTE_START = 5.0


def complete(
    plan: Sequence[Series], stop: Stop, on_batch: Callable[[Series], None], forecast: Forecast
) -> None:
    """Finish every series, unless stopped."""

    def tell() -> None:
        left = sum(series.seconds_left() for series in plan)
        forecast(left, not all(series.is_paced for series in plan))

    enough = max(_LEAST, min(_ENOUGH, _ENOUGH_IN_ALL / len(plan)))
    share = max(1e-3, stop.remaining / (4 * len(plan)))  # of a timeout
    for series in plan:
        stop.check()
        if series.missing:
            _pilot(series, stop, enough, share, on_batch)
    stop.check()
    tell()
    for series in plan:
        stop.check()
        # What the pilot could not time is forecast again, once it has run for a moment.
        due = math.inf if series.is_paced else time.monotonic() + 2 * _ENOUGH
        with closing(series.advance(stop)) as batches:
            for _ in batches:
                on_batch(series)
                if time.monotonic() > due and series.is_paced and not stop.reason:
                    due = math.inf
                    tell()


def _pilot(
    series: Series, stop: Stop, enough: float, share: float, on_batch: Callable[[Series], None]
) -> None:
    series.prepare(stop)
    if series.executor is None:
        series.job.warm_up(stop)
    longest = _OVERRUN * enough + _REMOTE_START * (series.executor is not None)
    limit = math.inf if series.job.calls_user else min(share, longest)
    with Stop(limit, parent=stop) as own, closing(series.advance(own, enough)) as batches:
        for _ in batches:
            on_batch(series)
