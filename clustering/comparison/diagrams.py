"""The Wasserstein and bottleneck distances between barcodes, given as rows (birth, death).

A matching pairs some bars of one with bars of the other, and sends the rest to the diagonal. Each
move is measured in the `norm`. Infinite bars match only their like, and move by the finite end.
"""

import math

import numpy as np
from numpy.typing import NDArray

from limitlaw.clustering.comparison.assignment import cheapest_assignment
from limitlaw.runtime.kernels import is_set, jit
from limitlaw.runtime.memory import require_memory
from limitlaw.runtime.stop import Stop
from limitlaw.structures.persistence.diagrams import Bars
from limitlaw.structures.tolerance import Floats

Positions = NDArray[np.intp]
#: Bars by their dimension, or under None if they have none.
Graded = dict[float | None, Bars]

#: A total that is a smaller share than this of the cost of matching nothing may be rounding.
_DOUBTFUL = 1e-4
_ADVICE = "Leave out the shortest bars."


def wasserstein(first: Bars, second: Bars, order: float, norm: float, stop: Stop) -> float:
    """The least, over matchings, of the `order`-norm of the moves: at infinity, the bottleneck.

    >>> wasserstein(np.array([[0.0, 2], [0, 4]]), np.zeros((0, 2)), 1, math.inf, Stop())
    3.0
    """
    (first, ends), (second, other_ends) = _finite_and_endless(first), _finite_and_endless(second)
    if list(map(len, ends)) != list(map(len, other_ends)):
        return math.inf
    shifts = np.abs(np.concatenate(ends) - np.concatenate(other_ends)) if ends else np.zeros(0)
    job = f"Matching {len(first):,} bars with {len(second):,}"
    require_memory(32 * len(first) * len(second), job, _ADVICE)
    between = _moves_between(first, second, float(norm), stop.flag.ctypes.data)
    stop.check()
    left, right = ((bars[:, 1] - bars[:, 0]) * 2 ** (1 / norm - 1) for bars in (first, second))
    if order == math.inf:
        return max(_longest_move(between, left, right, stop), float(shifts.max(initial=0)))
    return _norm(np.concatenate([_best_moves(between, left, right, order, stop), shifts]), order)


def over_dimensions(first: Graded, second: Graded, order: float, norm: float, stop: Stop) -> float:
    """As `wasserstein`, where bars match only within their dimension."""
    none = np.zeros((0, 2))
    pairs = ((first.get(dim, none), second.get(dim, none)) for dim in first | second)
    distances = [wasserstein(*pair, order, norm, stop) for pair in pairs]
    if len(distances) == 1 or math.inf in (order, *distances):
        return max(distances, default=0.0)
    return _norm(np.array(distances), order)


def _finite_and_endless(bars: Bars) -> tuple[Bars, list[Floats]]:
    """The finite bars; and for each way of being infinite, the finite ends in ascending order."""
    if not (infinite := np.isinf(bars)).any():
        return bars, []
    early, late = infinite.T
    both = np.zeros(np.count_nonzero(early & late))
    return bars[~early & ~late], [
        np.sort(bars[late & ~early, 0]),
        np.sort(bars[early & ~late, 1]),
        both,
    ]


def _norm(moves: Floats, order: float) -> float:
    if order == 1 or (longest := float(moves.max(initial=0))) == 0:
        return math.fsum(moves.tolist())
    return longest * math.fsum(((moves / longest) ** order).tolist()) ** (1 / order)


@jit()
def _moves_between(first: Bars, second: Bars, norm: float, stop: int) -> Floats:
    moves = np.empty((len(first), len(second)))
    for x in range(len(first)):
        if is_set(stop):
            break
        for y in range(len(second)):
            across, up = abs(first[x, 0] - second[y, 0]), abs(first[x, 1] - second[y, 1])
            short, long = min(across, up), max(across, up)
            if norm == np.inf or short == 0:
                moves[x, y] = long
            elif norm == 1:
                moves[x, y] = long + short
            else:
                moves[x, y] = long * (1 + (short / long) ** norm) ** (1 / norm)
    return moves


def _best_moves(between: Floats, left: Floats, right: Floats, order: float, stop: Stop) -> Floats:
    """The moves of a best matching; `left` and `right` are the moves to the diagonal."""
    unmatched = np.concatenate([left, right])
    if not (between.size and unmatched.any()):
        return unmatched

    def moves_of(rows: Positions, columns: Positions) -> Floats:
        moves = unmatched.copy()
        moves[rows], moves[len(left) + columns] = between[rows, columns], 0
        return moves

    # Counting each pair by what it saves over the diagonal keeps the problem n by m.
    change = _changes(between, left, right, float(order), unmatched.max())
    rows, columns = cheapest_assignment(change, stop)
    saves = change[rows, columns] < 0
    moves = moves_of(rows[saves], columns[saves])
    if (_norm(moves, order) / _norm(unmatched, order)) ** order > _DOUBTFUL:
        return moves
    # The subtraction may have hidden the costs that matter. Solve again without it, in units of
    # the bottleneck distance, where the best total is from 1 to the number of bars.
    if (unit := _longest_move(between, left, right, stop)) == 0:
        return np.zeros(0)
    (n, m), size = between.shape, len(unmatched)
    require_memory(24 * size**2, f"Matching {n:,} bars with {m:,}", _ADVICE)
    costs = np.zeros((size, size))
    costs[:n, :m], costs[:n, m:], costs[n:, :m] = between, left[:, None], right
    with np.errstate(over="ignore"):
        costs = np.minimum((costs / unit) ** order, 2 * size)
    rows, columns = cheapest_assignment(costs, stop)
    paired = (rows < n) & (columns < m)
    return moves_of(rows[paired], columns[paired])


@jit(error_model="numpy")
def _changes(between: Floats, left: Floats, right: Floats, order: float, unit: float) -> Floats:
    """What matching each pair does to the total, or 0 if it is better not to."""
    changes, apart = np.zeros(between.shape), (right / unit) ** order
    for x in range(len(left)):
        alone = (left[x] / unit) ** order
        for y in range(len(right)):
            move = between[x, y]
            if move < left[x] + right[y]:
                cost = move / unit if order == 1 else (move / unit) ** order
                changes[x, y] = min(0.0, cost - alone - apart[y])
    return changes


def _longest_move(between: Floats, left: Floats, right: Floats, stop: Stop) -> float:
    """By Mendelsohn and Dulmage, each side's long bars may be given partners separately."""
    flag = stop.flag.ctypes.data
    bound = _cover_rows(between, left, np.argsort(-left), 0.0, flag)
    bound = _cover_rows(np.ascontiguousarray(between.T), right, np.argsort(-right), bound, flag)
    stop.check()
    return bound


@jit()
def _cover_rows(
    between: Floats, diagonal: Floats, longest_first: Positions, bound: float, stop: int
) -> float:
    """The least t >= bound at which all rows further than t from the diagonal have partners.

    Each row in turn takes the augmenting path whose longest move is shortest.
    """
    columns = between.shape[1]
    owner = np.full(columns, -1)
    for start in longest_first:
        if diagonal[start] <= bound or is_set(stop):
            break
        reach, previous = np.full(columns, np.inf), np.full(columns, -1)
        seen = np.zeros(columns, np.bool_)
        row, column = start, -1
        while row >= 0:
            best, least = -1, np.inf
            for y in range(columns):
                if not seen[y]:
                    if between[row, y] < reach[y]:
                        reach[y], previous[y] = between[row, y], column
                    move = max(reach[y], bound)
                    if move < least or (move == least and owner[y] < 0):
                        best, least = y, move
            if least >= diagonal[start]:
                return diagonal[start]
            bound, seen[best] = least, True
            row, column = owner[best], best
        while column >= 0:
            back = previous[column]
            owner[column] = start if back < 0 else owner[back]
            column = back
    return bound
