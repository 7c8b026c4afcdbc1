"""`logic.arithmetic` in LLVM, on single reals or lanes of them. An undefined result is NaN."""

import math
from typing import NamedTuple

from limitlaw.logic.native.codegen.emitter import REAL, Emitter, Value
from limitlaw.logic.semantics.arithmetic import READING, ROUNDING


class Approximate(NamedTuple):
    value: Value
    slack: Value


class _Real:
    """A real in LLVM with Python's operators, so that the rules read as they do in Python."""

    def __init__(self, emit: Emitter, value: Value) -> None:
        self.emit, self.value = emit, value

    def _with(self, other: "_Real | float") -> list[Value]:
        return self.emit.alike(self.value, other.value if isinstance(other, _Real) else REAL(other))

    def __add__(self, other: "_Real") -> "_Real":
        return _Real(self.emit, self.emit.fadd(*self._with(other)))

    def __sub__(self, other: "_Real") -> "_Real":
        return _Real(self.emit, self.emit.fsub(*self._with(other)))

    def __mul__(self, other: "_Real | float") -> "_Real":
        return _Real(self.emit, self.emit.fmul(*self._with(other)))

    def __truediv__(self, other: "_Real") -> "_Real":
        return _Real(self.emit, self.emit.fdiv(*self._with(other)))

    def __neg__(self) -> "_Real":
        return _Real(self.emit, self.emit.fneg(self.value))

    def __abs__(self) -> "_Real":
        return self.applied("fabs")

    def applied(self, function: str, *others: "_Real") -> "_Real":
        arguments = self.emit.alike(self.value, *(other.value for other in others))
        return _Real(self.emit, self.emit.intrinsic(function, arguments[0].type, *arguments))

    def is_(self, operator: str, other: "_Real | float") -> Value:
        return self.emit.compare(operator, *self._with(other))

    def unless(self, condition: Value, instead: float) -> "_Real":
        return _Real(self.emit, self.emit.choose(condition, REAL(instead), self.value))

    def at_least_zero(self) -> "_Real":
        return self.unless(self.is_("<", 0.0), 0.0)


def _finite_slack(value: _Real, slack: _Real) -> Approximate:
    finite = slack.emit.choose(slack.is_("<", math.inf), slack.value, REAL(0.0))
    return Approximate(value.value, finite)


def as_operand(emit: Emitter, number: Approximate) -> Approximate:
    value, slack = (_Real(emit, part) for part in number)
    return _finite_slack(value, slack + abs(value) * READING)


def calculate(emit: Emitter, operator: str, *operands: Approximate) -> Approximate:
    a, slack_a, b, slack_b = (_Real(emit, part) for part in (*operands[0], *operands[-1]))
    match operator:
        case "-" if len(operands) == 1:
            return Approximate((-a).value, slack_a.value)
        case "+" | "-":
            value, slack = a + b if operator == "+" else a - b, slack_a + slack_b
        case "*":
            value, slack = a * b, abs(a) * slack_b + abs(b) * slack_a
        case "/":
            value = (a / b).unless(abs(b).is_("<=", slack_b), math.nan)
            slack = (slack_a + abs(value) * slack_b) / abs(b)
        case "sqrt":
            value = a.at_least_zero().applied("sqrt").unless(a.is_("<", -slack_a), math.nan)
            highest, lowest = a.at_least_zero() + slack_a, (a - slack_a).at_least_zero()
            slack = highest.applied("sqrt") - lowest.applied("sqrt")
        case "log":
            value, slack = a.applied("log").unless(a.is_("<=", slack_a), math.nan), slack_a / a
        case _:
            zero = a.is_("=", 0.0)
            # C's pow gives 1 for 1^NaN and NaN^0.
            undefined = emit.fcmp_unordered("uno", a.value, b.value)
            undefined = emit.or_(undefined, emit.and_(zero, b.is_("<", 0.0)))
            value = a.applied("pow", b).unless(undefined, math.nan)
            relative = abs(b) * slack_a / abs(a) + abs(abs(a).applied("log")) * slack_b
            slack = (abs(value) * relative).unless(zero, 0.0)
    return _finite_slack(value, slack + abs(value) * ROUNDING)
