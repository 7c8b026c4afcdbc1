"""Terms of the language as linear sums of real unknowns, with exact coefficients."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from limitlaw.errors import LimitlawError
from limitlaw.logic.language.syntax import Aggregate, Arithmetic, Entry, Term, symbols_in
from limitlaw.logic.semantics.arithmetic import Approximate, calculate
from limitlaw.logic.semantics.chance import rational_at
from limitlaw.logic.semantics.plain import Assignment, Plain
from limitlaw.logic.solving.grounding.circuit import Cell, Sum, constant, constant_value
from limitlaw.logic.solving.grounding.nodes import is_constant


def added(left: Sum, right: Sum) -> Sum:
    factors = dict(left)
    for cell, factor in right:
        factors[cell] = factors.get(cell, 0) + factor
    return tuple(sorted((cell, factor) for cell, factor in factors.items() if factor))


def scaled(total: Sum, by: Fraction | int) -> Sum:
    return tuple((cell, factor * by) for cell, factor in total) if by else ()


@dataclass(frozen=True)
class Lineariser:
    constants: Plain
    entry: Callable[[Entry, Assignment], Sum]
    #: Filled as they are met. An irrational constant is an unknown within its rounding error.
    irrationals: dict[Cell, Approximate]

    def sum_of(self, term: Term, at: Assignment) -> Sum:
        """Raises `Undefined` if the term never has a value."""
        if isinstance(term, Entry):
            return self.entry(term, at)
        if is_constant(term):
            return self._constant(term)
        if isinstance(term, Aggregate):
            return self._total(term, at)
        assert isinstance(term, Arithmetic)
        sums = [self.sum_of(operand, at) for operand in term.operands]
        left, right = sums[0], sums[-1]
        match term.operator:
            case "-" if len(sums) == 1:
                return scaled(left, -1)
            case "+" | "-":
                return added(left, scaled(right, 1 if term.operator == "+" else -1))
            case "*":
                for fixed, other in ((left, right), (right, left)):
                    if (factor := constant_value(fixed)) is not None:
                        return scaled(other, factor)
            case "/" if is_constant(term.operands[1]):
                # This raises if the divisor is zero, to within rounding.
                calculate("/", Approximate(1), self.constants.value(term.operands[1], {}))
                if divisor := constant_value(right):
                    return scaled(left, 1 / Fraction(divisor))
        raise LimitlawError(
            f"{term} is not linear, so it cannot be given to the solver. Entries may be added, "
            "and multiplied or divided by rational numbers and counts. Try estimate."
        )

    def _total(self, term: Aggregate, at: Assignment) -> Sum:
        sure = not symbols_in(term.body) and not term.body.has_arithmetic
        if term.operator != "sum" or not sure:
            raise LimitlawError(
                f"{term} cannot be given to the solver. It takes max and min as a whole side of a "
                "comparison, sums of counts, and sums of entries whose condition has only = and "
                "!=. Try estimate, or count."
            )
        tuples = self.constants.assignments(term.variables, at)
        parts = (self.sum_of(term.term, t) for t in tuples if self.constants.holds(term.body, t))
        return reduce(added, parts, ())

    def _constant(self, term: Term) -> Sum:
        number = self.constants.value(term, {})
        if abs(number.value) == math.inf:
            raise LimitlawError(
                f"{term} is infinite, and the solver computes with real numbers only. "
                "Compare with it directly, or use a finite number."
            )
        whole = isinstance(number.value, int)
        exact = number.value if whole else rational_at(term, self.constants.structure.size)
        if exact is not None:
            return constant(Fraction(exact))
        cell = Cell(f"value of {term}")
        self.irrationals[cell] = number
        return ((cell, 1),)
