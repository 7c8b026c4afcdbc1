"""A space: a model's structures of one size, and how many cases it takes to list them."""

import math
from abc import ABC, abstractmethod

from limitlaw.runtime.stop import Stop
from limitlaw.structures.enumeration.cases import Cases

#: Up to this many bits of labelled structures, cases are counted exactly.
EXACT_BITS = 128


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
        """How many cases `cases` lists; None when they are far too many to list."""
        return None if self.labelled_bits > EXACT_BITS else self.class_count

    @property
    @abstractmethod
    def class_count(self) -> int: ...

    def merged_cases(self, distinct: bool) -> int:
        """How many canonical forms `cases` computes at the last size that it merges."""
        return 0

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
