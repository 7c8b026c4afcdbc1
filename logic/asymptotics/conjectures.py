"""Conjecturing a limit: exact counts at small n, a closed form through them, and its tests."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any

from limitlaw.errors import LimitlawError, Stopped, counted
from limitlaw.logic.asymptotics.closed_forms import ClosedForm, confirmed_forms, fitted_forms
from limitlaw.logic.asymptotics.trends import Reading
from limitlaw.logic.counting import counting_cost, exact_probability
from limitlaw.logic.language.question import Question
from limitlaw.runtime.runner import Progress
from limitlaw.runtime.stop import TIMEOUT, Stop
from limitlaw.structures.models.model import Model

#: Sizes are counted as a matter of course up to here, while each has at most this many cases.
_LARGEST_COUNTED, _FEW_CASES = 12, 5_000_000
#: A form must agree with this many samples at this many times the largest counted size, or more.
_CONFIRMING_SAMPLES, _MUCH_LARGER = 1_000, 8
#: A count that prunes goes unevenly, so its pace is judged only after this part of its time.
_PACED_AFTER = 0.3


@dataclass(frozen=True)
class Conjecture:
    form: ClosedForm
    #: The sizes at which it gives the exact probability.
    exact: range

    def reason(self, largest_sampled: int) -> str:
        spare = len(self.exact) - len(self.form.fitted)
        return (
            f"The closed form {self.form} gives the exact probability for n = {self.exact[0]} to "
            f"{self.exact[-1]}, with {counted(spare, 'value')} more than it takes to fix "
            f"it, and agrees with sampling up to n = {largest_sampled:,}. Its limit is "
            f"{self.form.limit}. That it holds for every n is not proved."
        )


@dataclass
class Counter:
    """The exact probabilities at n = 1, 2, ..., as far as they are rational and within reach."""

    question: Question
    model: Model
    jobs: int | None = None
    progress: Progress | None = None
    counts: dict[int, Any] = field(default_factory=dict)

    def count_cheap_sizes(self, stop: Stop) -> None:
        while self.count_next(stop, _FEW_CASES):
            pass

    def count_next(self, stop: Stop, most_cases: float = inf) -> bool:
        """Whether one more size was counted. It is given up once it is seen to need too long."""
        size, allowed = len(self.counts) + 1, stop.remaining

        def watch(description: str, done: int, total: int) -> None:
            if self.progress is not None:
                self.progress(description, done, total)
            used = 1 - stop.remaining / allowed if 0 < allowed < inf else 0
            if used > _PACED_AFTER and done < total * used / 3:
                own.set(TIMEOUT)

        try:
            cost = counting_cost(self.question, self.model, size)
            if stop.reason or size > _LARGEST_COUNTED or cost is None or cost > most_cases:
                return False
            with Stop(parent=stop) as own:
                value = exact_probability(
                    self.question, self.model, size, own, jobs=self.jobs, progress=watch
                )
        except (Stopped, LimitlawError):
            return False
        if value.is_Rational:
            self.counts[size] = value
        return size in self.counts

    def conjecture(self, readings: Sequence[Reading]) -> Conjecture | None:
        """The simplest form that predicted an exact value and agrees with the samples."""
        for form in confirmed_forms(self.counts):
            if self._agrees(form, readings):
                first = form.fitted.start
                while first > 1 and form.gives(first - 1, self.counts[first - 1]):
                    first -= 1
                return Conjecture(form, range(first, len(self.counts) + 1))
        return None

    def is_promising(self, readings: Sequence[Reading]) -> bool:
        """Whether some form lacks only an exact value to be tested on."""
        return any(self._agrees(form, readings) for form in fitted_forms(self.counts))

    def _agrees(self, form: ClosedForm, readings: Sequence[Reading]) -> bool:
        rows = [row for row in readings if row.n >= form.fitted.start]
        far = sum(row.samples for row in rows if row.n >= _MUCH_LARGER * len(self.counts))
        return (
            far >= _CONFIRMING_SAMPLES
            and any(row.is_mixed for row in rows)
            and all(row.allows(form.at(row.n)) for row in rows)
        )
