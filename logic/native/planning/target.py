"""The sizes and layouts that a plan is made for."""

from dataclasses import dataclass
from functools import cached_property

from limitlaw.structures.layouts import WORD
from limitlaw.structures.signature import Signature
from limitlaw.structures.table import Access


@dataclass(frozen=True)
class Target:
    """The structures that a plan is for."""

    signature: Signature
    #: The largest size: 0 or a power of two.
    capacity: int
    #: The layout of each symbol that may be read.
    accesses: tuple[tuple[str, Access], ...]
    #: The rough share of tuples in each relation.
    densities: tuple[tuple[str, float], ...]
    #: The bytes that tables with a row for each element may take together.
    budget: int

    @property
    def lanes(self) -> int:
        """How many elements are tested at once."""
        return min(WORD, max(8, self.capacity))

    @cached_property
    def density(self) -> dict[str, float]:
        return dict(self.densities)

    @cached_property
    def access(self) -> dict[str, Access]:
        return dict(self.accesses)

    @cached_property
    def listable(self) -> frozenset[str]:
        """The symbols whose layouts can give part of a row without a scan."""
        return frozenset(
            name for name, access in self.accesses if access.lists_rows or access.rows_ascending
        )
