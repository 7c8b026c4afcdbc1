"""Exact numbers in full. Python refuses to print an integer of more than 4,300 digits."""

from functools import cache
from typing import Any

import flint
import sympy
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

#: Python's limit cannot be set below 640 digits.
_SHORT = 10**600


class _Printer(StrPrinter):
    def _print_Rational(self, number: Any) -> str:
        return str(flint.fmpq(number.p, number.q))

    _print_Integer = _print_Rational


class _LatexPrinter(LatexPrinter):
    def _print_Rational(self, number: Any) -> str:
        sign, above, below = "- " if number.p < 0 else "", abs(number.p), number.q
        above, below = flint.fmpz(above), flint.fmpz(below)
        return f"{sign}{above}" if below == 1 else rf"{sign}\frac{{{above}}}{{{below}}}"


def exact_text(value: Any) -> str:
    """What `str` gives for a sympy expression, however long its numbers are."""
    return str(_Printer({"order": None}).doprint(value))


class _Long:
    p: int
    q: int

    def _sympystr(self, _: object) -> str:
        return _Printer()._print_Rational(self)

    def _latex(self, _: object) -> str:
        return _LatexPrinter()._print_Rational(self)

    def __hash__(self) -> int:
        return hash(sympy.Rational(self.p, self.q))

    def __reduce_ex__(self, _: object) -> tuple[Any, ...]:
        return _long, (self.p, self.q)


class _LongRational(_Long, sympy.Rational):
    pass


class _LongInteger(_Long, sympy.Integer):
    pass


def _long(above: int, below: int) -> Any:
    # Their constructors would give sympy's own classes.
    number = sympy.Expr.__new__(_LongInteger if below == 1 else _LongRational)
    number.p = above
    if below != 1:
        number.q = below
    return number


class _LongExpression:
    """In all but printing, it is the `plain` expression."""

    plain: Any

    def _sympystr(self, _: object) -> str:
        return exact_text(self.plain)

    def _latex(self, _: object) -> str:
        return str(_LatexPrinter().doprint(self.plain))

    def __eq__(self, other: object) -> bool:
        return bool(self.plain == getattr(other, "plain", other))

    def __hash__(self) -> int:
        return hash(self.plain)

    def __reduce_ex__(self, _: object) -> tuple[Any, ...]:
        return printable, (self.plain,)


@cache
def _long_kind(kind: Any) -> Any:
    """What sympy builds from the parts of such an expression is of its own `kind` again."""
    builders = {"func": kind, "_from_args": getattr(kind, "_from_args", None)}
    return type(kind.__name__, (_LongExpression, kind), builders)


def printable(value: Any) -> Any:
    """The same value. If it has a long number, `print` and notebooks can show it.

    >>> len(str(printable(sympy.Rational(1, 10**5000))))
    5003
    >>> len(str(printable(sympy.pi / 10**5000)))
    5004
    """
    if all(max(abs(number.p), number.q) <= _SHORT for number in value.atoms(sympy.Rational)):
        return value
    if value.is_Rational:
        return _long(value.p, value.q)
    plain = getattr(value, "plain", value)
    expression = sympy.Expr.__new__(_long_kind(plain.__class__), *plain.args)
    expression.plain = plain
    if plain.is_Add or plain.is_Mul or plain.is_Pow:
        expression.is_commutative = True
    return expression
