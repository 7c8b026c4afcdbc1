"""Recursion that does not run into the interpreter's limit, and leaves that limit as it is."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def deeply_recursive(function: Callable[P, T]) -> Callable[P, T]:
    """For a pass that takes many frames for each level of a formula.

    The limit counts each thread's frames apart, so a call that finds the stack deep goes on in a
    new thread, and waits for it.

    >>> depth = deeply_recursive(lambda levels: levels and 1 + depth(levels - 1))
    >>> depth(3_000)
    3000
    """

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        if not _is_deep():
            return function(*arguments, **keywords)
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(function, *arguments, **keywords).result()

    return call


def _is_deep() -> bool:
    """Most of the limit is kept for the frames of C functions, and for other passes."""
    try:
        sys._getframe(sys.getrecursionlimit() // 5)
    except ValueError:
        return False
    return True
