"""The random models that need no data."""

import math
from dataclasses import dataclass, replace

import numpy as np

from limitlaw.errors import LimitlawError, TooLarge, require_integer
from limitlaw.runtime.memory import own_zeros
from limitlaw.runtime.randomness import key_of
from limitlaw.runtime.stop import Stop
from limitlaw.structures.layouts import TOP_RANK, Adjacency, empty_table, is_sparse
from limitlaw.structures.models import samplers
from limitlaw.structures.models.chance import HALF, Chance
from limitlaw.structures.models.independence import Independent
from limitlaw.structures.models.model import Model, Sampler
from limitlaw.structures.points.coordinates import EUCLIDEAN, Metric, Minkowski, points
from limitlaw.structures.signature import (
    GRAPH,
    TOURNAMENT,
    Signature,
    Sort,
    Symbol,
    barcode_signature,
    distance_signature,
)
from limitlaw.structures.structure import Structure

LARGEST_ARITY = 8


def blank_structure(signature: Signature, size: int) -> Structure:
    """A structure with zeroed tables, for kernels to fill."""
    tables = {symbol.name: empty_table(symbol, size) for symbol in signature.symbols}
    return Structure(signature, size, tables)


@dataclass(frozen=True)
class EdgeOrder(Model):
    """A uniform linear order on the edges, as ranks from 1. O(n^2) time and memory."""

    def __str__(self) -> str:
        return "edge-order"

    @property
    def signature(self) -> Signature:
        return distance_signature(Sort.RANK)

    @property
    def independent(self) -> Independent:
        return Independent()

    def require_fit(self, size: int) -> None:
        super().require_fit(size)
        if math.comb(size, 2) >= TOP_RANK:
            raise TooLarge("Ranks have 32 bits, so edge-order ends at n = 65,536.")

    def sampler(self, size: int, stop: Stop) -> Sampler:
        blank = blank_structure(self.signature, size)
        return Sampler(blank, (samplers.edge_order.bind(size, stop, *blank.tables["d"].buffers),))


@dataclass(frozen=True)
class IidDistances(Model):
    """Independent uniform(0, 1) distances. O(n^2) time and memory."""

    def __str__(self) -> str:
        return "iid-distances"

    @property
    def signature(self) -> Signature:
        return distance_signature(Sort.VALUE)

    @property
    def independent(self) -> Independent:
        return Independent()

    def sampler(self, size: int, stop: Stop) -> Sampler:
        blank = blank_structure(self.signature, size)
        call = samplers.iid_distances.bind(size, stop, *blank.tables["d"].buffers)
        return Sampler(blank, (call,))


@dataclass(frozen=True)
class Points(Model):
    """Independent points, uniform in the unit cube or standard normal. O(n^2 dim) time."""

    dim: int = 2
    dist: str = "uniform"
    metric: Metric = EUCLIDEAN

    def __post_init__(self) -> None:
        require_integer("dim", self.dim, 1, 10**6)
        if self.dist not in ("uniform", "normal"):
            raise LimitlawError(f"dist is {self.dist!r}; it must be uniform or normal.")

    def __str__(self) -> str:
        metric = "" if self.metric == EUCLIDEAN else f", metric={self.metric}"
        return f"points(dim={self.dim}, dist={self.dist}{metric})"

    @property
    def signature(self) -> Signature:
        return distance_signature(Sort.VALUE, inexact=not isinstance(self.metric, Minkowski))

    def memory(self, size: int) -> int:
        copies = 1 if isinstance(self.metric, Minkowski) else 4
        return copies * super().memory(size) + 16 * size * self.dim

    def sampler(self, size: int, stop: Stop) -> Sampler | None:
        if not isinstance(self.metric, Minkowski):
            return None
        blank, rows = blank_structure(self.signature, size), own_zeros((size, self.dim), np.float64)
        place = samplers.coordinates.bind(size, stop, rows, self.dim, self.dist == "normal")
        measure = samplers.minkowski_distances.bind(
            size, stop, *blank.tables["d"].buffers, rows, self.dim, float(self.metric.p)
        )
        return Sampler(replace(blank, coordinates=rows, metric=str(self.metric)), (place, measure))

    def draw(self, size: int, key: int, stop: Stop) -> Structure:
        if isinstance(self.metric, Minkowski):
            return super().draw(size, key, stop)
        rows = own_zeros((size, self.dim), np.float64)
        samplers.coordinates.bind(size, stop, rows, self.dim, self.dist == "normal")(key)
        return points(rows, self.metric)


@dataclass(frozen=True)
class Barcode(Model):
    """A uniform pairing of the endpoints 0, ..., 2n-1 into labelled bars. O(n) time and memory."""

    def __str__(self) -> str:
        return "barcode"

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
        return Sampler(blank, (samplers.pairing.bind(size, stop, *buffers, ends),))


def _coin_for_each_pair(signature: Signature, size: int, p: float, stop: Stop) -> Sampler:
    blank, block = blank_structure(signature, size), own_zeros(64, np.uint64)
    call = samplers.coin_for_each_pair.bind(
        size, stop, *blank.tables["E"].buffers, p, signature["E"].oriented, block
    )
    return Sampler(blank, (call,))


@dataclass(frozen=True)
class Graph(Model):
    """G(n, p), after Gilbert. O(n^2 / 64) time and memory, or O(n + edges) when sparse."""

    p: Chance = HALF

    def __str__(self) -> str:
        return f"graph(p={self.p})"

    @property
    def signature(self) -> Signature:
        return GRAPH

    @property
    def independent(self) -> Independent:
        return Independent(self.p)

    def density(self, size: int) -> float:
        # With no pair to join, an expression such as 1/log(n) need not be defined.
        return self.p.at(size) if size > 1 else 0.0

    def _room_for_edges(self, size: int) -> int:
        """By Bernstein's inequality, more edges than this come with probability below 1e-30."""
        mean = self.density(size) * math.comb(size, 2)
        return int(mean + 12 * math.sqrt(mean)) + 100

    def memory(self, size: int) -> int:
        if is_sparse(size, self.density(size)):
            return 8 * size + 16 * self._room_for_edges(size)
        return super().memory(size)

    def sampler(self, size: int, stop: Stop) -> Sampler:
        p = self.density(size)
        if not is_sparse(size, p):
            return _coin_for_each_pair(GRAPH, size, p, stop)
        room = self._room_for_edges(size)
        table = Adjacency(own_zeros(size + 1, np.int64), own_zeros(2 * room, np.int32))
        edges = own_zeros((room, 2), np.int32)
        call = samplers.sparse_graph.bind(size, stop, *table.buffers, edges, room, p)
        return Sampler(Structure(GRAPH, size, {"E": table}), (call,))


@dataclass(frozen=True)
class Tournament(Model):
    """Each pair oriented by a fair coin. O(n^2 / 64) time and memory."""

    def __str__(self) -> str:
        return "tournament"

    @property
    def signature(self) -> Signature:
        return TOURNAMENT

    @property
    def independent(self) -> Independent:
        return Independent(HALF)

    def density(self, size: int) -> float:
        return 0.5

    def sampler(self, size: int, stop: Stop) -> Sampler:
        return _coin_for_each_pair(TOURNAMENT, size, 0.5, stop)


@dataclass(frozen=True)
class Relations(Model):
    """Each tuple of each relation, loops too, holds independently with probability p."""

    arities: tuple[tuple[str, int], ...]
    p: Chance = HALF

    def __post_init__(self) -> None:
        if not self.arities:
            raise LimitlawError("Name the relations and their arities, as in relations(R=2, P=1).")
        for name, arity in self.arities:
            require_integer(f"The arity of {name}", arity, 1, LARGEST_ARITY)

    def __str__(self) -> str:
        named = ", ".join(f"{name}={arity}" for name, arity in self.arities)
        return f"relations({named}, p={self.p})"

    @property
    def signature(self) -> Signature:
        return Signature("relations", tuple(Symbol(*named) for named in self.arities))

    @property
    def independent(self) -> Independent:
        return Independent(self.p)

    def density(self, size: int) -> float:
        return self.p.at(size) if size else 0.0

    def sampler(self, size: int, stop: Stop) -> Sampler:
        blank, p = blank_structure(self.signature, size), self.density(size)
        calls = tuple(
            samplers.coin_for_each_tuple.bind(
                size,
                stop,
                *blank.tables[name].buffers,
                size ** (arity - 1),
                p,
                key_of(np.uint64(0), position) >> 1,
            )
            for position, (name, arity) in enumerate(self.arities)
        )
        return Sampler(blank, calls)
