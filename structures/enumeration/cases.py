"""Cases: a numbered list of structures that between them stand for all the labelled ones.

Each case has a weight, the number of labelled structures that it stands for. They are all
isomorphic to it, so summing weights gives the labelled count of any isomorphism-invariant property.
"""

from abc import ABC, abstractmethod
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from limitlaw.runtime.kernels import Call
from limitlaw.runtime.stop import Stop
from limitlaw.structures.signature import Signature
from limitlaw.structures.structure import Structure

#: What a cursor reports of a case: its weight; how many cases, from this one on, are known to
#: have the same weight and answer; and, where there are coins, how many came up true.
WEIGHT, SPAN, HEADS = range(3)


def blank_report(weight: int = 1) -> NDArray[np.int64]:
    return np.array([weight, 1, 0], np.int64)


@dataclass(frozen=True, eq=False)
class Cursor:
    """A kernel that overwrites `structure` with the case whose number is in its cell.

    Cases may be asked for in any order, but the next one is by far the cheapest.
    """

    structure: Structure
    move: Call
    report: NDArray[np.int64]

    def snapshot(self) -> Structure:
        """The present case, in memory of its own."""
        return replace(self.structure, tables=deepcopy(self.structure.tables))

    def case(self, index: int) -> Structure:
        self.move(index)
        return self.snapshot()


class Cases(ABC):
    """A picklable list of cases."""

    size: int
    #: Two entries of one term may be equal, which the kernels of predicates do not allow for.
    has_ties: bool = False

    @property
    @abstractmethod
    def signature(self) -> Signature: ...

    @property
    @abstractmethod
    def count(self) -> int: ...

    @abstractmethod
    def cursor(self, stop: Stop) -> Cursor: ...
