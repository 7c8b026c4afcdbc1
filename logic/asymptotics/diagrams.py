"""Sets of atomic types, as reduced ordered decision diagrams.

A diagram splits on an atom only where the answer depends on it, and equal sets get the same number,
so a fixed point is recognised by `==`.
"""

from collections.abc import Iterable
from typing import NamedTuple

from limitlaw.errors import TooLarge
from limitlaw.runtime.stop import Stop

Types = int
NONE, ALL = 0, 1
#: Remembered steps, which take about 150 bytes each.
MOST_STEPS = 4_000_000


class Fact(NamedTuple):
    """A relation applied to elements. Facts about higher elements are asked first."""

    elements: tuple[int, ...]  # distinct and descending
    name: str
    arguments: tuple[int, ...]

    @classmethod
    def of(cls, name: str, arguments: tuple[int, ...]) -> "Fact":
        return cls(tuple(sorted(set(arguments), reverse=True)), name, arguments)


Split = tuple[Fact, Types, Types]


class Diagrams:
    """A store of diagrams that share their parts."""

    def __init__(self, stop: Stop) -> None:
        self._stop = stop
        self._splits: dict[Types, Split] = {}
        self._numbers: dict[Split, Types] = {}
        self._choices: dict[tuple[Types, Types, Types], Types] = {}

    def split(self, fact: Fact, if_true: Types, if_false: Types) -> Types:
        if if_true == if_false:
            return if_true
        number = self._numbers.setdefault((fact, if_true, if_false), len(self._numbers) + 2)
        self._splits[number] = fact, if_true, if_false
        return number

    def choose(self, test: Types, then: Types, otherwise: Types) -> Types:
        """If-then-else, from which every connective is made."""
        if test in (ALL, NONE) or then == otherwise:
            return otherwise if test == NONE else then
        if (then, otherwise) == (ALL, NONE):
            return test
        key = test, then, otherwise
        if key not in self._choices:
            self._stop.check()
            if len(self._choices) > MOST_STEPS:
                raise TooLarge("The sentence depends on too many atomic types.")
            fact = max(self._splits[types][0] for types in key if types in self._splits)
            if_true, if_false = zip(*(self._cases(types, fact) for types in key), strict=True)
            self._choices[key] = self.split(fact, self.choose(*if_true), self.choose(*if_false))
        return self._choices[key]

    def _cases(self, types: Types, fact: Fact) -> tuple[Types, Types]:
        split = self._splits.get(types)
        return split[1:] if split and split[0] == fact else (types, types)

    def complement(self, types: Types) -> Types:
        return self.choose(types, NONE, ALL)

    def intersection(self, sets: Iterable[Types]) -> Types:
        """Reads no further once the result is empty."""
        result = ALL
        for types in sets:
            if (result := self.choose(result, types, NONE)) == NONE:
                break
        return result

    def union(self, sets: Iterable[Types]) -> Types:
        """Reads no further once the result is everything."""
        result = NONE
        for types in sets:
            if (result := self.choose(result, ALL, types)) == ALL:
                break
        return result

    def at_least(self, number: int, sets: list[Types]) -> Types:
        """The types that lie in `number` or more of the sets."""
        if number > len(sets):
            return NONE
        within = [ALL] + [NONE] * number
        for types in sets:
            within[1:] = [self.choose(types, within[i], within[i + 1]) for i in range(number)]
        return within[number]

    def project(self, types: Types, element: int) -> tuple[Types, frozenset[Fact]]:
        """The types without `element` that extend to one in `types`, and its facts that matter."""
        projected, facts = {NONE: NONE, ALL: ALL}, set()

        def visit(types: Types) -> Types:
            if types not in projected:
                fact, if_true, if_false = self._splits[types]
                cases = visit(if_true), visit(if_false)
                if element in fact.elements:
                    facts.add(fact)
                    projected[types] = self.union(cases)
                else:
                    projected[types] = self.split(fact, *cases)
            return projected[types]

        return visit(types), frozenset(facts)
