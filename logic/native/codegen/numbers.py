"""`logic.arithmetic` in LLVM, on single reals or lanes of them. An undefined result is NaN."""

import math
from typing import NamedTuple

from limitlaw.logic.semantics.arithmetic import READING, ROUNDING
from limitlaw.runtime.emitter import REAL, Emitter, Value


class Approximate(NamedTuple):
    value: Value
    error: Value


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


def _finite_error(value: _Real, error: _Real) -> Approximate:
    finite = error.emit.choose(error.is_("<", math.inf), error.value, REAL(0.0))
    return Approximate(value.value, finite)


def as_operand(emit: Emitter, number: Approximate) -> Approximate:
    value, error = (_Real(emit, part) for part in number)
    return _finite_error(value, error + abs(value) * READING)


def calculate(emit: Emitter, operator: str, *operands: Approximate) -> Approximate:
    a, error_a, b, error_b = (_Real(emit, part) for part in (*operands[0], *operands[-1]))
    match operator:
        case "-" if len(operands) == 1:
            return Approximate((-a).value, error_a.value)
        case "+" | "-":
            value, error = a + b if operator == "+" else a - b, error_a + error_b
        case "*":
            value, error = a * b, abs(a) * error_b + abs(b) * error_a
        case "/":
            value = (a / b).unless(abs(b).is_("<=", error_b), math.nan)
            error = (error_a + abs(value) * error_b) / abs(b)
        case "sqrt":
            value = a.at_least_zero().applied("sqrt").unless(a.is_("<", -error_a), math.nan)
            highest, lowest = a.at_least_zero() + error_a, (a - error_a).at_least_zero()
            error = highest.applied("sqrt") - lowest.applied("sqrt")
        case "log":
            value, error = a.applied("log").unless(a.is_("<=", error_a), math.nan), error_a / a
        case _:
            zero = a.is_("=", 0.0)
            # C's pow gives 1 for 1^NaN and NaN^0.
            undefined = emit.fcmp_unordered("uno", a.value, b.value)
            undefined = emit.or_(undefined, emit.and_(zero, b.is_("<", 0.0)))
            value = a.applied("pow", b).unless(undefined, math.nan)
            relative = abs(b) * error_a / abs(a) + abs(abs(a).applied("log")) * error_b
            error = (abs(value) * relative).unless(zero, 0.0)
    return _finite_error(value, error + abs(value) * ROUNDING)
