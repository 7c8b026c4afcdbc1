"""Batches on a dask cluster or on any `concurrent.futures` executor.

Every batch carries its job, so any process can take it up, also after another has died with it.
A timeout travels with the batch. Any other end of a run reaches running batches by a side
channel: a call on each dask worker, a pipe to a process pool, or memory shared with threads.
"""

import multiprocessing
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future, ProcessPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any
from weakref import WeakValueDictionary

from limitlaw.errors import LimitlawError, Stopped
from limitlaw.runtime.memory import copies_that_fit
from limitlaw.runtime.randomness import SAMPLER_VERSION
from limitlaw.runtime.stop import FINISHED, TIMEOUT, Stop
from limitlaw.runtime.workers import Finished, Job, Workers, is_cluster
from limitlaw.version import __version__

_RELEASE = f"limitlaw {__version__} with sampler version {SAMPLER_VERSION}"
_POLL_SECONDS, _RECOUNT_SECONDS = 0.1, 1.0
_MOST_THREADS = 1024


def places_in(executor: Any) -> int | None:
    """How many batches the executor runs at once, if it says."""
    if is_cluster(executor):
        try:
            return sum(executor.nthreads().values())
        except Exception as error:
            raise _failure(error) from error
    if not isinstance(executor, Executor):
        raise LimitlawError(
            "The executor must be a dask Client or a concurrent.futures executor, "
            f"not a {type(executor).__name__}."
        )
    return getattr(executor, "_max_workers", None)


class Remote:
    """The pool of one run on an executor, which stays open afterwards."""

    batch_seconds, grace_seconds = 0.4, 0.0

    def __init__(self, job: Job[Any], stop: Stop, executor: Any, count: Callable[[], int]) -> None:
        self._stop, self._count = stop, count
        self._width, self._counted = count(), time.monotonic()
        self._client = executor if is_cluster(executor) else None
        self._executor = executor.get_executor(pure=False) if self._client else executor
        self._task = _Task(job)
        self._ending: Connection | None = None
        if isinstance(executor, ProcessPoolExecutor):
            self._task.ended, self._ending = multiprocessing.Pipe(duplex=False)

    @property
    def width(self) -> int:
        """Counted afresh now and then, because a cluster grows and shrinks."""
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:
            self._width, self._counted = self._count(), time.monotonic()
        return self._width

    def submit(self, batch: range) -> Future[Any]:
        try:
            return self._executor.submit(self._task, batch, self._stop.remaining)
        except Exception as error:
            raise _failure(error) from error

    def result(self, future: Future[Any]) -> Finished:
        try:
            error = future.exception()
        except CancelledError as cancelled:
            error = cancelled
        if error is not None:
            self._stop.check()  # Ctrl-C in a terminal breaks a process pool as well
            raise _failure(error) from error
        if isinstance(outcome := future.result(), Exception):
            raise outcome
        return outcome

    def close(self) -> None:
        _RUNS.end(self._task.token)
        if self._ending is not None:
            self._ending.send_bytes(b"")
        if self._client is not None and self._client.status == "running":
            with suppress(OSError, TimeoutError):  # what cannot be reached cannot be stopped
                self._client.run(_end, self._task.token, on_error="ignore", callback_timeout=1)


def _failure(error: BaseException) -> LimitlawError:
    cause = f"{type(error).__name__}: {str(error)[:300]}"
    if "pickle" in cause.lower() or "serializ" in cause.lower():
        fix = "Define your own functions at the top level of a module that workers can import."
    else:
        fix = f"Check that its workers are running, have {_RELEASE}, and have memory enough."
    return LimitlawError(f"The executor could not run a batch ({cause}). {fix}")


class _Task:
    """What is sent to a worker's process, and called there with a batch."""

    def __init__(self, job: Job[Any]) -> None:
        self.job, self.token, self.release = job, uuid.uuid4().hex, _RELEASE
        #: Becomes readable when the run has ended.
        self.ended: Connection | None = None

    def __call__(self, batch: range, seconds: float) -> Finished | Exception:
        """The job's own errors are returned, so that they are not taken for the executor's."""
        if self.release != _RELEASE:
            return LimitlawError(f"A worker has {_RELEASE}. Install {self.release} on them all.")
        done = threading.Event()
        try:
            workers = _RUNS.workers(self.token, self.job)
            watched = (workers.stop, time.monotonic() + seconds, done)
            threading.Thread(target=self._watch, args=watched, daemon=True).start()
            return workers(batch)
        except Exception as error:
            return error
        finally:
            done.set()

    def _watch(self, stop: Stop, deadline: float, done: threading.Event) -> None:
        while not stop.reason:
            if time.monotonic() > deadline:
                stop.set(TIMEOUT)
            elif self.ended is not None and self.ended.poll():
                _RUNS.end(self.token)
            if done.wait(_POLL_SECONDS):
                return


class _Rationed(Workers):
    """An executor may have more threads in a process than there is memory for."""

    def __init__(self, job: Job[Any], stop: Stop) -> None:
        super().__init__(job, stop)
        self._lock = threading.Lock()
        self._room: threading.Semaphore | None = None

    def __call__(self, batch: range) -> Finished:
        with self._lock:
            if self._room is None:
                self._room = threading.Semaphore(copies_that_fit(self.job.memory, _MOST_THREADS))
        with self._room:
            return super().__call__(batch)


class _Runs:
    """The runs that this process works for. It keeps the buffers of the latest alone."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._workers: WeakValueDictionary[str, _Rationed] = WeakValueDictionary()
        self._latest: _Rationed | None = None
        self._ended: deque[str] = deque(maxlen=1000)

    def workers(self, token: str, job: Job[Any]) -> _Rationed:
        with self._lock:
            if token in self._ended:
                raise Stopped(FINISHED)
            self._latest = self._workers.setdefault(token, _Rationed(job, Stop()))
            return self._latest

    def end(self, token: str) -> None:
        with self._lock:
            self._ended.append(token)
            if (workers := self._workers.get(token)) is not None:
                workers.stop.set(FINISHED)
                workers.dismiss()
                if workers is self._latest:
                    self._latest = None


_RUNS = _Runs()


def _end(token: str) -> None:
    _RUNS.end(token)
