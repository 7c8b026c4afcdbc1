"""From a win for Spoiler to a short formula that is true on one side and false on the other.

A winning move is a quantifier: `exists` on the true side, `not exists` on the false side. Its body
must exclude every reply. Hintikka's formula does so by saying all there is to say; here atoms and
further claims are added greedily until the replies are gone, and what proves idle is then pruned.
The result is short, though not always the shortest.
"""

import random
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from limitlaw.logic.games.play import Board, Chosen, Game

#: Wider searches for a shorter claim go on until the game has taken this many further steps.
_EFFORT = 30_000
_WIDTHS = (1, 1, 2, 2, 3, 4, 6, 9, 14)
#: With more variables, the inequalities that pruning drops are what keeps evaluation feasible.
_PRUNED_RANK = 6


class Claim(NamedTuple):
    """Some next element satisfies all the literals and claims; or, if not `exists`, none does."""

    exists: bool
    #: Each is an atom's place among the formulas of its round, and the value that it must have.
    literals: tuple[tuple[int, bool], ...]
    claims: tuple["Claim", ...]

    @property
    def length(self) -> float:
        """A denied part counts a little more, being harder to read."""
        atoms = sum(1 if value else 1.1 for _, value in self.literals)
        return 1 + atoms + sum(claim.length + 0.2 * (not claim.exists) for claim in self.claims)

    @property
    def denied(self) -> "Claim":
        return self._replace(exists=not self.exists)


def separating_claim(game: Game, rank: int) -> Claim:
    """True in the first structure and false in the second, where Spoiler wins in `rank` rounds."""
    return min(_candidates(game, rank), key=lambda claim: claim.length)


def _candidates(game: Game, rank: int) -> Iterator[Claim]:
    writer = _Writer(game)
    for width in _WIDTHS:
        writer.width = width
        (direct,) = writer.excluding(game.first, (), [()], rank)
        (converse,) = writer.excluding(game.second, (), [()], rank)
        for claim in sorted((direct, converse.denied), key=lambda claim: claim.length):
            yield writer.pruned(claim) if rank <= _PRUNED_RANK else claim
            if writer.is_out_of_steps or rank > _PRUNED_RANK:
                return


class _Writer:
    def __init__(self, game: Game) -> None:
        self.game, self.random, self.start = game, random.Random(0), game.steps
        #: How many winning moves are tried for each claim.
        self.width = 1
        self.holds = lru_cache(maxsize=1 << 18)(self._holds)

    @property
    def is_out_of_steps(self) -> bool:
        return self.game.steps > self.start + _EFFORT

    def pruned(self, claim: Claim) -> Claim:
        while (shorter := _pruned(claim, self.separates)) != claim:
            claim = shorter
        return claim

    def separates(self, claim: Claim) -> bool:
        return self.holds(self.game.first, (), claim) and not self.holds(
            self.game.second, (), claim
        )

    def _holds(self, board: Board, chosen: Chosen, claim: Claim) -> bool:
        self.game.step()
        places, values = ([literal[i] for literal in claim.literals] for i in range(2))
        fits = (board.truth(chosen)[:, places] == values).all(axis=1)
        return claim.exists == any(
            all(self.holds(board, (*chosen, x), inner) for inner in claim.claims)
            for x in (*board.fresh(chosen), *chosen)
            if fits[x]
        )

    def excluding(
        self, board: Board, own: Chosen, rivals: list[Chosen], rounds: int
    ) -> tuple[Claim, ...]:
        """Claims true of `own`, of which each rival in the other structure fails one."""
        game, other, claims = self.game, self.game.other(board), []

        def rounds_needed(rival: Chosen) -> int:
            losses = (k for k in range(1, rounds) if not game.survives(board, own, rival, k))
            return next(losses, rounds)

        # What excludes the most alike rival often excludes the others too.
        needed = {rival: rounds_needed(rival) for rival in rivals}
        while rivals:
            hardest = max(rivals, key=lambda rival: (needed[rival], self.random.random()))
            depth, moves = needed[hardest], list(game.moves(board, own, hardest))
            self.random.shuffle(moves)
            if self.width == 1:  # staying on one side avoids alternation
                moves.sort(key=lambda move: move[0] is not board)
            options = []
            for side, here, there, element in islice(
                (move for move in moves if game.wins(*move, depth)), self.width
            ):
                beaten = [there]
                if side is board:
                    beaten = [r for r in rivals if game.wins(board, own, r, element, depth)]
                claim = self._some(side, here, element, beaten, depth)
                claim = claim._replace(exists=side is board)
                options.append((claim, [r for r in rivals if self.holds(other, r, claim)]))
                if self.is_out_of_steps:
                    break
            claim, rivals = min(options, key=lambda o: o[0].length / (len(rivals) - len(o[1])))
            claims.append(claim)
        return tuple(claims)

    def _some(
        self, board: Board, own: Chosen, element: int, rivals: list[Chosen], rounds: int
    ) -> Claim:
        """That there is an element like this one, to which no rival has a reply."""
        other, wanted = self.game.other(board), board.atomic_types(own)[element]
        alike, unlike = [], {}
        for rival in rivals:
            offered = other.atomic_types(rival)
            for reply in (*other.fresh(rival), *rival):
                if offered[reply] == wanted:
                    alike.append((*rival, reply))
                elif offered[reply] not in unlike:
                    unlike[offered[reply]] = other.truth(rival)[reply]
        truth, literals = board.truth(own)[element], []
        differs = np.array(list(unlike.values())).reshape(-1, len(truth)) != truth
        # Of atoms that exclude as many, take an equality (they come first), or else a true one.
        plain = truth | (np.arange(len(truth)) < len(own))
        while len(differs):
            place = int((2 * differs.sum(axis=0) + plain).argmax())
            literals.append((place, bool(truth[place])))
            differs = differs[~differs[:, place]]
        claims = self.excluding(board, (*own, element), alike, rounds - 1)
        return Claim(True, tuple(sorted(literals)), claims)


def _pruned(claim: Claim, serves: Callable[[Claim], bool]) -> Claim:
    """`claim` without each part that it still `serves` without."""
    for inner in sorted(claim.claims, key=lambda inner: -inner.length):
        shorter = claim._replace(claims=tuple(c for c in claim.claims if c is not inner))
        claim = shorter if serves(shorter) else claim
    for literal in sorted(claim.literals, key=lambda literal: literal[1]):
        shorter = claim._replace(literals=tuple(x for x in claim.literals if x != literal))
        claim = shorter if serves(shorter) else claim
    for position in range(len(claim.claims)):

        def holding(inner: Claim, outer: Claim = claim, at: int = position) -> Claim:
            return outer._replace(claims=(*outer.claims[:at], inner, *outer.claims[at + 1 :]))

        claim = holding(_pruned(claim.claims[position], lambda inner: serves(holding(inner))))
    return claim
