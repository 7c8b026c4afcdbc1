"""The search for a cheaper matching between two coloured structures, as a question for z3."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from typing import Any

import numpy as np
import z3
from numpy.typing import NDArray

from limitlaw.clustering.comparison.facts import Colours
from limitlaw.logic.solving.in_z3 import satisfiable
from limitlaw.runtime.stop import Stop


class MatchingSolver:
    """`sends[x][u]` says that x is matched with u. A set of elements keeps its colour or pays."""

    def __init__(self, levels: list[Colours], stop: Stop) -> None:
        self.stop, self.context = stop, z3.Context()
        self.solver = z3.SolverFor("QF_FD", ctx=self.context)
        self.elements = range(levels[0].shape[1])
        self.sends = [[self._unknown() for _ in self.elements] for _ in self.elements]
        self.avoids = [[z3.Not(sends) for sends in row] for row in self.sends]
        for line in (*self.sends, *zip(*self.sends, strict=True)):
            self.solver.add(z3.Or(*line), z3.AtMost(*line, 1))
        self.payments = [
            self._payment(members, *colours)
            for k, colours in enumerate(levels, 1)
            for members in combinations(self.elements, k)
        ]
        # The lexicographically least of the best matchings keeps twins in order, on both sides.
        for x, y in _twins([colours[0] for colours in levels], stop):
            for u in self.elements:
                self._require_one_of([self.avoids[x][u], *self.sends[y][u + 1 :]])
        for u, v in _twins([colours[1] for colours in levels], stop):
            for x in self.elements:
                self._require_one_of([self.avoids[x][u], *(row[v] for row in self.sends[x + 1 :])])

    def cheaper_than(self, cost: int) -> NDArray[np.intp] | None:
        """A matching that costs less, or None if there is provably none."""
        self.solver.add(z3.AtMost(*self.payments, cost - 1))
        if not satisfiable(self.solver, self.stop):
            return None
        model = self.solver.model()
        return np.argmax(
            [[z3.is_true(model[sends]) for sends in row] for row in self.sends], axis=1
        )

    def _unknown(self) -> Any:
        return z3.FreshBool(ctx=self.context)

    def _payment(self, members: tuple[int, ...], ours: Colours, theirs: Colours) -> Any:
        """Unless the set pays, the images of all but one member leave that one few choices."""
        pays = self._unknown()
        for last in members:
            self.stop.check()
            others = [x for x in members if x != last]
            for images in permutations(self.elements, len(others)):
                elsewhere = [self.avoids[x][u] for x, u in zip(others, images, strict=True)]
                alike = np.flatnonzero(theirs[images] == ours[*others, last])
                choices = [self.sends[last][u] for u in alike if u not in images]
                self._require_one_of([pays, *elsewhere, *choices])
        return pays

    def _require_one_of(self, literals: Sequence[Any]) -> None:
        # Through the C interface, because z3's Python layer would take longer than the search.
        array, context = (z3.Ast * len(literals))(*[x.ast for x in literals]), self.context.ref()
        clause = z3.BoolRef(z3.Z3_mk_or(context, len(literals), array), self.context)
        z3.Z3_solver_assert(context, self.solver.solver, clause.ast)


def _twins(levels: list[Colours], stop: Stop) -> Iterator[tuple[int, int]]:
    """The pairs x < y whose exchange is an automorphism."""
    size = len(levels[0])
    for x, y in combinations(range(size), 2):
        stop.check()
        swap = np.arange(size)
        swap[[x, y]] = y, x
        if all(np.array_equal(c, c[np.ix_(*[swap] * c.ndim)]) for c in levels):
            yield x, y
