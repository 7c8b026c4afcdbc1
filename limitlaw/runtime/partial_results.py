"""The one way in which work that is cut short keeps what it finished."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from limitlaw.errors import Stopped
from limitlaw.runtime.stop import Stop


@dataclass
class Ending:
    #: Why the block was left early; None if it ran to its end, even if the time was up by then.
    reason: str | None = None


@contextmanager
def until_stopped(stop: Stop) -> Iterator[Ending]:
    """A block that a timeout or Ctrl-C ends quietly. What it stored by then is the partial result.

    >>> stop, finished = Stop(), []
    >>> with until_stopped(stop) as ending:
    ...     finished.append(1)
    ...     raise KeyboardInterrupt
    >>> finished, ending.reason
    ([1], 'interrupt')
    """
    ending = Ending()
    try:
        yield ending
    except KeyboardInterrupt:
        stop.interrupt()
        ending.reason = stop.reason
    except Stopped as stopped:
        stop.set(str(stopped))
        ending.reason = stop.reason
