"""Refusing a job that cannot fit, before it allocates."""

from limitlaw.structures.errors import TooLarge

_ALWAYS_FITS = 1 << 26


def available_memory() -> int:
    """The bytes that one job may use: most of what is free now."""
    import psutil

    return int(psutil.virtual_memory().available * 0.8)


def copies_that_fit(each: float, wanted: int) -> int:
    """How many of `wanted` workers can hold `each` bytes at once; at least one."""
    if each * wanted <= _ALWAYS_FITS:
        return wanted
    return max(1, min(wanted, int(available_memory() // each)))


def require_memory(needed: float, job: str, advice: str = "Try a smaller n.") -> None:
    """Raise `TooLarge` unless `needed` bytes are free."""
    if needed > _ALWAYS_FITS and needed > (free := available_memory()):
        raise TooLarge(f"{job} needs {_gib(needed)} of memory, and {_gib(free)} is free. {advice}")


def _gib(size: float) -> str:
    return f"{min(size, 1e300) / 2**30:,.3g} GiB"
