"""Whether an order of the edges is that of points on a line, decided by z3 in exact arithmetic.

An end of a longest edge must be outermost, and the distances from it give the order from left to
right. Each length is then a difference of two positions, so the question is linear.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import z3
from numpy.typing import NDArray

from limitlaw.logic.solving.in_z3 import own_context, satisfiable
from limitlaw.runtime.processes import call_stoppably
from limitlaw.runtime.stop import Stop
from limitlaw.structures.realisation import Ranks

#: Past this size exact simplex steps are slow, and quicker ways are tried first.
_MOST_UNAIDED = 30


def _from_left(ranks: Ranks) -> NDArray[np.intp]:
    return np.argsort(ranks[ranks.max(axis=1).argmax()], kind="stable")


def _grows_outward(ranks: Ranks) -> bool:
    """On a line, distances from an element fall as it is approached, and then rise."""
    order = _from_left(ranks)
    change = np.diff(ranks[np.ix_(order, order)])
    return bool((np.triu(change) >= 0).all() and (np.tril(change, -1) <= 0).all())


class _Chain:
    """The edges, shortest first after one of length zero. Each link compares two neighbours."""

    def __init__(self, ranks: Ranks) -> None:
        self.size, from_left = len(ranks), _from_left(ranks)
        left, right = (from_left[ends] for ends in np.triu_indices(len(ranks), 1))
        by_length = np.argsort(ranks[left, right], kind="stable")
        self.left, self.right = np.append(0, left[by_length]), np.append(0, right[by_length])
        self.rises = np.diff(ranks[self.left, self.right]) > 0

    def link(self, number: int, positions: list[Any]) -> Any:
        """A strict inequality has a margin of 1, which scaling can always give it."""
        shorter, longer = (
            positions[self.right[edge]] - positions[self.left[edge]]
            for edge in (number, number + 1)
        )
        return longer >= shorter + 1 if self.rises[number] else longer == shorter

    def broken(self, positions: list[int]) -> NDArray[np.intp]:
        places = np.array(positions, dtype=object)
        growth = np.diff(places[self.right] - places[self.left])
        return np.flatnonzero(np.where(self.rises, growth <= 0, growth != 0))

    def rounded(self, positions: Sequence[float | Fraction]) -> list[int] | None:
        """Small whole positions in nearly these proportions, if some break no link."""
        # Rounding changes a link by at most 2, so a scale of 3 keeps every strict one.
        candidates = ([round(scale * position) for position in positions] for scale in (1, 2, 3))
        return next((whole for whole in candidates if not len(self.broken(whole))), None)

    def guess(self) -> list[int] | None:
        """Positions from a floating-point solver, checked exactly. None proves nothing."""
        from scipy.optimize import linprog
        from scipy.sparse import eye_array

        unit = eye_array(self.size, format="csr")
        lengths = unit[self.right] - unit[self.left]
        growth = lengths[1:] - lengths[:-1]
        strict, tied = growth[self.rises], growth[~self.rises]
        margins, zeros = np.ones(strict.shape[0]), np.zeros(tied.shape[0])
        found = linprog(np.ones(self.size), -strict, -margins, tied, zeros).x
        return None if found is None else self.rounded(found.tolist())


def on_a_line(ranks: Ranks, stop: Stop) -> list[int] | None:
    """Whole positions, from 0, with exactly this order; None if there are none."""
    if len(ranks) < 2:
        return [0] * len(ranks)
    if len(ranks) > _MOST_UNAIDED and not _grows_outward(ranks):
        return None
    chain = _Chain(ranks)
    guess = call_stoppably(_Chain.guess, [chain], stop) if chain.size > _MOST_UNAIDED else None
    if (positions := guess or _solved(chain, stop)) is None:
        return None
    leftmost = min(positions)
    return [position - leftmost for position in positions]


def _solved(chain: _Chain, stop: Stop) -> list[int] | None:
    context = own_context()
    unknowns = [z3.Real(f"x{element}", context) for element in range(chain.size)]
    solver = z3.SimpleSolver(ctx=context)
    exact, whole = [Fraction(0)] * chain.size, [0] * chain.size
    # Few of the n^2 / 2 links bind, so z3 is given only some that its last answer broke.
    while len(broken := chain.broken(whole)):
        chosen = broken[:: 1 + len(broken) // chain.size]
        if not satisfiable(solver, stop, (chain.link(link, unknowns) for link in chosen)):
            return None
        model = solver.model()
        exact = [Fraction(model.eval(x, model_completion=True).as_string()) for x in unknowns]
        common = math.lcm(*(position.denominator for position in exact))
        whole = [int(position * common) for position in exact]
    return chain.rounded(exact) or whole
