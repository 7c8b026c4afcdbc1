"""Which models can be enumerated, and how many cases that takes."""

import math
from dataclasses import dataclass

from limitlaw.runtime.stop import Stop
from limitlaw.structures.enumeration import coins
from limitlaw.structures.enumeration.cases import Cases
from limitlaw.structures.enumeration.edge_orders import EdgeOrders
from limitlaw.structures.enumeration.pairings import Pairings
from limitlaw.structures.models.families import Barcode, EdgeOrder, Graph, Relations, Tournament
from limitlaw.structures.models.model import Model

ENUMERABLE = (EdgeOrder, Barcode, Graph, Tournament, Relations)
#: Up to this many bits of labelled structures, cases are counted exactly.
_EXACT_BITS = 128


@dataclass(frozen=True)
class Space:
    """The structures of one size in an enumerable model."""

    model: Model
    size: int

    @property
    def coins(self) -> int:
        """How many coins decide a structure; none for orders and pairings."""
        return 0 if self._rigid else coins.coin_count(self.model.signature, self.size)

    @property
    def labelled_count(self) -> int:
        return rigid.count * rigid.weight if (rigid := self._rigid) else 2**self.coins

    @property
    def labelled_bits(self) -> float:
        """The binary logarithm of the number of labelled structures, for any size."""
        match self.model:
            case EdgeOrder():
                return _factorial_bits(math.comb(self.size, 2))
            case Barcode():
                return _factorial_bits(2 * self.size) - self.size
        return self.coins

    @property
    def case_bits(self) -> float:
        """The binary logarithm of the number of cases, or a lower bound on it, for any size."""
        return self.labelled_bits - _factorial_bits(self.size - (self.coins > 0))

    @property
    def case_count(self) -> int | None:
        """How many cases `cases` lists; None when they are far too many to list."""
        if self.labelled_bits > _EXACT_BITS:
            return None
        if self._rigid or not self.size:
            return self.class_count
        smaller = Space(self.model, self.size - 1)
        return smaller.class_count << (self.coins - smaller.coins)

    @property
    def class_count(self) -> int:
        rigid = self._rigid
        return rigid.count if rigid else coins.class_count(self.model.signature, self.size)

    def merged_cases(self, distinct: bool) -> int:
        """How many canonical forms `cases` computes at the last size that it merges."""
        if self._rigid:
            return 0
        return Space(self.model, max(0, self.size - (not distinct))).case_count or 0

    def cases(self, stop: Stop, distinct: bool = False) -> Cases:
        """With `distinct`, no two cases are isomorphic, which may take longer to arrange."""
        listing = coins.classes if distinct else coins.extensions
        return self._rigid or listing(self.model.signature, self.size, stop)

    @property
    def _rigid(self) -> EdgeOrders | Pairings | None:
        """The classes of a model whose structures have no symmetry, so that all weigh the same."""
        match self.model:
            case EdgeOrder():
                return EdgeOrders(self.size)
            case Barcode():
                return Pairings(self.size)
        return None


def _factorial_bits(number: int) -> float:
    return math.lgamma(number + 1) / math.log(2)
