"""Exact numbers in full. Python refuses to print an integer of more than 4,300 digits."""

from typing import Any

import flint
import sympy
from sympy.printing.str import StrPrinter

#: Python's limit cannot be set below 640 digits.
_SHORT = 10**600


class _Printer(StrPrinter):
    def _print_Rational(self, number: Any) -> str:
        return str(flint.fmpq(number.p, number.q))

    _print_Integer = _print_Rational


def exact_text(value: Any) -> str:
    """What `str` gives for a sympy expression, however long its numbers are."""
    return str(_Printer({"order": None}).doprint(value))


class _Long:
    p: int
    q: int

    def _sympystr(self, _: object) -> str:
        return _Printer()._print_Rational(self)

    def _latex(self, _: object) -> str:
        above, below = flint.fmpz(self.p), flint.fmpz(self.q)
        return str(above) if below == 1 else rf"\frac{{{above}}}{{{below}}}"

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


def printable(value: Any) -> Any:
    """The same value. If it is a long fraction, `print` and notebooks can show it.

    >>> len(str(printable(sympy.Rational(1, 10**5000))))
    5003
    """
    is_long = value.is_Rational and max(abs(value.p), value.q) > _SHORT
    return _long(value.p, value.q) if is_long else value
