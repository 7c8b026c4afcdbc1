"""Random barcodes that come from no distances."""

from dataclasses import dataclass

import numpy as np

from limitlaw.runtime.kernels import (
    CELL,
    SIZE,
    STOP,
    STOPPED,
    TRUE,
    Frame,
    Kernel,
    array_argument,
)
from limitlaw.runtime.memory import own_zeros
from limitlaw.runtime.stop import Stop
from limitlaw.structures.enumeration.pairings import Pairings
from limitlaw.structures.enumeration.spaces import Space
from limitlaw.structures.models.independence import Independent
from limitlaw.structures.models.model import Axioms, Model, Sampler
from limitlaw.structures.models.shuffling import fill_permutation
from limitlaw.structures.signature import (
    Signature,
    Sort,
    barcode_signature,
)
from limitlaw.structures.structure import blank_structure


@dataclass(frozen=True)
class Barcode(Model):
    """A uniform pairing of the endpoints 0, ..., 2n-1 into labelled bars. O(n) time and memory."""

    name = "barcode"

    @property
    def signature(self) -> Signature:
        return barcode_signature(Sort.RANK)

    @property
    def independent(self) -> Independent:
        return Independent(ascending=("birth", "death"))

    def memory(self, size: int) -> int:
        return 16 * size

    def sampler(self, size: int, stop: Stop) -> Sampler:
        blank, ends = blank_structure(self.signature, size), own_zeros(2 * size, np.int32)
        buffers = blank.tables["birth"].buffers + blank.tables["death"].buffers
        return Sampler(blank, (_pairing.bind(size, stop, *buffers, ends),))

    def space(self, size: int) -> Space:
        return Pairings(size)

    @property
    def axioms(self) -> Axioms:
        return Axioms(
            "every barcode with different ends",
            with_ties="every barcode with or without tied ends",
            distinct=True,
        )


@Kernel
def _pairing(frame: Frame) -> int:
    """Arguments: births, deaths, and room for 2n endpoints."""
    size = frame[SIZE]
    birth, death = (
        array_argument(frame, 0, size, np.int32),
        array_argument(frame, 1, size, np.int32),
    )
    ends = array_argument(frame, 2, 2 * size, np.int32)
    if not fill_permutation(ends, frame[CELL], frame[STOP]):
        return STOPPED
    for x in range(size):
        birth[x] = min(ends[2 * x], ends[2 * x + 1]) - 1
        death[x] = max(ends[2 * x], ends[2 * x + 1]) - 1
    return TRUE
