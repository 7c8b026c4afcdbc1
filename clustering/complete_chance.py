"""The exact chance that a uniform edge order has a complete-linkage outlier.

Reveal the edges shortest first. Two clusters merge when their last edge appears, so what follows
depends only on the clusters' sizes and on how many edges between each two are still unseen.
"""

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from operator import itemgetter

from limitlaw.structures.stop import Stop

#: Each further element costs about ten times as much.
LARGEST_EXACT = 10

#: A symmetric matrix of unseen edges, with minus the clusters' sizes on the diagonal.
_State = tuple[tuple[int, ...], ...]


def exact_chance(size: int, stop: Stop) -> Fraction:
    """The share of orders in which one of the last two clusters is a single element."""
    if size < 3:
        return Fraction(size == 2)
    edges, favourable = math.comb(size, 2), 0
    start = tuple(tuple(-1 if x == y else 1 for y in range(size)) for x in range(size))
    beginnings = Counter({start: 1})
    for unseen in range(edges, 0, -1):
        longer = Counter[_State]()
        for state, ways in beginnings.items():
            stop.check()
            if len(state) == 2:
                favourable += ways * math.factorial(unseen)
                continue
            for choices, following in _after_an_edge(state):
                longer[following] += ways * choices
        beginnings = longer
    return Fraction(favourable, math.factorial(edges))


def _after_an_edge(state: _State) -> Iterator[tuple[int, _State]]:
    """The next states in which some element is still alone, and how many edges lead to each."""
    for a, b in combinations(range(len(state)), 2):
        rows = list(map(list, state))
        rows[a][b] = rows[b][a] = state[a][b] - 1
        if state[a][b] == 1:
            rows[a] = [first + second for first, second in zip(rows[a], rows.pop(b), strict=True)]
            for row in rows:
                row[a] += row.pop(b)
            if all(-1 not in row for row in rows):
                continue
        yield state[a][b], _renumbered(rows)


def _renumbered(rows: list[list[int]]) -> _State:
    """Sorting the clusters by their entries makes most isomorphic states equal."""
    keys = list(map(sorted, rows))
    in_order = itemgetter(*sorted(range(len(rows)), key=keys.__getitem__))
    return tuple(map(in_order, in_order(rows)))
