"""The stored layouts. Terms are dense. Relations are rows of bits, or adjacency lists if sparse."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limitlaw.runtime.emitter import INTEGER, RANK, REAL, Value
from limitlaw.runtime.kernels import Call
from limitlaw.runtime.memory import own_zeros, require_memory
from limitlaw.runtime.stop import Stop
from limitlaw.structures.minimax import minimax_ranks, minimax_values
from limitlaw.structures.signature import Sort, Symbol
from limitlaw.structures.table import Access, Handle, Table

WORD = 64
#: The key that is above every rank.
TOP_RANK = 2**31 - 1


def words_for(size: int) -> int:
    return (size + WORD - 1) // WORD


def is_sparse(size: int, density: float) -> bool:
    """Whether adjacency lists are both smaller and quicker to scan than rows of bits."""
    return size > 256 and density < 1 / 128


def _row_number(table: Handle, leading: list[Value]) -> Value:
    number = INTEGER(0)
    for element in leading:
        number = table.emit.add(table.emit.mul(number, table.emit.size), element)
    return number


@dataclass(frozen=True)
class _DenseAccess(Access):
    has_values: bool

    @property
    def real(self) -> bool:
        return self.has_values

    @property
    def minimax(self) -> Access:
        return self

    def word_cost(self, lanes: int) -> float:
        return 1 + lanes / (8 if self.real else 16)

    def _row(self, table: Handle, leading: list[Value]) -> Value:
        start = table.emit.mul(_row_number(table, leading), table.emit.size)
        return table.emit.at(table.array(0, REAL if self.real else RANK), start)

    def read(self, table: Handle, elements: list[Value]) -> Value:
        return table.emit.read(self._row(table, elements[:-1]), elements[-1])

    def read_word(self, table: Handle, leading: list[Value], word: Value) -> Value:
        start = table.emit.shl(word, INTEGER(6))
        return table.emit.read_lanes(self._row(table, leading), start, table.lanes)

    def error_bound(
        self, table: Handle, elements: list[Value], key: Value, word: Value | None = None
    ) -> Value:
        bounds = replace(table, role="error")
        return (
            self.read(bounds, elements) if word is None else self.read_word(bounds, elements, word)
        )


@dataclass(frozen=True, eq=False)
class Dense(Table):
    """A term, in row-major order: int32 for ranks and text, float64 for values.

    Make one with `empty` or `of`. They leave a word of entries after the last row, so that
    vector loads may run past it.
    """

    entries: NDArray[Any]

    @classmethod
    def empty(cls, size: int, arity: int, sort: Sort) -> "Dense":
        dtype = np.dtype(np.float64 if sort is Sort.VALUE else np.int32)
        require_memory(size**arity * dtype.itemsize, f"A table on {size:,} elements")
        return cls(own_zeros((size,) * arity, dtype, WORD))

    @classmethod
    def of(cls, entries: ArrayLike, sort: Sort) -> "Dense":
        array = np.asarray(entries)
        table = cls.empty(len(array), array.ndim, sort)
        table.entries[...] = array
        return table

    def __reduce__(self) -> tuple[Any, ...]:
        return Dense.of, (self.entries, self._sort)

    @property
    def _sort(self) -> Sort:
        return Sort.VALUE if self.entries.dtype == np.float64 else Sort.RANK

    @property
    def access(self) -> Access:
        return _DenseAccess(self._sort is Sort.VALUE)

    @property
    def buffers(self) -> tuple[NDArray[Any], ...]:
        return (self.entries,)

    def minimax(self, stop: Stop) -> tuple[Table, Call]:
        size = len(self.entries)
        table = Dense.empty(size, 2, self._sort)
        kernel = minimax_values if self._sort is Sort.VALUE else minimax_ranks
        return table, kernel.bind(size, stop, table.entries, self.entries)

    def read(self, elements: tuple[int, ...]) -> Any:
        return self.entries.item(elements)

    def to_numpy(self) -> NDArray[Any]:
        view = self.entries.view()
        view.flags.writeable = False
        return view

    def restricted(self, elements: NDArray[np.intp]) -> "Dense":
        return Dense.of(self.entries[np.ix_(*[elements] * self.entries.ndim)], self._sort)


@dataclass(frozen=True)
class _BitAccess(Access):
    def word_cost(self, lanes: int) -> float:
        return 1.0

    def _row(self, table: Handle, leading: list[Value]) -> Value:
        words = table.emit.words if table.capacity > WORD else INTEGER(1)
        start = table.emit.mul(_row_number(table, leading), words)
        return table.emit.at(table.array(0, INTEGER), start)

    def read(self, table: Handle, elements: list[Value]) -> Value:
        return table.emit.test_bit(self._row(table, elements[:-1]), elements[-1])

    def read_word(self, table: Handle, leading: list[Value], word: Value) -> Value:
        return table.emit.read(self._row(table, leading), word)


@dataclass(frozen=True, eq=False)
class BitRows(Table):
    """A relation. Its last argument y is bit y % 64 of word y // 64; spare bits are 0."""

    size: int
    words: NDArray[np.uint64]

    @classmethod
    def empty(cls, size: int, arity: int) -> "BitRows":
        require_memory(8 * size ** (arity - 1) * words_for(size), f"A table on {size:,} elements")
        return cls(size, own_zeros((size,) * (arity - 1) + (words_for(size),), np.uint64))

    @classmethod
    def of(cls, truth: ArrayLike) -> "BitRows":
        array = np.asarray(truth, dtype=bool)
        table = cls.empty(len(array), array.ndim)
        packed = np.packbits(array, axis=-1, bitorder="little")
        table.words.view(np.uint8)[..., : packed.shape[-1]] = packed
        return table

    @property
    def access(self) -> Access:
        return _BitAccess()

    @property
    def buffers(self) -> tuple[NDArray[Any], ...]:
        return (self.words,)

    @property
    def density(self) -> float:
        return int(np.bitwise_count(self.words).sum()) / max(1, self.size**self.words.ndim)

    def read(self, elements: tuple[int, ...]) -> bool:
        word, bit = divmod(elements[-1], WORD)
        return bool(self.words.item((*elements[:-1], word)) >> bit & 1)

    def to_numpy(self) -> NDArray[np.bool_]:
        require_memory(self.size**self.words.ndim, f"An array on {self.size:,} elements")
        bytes_ = self.words.view(np.uint8)
        return np.unpackbits(bytes_, axis=-1, count=self.size, bitorder="little").view(bool)

    def row(self, element: int) -> NDArray[np.intp]:
        return BitRows(self.size, self.words[element]).tuples()

    def restricted(self, elements: NDArray[np.intp]) -> "BitRows":
        return BitRows.of(self.to_numpy()[np.ix_(*[elements] * self.words.ndim)])


@dataclass(frozen=True)
class _ListAccess(Access):
    lists_rows = True

    @property
    def read_cost(self) -> float:
        return 15.0

    def members(self, table: Handle, row: Value) -> tuple[Value, Value]:
        emit = table.emit
        offsets = emit.at(table.array(0, INTEGER), row)
        start, end = emit.read(offsets, 0), emit.read(offsets, 1)
        return emit.at(table.array(1, RANK), start), emit.sub(end, start)

    def read(self, table: Handle, elements: list[Value]) -> Value:
        emit, (row, last) = table.emit, elements
        targets, length = self.members(table, row)
        place = emit.leading(length, lambda i: emit.less(emit.read_element(targets, i), last))
        found = emit.variable(emit.less(place, length))
        with emit.if_then(emit.load(found)):
            emit.store(emit.compare("=", emit.read_element(targets, place), last), found)
        return emit.load(found)


@dataclass(frozen=True, eq=False)
class Adjacency(Table):
    """A binary relation: x is related to `targets[offsets[x]:offsets[x + 1]]`, ascending."""

    offsets: NDArray[np.int64]
    targets: NDArray[np.int32]

    @classmethod
    def of(cls, size: int, pairs: ArrayLike) -> "Adjacency":
        array = np.asarray(pairs, dtype=np.int64).reshape(-1, 2)
        codes = array[:, 0] << 32
        codes |= array[:, 1]
        codes.sort()  # np.unique hashes, which is far slower
        codes = np.delete(codes, np.flatnonzero(codes[1:] == codes[:-1]))
        offsets = np.append(0, np.bincount(codes >> 32, minlength=size).cumsum())
        return cls(offsets.astype(np.int64), codes.astype(np.int32))

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    @property
    def access(self) -> Access:
        return _ListAccess()

    @property
    def buffers(self) -> tuple[NDArray[Any], ...]:
        return self.offsets, self.targets

    @property
    def density(self) -> float:
        return int(self.offsets[-1]) / max(1, self.size**2)

    def read(self, elements: tuple[int, ...]) -> bool:
        source, target = elements
        return target in self.row(source)

    def row(self, element: int) -> NDArray[np.intp]:
        return self.targets[self.offsets[element] : self.offsets[element + 1], None].astype(np.intp)

    def to_numpy(self) -> NDArray[np.bool_]:
        require_memory(self.size**2, f"An array on {self.size:,} elements")
        truth = np.zeros((self.size, self.size), bool)
        truth[tuple(self.tuples().T)] = True
        return truth

    def tuples(self) -> NDArray[np.intp]:
        sources = np.repeat(np.arange(self.size), np.diff(self.offsets))
        return np.column_stack([sources, self.targets[: len(sources)]])

    def restricted(self, elements: NDArray[np.intp]) -> "BitRows | Adjacency":
        position = np.full(self.size, -1)
        position[elements] = np.arange(len(elements))
        pairs = position[self.tuples()]
        return relation_of_tuples(len(elements), 2, pairs[(pairs >= 0).all(axis=1)])


def relation_of_tuples(size: int, arity: int, tuples: ArrayLike) -> BitRows | Adjacency:
    """The relation that holds of the given rows of elements, in the layout that suits it."""
    rows = np.asarray(tuples, dtype=np.int64).reshape(-1, arity)
    if arity == 2 and is_sparse(size, len(rows) / max(1, size**2)):
        return Adjacency.of(size, rows)
    table = BitRows.empty(size, arity)
    word, bit = np.divmod(rows[:, -1], WORD)
    np.bitwise_or.at(table.words, (*rows[:, :-1].T, word), np.uint64(1) << bit.astype(np.uint64))
    return table


def empty_table(symbol: Symbol, size: int) -> Dense | BitRows:
    """A zeroed table for a kernel to fill."""
    if symbol.sort is Sort.RELATION:
        return BitRows.empty(size, symbol.arity)
    return Dense.empty(size, symbol.arity, symbol.sort)


def table_of(symbol: Symbol, entries: ArrayLike) -> Dense | BitRows:
    """The table of `symbol` from an array with one axis for each argument."""
    return BitRows.of(entries) if symbol.sort is Sort.RELATION else Dense.of(entries, symbol.sort)


def table_bytes(symbol: Symbol, size: int) -> int:
    if symbol.sort is Sort.RELATION:
        return 8 * size ** (symbol.arity - 1) * words_for(size)
    return (8 if symbol.sort is Sort.VALUE else 4) * size**symbol.arity
