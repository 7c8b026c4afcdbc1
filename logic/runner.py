"""The one runner: it executes a job over a range of indices and yields results in index order.

A job is picklable and carries formulas, not compiled code; each worker compiles for itself.
"""

import os
import queue
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Generic, Protocol, TypeVar

from limitlaw.structures.errors import Stopped, require_integer
from limitlaw.structures.memory import copies_that_fit
from limitlaw.structures.stop import FINISHED, Stop

R_co = TypeVar("R_co", covariant=True)
R = TypeVar("R")

#: Told how much is done and how much there is, with a description of the work.
Progress = Callable[[str, int, int], None]

_BATCH_SECONDS = 0.05


class Job(Protocol[R_co]):
    @property
    def memory(self) -> int:
        """The bytes that one worker holds."""

    def start(self, stop: Stop) -> Callable[[range], tuple[int, R_co]]:
        """A worker with buffers of its own.

        Given a batch, it returns how many of the first indices it finished, and their result. It
        finishes fewer than all only when stopped, and may then raise `Stopped` instead.
        """


def checked_jobs(jobs: int | None) -> int:
    """The number of threads: as given, or every core that this process may use."""
    if jobs is not None:
        return require_integer("jobs", jobs, 1, 1024)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Workers(Generic[R]):
    """Lends each batch an idle worker, and starts one when there is none."""

    def __init__(self, job: Job[R], stop: Stop) -> None:
        self.job, self.stop = job, stop
        self.idle: queue.SimpleQueue[Callable[[range], tuple[int, R]]] = queue.SimpleQueue()

    def __call__(self, batch: range) -> tuple[int, R, float]:
        self.stop.check()
        try:
            worker = self.idle.get_nowait()
        except queue.Empty:
            worker = self.job.start(self.stop)
        began = time.perf_counter()
        finished, result = worker(batch)
        self.idle.put(worker)
        return finished, result, time.perf_counter() - began


def run(
    job: Job[R],
    indices: range,
    stop: Stop,
    *,
    jobs: int | None = None,
    largest_batch: int = 1 << 18,
) -> Iterator[tuple[range, R]]:
    """Yield consecutive batches with their results, from the first index and with no gap.

    On a timeout or Ctrl-C it ends early, and `stop.reason` says which. Batch sizes follow the
    clock, so a caller's totals must not depend on them. Wrap it in `contextlib.closing`.
    """
    threads = copies_that_fit(job.memory, checked_jobs(jobs))
    pending: deque[tuple[range, Future[tuple[int, R, float]]]] = deque()
    position, length = indices.start, 1
    with Stop(parent=stop) as own, ThreadPoolExecutor(threads) as pool:
        workers = _Workers(job, own)
        try:
            while pending or position < indices.stop:
                while len(pending) < 4 * threads and position < indices.stop:
                    # Smaller batches near the end keep every thread busy.
                    share = max(1, (indices.stop - position) // (2 * threads))
                    batch = range(position, position + min(length, share))
                    pending.append((batch, pool.submit(workers, batch)))
                    position = batch.stop
                batch, future = pending.popleft()
                _await(future, own)
                try:
                    finished, result, seconds = future.result()
                except Stopped:
                    return
                yield batch[:finished], result
                if finished < len(batch):
                    return
                fitting = int(len(batch) * _BATCH_SECONDS / max(seconds, 1e-6))
                length = max(1, min(fitting, 4 * length, largest_batch))
        finally:
            own.set(FINISHED)
            pool.shutdown(cancel_futures=True)


def _await(future: Future[R], stop: Stop) -> None:
    while not future.done():
        try:
            wait([future], 0.2)
        except KeyboardInterrupt:
            stop.interrupt()
