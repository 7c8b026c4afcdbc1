"""Work that cannot poll a stop, such as compiling or parsing a file.

It runs on a thread of its own, so that its caller can leave when stopped. The thread then finishes
unobserved: give it only work that changes nothing which the caller can see.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from limitlaw.runtime.stop import Stop, heeded

T = TypeVar("T")

_POLL_SECONDS, _GRACE_SECONDS = 0.05, 0.4
_running: set[Future] = set()


def started(work: Callable[[], T]) -> Future[T]:
    future: Future[T] = Future()

    def complete() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    _running.add(future)
    future.add_done_callback(_running.discard)
    # Not a daemon: an interpreter that exits under LLVM's feet crashes.
    threading.Thread(target=complete, daemon=False).start()
    return future


def awaited(future: Future[T]) -> T:
    """The result, or `Stopped` if the caller's work is stopped first."""
    while not future.done() and wait([future], _POLL_SECONDS).not_done:
        if (stop := heeded.get()) is not None:
            stop.check()
    return future.result()


def stoppably(work: Callable[[], T]) -> T:
    return awaited(started(work))


def run_or_leave(work: Callable[[], T], stop: Stop) -> T:
    """As `stop.run`, for work that polls only between long steps: it is left if it is late."""

    def wait_briefly() -> T:
        future = started(lambda: stop.heeded_by(work))
        while wait([future], _POLL_SECONDS).not_done:
            if stop.reason and wait([future], _GRACE_SECONDS).not_done:
                stop.check()
        return future.result()

    return stop.run(wait_briefly)


def is_busy() -> bool:
    """Whether any such work is still running."""
    return bool(_running)
