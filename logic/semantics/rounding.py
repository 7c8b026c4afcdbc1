"""The rules of floating-point arithmetic with error bounds, written once for every engine.

A computed number carries a first-order bound on its rounding error, and two numbers are equal when
their bounds overlap, so 0.4 - 0.3 = 0.1. Whole numbers below 2^53 have no error. An undefined
result is NaN. A number that overflowed, or is lost in its own error, has no finite bound.

The rules have no branches, so that they run on Python's floats and also write LLVM's vectors.
"""

import math
from typing import Any, NamedTuple, Protocol

#: The relative error of reading a decimal, and the allowance for one operation.
READING, ROUNDING = 2.0**-53, 2.0**-52
#: Floating point holds every whole number below this.
WHOLE = 2.0**53
#: The error of a result that underflows, and the least float with all its digits.
_TINY, _SMALLEST = 2.0**-1073, 2.0**-1022
#: Bounds below this cannot make two whole numbers overlap.
_SHARP = 0.25

#: A float, or something with a float's operators; comparisons combine with & and |.
Real = Any


class Approximate(NamedTuple):
    value: Real
    error: Real = 0.0


class Reals(Protocol):
    def where(self, condition: Any, if_true: Real, if_false: Real) -> Real: ...

    def apply(self, function: str, *arguments: Real) -> Real:
        """divide, pow, sqrt, log, exp, floor or rint, as in C: none of them raises."""

    def is_infinite(self, number: Real) -> Any:
        """It may say no for a number that can be infinite only by overflow."""


def is_vague(error: Real) -> Any:
    """Whether a bound may hide more than the rounding of a decimal: a unit, or an underflow."""
    return (error >= _SHARP) | (error != error) | ((error > 0.0) & (error < _SMALLEST))


def is_undecided(left: Approximate, right: Approximate) -> Any:
    """Whether two numbers overlap, though it would be a guess to call them equal."""
    (a, error_a), (b, error_b) = left, right
    overlap = (a - error_a <= b + error_b) & (b - error_b <= a + error_a)
    return overlap & is_vague(error_a + error_b)


def is_blurred(number: Approximate) -> Any:
    """Whether a number is known too poorly to be given as an answer."""
    return is_vague(number.error) & (number.error * 2.0**30 > abs(number.value))


def as_operand(reals: Reals, number: Approximate) -> Approximate:
    """A given number as it enters arithmetic, where the error of reading it starts to count."""
    value, size = number.value, abs(number.value)
    exact = ((reals.apply("floor", size) == size) & (size < WHOLE)) | reals.is_infinite(value)
    return Approximate(value, number.error + reals.where(exact, 0.0, size * READING + _TINY))


def inexact(value: Real, passed_on: Real = 0.0) -> Approximate:
    """The rounded result of one operation, whose operands passed on some error."""
    return Approximate(value, passed_on + abs(value) * ROUNDING + _TINY)


def total(reals: Reals, value: Real, errors: Real) -> Approximate:
    """A sum that was rounded once, given the sum of its terms' bounds."""
    size = abs(value)
    error = reals.where((errors == 0.0) & (size < WHOLE), 0.0, inexact(value, errors).error)
    # Finite terms that overflow together are huge, and so are their bounds.
    return Approximate(value, reals.where((size == math.inf) & (errors < 2.0**960), 0.0, error))


def calculate(reals: Reals, operator: str, *operands: Approximate) -> Approximate:
    """One operation. A divisor or logarithm's argument within its bound of zero counts as zero."""
    (a, error_a), where = operands[0], reals.where
    match operator:
        case "-" if len(operands) == 1:
            return Approximate(-a, error_a)
        case "abs":
            return Approximate(abs(a), error_a)
        case "floor":
            error = where(_is_swamped(operands[0]), math.inf, 0.0)
            error = where(error_a < _SHARP, error, error_a + 1.0)
            return Approximate(reals.apply("floor", a + error_a), error)
    value, error, exact = _RULES[operator](reals, *(part for x in operands for part in x))
    error = inexact(value, error).error
    if operator in ("*", "/", "^", "sqrt"):
        # Scaling a number that its bound has swamped would pass it off as a sharp one.
        swamped = _is_swamped(operands[0]) | _is_swamped(operands[-1])
        error = where(swamped, where(is_vague(error), error, math.inf), error)
    error = where(exact & (abs(value) < WHOLE), 0.0, error)
    # What infinity gives is exact, unless an operand had no finite bound.
    b, error_b = operands[-1]
    infinite = reals.is_infinite(a) | reals.is_infinite(b)
    return Approximate(value, where(infinite, (error_a + error_b) * 0.0, error))


def _is_swamped(number: Approximate) -> Any:
    return (abs(number.value) <= number.error) & is_vague(number.error)


def _is_whole(reals: Reals, value: Real) -> Any:
    return reals.apply("floor", value) == value


#: Each rule gives the value, the error that the operands pass on, and whether a value below
#: `WHOLE` is exact.
_Step = tuple[Real, Real, Any]


def _add(reals: Reals, a: Real, error_a: Real, b: Real, error_b: Real) -> _Step:
    return a + b, error_a + error_b, error_a + error_b == 0.0


def _subtract(reals: Reals, a: Real, error_a: Real, b: Real, error_b: Real) -> _Step:
    # Given numbers compare exactly, so equal ones differ by exactly nothing.
    cancelled = (a == b) & (error_a == error_b) & (error_a <= abs(a) * READING + _TINY)
    return a - b, error_a + error_b, (error_a + error_b == 0.0) | cancelled


def _multiply(reals: Reals, a: Real, error_a: Real, b: Real, error_b: Real) -> _Step:
    most_a, most_b = abs(a) + error_a, abs(b) + error_b
    exact = (error_a + error_b == 0.0) | (most_a == 0.0) | (most_b == 0.0)
    return a * b, most_a * error_b + abs(b) * error_a, exact


def _divide(reals: Reals, a: Real, error_a: Real, b: Real, error_b: Real) -> _Step:
    value = reals.where(abs(b) <= error_b, math.nan, reals.apply("divide", a, b))
    error = reals.apply("divide", error_a + abs(value) * error_b, abs(b) - error_b)
    exact = ((error_a + error_b == 0.0) & _is_whole(reals, value)) | (abs(a) + error_a == 0.0)
    return value, error, exact


def _power(reals: Reals, a: Real, error_a: Real, b: Real, error_b: Real) -> _Step:
    where, apply, size = reals.where, reals.apply, abs(a)
    near_zero, whole = size <= error_a, error_a + error_b == 0.0
    # C's pow gives 1 for 1^NaN and NaN^0.
    undefined = (a != a) | (b != b) | (near_zero & (b < 0.0))
    value = where(undefined, math.nan, apply("pow", a, b))
    value = where(whole & (b > 0.0), apply("rint", value), value)
    relative = abs(b) * apply("divide", error_a, size)
    relative = relative + where(error_b == 0.0, 0.0, abs(apply("log", size)) * error_b)
    error = abs(value) * relative * (1.0 + relative)
    error = where(near_zero, apply("pow", size + error_a, b), error)
    exact = (whole & ((b > 0.0) | (size == 1.0))) | (abs(b) + error_b == 0.0)
    exact = exact | ((size + error_a == 0.0) & (b > error_b))
    return value, where((error_b < _SHARP) & (relative < 1.0) | near_zero, error, math.inf), exact


def _sqrt(reals: Reals, a: Real, error_a: Real) -> _Step:
    def root(number: Real) -> Real:
        return reals.apply("sqrt", reals.where(number < 0.0, 0.0, number))

    value = reals.where(a < -error_a, math.nan, root(a))
    exact = (error_a == 0.0) & _is_whole(reals, value) & (value * value == a)
    return value, root(abs(a) + error_a) - root(a - error_a), exact


def _log(reals: Reals, a: Real, error_a: Real) -> _Step:
    value = reals.where(a <= error_a, math.nan, reals.apply("log", a))
    return value, reals.apply("divide", error_a, a - error_a), (a == 1.0) & (error_a == 0.0)


def _exp(reals: Reals, a: Real, error_a: Real) -> _Step:
    value, underflows = reals.apply("exp", a), a + error_a < -750.0
    error = reals.where((error_a < 1.0) | underflows, value * error_a * (1.0 + error_a), math.inf)
    return value, error, abs(a) + error_a == 0.0


_RULES: dict[str, Any] = {
    "+": _add,
    "-": _subtract,
    "*": _multiply,
    "/": _divide,
    "^": _power,
    "sqrt": _sqrt,
    "log": _log,
    "exp": _exp,
}
