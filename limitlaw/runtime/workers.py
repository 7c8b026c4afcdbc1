"""Jobs, the workers that do their batches, and the pool of threads that is the default.

A job is picklable and carries formulas, not compiled code; each worker compiles for itself.
"""

import queue
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, Protocol, TypeVar

from limitlaw.runtime.stop import Stop

R_co = TypeVar("R_co", covariant=True)

#: How many indices of a batch were finished, their result, and the seconds that it took.
Finished = tuple[int, Any, float]


class Job(Protocol[R_co]):
    @property
    def memory(self) -> int:
        """The bytes that one worker holds."""

    def start(self, stop: Stop) -> Callable[[range], tuple[int, R_co]]:
        """A worker with buffers of its own.

        Given a batch, it returns how many of the first indices it finished, and their result. It
        finishes fewer than all only when it cannot go on; if stopped, it may raise `Stopped`.
        """


class Workers:
    """Lends each batch an idle worker, and starts one when there is none."""

    def __init__(self, job: Job[Any], stop: Stop) -> None:
        self.job, self.stop = job, stop
        self._idle: queue.SimpleQueue[Callable[[range], tuple[int, Any]]] = queue.SimpleQueue()

    def __call__(self, batch: range) -> Finished:
        self.stop.check()
        return self.stop.heeded_by(lambda: self._do(batch))

    def _do(self, batch: range) -> Finished:
        try:
            worker = self._idle.get_nowait()
        except queue.Empty:
            worker = self.job.start(self.stop)
        began = time.perf_counter()
        finished, result = worker(batch)
        self._idle.put(worker)
        return finished, result, time.perf_counter() - began

    def dismiss(self) -> None:
        """Free the buffers now: a traceback may keep this object until a garbage collection."""
        self._idle = queue.SimpleQueue()


class Pool(Protocol):
    """Wherever the batches of one run are done."""

    #: How long a batch should take, to be worth sending.
    batch_seconds: float
    #: How long to wait, once stopped, for the part of a batch that was finished.
    grace_seconds: float

    @property
    def width(self) -> int:
        """How many batches can run at once."""

    def submit(self, batch: range) -> Future[Any]: ...

    def result(self, future: Future[Any]) -> Finished: ...

    def close(self) -> None:
        """End the batches that are still running."""


def is_cluster(executor: object) -> bool:
    """Whether this is a dask client. Nobody can have one without importing dask."""
    return "distributed" in sys.modules and isinstance(executor, sys.modules["distributed"].Client)


class Threads:
    batch_seconds, grace_seconds = 0.05, 0.5

    def __init__(self, job: Job[Any], stop: Stop, width: int) -> None:
        self.width, self._workers, self._pool = width, Workers(job, stop), ThreadPoolExecutor(width)
        self._running: set[Future[Finished]] = set()

    def submit(self, batch: range) -> Future[Finished]:
        future = self._pool.submit(self._workers, batch)
        self._running.add(future)
        future.add_done_callback(self._running.discard)
        return future

    def result(self, future: Future[Finished]) -> Finished:
        return future.result()

    def close(self) -> None:
        # A user's own function cannot be stopped, so its thread is left to finish by itself.
        self._pool.shutdown(wait=False, cancel_futures=True)
        if not wait(self._running.copy(), self.grace_seconds).not_done:
            self._pool.shutdown()
        self._workers.dismiss()
