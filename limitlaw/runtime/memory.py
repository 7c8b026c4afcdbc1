"""Allocating memory, and refusing beforehand a job that cannot fit."""

import math
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from limitlaw.errors import TooLarge

_ALWAYS_FITS = 1 << 26
_LINE = 128
#: At this share of its limit a dask worker takes no more tasks, and soon after it is killed.
_DASK_PAUSES = 0.8
_OWN_CGROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
#: The limit, the usage and the prefix in memory.stat: of version 2, and of version 1.
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", ""),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}


def own_zeros(shape: int | tuple[int, ...], dtype: DTypeLike, spare: int = 0) -> NDArray[Any]:
    """Zeros on cache lines of their own, with `spare` readable entries after them.

    Loads that straddle lines cost double, and threads that write to one line stall each other.
    """
    size, length = np.dtype(dtype).itemsize, math.prod(shape) if isinstance(shape, tuple) else shape
    padded = np.zeros(length + spare + 2 * _LINE // size, dtype)
    start = -padded.ctypes.data % _LINE // size
    return padded[start : start + length].reshape(shape)


def available_memory() -> int:
    """The bytes that one job may use: most of what is free now, under every limit."""
    import psutil

    process = psutil.Process()
    free = min(psutil.virtual_memory().available, *_under_cgroups(), *_under_own_limits(process))
    return int(max(free, 0) * 0.8)


def _under_own_limits(process: Any) -> Iterator[float]:
    """What `ulimit -v`, `ulimit -d` and a dask worker's limit leave."""
    used = process.memory_info()
    yield _dask_limit() * _DASK_PAUSES - used.rss
    if sys.platform == "linux":
        import resource

        for kind, taken in ((resource.RLIMIT_AS, used.vms), (resource.RLIMIT_DATA, used.data)):
            if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                yield limit - taken


def _dask_limit() -> float:
    if "distributed" in sys.modules:
        with suppress(ValueError):  # this thread runs no task of a worker
            return sys.modules["distributed"].get_worker().memory_manager.memory_limit or math.inf
    return math.inf


def _under_cgroups() -> Iterator[int]:
    """What is left to a container or a cluster's job. Cached files give way, and so are free."""
    for folder, (limit, usage, prefix) in _cgroups():
        with suppress(OSError, ValueError):  # there is no such file, or it says "max"
            left = int((folder / limit).read_text()) - int((folder / usage).read_text())
            stat = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
            yield left + sum(int(stat.get(f"{prefix}{x}_file", 0)) for x in ("active", "inactive"))


def _cgroups() -> Iterator[tuple[Path, tuple[str, str, str]]]:
    """This process's control groups and all above them, each with the names of its figures."""
    with suppress(OSError):
        for line in _OWN_CGROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controllers in _CGROUP_FILES:
                group = Path(path.lstrip("/"))
                for folder in (group, *group.parents):
                    yield _CGROUPS / controllers / folder, _CGROUP_FILES[controllers]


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
