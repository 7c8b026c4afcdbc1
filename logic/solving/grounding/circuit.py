"""Boolean circuits over relations' tuples and linear inequalities, with equal gates shared.

A literal is a gate's number, negated for its complement. A gate's inputs come before it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

Literal = int
YES, NO = 1, -1


class Cell(NamedTuple):
    """One place in a table: a Boolean unknown for a relation, a real one for a term."""

    name: str
    elements: tuple[int, ...] = ()

    def __str__(self) -> str:
        return f"{self.name}({','.join(map(str, self.elements))})"


#: The cell whose coefficient is a sum's constant. It sorts first.
ONE = Cell("")
#: A linear combination of real cells, in order of cell and without zero coefficients.
Sum = tuple[tuple[Cell, Fraction | int], ...]


def constant(value: Fraction | int) -> Sum:
    return ((ONE, value),) if value else ()


def constant_value(total: Sum) -> Fraction | int | None:
    """None if the sum has an unknown."""
    cell, factor = total[-1] if total else (ONE, 0)
    return factor if cell == ONE else None


@dataclass(frozen=True, slots=True)
class Unknown:
    cell: Cell


@dataclass(frozen=True, slots=True)
class Less:
    left: Sum
    right: Sum


@dataclass(frozen=True, slots=True)
class Different:
    """No two of these real cells are equal."""

    cells: tuple[Cell, ...]


@dataclass(frozen=True, slots=True)
class All:
    inputs: tuple[Literal, ...]


@dataclass(frozen=True, slots=True)
class Same:
    inputs: tuple[Literal, Literal]


@dataclass(frozen=True, slots=True)
class Threshold:
    """The weights of the true inputs, all positive, add up to `least` or more."""

    inputs: tuple[Literal, ...]
    weights: tuple[int, ...]
    least: int


Gate = Unknown | Less | Different | All | Same | Threshold


def inputs_of(gate: Gate) -> tuple[Literal, ...]:
    return gate.inputs if isinstance(gate, All | Same | Threshold) else ()


class Circuit:
    """Each method returns a literal, and folds constants away.

    >>> circuit = Circuit()
    >>> p, q = circuit.gate(Unknown(Cell("P", (0,)))), circuit.gate(Unknown(Cell("P", (1,))))
    >>> circuit.all([p, YES, q]) == -circuit.any([-q, -p]), circuit.all([p, -p]) == NO
    (True, True)
    """

    def __init__(self) -> None:
        self._numbers: dict[Gate, Literal] = {All(()): YES}
        self._gates: list[Gate] = [All(())]

    def __getitem__(self, literal: Literal) -> Gate:
        return self._gates[abs(literal) - 1]

    @property
    def unknowns(self) -> Iterator[Cell]:
        """The Boolean cells."""
        return (gate.cell for gate in self._gates if isinstance(gate, Unknown))

    def gate(self, gate: Gate) -> Literal:
        number = self._numbers.setdefault(gate, len(self._gates) + 1)
        if number > len(self._gates):
            self._gates.append(gate)
        return number

    def all(self, literals: Iterable[Literal]) -> Literal:
        """It reads no further than the first literal that settles it."""
        inputs = {YES}
        for literal in literals:
            if -literal in inputs:
                return NO
            inputs.add(literal)
        inputs.remove(YES)
        return inputs.pop() if len(inputs) == 1 else self.gate(All(tuple(sorted(inputs))))

    def any(self, literals: Iterable[Literal]) -> Literal:
        return -self.all(-literal for literal in literals)

    def same(self, left: Literal, right: Literal) -> Literal:
        sign = 1 if left * right > 0 else -1
        first, second = sorted((abs(left), abs(right)))
        if first == second:
            return sign * YES
        return sign * (second if first == YES else self.gate(Same((first, second))))

    def at_least(self, least: int, weighted: Iterable[tuple[Literal, int]]) -> Literal:
        """The weights of the true literals add up to `least` or more."""
        net = Counter[Literal]()
        for literal, weight in weighted:
            net[abs(literal)] += weight if literal > 0 else -weight
            least -= 0 if literal > 0 else weight
        least -= net.pop(YES, 0) + sum(weight for weight in net.values() if weight < 0)
        positive = {(g if w > 0 else -g): abs(w) for g, w in sorted(net.items()) if w}
        total, lightest = sum(positive.values()), min(positive.values(), default=0)
        if not 0 < least <= total:
            return YES if least <= 0 else NO
        if least <= lightest:
            return self.any(positive)
        if least > total - lightest:
            return self.all(positive)
        return self.gate(Threshold(tuple(positive), tuple(positive.values()), least))

    def less(self, left: Sum, right: Sum) -> Literal:
        if left == right:
            return NO
        first, second = constant_value(left), constant_value(right)
        if first is None or second is None:
            return self.gate(Less(left, right))
        return YES if first < second else NO

    def ordered(self, operator: str, less: Literal, greater: Literal) -> Literal:
        """Any comparison, from the literals for its two strict ones."""
        if operator in ("=", "!="):
            equal = self.all((-less, -greater))
            return equal if operator == "=" else -equal
        return {"<": less, ">=": -less, ">": greater, "<=": -greater}[operator]

    def feeding(self, outputs: Iterable[Literal]) -> list[Literal]:
        """The gates that `outputs` depend on, each after its inputs."""
        needed = set(map(abs, outputs))
        for number in range(max(needed, default=0), 0, -1):
            if number in needed:
                needed.update(map(abs, inputs_of(self[number])))
        return sorted(needed)
