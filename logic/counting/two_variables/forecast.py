"""How long a sum will take, told from the same sum at small sizes."""

import math
from bisect import bisect
from contextlib import suppress

from limitlaw.logic.counting.two_variables.cells import Cells
from limitlaw.logic.counting.two_variables.sums import (
    Meter,
    OverBudget,
    total_weight,
    types_are_fixed,
)
from limitlaw.runtime.stop import Stop

#: Trials end with the first that takes this many steps, or if the sum looks long, that many.
_TRIAL_STEPS, _CAREFUL_TRIAL_STEPS = 5_000, 150_000
_LONG_SUM = 10**7
_LARGEST_TRIAL = 24


class Forecast:
    """The steps grow as C(n + d, d), where the degree d is fitted to the last two trials."""

    def __init__(self, cells: Cells, size: int, stop: Stop) -> None:
        self._is_fixed, self._degree = types_are_fixed(cells), 0.0
        self._trial, self._steps = 0, 1
        # Sizes of one parity, since the other may have no structure at all.
        for trial in range(2, min(size + 1, _LARGEST_TRIAL) + 1, 2):
            meter = Meter(stop, 5 * _CAREFUL_TRIAL_STEPS)
            with suppress(OverBudget):
                total_weight(cells, trial, meter)
            self._fit(trial, max(meter.steps, self._steps))
            is_long = self.steps(size) > _LONG_SUM
            if meter.steps > (_CAREFUL_TRIAL_STEPS if is_long else _TRIAL_STEPS):
                break

    def _fit(self, trial: int, steps: int) -> None:
        growth, degrees = math.log(steps / self._steps), [k / 10 for k in range(1_000)]
        found = bisect(degrees, growth, key=lambda d: _log_growth(d, self._trial, trial))
        self._trial, self._steps, self._degree = trial, steps, found / 10

    def steps(self, size: int) -> float:
        return self._steps * math.exp(min(_log_growth(self._degree, self._trial, size), 600))

    def seconds(self, size: int, bits: float) -> float:
        """On the machine of docs/performance.md, with weights that end at this many bits."""
        # A step of the one sum multiplies two long numbers, and of the other a long by a short one.
        arithmetic = (bits / 5_000) ** 1.25 if self._is_fixed else (bits / 40_000) ** 1.1
        return 1e-6 * self.steps(size) * (1 + arithmetic)


def _log_growth(degree: float, smaller: int, larger: int) -> float:
    def log_binomial(size: int) -> float:
        return math.lgamma(size + degree + 1) - math.lgamma(size + 1)

    return log_binomial(larger) - log_binomial(smaller)
