"""Checking a number that the user gave."""

import math
from numbers import Real

from limitlaw.errors import LimitlawError


def require_real(name: str, value: object, least: float = -math.inf) -> float:
    """`value` as a float, perhaps infinite, or an error that names the argument and its range."""
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value) >= least:
        allowed = f" of at least {least:g}" if least > -math.inf else ""
        raise LimitlawError(f"{name} is {value!r}; it must be a number{allowed}.")
    return float(value)
