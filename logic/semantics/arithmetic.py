"""Arithmetic as on paper, in floating point.

Every computed number carries a slack: a first-order bound on its rounding error. Two numbers are
equal when their slacks overlap, so 0.4 - 0.3 = 0.1. A number that is not computed has none.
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
    slack: float = 0.0


def compare(operator: str, left: Approximate, right: Approximate) -> bool:
    less = left.value + left.slack < right.value - right.slack
    greater = right.value + right.slack < left.value - left.slack
    outcome = "<" if less else ">" if greater else "="
    return outcome != "=" if operator == "!=" else outcome in operator


def as_operand(number: Approximate) -> Approximate:
    """A given number as it enters arithmetic, where its own reading error starts to count."""
    return _finite_slack(number.value, number.slack + READING * abs(number.value))


def _finite_slack(value: float, slack: float) -> Approximate:
    return Approximate(value, slack if math.isfinite(slack) else 0.0)


def calculate(operator: str, *operands: Approximate) -> Approximate:
    """One operation; raises `Undefined` with the bare reason.

    A divisor or logarithm's argument within its slack of zero counts as zero.
    """
    (a, slack_a), (b, slack_b) = operands[0], operands[-1]
    match operator:
        case "-" if len(operands) == 1:
            return Approximate(-a, slack_a)
        case "+" | "-":
            value, slack = a + b if operator == "+" else a - b, slack_a + slack_b
        case "*":
            value, slack = a * b, abs(a) * slack_b + abs(b) * slack_a
        case "/":
            if abs(b) <= slack_b:
                raise Undefined("division by zero")
            value = a / b
            slack = (slack_a + abs(value) * slack_b) / abs(b)
        case "sqrt":
            if a < -slack_a:
                raise Undefined("the square root of a negative number")
            value = math.sqrt(max(a, 0.0))
            slack = math.sqrt(max(a, 0.0) + slack_a) - math.sqrt(max(a - slack_a, 0.0))
        case "log":
            if a <= slack_a:
                raise Undefined("the logarithm of a number that is not positive")
            value, slack = math.log(a), slack_a / a
        case _:
            value = _power(a, b)
            slack = (
                abs(value) * (abs(b) * slack_a / abs(a) + abs(math.log(abs(a))) * slack_b)
                if a
                else 0.0
            )
    if math.isnan(value):
        raise Undefined(f"{a:g} {operator} {b:g}")
    return _finite_slack(value, slack + ROUNDING * abs(value))


def _power(base: float, exponent: float) -> float:
    if base == 0 and exponent < 0:
        raise Undefined("division by zero")
    try:
        return math.pow(base, exponent)
    except ValueError:
        raise Undefined("a fractional power of a negative number") from None
    except OverflowError:
        return -math.inf if base < 0 and exponent % 2 == 1 else math.inf
