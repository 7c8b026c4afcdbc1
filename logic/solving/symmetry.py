"""Symmetry breaking: every structure that satisfies a sentence can be renumbered to obey this.

First the witnesses of the outermost existential quantifiers are moved to the front, in order of
use. That pins the first few elements. The others can still be permuted, and are put in order.
Free relations and defined predicates are renumbered along with the structure.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice, pairwise, product

from limitlaw.logic.language import syntax as s
from limitlaw.logic.rewrite.normal_form import negation
from limitlaw.logic.solving.encoding import Encoding
from limitlaw.logic.solving.grounding.circuit import YES, Literal
from limitlaw.logic.solving.grounding.nodes import Among, Choices

#: Any start of a lexicographic comparison is implied by the whole.
_LONGEST_COMPARISON = 100


def pinned(formula: s.Formula, size: int, used: int = 0) -> tuple[s.Formula, int]:
    """`formula` with its witnesses among the first elements, and how many of those there are.

    The result implies `formula`. It follows from it after renumbering the elements from `used` on.
    """
    match formula:
        case s.Exists(variables, body, distinct):
            rows = _Patterns(len(variables), distinct, used, size)
            body, used = pinned(body, size, min(size, used + len(variables)))
            return Among(variables, body, (), Choices({(): rows})), used
        case s.And(parts):
            rewritten = []
            for part in parts:
                part, used = pinned(part, size, used)
                rewritten.append(part)
            return s.And(tuple(rewritten)), used
        case s.Or(parts):
            # One case is enough, so each may use the same elements.
            cases = [pinned(part, size, used) for part in parts]
            return s.Or(tuple(case for case, _ in cases)), max([used, *(n for _, n in cases)])
        case s.Implies(premise, conclusion):
            return pinned(s.Or((s.Not(premise), conclusion)), size, used)
        case s.Not(body) if (opposite := negation(body)) != formula:
            return pinned(opposite, size, used)
    return formula, used


@dataclass(frozen=True)
class _Patterns:
    """The tuples in which each element is one used so far, or the next. Counting them is quick.

    >>> list(patterns := _Patterns(3, False, 0, 9)), len(patterns)
    ([(0, 0, 0), (0, 0, 1), (0, 1, 0), (0, 1, 1), (0, 1, 2)], 5)
    """

    length: int
    distinct: bool
    used: int
    size: int

    def __len__(self) -> int:
        ways = Counter({self.used: 1})  # by how many elements are in use
        for position in range(self.length):
            before, ways = ways, Counter()
            for used, number in before.items():
                ways[used] += number * max(0, used - position * self.distinct)
                ways[used + 1] += number * (used < self.size)
        return min(ways.total(), sys.maxsize)

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return self._completions((), self.used) if len(self) else iter(())

    def _completions(self, start: tuple[int, ...], used: int) -> Iterator[tuple[int, ...]]:
        if len(start) == self.length:
            yield start
            return
        for element in range(min(used + 1, self.size)):
            if not (self.distinct and element in start):
                yield from self._completions((*start, element), max(used, element + 1))


def in_order(encoding: Encoding, used: int) -> Literal:
    """A condition that some renumbering of the elements from `used` on meets, even with ties."""
    rest = range(used, encoding.size)
    places: Iterable[tuple[tuple[int, ...], tuple[int, ...]]]
    if unary := [symbol for symbol in encoding.terms if symbol.arity == 1]:
        name, places = unary[0].name, (((x,), (y,)) for x, y in pairwise(rest))
    elif encoding.within.signature.has_distances:
        name, places = "d", _ordered_edges(rest)
    else:
        return encoding.circuit.all(_no_smaller(encoding, *swap) for swap in pairwise(rest))
    return encoding.circuit.all(
        encoding.compared("<=", encoding.entry(name, *first), encoding.entry(name, *second))
        for first, second in places
    )


def _ordered_edges(rest: range) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """The shortest edge among `rest` joins its first two. The others go by distance from 0."""
    if len(rest) < 2:
        return
    first, second = shortest = rest[0], rest[1]
    yield from ((shortest, edge) for edge in combinations(rest, 2))
    yield from (((0, x), (0, y)) for x, y in pairwise(rest[2:]))
    # Its ends can still be swapped: the first is nearer to 0 or, if it is 0, to the others.
    if first:
        yield (0, first), (0, second)
    else:
        yield from (((0, 2), (1, x)) for x in rest[2:])


def _no_smaller(encoding: Encoding, x: int, y: int) -> Literal:
    """Swapping x and y does not make the tables lexicographically smaller."""
    encoding.stop.check()
    circuit, swap = encoding.circuit, {x: y, y: x}
    moved = (
        (encoding.atom(symbol.name, row), encoding.atom(symbol.name, image))
        for symbol in encoding.unknown_symbols
        for row in product(range(encoding.size), repeat=symbol.arity)
        if (image := tuple(swap.get(element, element) for element in row)) > row
    )
    holds = YES
    for own, other in reversed(list(islice(moved, _LONGEST_COMPARISON))):
        below = circuit.all((-own, other))
        holds = circuit.all((circuit.any((-own, other)), circuit.any((below, holds))))
    return holds
