"""One flag by which a timeout or Ctrl-C stops work, in Python and in native code alike."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import numpy as np

from limitlaw.errors import LimitlawError, Stopped
from limitlaw.runtime.memory import own_zeros

T = TypeVar("T")

TIMEOUT, INTERRUPT, FINISHED = "timeout", "interrupt", "finished"


class Stop:
    """Use as `with Stop(timeout) as stop`. Once set it stays set, and `reason` says why.

    A stop with a `parent` is also set whenever the parent is.
    """

    def __init__(self, timeout: float | None = None, parent: "Stop | None" = None) -> None:
        if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
            raise LimitlawError(f"The timeout is {timeout!r}; it must be above 0 seconds.")
        self.flag = own_zeros(1, np.int64)
        self.reason: str | None = None
        self._deadline = math.inf if timeout is None else time.monotonic() + timeout
        self._parent = parent
        self._children: list[Stop] = []
        self._timer: threading.Timer | None = None

    def __enter__(self) -> "Stop":
        if self._parent is not None:
            self._parent._children.append(self)
            if self._parent.reason:
                self.set(self._parent.reason)
        if (seconds := self._deadline - time.monotonic()) < threading.TIMEOUT_MAX:
            self._timer = threading.Timer(seconds, self.set, [TIMEOUT])
            self._timer.daemon = True
            self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._timer is not None:
            self._timer.cancel()
        if self._parent is not None:
            self._parent._children.remove(self)

    @property
    def remaining(self) -> float:
        """Seconds until the timeout; infinite without one."""
        own = max(0.0, self._deadline - time.monotonic())
        return own if self._parent is None else min(own, self._parent.remaining)

    def set(self, reason: str) -> None:
        self.reason = self.reason or reason
        self.flag[0] = 1
        for child in list(self._children):
            child.set(reason)

    def interrupt(self) -> None:
        """Record Ctrl-C, which ends the enclosing work too."""
        self.set(INTERRUPT)
        if self._parent is not None:
            self._parent.interrupt()

    def check(self) -> None:
        if self.reason:
            raise Stopped(self.reason)

    def run(self, work: Callable[[], T]) -> T:
        """Call `work`, which polls this stop, so that Ctrl-C reaches it even in native code.

        Python hears signals only on its main thread, which therefore does nothing but wait.
        """
        if threading.current_thread() is not threading.main_thread():
            return work()
        with ThreadPoolExecutor(1) as thread:
            try:
                future = thread.submit(work)
                while wait([future], 0.2).not_done:
                    pass
            except KeyboardInterrupt:
                self.interrupt()
                raise Stopped(INTERRUPT) from None
            return future.result()
