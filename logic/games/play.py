"""Who wins the Ehrenfeucht-Fraïssé game.

In each round Spoiler picks an element of either structure and Duplicator one of the other.
Duplicator survives while the two tuples satisfy the same atoms. By Ehrenfeucht's theorem, Spoiler
wins in k rounds just when some sentence of quantifier rank k tells the structures apart.

The last two rounds are settled by comparing types, which costs O(n^2) for a tuple. Earlier rounds
are searched, so that a win is found without typing every tuple.
"""

from collections.abc import Hashable, Iterator
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from limitlaw.errors import TooLarge
from limitlaw.logic.games.atoms import Round, common_symbols
from limitlaw.runtime.stop import Stop
from limitlaw.structures.structure import Structure

Chosen = tuple[int, ...]

MOST_ELEMENTS, MOST_ROUNDS, MOST_POSITIONS = 5_000, 20, 3_000_000


def require_playable(first: Structure, second: Structure) -> None:
    if (size := max(first.size, second.size)) > MOST_ELEMENTS:
        raise TooLarge(f"The game is played on at most {MOST_ELEMENTS:,} elements, not {size:,}.")


class Game:
    def __init__(self, first: Structure, second: Structure, stop: Stop) -> None:
        self.stop, self.symbols = stop, common_symbols(first.signature, second.signature)
        self.first, self.second = Board(first, self), Board(second, self)
        #: Counts the steps taken: a measure of effort that does not depend on the clock.
        self.steps = 0
        self._rounds: dict[int, Round] = {}
        self._numbers: dict[Hashable, int] = {}
        self._survived: dict[tuple[tuple[tuple[int, int], ...], int], bool] = {}

    def round(self, number: int) -> Round:
        if number not in self._rounds:
            if number >= MOST_ROUNDS:
                raise TooLarge(f"The game is played for at most {MOST_ROUNDS} rounds.")
            self._rounds[number] = Round.of(self.symbols, number)
        return self._rounds[number]

    def number_of(self, type_: Hashable) -> int:
        """One number for a type, in both structures."""
        return self._numbers.setdefault(type_, len(self._numbers))

    def step(self) -> None:
        self.steps += 1
        self.stop.check()
        if len(self._survived) + len(self.first.types) + len(self.second.types) > MOST_POSITIONS:
            raise TooLarge(f"The game has more than {MOST_POSITIONS:,} positions.")

    def other(self, board: "Board") -> "Board":
        return self.second if board is self.first else self.first

    def survives(self, board: "Board", own: Chosen, theirs: Chosen, rounds: int) -> bool:
        """Whether Duplicator lasts `rounds` more, from tuples that satisfy the same atoms.

        `own` is in `board`, and `theirs` in the other structure.
        """
        left, right = (own, theirs) if board is self.first else (theirs, own)
        pairs = tuple(sorted(zip(left, right, strict=True)))
        left, right = tuple(x for x, _ in pairs), tuple(y for _, y in pairs)
        for depth in range(1, min(rounds, 2) + 1):
            if self.first.type_of(left, depth) != self.second.type_of(right, depth):
                return False
        if rounds > 2 and (pairs, rounds) not in self._survived:
            moves = self.moves(self.first, left, right)
            self._survived[pairs, rounds] = not any(self.wins(*move, rounds) for move in moves)
        return rounds <= 2 or self._survived[pairs, rounds]

    def moves(
        self, board: "Board", own: Chosen, theirs: Chosen
    ) -> Iterator[tuple["Board", Chosen, Chosen, int]]:
        """Spoiler's choices: a structure, its tuple, the other tuple, and an element."""
        for side, here, there in ((board, own, theirs), (self.other(board), theirs, own)):
            yield from ((side, here, there, element) for element in side.fresh(here))

    def wins(self, board: "Board", own: Chosen, theirs: Chosen, element: int, rounds: int) -> bool:
        """Whether Spoiler wins within `rounds`, the first of which picks `element` of `board`."""
        self.step()
        other = self.other(board)
        wanted, offered = board.atomic_types(own)[element], other.atomic_types(theirs)
        replies = (reply for reply in other.fresh(theirs) if offered[reply] == wanted)
        return not any(
            self.survives(board, (*own, element), (*theirs, reply), rounds - 1) for reply in replies
        )


class Board:
    """One structure of a game, with what has been learnt of its tuples."""

    def __init__(self, structure: Structure, game: Game) -> None:
        self.size, self.game = structure.size, game
        self.tables = {name: structure[name] for name in structure.signature.names}
        self.types: dict[tuple[Chosen, int], int] = {}
        recent = lru_cache(maxsize=500_000 // max(self.size, 25))
        self.truth, self.atomic_types = recent(self._truth), recent(self._atomic_types)

    def _truth(self, chosen: Chosen) -> NDArray[np.bool_]:
        self.game.step()
        return self.game.round(len(chosen)).truth(self.tables, self.size, chosen)

    def _atomic_types(self, chosen: Chosen) -> list[int]:
        """For each element, a number for the atoms that it satisfies after `chosen`."""
        rows = np.ascontiguousarray(np.packbits(self.truth(chosen), axis=1))
        return list(map(self.game.number_of, rows.view(f"V{rows.shape[1]}").ravel().tolist()))

    def type_of(self, chosen: Chosen, depth: int) -> int:
        """A number for what formulas of rank `depth`, 1 or 2, say of the next elements."""
        if (chosen, depth) not in self.types:
            atomic = self.atomic_types(chosen)
            found = {
                atomic[x] if depth == 1 else self.game.number_of(self._step_to(chosen, x))
                for x in self.fresh(chosen)
            }
            self.types[chosen, depth] = self.game.number_of(frozenset(found))
        return self.types[chosen, depth]

    def _step_to(self, chosen: Chosen, element: int) -> tuple[int, int]:
        return self.atomic_types(chosen)[element], self.type_of((*chosen, element), 1)

    def fresh(self, chosen: Chosen) -> list[int]:
        """The unchosen elements, one from each class of twins: the others would play alike."""
        alone, classes = self._twins
        spare = (next((x for x in twins if x not in chosen), None) for twins in classes)
        return [x for x in alone if x not in chosen] + [x for x in spare if x is not None]

    @cached_property
    def _twins(self) -> tuple[list[int], list[list[int]]]:
        """The elements without a twin, and the classes of those that an automorphism swaps."""
        alike: dict[int, list[list[int]]] = {}
        for x in range(self.size):
            outline = hash(tuple(np.sort(part, None).tobytes() for part in self._slices(x)))
            classes = alike.setdefault(outline, [])
            twins = next((twins for twins in classes if self._can_swap(x, twins[0])), None)
            classes.append([x]) if twins is None else twins.append(x)
        classes = [twins for group in alike.values() for twins in group]
        return [c[0] for c in classes if len(c) == 1], [c for c in classes if len(c) > 1]

    def _slices(self, x: int) -> list[NDArray[np.generic]]:
        self.game.stop.check()
        return [np.take(t, x, axis) for t in self.tables.values() for axis in range(t.ndim)]

    def _can_swap(self, x: int, y: int) -> bool:
        swap = np.arange(self.size)
        swap[[x, y]] = y, x
        return all(
            np.array_equal(one, other[np.ix_(*[swap] * other.ndim)])
            for one, other in zip(self._slices(x), self._slices(y), strict=True)
        )
