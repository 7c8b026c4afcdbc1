"""Allocating memory, and refusing beforehand a job that cannot fit."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from limitlaw.errors import TooLarge

_ALWAYS_FITS = 1 << 26
_LINE = 128


def own_zeros(shape: int | tuple[int, ...], dtype: DTypeLike, spare: int = 0) -> NDArray[Any]:
    """Zeros on cache lines of their own, with `spare` readable entries after them.

    Loads that straddle lines cost double, and threads that write to one line stall each other.
    """
    size, length = np.dtype(dtype).itemsize, math.prod(shape) if isinstance(shape, tuple) else shape
    padded = np.zeros(length + spare + 2 * _LINE // size, dtype)
    start = -padded.ctypes.data % _LINE // size
    return padded[start : start + length].reshape(shape)


def available_memory() -> int:
    """The bytes that one job may use: most of what is free now."""
    import psutil

    return int(psutil.virtual_memory().available * 0.8)


def copies_that_fit(each: float, wanted: int) -> int:
    """How many of `wanted` workers can hold `each` bytes at once; at least one."""
    if each * wanted <= _ALWAYS_FITS:
        return wanted
    return max(1, min(wanted, int(available_memory() // each)))


def fits(needed: float) -> bool:
    return needed <= _ALWAYS_FITS or needed <= available_memory()


def require_memory(needed: float, job: str, advice: str = "Try a smaller n.") -> None:
    """Raise `TooLarge` unless `needed` bytes are free."""
    if needed > _ALWAYS_FITS and needed > (free := available_memory()):
        raise TooLarge(f"{job} needs {_gib(needed)} of memory, and {_gib(free)} is free. {advice}")


def _gib(size: float) -> str:
    return f"{min(size, 1e300) / 2**30:,.3g} GiB"
