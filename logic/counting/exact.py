"""Exact numbers: a term's value, and the probability of structures with so many heads."""

import math
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain
from typing import Any

from limitlaw.logic.language.syntax import (
    Aggregate,
    Arithmetic,
    Entry,
    Node,
    Number,
    Size,
    Term,
    is_whole,
    unknown,
)
from limitlaw.logic.semantics.arithmetic import Imprecise, Undefined
from limitlaw.logic.semantics.chance import Expression, without_symbols
from limitlaw.logic.semantics.plain import Assignment, Plain
from limitlaw.structures.enumeration.spaces import Space
from limitlaw.structures.models.chance import Chance, Constant
from limitlaw.structures.models.model import Model

#: A sympy number, or an expression in the symbol p.
Exact = Any


def whole_parts(tree: Node) -> tuple[Aggregate, ...] | None:
    """The outermost aggregates, which decide a term's value; None unless they are whole numbers."""
    if isinstance(tree, Aggregate) and tree.operator == "mean":
        return whole_parts(tree.quotient)
    if isinstance(tree, Aggregate):
        return (tree,) if is_whole(tree) else None
    inner = [whole_parts(child) for child in tree.children]
    return None if None in inner else tuple(dict.fromkeys(chain(*filter(None, inner))))


def exact_value(term: Term, size: int, parts: Mapping[Aggregate, float]) -> Exact:
    """A closed term's value, given those of its whole parts. Raises `Undefined`."""

    def with_numbers(part: Term) -> Term:
        if not isinstance(part, Aggregate):
            return part.with_children(with_numbers)
        return Number(f"{parts[part]:.0f}") if part in parts else with_numbers(part.quotient)

    return value_in(with_numbers(term), without_symbols(size))


def value_in(term: Term, plain: Plain) -> Exact:
    """A closed term's value in the evaluator's structure. Raises `Undefined`."""
    import sympy

    with suppress(Imprecise):
        plain.value(term, {})  # the plain evaluator says what is undefined
    value = _symbolic(term, plain, {})
    return value if value.is_Rational else sympy.expand(sympy.expand_log(value, factor=True))


def _symbolic(term: Term, plain: Plain, at: Assignment) -> Exact:
    import sympy

    from limitlaw.logic.semantics.symbolic import OPERATIONS

    match term:
        case Number(text) if "inf" not in text:
            return sympy.Rational(text)
        case Aggregate("mean"):
            return _symbolic(term.quotient, plain, at)
        case Aggregate(name, variables, body, inner) if not term.is_count:
            tuples = (t for t in plain.assignments(variables, at) if plain.holds(body, t))
            parts = [_symbolic(inner, plain, t) for t in tuples]
        case Arithmetic(name, operands):
            parts = [_symbolic(operand, plain, at) for operand in operands]
        case Number() | Size() | Entry() | Aggregate():
            given = plain.value(term, at).value
            return (
                sympy.oo * int(given > 0 or -1) if math.isinf(given) else sympy.Rational(str(given))
            )
        case _:
            raise unknown(term)
    value = OPERATIONS[name](*parts)
    if value is sympy.nan or value.is_extended_real is False:
        raise Undefined(f"{term} has no exact real value.")
    return value


def exact_chance(chance: Chance, size: int) -> Exact:
    import sympy

    match chance:
        case Constant(value):
            return sympy.Rational(value)
        case Expression(term):
            chance.at(size)  # names a p that is undefined or negative
            value = exact_value(term, size, {})
            # As written, it has fewer terms than with its logarithms split.
            value = value if value.is_Rational else _symbolic(term, without_symbols(size), {})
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
