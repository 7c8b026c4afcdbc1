"""Calls that hold the GIL and cannot poll a stop, run in a process that can be killed.

A worker is a fresh interpreter that never imports the user's script, so no main guard is needed.
It serves one call at a time and is kept for the next: only the first call pays for its start.
"""

import atexit
import os
import pickle
import queue
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

from limitlaw.errors import Stopped, TooLarge
from limitlaw.runtime.memory import available_memory
from limitlaw.runtime.stop import INTERRUPT, Stop

T = TypeVar("T")

_POLL_SECONDS = 0.05
#: A worker is ended when less memory than this is left, before the system has to choose a victim.
_RESERVE = 1 << 27
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve()"


class _Worker:
    def __init__(self) -> None:
        # In a session of its own it does not hear the terminal's Ctrl-C; the caller decides.
        self.process: Any = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def exchange(self, request: object) -> tuple[Any, Exception | None]:
        pickle.dump(request, self.process.stdin, pickle.HIGHEST_PROTOCOL)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)

    def end(self) -> None:
        self.process.kill()
        with suppress(BrokenPipeError), self.process:
            pass  # leaving the block closes the pipes and waits


_idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()


def call_stoppably(function: Callable[..., T], arguments: Sequence[Any], stop: Stop) -> T:
    """`function(*arguments)`, or `Stopped`, or `TooLarge` if memory runs out.

    The function must be importable by name, best from a module that is quick to import. Starting
    a worker takes some tenths of a second, so make short calls directly.
    """
    stop.check()
    worker = _borrowed()
    with ThreadPoolExecutor(1) as thread:
        try:
            reply = thread.submit(worker.exchange, (function, arguments))
            while wait([reply], _POLL_SECONDS).not_done:
                stop.check()
                if available_memory() < _RESERVE:
                    raise TooLarge("The computation ran out of memory.")
            value, error = reply.result()
        except BaseException as cause:
            worker.end()
            if isinstance(cause, KeyboardInterrupt):
                stop.interrupt()
                raise Stopped(INTERRUPT) from None
            if isinstance(cause, EOFError | BrokenPipeError | pickle.UnpicklingError):
                raise TooLarge("The computation's process died, most likely for memory.") from None
            raise
    _idle.put(worker)
    if error is not None:
        raise error
    return value


def _borrowed() -> _Worker:
    with suppress(queue.Empty):
        while (worker := _idle.get_nowait()).process.poll() is not None:
            worker.end()
        return worker
    return _Worker()


@atexit.register
def _end_idle_workers() -> None:
    with suppress(queue.Empty):
        while True:
            _idle.get_nowait().end()


def _disown_workers() -> None:
    """A forked copy of this process must not talk to the original's workers."""
    global _idle
    _idle = queue.SimpleQueue()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_workers)


def _serve() -> None:
    """The worker's loop. It ends when the caller closes the pipe."""
    requests, replies = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing a function prints is taken for a reply
    while requests.peek(1):
        pickle.dump(_answer(*pickle.load(requests)), replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()


def _answer(function: Callable[..., Any], arguments: Any) -> tuple[Any, Exception | None]:
    _die_with_caller(True)
    try:
        return function(*arguments), None
    except Exception as error:
        return None, error
    finally:
        _die_with_caller(False)


def _die_with_caller(wanted: bool) -> None:
    """Have Linux send SIGIO, which is fatal, if the caller is killed and so closes the pipe."""
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC if wanted else 0)
