"""An unknown structure of a class: its cells, the axioms they obey, and the way back to tables."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise, product
from typing import TYPE_CHECKING

import numpy as np

from limitlaw.errors import LimitlawError
from limitlaw.logic.language.catalogue import CATALOGUE
from limitlaw.logic.language.checker import check
from limitlaw.logic.language.question import Question
from limitlaw.logic.language.syntax import Compare, Entry, Formula, symbols_in
from limitlaw.logic.language.vocabulary import Predicate
from limitlaw.logic.semantics.arithmetic import Approximate, Undefined, compare
from limitlaw.logic.semantics.plain import Assignment, elements_at
from limitlaw.logic.solving.classes import StructureClass
from limitlaw.logic.solving.grounding.circuit import (
    NO,
    YES,
    Cell,
    Different,
    Literal,
    Sum,
    constant,
)
from limitlaw.logic.solving.grounding.cost import steps
from limitlaw.logic.solving.grounding.grounder import Grounder, Outcome, term_entry
from limitlaw.logic.solving.grounding.linear import Lineariser
from limitlaw.logic.solving.grounding.nodes import is_constant
from limitlaw.runtime.stop import Stop
from limitlaw.structures.layouts import table_of
from limitlaw.structures.signature import Signature, Sort, Symbol
from limitlaw.structures.structure import Structure
from limitlaw.structures.table import Table

if TYPE_CHECKING:
    from limitlaw.logic.solving.in_z3 import Solution


def definition_of(predicate: Predicate, signature: Signature) -> Formula:
    """The predicate in the language alone, with its arguments called x, y, z."""
    if predicate.definition is None or predicate.scale_of == "" or predicate.arity > 3:
        raise LimitlawError(
            f"{predicate.name} is computed by a program and has no definition in the language, "
            "so the solver cannot reason about it. Use count or estimate, or define it with let."
        )
    needed = Signature(signature.kind, tuple(signature[name] for name in predicate.needs))
    question = check(predicate.definition, needed, CATALOGUE, allow_free=True)
    scale_arity = signature[predicate.scale_of].arity if predicate.scale_of else 0
    variables = [*"xyz"[: predicate.arity], *"uv"[:scale_arity]]
    body = question.body
    if not isinstance(body, Formula) or body.has_arithmetic or set(body.free) - set(variables):
        raise LimitlawError(
            f"The definition of {predicate.name} must be a formula in {', '.join(variables)} "
            "without arithmetic."
        )
    return body


class Encoding(Grounder):
    """Symbols of the questions that are neither the class's nor predicates are free relations."""

    def __init__(self, within: StructureClass, questions: Sequence[Question], stop: Stop) -> None:
        signature = within.signature
        for question in questions:
            signature = signature.extended(*question.signature.symbols)
        super().__init__(signature, within.size, stop)
        self.within = within
        self.predicates = {p.name: p for question in questions for p in question.predicates}
        self.definitions = {p.name: definition_of(p, signature) for p in self.predicates.values()}
        self._own = frozenset(within.signature.names)
        unknown = self._own.union(*(symbols_in(q.body) for q in questions)) - self.predicates.keys()
        self.unknown_symbols = [symbol for symbol in signature.symbols if symbol.name in unknown]
        self._linear = Lineariser(self.constants, self._entry, {})
        self._defined_cells: dict[Cell, None] = {}

    @property
    def overhead(self) -> int:
        """The grounding steps for the axioms, the definitions and symmetry breaking."""
        size = self.size
        cells = sum(size**symbol.arity for symbol in self.unknown_symbols)
        ordered = any(symbol.sort is not Sort.RELATION for symbol in self.unknown_symbols)
        defining = sum(
            steps(formula, size) for formula in (*self.definitions.values(), *self.within.sentences)
        )
        return defining + (cells**2 // 8 if ordered else cells * (size + 1))

    @property
    def auxiliary_cells(self) -> list[Cell]:
        """The unknowns so far that only the axioms tie to the structure."""
        return [*self._defined_cells, *self._linear.irrationals]

    def atom(self, name: str, elements: tuple[int, ...]) -> Literal:
        if name in self.definitions:
            return self.truth(self.definitions[name], dict(zip("xyz", elements, strict=False)))
        literal = super().atom(name, elements)
        if self.within.fixed is None or name not in self._own or literal == NO:
            return literal
        return YES if self.within.fixed else NO

    def entry(self, name: str, *elements: int) -> Sum:
        total = term_entry(self.symbols[name], elements)
        if name in self.definitions:
            self._defined_cells.update((cell, None) for cell, _ in total)
        return total

    def _entry(self, entry: Entry, at: Assignment) -> Sum:
        return self.entry(entry.name, *elements_at(entry.arguments, at))

    def entries_compared(self, comparison: Compare, at: Assignment) -> Outcome:
        sides = first, second = comparison.left, comparison.right
        if isinstance(first, Entry) and isinstance(second, Entry):
            entries = self._entry(first, at), self._entry(second, at)
            return self.compared(comparison.operator, *entries), NO
        if (outcome := self.extreme_compared(comparison, at)) is not None:
            return outcome
        try:
            fixed = [self.constants.value(x, {}).value if is_constant(x) else 0.0 for x in sides]
            left, right = (
                () if abs(value) == math.inf else self._linear.sum_of(side, at)
                for side, value in zip(sides, fixed, strict=True)
            )
        except Undefined:
            return NO, YES
        if math.inf in map(abs, fixed):
            return YES if compare(comparison.operator, *map(Approximate, fixed)) else NO, NO
        return self.compared(comparison.operator, left, right), NO

    def compared(self, operator: str, left: Sum, right: Sum) -> Literal:
        circuit = self.circuit
        if self.within.ties or left == right or not (self._is_own(left) and self._is_own(right)):
            return circuit.ordered(operator, circuit.less(left, right), circuit.less(right, left))
        # Different entries are never equal, so one gate orders them both ways.
        first, second = sorted((left, right))
        less = circuit.less(first, second) if first else YES
        less = less if first == left else -less
        return circuit.ordered(operator, less, -less)

    def _is_own(self, total: Sum) -> bool:
        """Whether a sum is one entry of the class's own terms. The only zero is a distance."""
        return not total or (len(total) == 1 and total[0][1] == 1 and total[0][0].name in self._own)

    @property
    def terms(self) -> list[Symbol]:
        """The class's own ordered terms."""
        return [s for s in self.within.signature.symbols if s.sort is not Sort.RELATION]

    def _entries(self, symbols: Iterable[Symbol]) -> list[Sum]:
        """Those of their entries that are unknown."""
        entries = (
            self.entry(symbol.name, *place)
            for symbol in symbols
            for place in product(range(self.size), repeat=symbol.arity)
        )
        return list(filter(None, dict.fromkeys(entries)))

    def axioms(self) -> Literal:
        """What makes the cells a structure of the class. Ask once all else is grounded."""
        stated = [self.truth(sentence, {}) for sentence in self.within.sentences]
        bounds = (
            self.compared(
                operator, ((cell, 1),), constant(Fraction(value) + sign * Fraction(error))
            )
            for cell, (value, error) in self._linear.irrationals.items()
            for operator, sign in ((">=", -1), ("<=", 1))
        )
        definitions = [self._defining(cell) for cell in self._defined_cells]
        return self.circuit.all((*self._laws(), *stated, *definitions, *bounds))

    def _laws(self) -> Iterator[Literal]:
        circuit, entries, ties = self.circuit, self._entries(self.terms), self.within.ties

        def below(left: Sum, right: Sum) -> Literal:
            return -circuit.less(right, left) if ties else circuit.less(left, right)

        if len(entries) > 1 and not ties:
            yield circuit.gate(Different(tuple(entry[0][0] for entry in entries)))
        for symbol in self.terms:
            entries = self._entries([symbol])
            is_share = self.within.below_one and symbol.sort is Sort.VALUE
            if symbol.irreflexive or is_share:
                yield from (below((), entry) for entry in entries)
            if is_share:
                yield from (below(entry, constant(1)) for entry in entries)
        for first, second in pairwise(self.within.signature.traits.ascending):
            for x in range(self.size):
                yield circuit.less(self.entry(first, x), self.entry(second, x))

    def _defining(self, cell: Cell) -> Literal:
        """A defined term is an entry of its scale, and at most those that its definition says."""
        circuit, own = self.circuit, ((cell, 1),)
        scale = self.symbols[str(self.predicates[cell.name].scale_of)]
        at = dict(zip("xyz", cell.elements, strict=False))
        bounds, values = [], []
        for elements in product(range(self.size), repeat=scale.arity):
            entry = self.entry(scale.name, *elements)
            inner = {**at, **dict(zip("uv", elements, strict=False))}
            at_most = self.truth(self.definitions[cell.name], inner)
            bounds.append(circuit.same(self.compared("<=", own, entry), at_most))
            values.append(self.compared("=", own, entry))
        return circuit.all((*bounds, circuit.any(values)))

    def preferences(self) -> Literal:
        """What makes a structure a better example: no zero distance, and constants as rounded."""
        distances = self._entries(symbol for symbol in self.terms if symbol.irreflexive)
        apart = (self.compared("<", (), entry) for entry in distances)
        rounded = (
            self.compared("=", ((cell, 1),), constant(Fraction(number.value)))
            for cell, number in self._linear.irrationals.items()
        )
        return self.circuit.all((*apart, *rounded))

    def structure(self, solution: "Solution") -> Structure:
        """The structure that a solution describes, ranked as the model's own samples are."""
        numbers = {entry: solution.value(entry[0][0]) for entry in self._entries(self.terms)}
        numbers[()] = Fraction(0)

        def ranks_on(scale: str) -> dict[Fraction, int]:
            symbols = [symbol for symbol in self.terms if symbol.scale == scale]
            diagonal = [()] if any(symbol.irreflexive for symbol in symbols) else []
            used = {numbers[entry] for entry in (*diagonal, *self._entries(symbols))}
            return {number: rank for rank, number in enumerate(sorted(used))}

        def table(symbol: Symbol) -> Table:
            if symbol.sort is Sort.RELATION:
                return self.relation_table(symbol, solution.holds)
            shape = (self.size,) * symbol.arity
            found = [numbers[self.entry(symbol.name, *place)] for place in np.ndindex(shape)]
            ranks = ranks_on(symbol.scale)
            keys = [ranks[x] if symbol.sort is Sort.RANK else float(x) for x in found]
            return table_of(symbol, np.reshape(keys, shape))

        signature = Signature(self.within.signature.kind, tuple(self.unknown_symbols))
        return Structure(signature, self.size, {s.name: table(s) for s in signature.symbols})
