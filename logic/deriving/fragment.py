"""The edge of what can be derived: the error that marks it, and the limits on the work."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from limitlaw.errors import LimitlawError
from limitlaw.runtime.stop import Stop

#: The most elements that one pattern may name, and the most witnesses that are counted off.
MOST_NAMED, MOST_WITNESSES = 14, 12
#: In steps of some tens of microseconds. Steps are counted, so no route depends on the clock.
MOST_STEPS = 200_000


class Outside(LimitlawError):
    """A question cannot be derived. The message names the part that is in the way."""


class GivenUp(Outside):
    """One way to expand a formula needs too many elements or steps. Another may not."""


class Exhausted(Outside):
    """The derivation would take more steps than are allowed."""


@contextmanager
def unless_outside() -> Iterator[None]:
    """Go on after a block that is declined, but not after one whose steps have run out."""
    try:
        yield
    except Exhausted:
        raise
    except Outside:
        return


@dataclass
class Effort:
    """The steps that one derivation may still take."""

    stop: Stop
    steps_left: int = MOST_STEPS
    #: The steps left at which the present try is given up.
    _reserve: float = -math.inf

    @contextmanager
    def at_most(self, steps: float) -> Iterator[None]:
        before, self._reserve = self._reserve, max(self._reserve, self.steps_left - steps)
        try:
            yield
        finally:
            self._reserve = before

    def spend(self, steps: int = 1) -> None:
        self.stop.check()
        self.steps_left -= steps
        if self.steps_left < 0:
            raise Exhausted("It expands into too many patterns.")
        if self.steps_left < self._reserve:
            raise GivenUp("It expands into too many patterns.")
