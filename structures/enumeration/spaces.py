"""A space: a model's structures of one size, and how many cases it takes to list them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from fractions import Fraction

from limitlaw.runtime.stop import Stop
from limitlaw.structures.enumeration.cases import Cases

#: Up to this many bits of labelled structures, cases are counted exactly.
EXACT_BITS = 128
#: A sum of weights must fit in a signed 64-bit integer.
MOST_BITS = 62
#: The most cases whose canonical forms are computed and kept.
MOST_FORMS = 5 * 10**6


class Space(ABC):
    """Making one does no work, whatever the size."""

    size: int

    @property
    def coins(self) -> int:
        """How many coins decide a structure. With none, labelled structures are equally likely."""
        return 0

    @property
    @abstractmethod
    def labelled_count(self) -> int: ...

    @property
    @abstractmethod
    def labelled_bits(self) -> float:
        """The binary logarithm of the number of labelled structures, for any size."""

    @property
    def case_bits(self) -> float:
        """The binary logarithm of the number of cases, or a lower bound on it, for any size."""
        return self.labelled_bits - factorial_bits(self.size)

    @property
    def case_count(self) -> int | None:
        """How many cases `cases` lists; None if that is not known, or far too many."""
        return None if self.labelled_bits > EXACT_BITS else self.class_count

    @property
    @abstractmethod
    def class_count(self) -> int: ...

    def obstacle(self, distinct: bool) -> str | None:
        """Why `cases` is out of reach, in words that follow the name of the model."""
        if self.labelled_bits > MOST_BITS:
            bits = math.ceil(self.labelled_bits)
            return f"has some 2^{bits} labelled structures, and the limit is 2^{MOST_BITS}"
        return None

    def probability(self, weights: Mapping[int, int]) -> Fraction:
        """Of cases with so much weight at each number of heads, if no p bears on it."""
        return Fraction(sum(weights.values()), self.labelled_count)

    @abstractmethod
    def cases(self, stop: Stop, distinct: bool = False) -> Cases:
        """With `distinct`, no two cases are isomorphic, which may take longer to arrange."""


class RigidSpace(Space, Cases):
    """Structures that have no symmetry. It has one case for each class, and all weigh the same."""

    @property
    @abstractmethod
    def weight(self) -> int: ...

    @property
    def labelled_count(self) -> int:
        return self.count * self.weight

    @property
    def class_count(self) -> int:
        return self.count

    def cases(self, stop: Stop, distinct: bool = False) -> Cases:
        return self


def factorial_bits(number: int) -> float:
    return math.lgamma(number + 1) / math.log(2)
