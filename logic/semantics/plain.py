"""The plain evaluator: the definition of truth, which every other back end is tested against.

An undefined term makes its comparison undefined. A connective is undefined only if its other
parts leave it open, so a guard such as `x != y and ...` works in either order. A quantifier,
aggregate or path is undefined if any of its instances is; an aggregate's term is evaluated only
where its condition holds.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations, product
from typing import TypeVar

from limitlaw.logic.language.sorts import share_a_scale
from limitlaw.logic.language.syntax import (
    Aggregate,
    And,
    Argument,
    Arithmetic,
    Atom,
    Compare,
    Counting,
    Entry,
    Equal,
    Exists,
    Forall,
    Formula,
    Iff,
    Implies,
    Member,
    Node,
    Not,
    Number,
    Or,
    OverSets,
    Path,
    Size,
    Term,
    Text,
    Truth,
    unknown,
)
from limitlaw.logic.semantics.arithmetic import (
    Approximate,
    Imprecise,
    Undefined,
    aggregate,
    as_answer,
    as_operand,
    calculate,
    compare,
    compare_computed,
)
from limitlaw.runtime.stop import Stop
from limitlaw.structures.signature import Sort
from limitlaw.structures.structure import Structure

T = TypeVar("T")
Assignment = Mapping[str, int]


@dataclass(frozen=True)
class Plain:
    """Evaluates checked trees in a structure that has all their tables."""

    structure: Structure
    stop: Stop

    def holds(self, formula: Formula, at: Assignment) -> bool:
        match formula:
            case Truth(value):
                return value
            case Atom(name, arguments):
                return self.structure.tables[name].read(elements_at(arguments, at))
            case Equal(left, right):
                return len(set(elements_at((left, right), at))) == 1
            case Compare():
                return self._compares(formula, at)
            case Not(body):
                return not self.holds(body, at)
            case And(parts):
                return not self._some_is(False, parts, at)
            case Or(parts):
                return self._some_is(True, parts, at)
            case Implies(premise, conclusion):
                return self._some_is(True, (Not(premise), conclusion), at)
            case Iff(left, right):
                return self.holds(left, at) == self.holds(right, at)
            case Exists(variables, body, distinct):
                return any(self._instances(body, variables, at, distinct))
            case Forall(variables, body, distinct):
                return all(self._instances(body, variables, at, distinct))
            case Counting(operator, number, variable, body):
                found = sum(self._instances(body, (variable,), at))
                return compare(operator, Approximate(found), Approximate(number))
            case Member(name, element):
                return bool(at[name] >> elements_at((element,), at)[0] & 1)
            case OverSets(universal, variables, body):
                choices = self.assignments(variables, at, of_sets=True)
                return (all if universal else any)(self._truths(body, choices))
            case Path():
                start, end = elements_at((formula.start, formula.end), at)
                return end in self._reached(formula, start, at)
        raise unknown(formula)

    def value(self, term: Term, at: Assignment) -> Approximate:
        match term:
            case Number():
                return Approximate(term.value)
            case Size():
                return Approximate(int(self.structure.size))
            case Entry(name, arguments):
                entry = float(self.structure.tables[name].read(elements_at(arguments, at)))
                tolerance = self.structure.tolerance
                if tolerance is not None and self.structure.signature[name].inexact:
                    return Approximate(entry, float(tolerance.at(entry)))
                return Approximate(entry)
            case Arithmetic(operator, operands):
                values = [self.operand(operand, at) for operand in operands]
                return self._named(term, at, calculate, operator, *values)
            case Aggregate(_, variables, body) if term.is_count:
                return Approximate(sum(self._instances(body, variables, at)))
            case Aggregate(operator, variables, body, inner):
                tuples = (t for t in self.assignments(variables, at) if self.holds(body, t))
                read = self.value if term.is_extreme else self.operand
                return self._named(term, at, aggregate, operator, [read(inner, t) for t in tuples])
        raise unknown(term)

    def answer(self, term: Term, at: Assignment) -> float:
        """The value as it is given to the user."""
        return self._named(term, at, as_answer, self.value(term, at))

    def _named(self, tree: Node, at: Assignment, step: Callable[..., T], *arguments: object) -> T:
        try:
            return step(*arguments)
        except Undefined as reason:
            raise undefined_at(tree, at, self.structure, reason) from None

    def assignments(
        self,
        variables: tuple[str, ...],
        at: Assignment,
        distinct: bool = False,
        of_sets: bool = False,
    ) -> Iterator[Assignment]:
        size, length = self.structure.size, len(variables)
        if of_sets:
            rows: Iterable[tuple[int, ...]] = tuples_of_sets(size, length)
        else:
            universe = range(size)
            rows = permutations(universe, length) if distinct else product(universe, repeat=length)
        for chosen in rows:
            self.stop.check()
            yield {**at, **dict(zip(variables, chosen, strict=True))}

    def _instances(
        self, body: Formula, variables: tuple[str, ...], at: Assignment, distinct: bool = False
    ) -> Iterable[bool]:
        return self._truths(body, self.assignments(variables, at, distinct))

    def _truths(self, body: Formula, assignments: Iterable[Assignment]) -> Iterable[bool]:
        values = (self.holds(body, inner) for inner in assignments)
        return bytes(values) if body.has_arithmetic else values  # type: ignore[return-value]

    def _some_is(self, wanted: bool, parts: tuple[Formula, ...], at: Assignment) -> bool:
        undefined = None
        for part in parts:
            try:
                if self.holds(part, at) == wanted:
                    return True
            except Undefined as error:
                undefined = undefined or error
        if undefined:
            raise undefined
        return False

    def _reached(self, path: Path, start: int, at: Assignment) -> set[int]:
        if path.step.has_arithmetic:
            self._instances(path.step, path.bound, at)
        reached, pending = {start}, [start]
        while pending:
            from_here = {**at, path.tail: pending.pop()}
            for step in self.assignments((path.head,), from_here):
                if step[path.head] not in reached and self.holds(path.step, step):
                    reached.add(step[path.head])
                    pending.append(step[path.head])
        return reached

    def operand(self, term: Term, at: Assignment) -> Approximate:
        number = self.value(term, at)
        return number if term.is_computed else as_operand(number)

    def _compares(self, comparison: Compare, at: Assignment) -> bool:
        operator, left, right = comparison.operator, comparison.left, comparison.right
        if (word := self._word(left, at)) is not None:
            return (word == self._word(right, at)) == (operator == "=")
        sides = [self.value(left, at), self.value(right, at)]
        if left.is_computed or right.is_computed:
            return self._named(comparison, at, compare_computed, operator, *sides)
        exact = share_a_scale(left, right, self.structure.signature)
        return compare(operator, *(Approximate(float(v), 0.0 if exact else e) for v, e in sides))

    def _word(self, term: Term, at: Assignment) -> str | None:
        if isinstance(term, Entry) and self.structure.signature[term.name].sort is Sort.TEXT:
            return self.structure.signature[term.name].categories[int(self.value(term, at).value)]
        return term.text if isinstance(term, Text) else None


def tuples_of_sets(size: int, length: int) -> Iterator[tuple[int, ...]]:
    """Unlike `product`, it does not first list all the sets."""
    for bits in range(2 ** (size * length)):
        yield tuple(bits >> size * position & 2**size - 1 for position in range(length))


def members(bits: int) -> tuple[int, ...]:
    return tuple(position for position, digit in enumerate(bin(bits)[:1:-1]) if digit == "1")


def undefined_at(tree: Node, at: Assignment, structure: Structure, reason: Undefined) -> Undefined:
    """The error for a term without a value, which names the elements."""

    def shown(name: str) -> str:
        if name not in tree.free_sets:
            return repr(structure.label(at[name]))
        return "{" + ", ".join(repr(structure.label(x)) for x in members(at[name])) + "}"

    named = ", ".join(f"{name} = {shown(name)}" for name in tree.free)
    problem = "cannot be computed" if isinstance(reason, Imprecise) else "is undefined"
    return type(reason)(f"{tree} {problem}{' at ' + named if named else ''}: {reason}.")


def elements_at(arguments: Iterable[Argument], at: Assignment) -> tuple[int, ...]:
    return tuple([a if isinstance(a, int) else at[a] for a in arguments])  # type: ignore[index]
