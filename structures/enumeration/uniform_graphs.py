"""The graphs with m edges, and the regular graphs, up to isomorphism.

They are grown a vertex at a time as all graphs are, but one that cannot be completed is dropped.
"""

import math
from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from limitlaw.runtime.stop import Stop
from limitlaw.structures.enumeration.cases import Cases
from limitlaw.structures.enumeration.coins import Tosses, merged_by_class
from limitlaw.structures.enumeration.listed import MOST_LISTED, ListedSpace
from limitlaw.structures.enumeration.spaces import MOST_BITS, factorial_bits
from limitlaw.structures.signature import GRAPH

Words = NDArray[np.int64]
_PARENTS_AT_ONCE = 1_000


class _GrownSpace(ListedSpace):
    @abstractmethod
    def may_grow(self, words: Words, vertices: int) -> NDArray[np.bool_]:
        """False only of a graph on the first vertices that no graph of the space begins with.

        It does not depend on how they are numbered, and is exact when they are all the vertices.
        """

    def obstacle(self, distinct: bool) -> str | None:
        if (pairs := math.comb(self.size, 2)) > MOST_BITS:
            return f"has {pairs:,} pairs of vertices, and the limit is {MOST_BITS}"
        # Graphs with symmetries make the classes a few times more than this bound.
        if self.case_bits > math.log2(MOST_LISTED / 2):
            return "has too many classes to list"
        return None

    def listing(self, stop: Stop) -> tuple[Cases, int]:
        cases = Tosses(GRAPH, 0, np.array([[0, 1]], np.int64))
        for old in range(self.size):
            additions, kept = np.arange(1 << old) << math.comb(old, 2), []
            for start in range(0, cases.count, _PARENTS_AT_ONCE):
                stop.check()
                parents = cases.parents[start : start + _PARENTS_AT_ONCE]
                words = parents[:, :1] | additions
                parent, addition = np.nonzero(self.may_grow(words, old + 1))
                kept.append(np.column_stack([words[parent, addition], parents[parent, 1]]))
            grown = Tosses(GRAPH, old + 1, np.concatenate(kept))
            cases = merged_by_class(grown, min(grown.count, MOST_LISTED), stop)
        return cases, int(cases.parents[:, 1].sum())


@dataclass(frozen=True)
class EdgeCountSpace(_GrownSpace):
    edges: int

    @property
    def labelled_bits(self) -> float:
        pairs = math.comb(self.size, 2)
        return factorial_bits(pairs) - sum(map(factorial_bits, (self.edges, pairs - self.edges)))

    def may_grow(self, words: Words, vertices: int) -> NDArray[np.bool_]:
        edges, later = np.bitwise_count(words), math.comb(self.size, 2) - math.comb(vertices, 2)
        return (edges <= self.edges) & (edges >= max(0, self.edges - later))


@dataclass(frozen=True)
class RegularSpace(_GrownSpace):
    degree: int

    @property
    def labelled_bits(self) -> float:
        """Roughly, by the formula of Bender and Canfield."""
        degree = max(0, min(self.degree, self.size - 1 - self.degree))
        edges = self.size * degree // 2
        pairings = factorial_bits(2 * edges) - factorial_bits(edges) - edges
        simple = max(0, degree**2 - 1) / 4 / math.log(2)
        return max(0.0, pairings - self.size * factorial_bits(degree) - simple)

    def may_grow(self, words: Words, vertices: int) -> NDArray[np.bool_]:
        later, stars = self.size - vertices, [0] * vertices
        pairs = ((x, y) for y in range(vertices) for x in range(y))
        for coin, (x, y) in enumerate(pairs):
            stars[x] |= 1 << coin
            stars[y] |= 1 << coin
        lacking = self.degree - np.array(
            [np.bitwise_count(words & star) for star in stars], np.int8
        )
        each_fits = ((lacking >= 0) & (lacking <= later)).all(axis=0)
        # A later vertex has at most later - 1 of its neighbours among the later ones.
        total = lacking.sum(axis=0)
        least, most = later * (self.degree - later + 1), later * self.degree
        return each_fits & (total >= least) & (total <= most)
