"""Arithmetic terms as sympy expressions, built node by node and never from text."""

import operator
from collections.abc import Callable
from typing import Any

import sympy

from limitlaw.errors import TooLarge
from limitlaw.logic.language.syntax import Arithmetic, Number, Term

_MOST_DIGITS = 3_000


def in_sympy(term: Term, leaf: Callable[[Term], Any]) -> Any:
    """The term, with `leaf` for each part that is neither a number nor arithmetic."""
    match term:
        case Number(text):
            return sympy.oo if text == "inf" else sympy.Rational(text)
        case Arithmetic(name, operands):
            return _OPERATIONS[name, len(operands)](*(in_sympy(part, leaf) for part in operands))
    return leaf(term)


def _power(base: Any, exponent: Any) -> Any:
    if base == 1:
        return base  # also to an infinite power, as in floating point
    if base != 0 and base.is_number and exponent.is_number and exponent.is_finite:
        digits = sum(max(abs(part.p), part.q).bit_length() for part in base.atoms(sympy.Rational))
        if abs(exponent) * digits > 3 * _MOST_DIGITS:
            raise TooLarge(f"A power in this term has more than {_MOST_DIGITS:,} digits.")
    return base**exponent


_OPERATIONS: dict[tuple[str, int], Callable[..., Any]] = {
    ("pi", 0): lambda: sympy.pi,
    ("-", 1): operator.neg,
    ("sqrt", 1): sympy.sqrt,
    ("log", 1): sympy.log,
    ("exp", 1): sympy.exp,
    ("abs", 1): sympy.Abs,
    ("floor", 1): sympy.floor,
    ("+", 2): operator.add,
    ("-", 2): operator.sub,
    ("*", 2): operator.mul,
    ("/", 2): operator.truediv,
    ("^", 2): _power,
}
