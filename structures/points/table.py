"""The layout of many points: distances computed on demand, and rows in order through an index."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limitlaw.runtime.kernels import Call
from limitlaw.runtime.memory import require_memory
from limitlaw.runtime.stop import Stop
from limitlaw.structures.layouts import Dense
from limitlaw.structures.points.access import DistanceAccess, tolerance_arguments
from limitlaw.structures.points.cloud import Cloud
from limitlaw.structures.points.index import (
    BUILDS,
    bind_index,
    elements_by_place,
    index_bytes,
    method_for,
)
from limitlaw.structures.points.merges import Merges
from limitlaw.structures.points.neighbours import (
    bind_step,
    neighbourhoods,
    step_bytes,
)
from limitlaw.structures.points.spanning_tree import bind_spanning_tree
from limitlaw.structures.signature import Sort
from limitlaw.structures.table import Access, Neighbourhoods, Table
from limitlaw.structures.tolerance import Floats

#: Up to this size a table of all the distances is stored.
MOST_STORED = 1024


class PointTable(Table):
    """`index` is given if a sampler keeps it up to date. Otherwise it is built when first used."""

    def __init__(self, cloud: Cloud, index: Call | None = None) -> None:
        self.cloud, self._index = cloud, index
        self._is_redrawn = index is not None
        self._matrix: tuple[int, Floats] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return PointTable, (self.cloud,)

    def index(self, stop: Stop) -> Call:
        if self._index is None:
            require_memory(index_bytes(self.cloud), f"Indexing {self.cloud.size:,} points")
            index = bind_index(self.cloud, stop)
            index()
            self._index = index
        return self._index

    @property
    def access(self) -> Access:
        return DistanceAccess(self.cloud.dimension)

    @property
    def buffers(self) -> tuple[NDArray[Any], ...]:
        return (self.cloud.rows.high,)

    def arguments(self, stop: Stop) -> tuple[Any, ...]:
        step = bind_step(self.index(stop), stop)
        return *tolerance_arguments(self.cloud.landmarks), step, self.cloud.frame

    @property
    def working_memory(self) -> int:
        return step_bytes(self.cloud.size, method_for(self.cloud))

    def neighbourhoods(
        self, stop: Stop, limit: Any, *, depth: int = 0, sources: NDArray[Any] | None = None
    ) -> Iterator[Neighbourhoods]:
        """With `sources`, only their rows, in turn, and each may have its own limit."""
        index = self.index(stop)
        require_memory(self.working_memory, f"Searching {self.cloud.size:,} points")
        sources = elements_by_place(index) if sources is None else sources
        return neighbourhoods(index, sources, np.broadcast_to(limit, len(sources)), depth, stop)

    def spanning_tree(self, stop: Stop) -> tuple[NDArray[np.int32], Floats]:
        """The edges of a minimum spanning tree, and their lengths."""
        count = self.cloud.size - 1
        edges, lengths = np.empty((count, 2), np.int32), np.empty(count)
        bind_spanning_tree(self.index(stop), edges, lengths, stop)()
        return edges, lengths

    def minimax(self, stop: Stop) -> tuple[Table, Call]:
        return Merges.of(self.index(stop), self.cloud.landmarks, stop)

    def read(self, elements: tuple[int, ...]) -> float:
        return self.cloud.distance(*elements)

    def materialised(self, stop: Stop) -> Dense:
        table = Dense.empty(self.cloud.size, 2, Sort.VALUE)
        self.cloud.bind_table(table.entries, stop)()
        return table

    def to_numpy(self) -> NDArray[Any]:
        """Kept for the next time, since callers index `structure["d"]` in loops."""
        sample = int(self.index(Stop()).frame[BUILDS]) if self._is_redrawn else 0
        if self._matrix is None or self._matrix[0] != sample:
            self._matrix = sample, self.materialised(Stop()).to_numpy()
        return self._matrix[1]

    def restricted(self, elements: NDArray[np.intp]) -> Table:
        table = PointTable(self.cloud.restricted(elements))
        return table.materialised(Stop()) if len(elements) <= MOST_STORED else table
