"""Grounding: a formula on the elements 0, ..., n-1 as a circuit.

Each formula has two literals. `undefined` follows the plain evaluator's rules for terms without a
value. `truth` takes an undefined comparison to be false, and is the formula's truth value wherever
it has one. Subclasses say what the structure's own symbols are.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from itertools import groupby, product

import numpy as np

from limitlaw.logic.language import syntax as s
from limitlaw.logic.semantics.arithmetic import Undefined
from limitlaw.logic.semantics.chance import value_at
from limitlaw.logic.semantics.plain import Assignment, Plain, elements_at
from limitlaw.logic.solving.grounding.circuit import NO, YES, Cell, Circuit, Literal, Sum, Unknown
from limitlaw.logic.solving.grounding.nodes import (
    Among,
    counts_in,
    is_constant,
    is_whole_and_linear,
    with_count,
)
from limitlaw.runtime.stop import Stop
from limitlaw.structures.layouts import table_of
from limitlaw.structures.signature import Signature, Symbol
from limitlaw.structures.structure import Structure
from limitlaw.structures.table import Table

#: A comparison's `truth` and `undefined`.
Outcome = tuple[Literal, Literal]
Matrix = tuple[tuple[Literal, ...], ...]


def known_outcome(plain: Plain, comparison: s.Compare, at: Assignment) -> Outcome:
    try:
        return YES if plain.holds(comparison, at) else NO, NO
    except Undefined:
        return NO, YES


def term_entry(symbol: Symbol, elements: tuple[int, ...]) -> Sum:
    """A term's entry as a real unknown, shared or fixed as the symbol's laws say."""
    if symbol.irreflexive and elements[0] == elements[1]:
        return ()
    return ((Cell(symbol.name, tuple(sorted(elements)) if symbol.symmetric else elements), 1),)


class Grounder(ABC):
    def __init__(self, signature: Signature, size: int, stop: Stop) -> None:
        self.circuit, self.size, self.stop = Circuit(), size, stop
        self.symbols = {symbol.name: symbol for symbol in signature.symbols}
        self.constants = Plain(Structure.bare(size), stop)
        self._truths: dict[tuple[object, ...], Literal] = {}
        self._doubts: dict[tuple[object, ...], Literal] = {}
        self._outcomes: dict[tuple[object, ...], Outcome] = {}
        self._closures: dict[Matrix, Matrix] = {}
        self._reach: dict[tuple[object, ...], Matrix] = {}

    def atom(self, name: str, elements: tuple[int, ...]) -> Literal:
        """A relation's tuple as an unknown, shared or fixed as the symbol's laws say."""
        symbol = self.symbols[name]
        if symbol.irreflexive and elements[0] == elements[1]:
            return NO
        if (symbol.symmetric or symbol.oriented) and elements[0] > elements[1]:
            return self.atom(name, elements[::-1]) * (-1 if symbol.oriented else 1)
        return self.circuit.gate(Unknown(Cell(name, elements)))

    def relation_table(self, symbol: Symbol, holds: Callable[[Literal], bool]) -> Table:
        """An unknown relation, as a solution has it."""
        shape = (self.size,) * symbol.arity
        truths = [holds(self.atom(symbol.name, place)) for place in np.ndindex(shape)]
        return table_of(symbol, np.reshape(truths, shape))

    @abstractmethod
    def entries_compared(self, comparison: s.Compare, at: Assignment) -> Outcome:
        """A comparison that is not constant and has no count."""

    def truth(self, formula: s.Formula, at: Assignment) -> Literal:
        key = (formula, *[at[name] for name in formula.free])
        if (literal := self._truths.get(key)) is None:
            literal = self._truths[key] = self._truth(formula, at)
        return literal

    def _truth(self, formula: s.Formula, at: Assignment) -> Literal:
        circuit = self.circuit
        match formula:
            case s.Compare():
                return (self._outcome if formula.has_arithmetic else self._compared)(formula, at)[0]
            case s.Atom(name, arguments):
                return self.atom(name, elements_at(arguments, at))
            case s.And(parts):
                return circuit.all(self.truth(part, at) for part in parts)
            case s.Or(parts):
                return circuit.any(self.truth(part, at) for part in parts)
            case s.Not(body):
                return -self.truth(body, at)
            case s.Implies(premise, conclusion):
                unmet = -self.truth(premise, at)
                return YES if unmet == YES else circuit.any((unmet, self.truth(conclusion, at)))
            case s.Iff(left, right):
                return circuit.same(self.truth(left, at), self.truth(right, at))
            case s.Equal(left, right):
                return YES if len(set(elements_at((left, right), at))) == 1 else NO
            case s.Truth(value):
                return YES if value else NO
            case s.Exists() | Among():
                return circuit.any(self.instances(formula, at))
            case s.Forall():
                return circuit.all(self.instances(formula, at))
            case s.OverSets(universal):
                return (circuit.all if universal else circuit.any)(self.instances(formula, at))
            case s.Member(name, element):
                return YES if at[name] >> elements_at((element,), at)[0] & 1 else NO
            case s.Counting(operator, number):
                ones = [(literal, 1) for literal in self.instances(formula, at)]
                return self._sum_compared(operator, ones, number)
            case s.Path():
                start, end = elements_at((formula.start, formula.end), at)
                return self._reached(formula, at)[start][end]
        raise s.unknown(formula)

    def undefined(self, tree: s.Node, at: Assignment) -> Literal:
        """For a formula or a count."""
        if not tree.has_arithmetic:
            return NO
        key = (tree, *[at[name] for name in tree.free])
        if (literal := self._doubts.get(key)) is None:
            literal = self._doubts[key] = self._undefined(tree, at)
        return literal

    def _undefined(self, tree: s.Node, at: Assignment) -> Literal:
        circuit = self.circuit
        match tree:
            case s.Compare():
                within = (self.undefined(count, at) for count in counts_in(tree))
                return circuit.any((*within, self._outcome(tree, at)[1]))
            case s.Implies(premise, conclusion):
                return self.undefined(s.Or((s.Not(premise), conclusion)), at)
            case s.And(parts) | s.Or(parts):
                doubts = [self.undefined(part, at) for part in parts]
                if (some := circuit.any(doubts)) == NO:
                    return NO
                sign = 1 if isinstance(tree, s.And) else -1
                leave_open = (
                    circuit.any((doubt, sign * self.truth(part, at)))
                    for part, doubt in zip(parts, doubts, strict=True)
                )
                return circuit.all((some, *leave_open))
        return circuit.any(
            self.undefined(child, inner)
            for inner in self.assignments(tree, at)
            for child in tree.children
        )

    def assignments(self, binder: s.Node, at: Assignment) -> Iterator[Assignment]:
        if not isinstance(binder, Among):
            distinct, of_sets = getattr(binder, "distinct", False), isinstance(binder, s.OverSets)
            yield from self.constants.assignments(binder.bound, at, distinct, of_sets)
            return
        for row in binder.choices.rows.get(elements_at(binder.outer, at), ()):
            self.stop.check()
            yield {**at, **dict(zip(binder.variables, row, strict=True))}

    def instances(self, binder: s.Node, at: Assignment) -> Iterator[Literal]:
        """The truth of a quantifier's, count's or path's body at each tuple."""
        body = binder.children[0]
        assert isinstance(body, s.Formula)
        return (self.truth(body, inner) for inner in self.assignments(binder, at))

    def _reached(self, path: s.Path, at: Assignment) -> Matrix:
        bound = path.bound
        key = (path, *[at[name] for name in path.step.free if name not in bound])
        if key not in self._reach:
            moves, universe = self.instances(path, at), range(self.size)
            matrix = tuple(tuple(next(moves) for _ in universe) for _ in universe)
            if matrix not in self._closures:
                self._closures[matrix] = self._closure(matrix)
            self._reach[key] = self._closures[matrix]
        return self._reach[key]

    def _closure(self, moves: Matrix) -> Matrix:
        """Warshall's algorithm in gates. It guesses nothing, so it is exact under negation too."""
        circuit, universe = self.circuit, range(self.size)
        reach = [[YES if x == y else moves[x][y] for y in universe] for x in universe]
        for via, x in product(universe, repeat=2):
            self.stop.check()
            for y in universe if x != via and reach[x][via] != NO else ():
                if y != via:
                    through = circuit.all((reach[x][via], reach[via][y]))
                    reach[x][y] = circuit.any((reach[x][y], through))
        return tuple(map(tuple, reach))

    def _outcome(self, comparison: s.Compare, at: Assignment) -> Outcome:
        key = (comparison, *[at[name] for name in comparison.free])
        if (outcome := self._outcomes.get(key)) is None:
            outcome = self._outcomes[key] = self._compared(comparison, at)
        return outcome

    def _compared(self, comparison: s.Compare, at: Assignment) -> Outcome:
        if not (counts := counts_in(comparison)):
            if is_constant(comparison):
                return known_outcome(self.constants, comparison, at)
            return self.entries_compared(comparison, at)
        if is_whole_and_linear(comparison, self.size):
            difference = s.Arithmetic("-", (comparison.left, comparison.right))
            weighted = list(self._summands(difference, 1, at))
            return self._sum_compared(comparison.operator, weighted, 0), NO
        return self._by_cases(comparison, counts[0], at)

    def extreme_compared(self, comparison: s.Compare, at: Assignment) -> Outcome | None:
        """By quantifiers, if a side is a maximum or a minimum."""
        relation, extreme, other = comparison.operator, comparison.left, comparison.right
        if extreme.source is extreme:
            relation, extreme, other = relation.translate(str.maketrans("<>", "><")), other, extreme
        if not (isinstance(extreme, s.Aggregate) and extreme.is_extreme):
            return None
        taken = {*other.free, *extreme.free, *extreme.bound}
        names = {name: s.fresh_name(name, taken.__contains__) for name in extreme.bound}
        body, term = s.substitute(extreme.body, names), s.substitute(extreme.term, names)
        past, far_end = (">", "-inf") if extreme.operator == "max" else ("<", "inf")
        passes, reaches, anyway = (
            s.Exists((*names.values(),), s.And((body, s.Compare(past, term, other)))),
            s.Exists((*names.values(),), s.And((body, s.Compare(past + "=", term, other)))),
            s.Compare(past + "=", s.Number(far_end), other),
        )
        parts = reaches, anyway, s.Exists(extreme.variables, extreme.body)
        short = -self.truth(s.Or((reaches, anyway)), at)
        ends = (short, self.truth(passes, at))[:: 1 if past == ">" else -1]
        doubt = self.circuit.any(self.undefined(part, at) for part in parts)
        return self.circuit.ordered(relation, *ends), doubt

    def _summands(self, term: s.Term, factor: int, at: Assignment) -> Iterator[tuple[Literal, int]]:
        """A whole, linear term times `factor`, as weights on literals."""
        match term:
            case s.Aggregate(_, _, body, summed):
                for inner in self.assignments(term, at):
                    guard = self.truth(body, inner)
                    for literal, weight in self._summands(summed, factor, inner):
                        yield self.circuit.all((guard, literal)), weight
            case s.Arithmetic("*", operands):
                other, fixed = sorted(operands, key=is_constant)
                yield from self._summands(other, factor * int(value_at(fixed, self.size)), at)
            case s.Arithmetic(operator, (*first, last)):
                for operand in first:
                    yield from self._summands(operand, factor, at)
                yield from self._summands(last, -factor if operator == "-" else factor, at)
            case _:
                yield YES, factor * int(value_at(term, self.size))

    def _sum_compared(
        self, operator: str, weighted: list[tuple[Literal, int]], number: int
    ) -> Literal:
        reaches, passes = (self.circuit.at_least(least, weighted) for least in (number, number + 1))
        return self.circuit.ordered(operator, -reaches, passes)

    def _by_cases(self, comparison: s.Compare, count: s.Aggregate, at: Assignment) -> Outcome:
        """Try each value of a count, so that any arithmetic on it rounds as it does elsewhere."""
        circuit, weighted = self.circuit, list(self._summands(count, 1, at))

        def outcome_at(value: int) -> Outcome:
            self.stop.check()
            return self._outcome(with_count(comparison, count, value), at)

        truths, doubts = [], []
        sure = sum(weight for literal, weight in weighted if literal == YES)
        possible = [weight for literal, weight in weighted if literal not in (YES, NO)]
        least, most = (sure + sum(end(weight, 0) for weight in possible) for end in (min, max))
        values = range(least, most + 1)
        for (truth, doubt), alike in groupby(values, outcome_at):
            run = list(alike)
            inside = circuit.at_least(run[0], weighted), -circuit.at_least(run[-1] + 1, weighted)
            truths.append(circuit.all((*inside, truth)))
            doubts.append(circuit.all((*inside, doubt)))
        return circuit.any(truths), circuit.any(doubts)
