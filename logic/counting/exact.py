"""Exact numbers: a term's value, and the probability of structures with so many heads."""

import math
import operator
from collections.abc import Mapping
from typing import Any

from limitlaw.errors import TooLarge
from limitlaw.logic.language.syntax import Aggregate, Arithmetic, Node, Number, Size, Term
from limitlaw.logic.semantics.arithmetic import Undefined
from limitlaw.logic.semantics.chance import Expression, value_at
from limitlaw.structures.enumeration.spaces import Space
from limitlaw.structures.models.chance import Chance, Constant
from limitlaw.structures.models.model import Model

#: A sympy number, or an expression in the symbol p.
Exact = Any

_MOST_DIGITS = 3_000


def outermost_counts(tree: Node) -> tuple[Aggregate, ...]:
    if isinstance(tree, Aggregate):
        return (tree,)
    return tuple(dict.fromkeys(c for child in tree.children for c in outermost_counts(child)))


def exact_value(term: Term, size: int, counts: Mapping[Aggregate, int]) -> Exact:
    """A closed term's value, given those of its outermost counts. Raises `Undefined`."""
    import sympy

    def with_numbers(part: Term) -> Term:
        if isinstance(part, Aggregate):
            return Number(str(counts[part]))
        return part.with_children(with_numbers)

    numeric = with_numbers(term)
    value_at(numeric, size)  # the plain evaluator says what is undefined
    value = _symbolic(numeric, size)
    if value is sympy.nan or value.is_extended_real is False:
        raise Undefined(f"{numeric} has no exact real value.")
    return value if value.is_Rational else sympy.expand(sympy.expand_log(value, factor=True))


def _symbolic(term: Term, size: int) -> Exact:
    import sympy

    match term:
        case Size():
            return sympy.Integer(size)
        case Number(text):
            return sympy.oo if text == "inf" else sympy.Rational(text)
        case Arithmetic(name, (operand,)):
            unary = {"-": operator.neg, "sqrt": sympy.sqrt, "log": sympy.log}
            return unary[name](_symbolic(operand, size))
        case Arithmetic(name, (left, right)):
            binary = {"+": operator.add, "-": operator.sub, "*": operator.mul}
            function = {**binary, "/": operator.truediv, "^": _power}[name]
            return function(_symbolic(left, size), _symbolic(right, size))
    raise TypeError(f"not a closed term without counts: {term!r}")


def _power(base: Exact, exponent: Exact) -> Exact:
    import sympy

    if base == 1:
        return base  # also to an infinite power, as in floating point
    digits = sum(len(str(part)) for part in base.atoms(sympy.Rational))
    if base != 0 and exponent.is_finite and abs(exponent) * digits > _MOST_DIGITS:
        raise TooLarge(f"A power in this term has more than {_MOST_DIGITS:,} digits.")
    return base**exponent


def exact_chance(chance: Chance, size: int) -> Exact:
    import sympy

    match chance:
        case Constant(value):
            return sympy.Rational(value)
        case Expression(term):
            chance.at(size)  # names a p that is undefined or negative
            value = exact_value(term, size, {})
            # As written, it has fewer terms than with its logarithms split.
            value = value if value.is_Rational else _symbolic(term, size)
            return sympy.Max(0, sympy.Min(1, value))
    return sympy.Symbol("p")


class Masses:
    """The probability of labelled structures, which depends only on their numbers of heads.

    An irrational p stays a symbol until `final`, since multiplying out its powers can take minutes.
    """

    def __init__(self, model: Model, space: Space) -> None:
        self.coins, self._space = space.coins, space
        chance = model.independent.chance if self.coins and model.independent else None
        self.p = None if chance is None else exact_chance(chance, space.size)

    def of(self, weights: Mapping[int, int]) -> Exact:
        """Of so many structures with each number of heads: a rational, or a polynomial in p."""
        import sympy

        if self.p is None:
            return sympy.Rational(self._space.probability(weights))
        if self.p.is_Rational:
            true, whole = self.p.p, self.p.q
            terms = (w * true**k * (whole - true) ** (self.coins - k) for k, w in weights.items())
            return sympy.Rational(sum(terms), whole**self.coins)
        coefficients = [0] * (self.coins + 1)
        for heads, weight in weights.items():
            tails = self.coins - heads
            for more in range(tails + 1):
                coefficients[heads + more] += weight * (-1) ** more * math.comb(tails, more)
        return sympy.Poly(coefficients[::-1], sympy.Symbol("p")).as_expr()

    def final(self, value: Exact) -> Exact:
        import sympy

        return printable(value if self.p is None else value.xreplace({sympy.Symbol("p"): self.p}))


def printable(value: Exact) -> Exact:
    from limitlaw.logic.counting import digits

    return digits.printable(value)
