"""Arithmetic as on paper, in floating point.

Every computed number carries a first-order bound on its rounding error. Two numbers are
equal when their bounds overlap, so 0.4 - 0.3 = 0.1. A number that is not computed has none.
"""

import math
from typing import NamedTuple

from limitlaw.errors import LimitlawError

#: The relative error of reading a decimal, and the allowance for one operation.
READING, ROUNDING = 2.0**-53, 2.0**-52


class Undefined(LimitlawError):
    """A term has no value: a division by zero, inf - inf, or the like."""


class Approximate(NamedTuple):
    value: float
    error: float = 0.0


def compare(operator: str, left: Approximate, right: Approximate) -> bool:
    less = left.value + left.error < right.value - right.error
    greater = right.value + right.error < left.value - left.error
    outcome = "<" if less else ">" if greater else "="
    return outcome != "=" if operator == "!=" else outcome in operator


def as_operand(number: Approximate) -> Approximate:
    """A given number as it enters arithmetic, where its own reading error starts to count."""
    return _finite_error(number.value, number.error + READING * abs(number.value))


def _finite_error(value: float, error: float) -> Approximate:
    return Approximate(value, error if math.isfinite(error) else 0.0)


def calculate(operator: str, *operands: Approximate) -> Approximate:
    """One operation; raises `Undefined` with the bare reason.

    A divisor or logarithm's argument within its error bound of zero counts as zero.
    """
    (a, error_a), (b, error_b) = operands[0], operands[-1]
    match operator:
        case "-" if len(operands) == 1:
            return Approximate(-a, error_a)
        case "+" | "-":
            value, error = a + b if operator == "+" else a - b, error_a + error_b
        case "*":
            value, error = a * b, abs(a) * error_b + abs(b) * error_a
        case "/":
            if abs(b) <= error_b:
                raise Undefined("division by zero")
            value = a / b
            error = (error_a + abs(value) * error_b) / abs(b)
        case "sqrt":
            if a < -error_a:
                raise Undefined("the square root of a negative number")
            value = math.sqrt(max(a, 0.0))
            error = math.sqrt(max(a, 0.0) + error_a) - math.sqrt(max(a - error_a, 0.0))
        case "log":
            if a <= error_a:
                raise Undefined("the logarithm of a number that is not positive")
            value, error = math.log(a), error_a / a
        case _:
            value = _power(a, b)
            error = (
                abs(value) * (abs(b) * error_a / abs(a) + abs(math.log(abs(a))) * error_b)
                if a
                else 0.0
            )
    if math.isnan(value):
        raise Undefined(f"{a:g} {operator} {b:g}")
    return _finite_error(value, error + ROUNDING * abs(value))


def _power(base: float, exponent: float) -> float:
    if base == 0 and exponent < 0:
        raise Undefined("division by zero")
    try:
        return math.pow(base, exponent)
    except ValueError:
        raise Undefined("a fractional power of a negative number") from None
    except OverflowError:
        return -math.inf if base < 0 and exponent % 2 == 1 else math.inf
