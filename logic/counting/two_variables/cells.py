"""The cell types of an event: all that matters about an element while the pairs are tossed.

A *guess* fixes an element's own coins, and the truth of each tally about it. A tally then becomes a
condition on how many other elements may satisfy its body. "The tally is false" is counted as "no
condition" minus "it is true", so weights have signs and each condition allows finitely many
numbers. A *type* is those conditions together with the element's *look*: the part of its guess
that others' tallies read. Tossing a pair may count towards a condition, which changes the type.
Types that behave alike are merged, which keeps them few.

The outcomes of one pair's coins are numbered, and a set of them is an integer with those bits.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache, reduce
from itertools import product
from typing import Any, NamedTuple

from limitlaw.logic.counting.two_variables.formulas import (
    ANY_NUMBER,
    ONLY_ZERO,
    OTHER,
    OWN,
    Counted,
    Event,
    assuming,
    leaves,
)
from limitlaw.logic.language import syntax as s
from limitlaw.logic.semantics.plain import members
from limitlaw.structures.signature import Signature

#: An integer, or a polynomial in p, from flint.
Weight = Any

_MOST_GUESSED = 20
_MOST_PAIR_COINS = 10
#: Guesses times the ways that another element can look, and types before they are merged.
_MOST_MEETINGS, _MOST_TYPES = 50_000, 200


class TooManyTypes(Exception):
    """The sentence has too many cell types even to list them."""


class Coin(NamedTuple):
    heads: Weight
    tails: Weight


class Start(NamedTuple):
    """A way for an element to begin."""

    type: int
    #: For each of `Cells.allowed`, whether the element counts towards it.
    counted: tuple[int, ...]
    weight: Weight


@dataclass(frozen=True)
class Cells:
    starts: list[Start]
    #: The numbers of elements that the event's own tallies allow.
    allowed: tuple[int, ...]
    #: For two types, the weight of each two that they can turn into when their pair is tossed.
    meetings: list[list[dict[tuple[int, int], Weight]]]
    #: Whether an element of a type may stop there.
    final: list[bool]
    #: The coins of one element, and of one pair.
    own_coins: int
    pair_coins: int


class _Type(NamedTuple):
    #: What other elements can tell of it, by number.
    look: int
    #: For each condition: the outcomes that count, by the other's look; and how many more may.
    conditions: frozenset[tuple[tuple[int, ...], int]]


def cells_of(event: Event, signature: Signature, coin: Coin) -> Cells:
    return _Builder(event, signature, coin).cells()


def _bitwise(formula: s.Formula, value: Callable[[s.Formula], int]) -> int:
    """A formula's truth in many cases at once, one to a bit. So -1 is true in them all."""
    match formula:
        case s.Truth(true):
            return -true
        case s.Not(body):
            return ~_bitwise(body, value)
        case s.And(parts) | s.Or(parts):
            join = operator.and_ if isinstance(formula, s.And) else operator.or_
            return reduce(join, (_bitwise(part, value) for part in parts))
        case s.Iff(left, right):
            return ~(_bitwise(left, value) ^ _bitwise(right, value))
        case s.Equal(left, right):
            return -(left == right)
    return value(formula)


def _columns(number: int) -> list[int]:
    """For each of so many coins, the outcomes in which it shows heads."""
    columns: list[int] = []
    for width in (1 << position for position in range(number)):
        columns = [*(column | column << width for column in columns), (1 << width) - 1 << width]
    return columns


@lru_cache(4096)
def _at_own(formula: s.Formula) -> s.Formula:
    return assuming(s.substitute(formula, {OTHER: OWN}), {})


class _Builder:
    def __init__(self, event: Event, signature: Signature, coin: Coin) -> None:
        self.signature, self.coin = signature, coin
        self.tallies = [(_at_own(tally.body), tally.allowed) for tally in event]
        #: What an element guesses, each with its bit in a guess.
        self.guessed: dict[s.Formula, int] = {}
        for body, _ in self.tallies:
            self._collect(body)
        self.counted = [leaf for leaf in self.guessed if isinstance(leaf, Counted)]
        inner = [leaf for counted in self.counted for leaf in leaves(counted.tally.body)]
        seen = {_at_own(leaf) for leaf in inner if leaf.free == (OTHER,)} & self.guessed.keys()
        self.visible = sum(1 << self.guessed[leaf] for leaf in seen)
        self._number_outcomes({x.name for x in inner if isinstance(x, s.Atom) and len(x.free) == 2})
        self.looks: list[int] = []
        self._moves: dict[tuple[_Type, int, bool], list[tuple[int, _Type]]] = {}

    def _collect(self, formula: s.Formula) -> None:
        for leaf in leaves(formula):
            impossible = isinstance(leaf, s.Atom) and self.signature[leaf.name].irreflexive
            if leaf not in self.guessed and not impossible:
                self.guessed[leaf] = len(self.guessed)
                if len(self.guessed) > _MOST_GUESSED:
                    raise TooManyTypes
                for inner in leaves(leaf.tally.body) if isinstance(leaf, Counted) else ():
                    self._collect(_at_own(inner))

    def _number_outcomes(self, names: set[str]) -> None:
        symbols = [self.signature[name] for name in sorted(names)]
        self.pair_coins = sum(1 if x.symmetric or x.oriented else 2 for x in symbols)
        if self.pair_coins > _MOST_PAIR_COINS:
            raise TooManyTypes
        columns, self.outcomes = iter(_columns(self.pair_coins)), (1 << 2**self.pair_coins) - 1
        self.atoms: dict[s.Formula, int] = {}
        #: Each outcome, as the other element of the pair sees it.
        self.mirrored = [0] * 2**self.pair_coins
        bit = 0
        for symbol in symbols:
            forth = next(columns)
            back = forth if symbol.symmetric else ~forth if symbol.oriented else next(columns)
            self.atoms[s.Atom(symbol.name, (OWN, OTHER))] = forth
            self.atoms[s.Atom(symbol.name, (OTHER, OWN))] = back
            for column in (back,) if symbol.symmetric or symbol.oriented else (back, forth):
                for outcome in members(column & self.outcomes):
                    self.mirrored[outcome] |= 1 << bit
                bit += 1

    def _tossed(self, heads: int, coins: int) -> Weight:
        return self.coin.heads**heads * self.coin.tails ** (coins - heads)

    def _is_true(self, leaf: s.Formula, guess: int) -> int:
        return -(guess >> self.guessed[leaf] & 1) if leaf in self.guessed else 0

    def _guesses(self) -> list[int]:
        """Those that no universal statement rules out."""
        columns = dict(zip(self.guessed, _columns(len(self.guessed)), strict=True))
        possible = (1 << 2 ** len(columns)) - 1
        for body, allowed in self.tallies:
            if allowed == ONLY_ZERO:
                possible &= ~_bitwise(body, lambda leaf: columns.get(leaf, 0))
        if possible.bit_count() > _MOST_MEETINGS:
            raise TooManyTypes
        return list(members(possible))

    def _counting(self, body: s.Formula, guess: int, look: int) -> int:
        """The outcomes in which another element with this look satisfies `body`."""

        def value(leaf: s.Formula) -> int:
            if leaf in self.atoms:
                return self.atoms[leaf]
            return self._is_true(_at_own(leaf), look if OTHER in leaf.free else guess)

        return _bitwise(body, value) & self.outcomes

    def _types(self, guess: int) -> Iterator[tuple[_Type, int]]:
        """The types, each with its sign, that add up to having guessed right."""
        allowed: dict[tuple[int, ...], int] = defaultdict(lambda: ANY_NUMBER)
        for leaf in self.counted:
            body, numbers = leaf.tally.body, leaf.tally.allowed
            numbers = numbers if self._is_true(leaf, guess) else ~numbers
            itself = _bitwise(_at_own(body), lambda part: self._is_true(part, guess)) & 1
            allowed[tuple(self._counting(body, guess, x) for x in self.looks)] &= numbers >> itself
        if not allowed.pop((0,) * len(self.looks), ONLY_ZERO) & ONLY_ZERO:
            return
        choices = [
            [(1, (key, numbers))] if numbers >= 0 else [(1, None), (-1, (key, ~numbers))]
            for key, numbers in allowed.items()
            if numbers != ANY_NUMBER
        ]
        for chosen in product(*choices) if all(allowed.values()) else ():
            conditions = frozenset(condition for _, condition in chosen if condition)
            sign = reduce(operator.mul, (sign for sign, _ in chosen), 1)
            yield _Type(self.looks.index(guess & self.visible), conditions), sign

    def _after(self, own: _Type, look: int, mirrored: bool) -> list[tuple[int, _Type]]:
        """What a type turns into on meeting an element with this look, and in which outcomes."""
        if (moves := self._moves.get((own, look, mirrored))) is None:
            cases: list[tuple[int, tuple[Any, ...]]] = [(self.outcomes, ())]
            for key, numbers in own.conditions:
                cases = [
                    (outcomes & which, (*so_far, (key, left)))
                    for outcomes, so_far in cases
                    for which, left in ((key[look], numbers >> 1), (~key[look], numbers))
                    if left and outcomes & which
                ]
            moves = self._moves[own, look, mirrored] = [
                (
                    sum(1 << self.mirrored[x] for x in members(outcomes)) if mirrored else outcomes,
                    _Type(own.look, frozenset(conditions)),
                )
                for outcomes, conditions in cases
            ]
        return moves

    def cells(self) -> Cells:
        guesses = self._guesses()
        self.looks = sorted({guess & self.visible for guess in guesses})
        if len(guesses) * len(self.looks) > _MOST_MEETINGS:
            raise TooManyTypes
        coins = sum(1 << bit for leaf, bit in self.guessed.items() if isinstance(leaf, s.Atom))
        tallies = [(body, allowed) for body, allowed in self.tallies if allowed != ONLY_ZERO]
        numbers: dict[_Type, int] = {}
        starts = []
        for guess in guesses:
            weight = self._tossed((guess & coins).bit_count(), coins.bit_count())
            value = cache(lambda leaf, guess=guess: self._is_true(leaf, guess))
            counted = tuple(_bitwise(body, value) & 1 for body, _ in tallies)
            for own, sign in self._types(guess):
                starts.append(Start(_numbered(own, numbers), counted, sign * weight))
        types = list(numbers)
        for own in types:
            for look in range(len(self.looks)):
                for _, later in self._after(own, look, False):
                    if _numbered(later, numbers) == len(types):
                        types.append(later)

        @cache
        def weight_of(outcomes: int) -> Weight:
            return sum(self._tossed(x.bit_count(), self.pair_coins) for x in members(outcomes))

        def meeting(first: _Type, second: _Type) -> dict[tuple[int, int], Weight]:
            both = product(
                self._after(first, second.look, False), self._after(second, first.look, True)
            )
            return _summed(((numbers[a], numbers[b]), weight_of(x & y)) for (x, a), (y, b) in both)

        cells = Cells(
            starts,
            tuple(allowed for _, allowed in tallies),
            [[meeting(first, second) for second in types] for first in types],
            [all(left & ONLY_ZERO for _, left in own.conditions) for own in types],
            coins.bit_count(),
            self.pair_coins,
        )
        return _reduced(cells)


def _numbered(own: _Type, numbers: dict[_Type, int]) -> int:
    if len(numbers) > _MOST_TYPES:
        raise TooManyTypes
    return numbers.setdefault(own, len(numbers))


def _summed(weighted: Iterable[tuple[Any, Weight]]) -> dict[Any, Weight]:
    totals: dict[Any, Weight] = {}
    for key, weight in weighted:
        totals[key] = totals.get(key, 0) + weight
    return {key: total for key, total in totals.items() if total}


def _reduced(cells: Cells) -> Cells:
    """Merging lets weights cancel, and without the types that are gone, more may merge."""
    before = None
    while before != (before := (len(cells.final), len(cells.starts))):
        reached = reachable(cells, {start.type for start in cells.starts})
        cells = _renumbered(cells, _alike(cells, sorted(reached)))
    return cells


def reachable(cells: Cells, types: set[int], others: Iterable[int] | None = None) -> set[int]:
    """What these types can turn into by meeting `others`, or else each other."""
    while True:
        partners = types if others is None else others
        later = {a for own in types for other in partners for a, _ in cells.meetings[own][other]}
        if later <= types:
            return types
        types = types | later


def _alike(cells: Cells, types: list[int]) -> dict[int, int]:
    """The coarsest classes in which types are final alike, and meet every type alike."""

    def classes_by(key: Callable[[int], Hashable]) -> dict[int, int]:
        numbers: dict[Hashable, int] = {}
        return {own: numbers.setdefault(key(own), len(numbers)) for own in types}

    def behaviour(own: int) -> Hashable:
        meetings = (_meeting_of(cells, own, other, classes) for other in types)
        # flint's polynomials have no hash.
        return classes[own], *(frozenset((k, str(w)) for k, w in x.items()) for x in meetings)

    classes = classes_by(cells.final.__getitem__)
    while (finer := classes_by(behaviour)) != classes:
        classes = finer
    return classes


def _meeting_of(
    cells: Cells, first: int, second: int, classes: Mapping[int, int]
) -> dict[tuple[int, int], Weight]:
    outcomes = cells.meetings[first][second].items()
    return _summed(((classes[a], classes[b]), weight) for (a, b), weight in outcomes)


def _renumbered(cells: Cells, classes: Mapping[int, int]) -> Cells:
    chosen = list({number: own for own, number in classes.items()}.values())
    starts = _summed(((classes[x.type], x.counted), x.weight) for x in cells.starts)
    return Cells(
        [Start(own, counted, weight) for (own, counted), weight in starts.items()],
        cells.allowed,
        [[_meeting_of(cells, first, second, classes) for second in chosen] for first in chosen],
        [cells.final[own] for own in chosen],
        cells.own_coins,
        cells.pair_coins,
    )
