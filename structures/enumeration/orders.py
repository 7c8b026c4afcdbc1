"""Structures whose elements stand in a linear order. The order numbers them, so each weighs 1."""

import math
from dataclasses import dataclass, replace

import numpy as np

from limitlaw.runtime.kernels import ARGUMENTS, CELL, SIZE, TRUE, Frame, Kernel, array_argument
from limitlaw.runtime.stop import Stop
from limitlaw.structures.enumeration.cases import Cases, Cursor, blank_report
from limitlaw.structures.enumeration.coins import Tosses
from limitlaw.structures.enumeration.edge_orders import advance, unrank
from limitlaw.structures.enumeration.listed import MOST_LISTED, Listed, ListedSpace
from limitlaw.structures.enumeration.spaces import EXACT_BITS, RigidSpace, Space, factorial_bits
from limitlaw.structures.layouts import table_of
from limitlaw.structures.signature import PERMUTATION, POSITION, Signature
from limitlaw.structures.structure import blank_structure

_NEXT = ARGUMENTS + 2


@dataclass(frozen=True)
class Permutations(RigidSpace):
    """In lexicographic order."""

    size: int

    @property
    def signature(self) -> Signature:
        return PERMUTATION

    @property
    def weight(self) -> int:
        return 1

    @property
    def count(self) -> int:
        return math.factorial(self.size)

    @property
    def labelled_bits(self) -> float:
        return factorial_bits(self.size)

    @property
    def case_bits(self) -> float:
        return self.labelled_bits

    def cursor(self, stop: Stop) -> Cursor:
        blank = blank_structure(self.signature, self.size)
        blank.tables["position"].buffers[0][:] = np.arange(self.size)
        move = _move.bind(self.size, stop, *blank.tables["value"].buffers, self.count, -1)
        return Cursor(blank, move, blank_report())


@Kernel
def _move(frame: Frame) -> int:
    """Arguments: the values, n!, and the case that would be next."""
    values, index = array_argument(frame, 0, frame[SIZE], np.int32), frame[CELL]
    if index == frame[_NEXT]:
        advance(values)
    else:
        for x in range(len(values)):
            values[x] = x
        unrank(values, 0, index, frame[ARGUMENTS + 1])
    frame[_NEXT] = index + 1
    return TRUE


@dataclass(frozen=True)
class OrderedSpace(ListedSpace):
    """Every labelled structure of another space, with element x at position x."""

    unordered: Space
    signature: Signature

    @property
    def coins(self) -> int:
        return self.unordered.coins

    @property
    def labelled_bits(self) -> float:
        return self.unordered.labelled_bits

    @property
    def case_bits(self) -> float:
        return self.labelled_bits

    @property
    def case_count(self) -> int | None:
        return 2**self.coins if 0 < self.coins <= EXACT_BITS else super().case_count

    def obstacle(self, distinct: bool) -> str | None:
        if self.coins:
            return super().obstacle(distinct)
        if self.labelled_bits > math.log2(MOST_LISTED):
            return f"would list more than {MOST_LISTED:,} labelled structures"
        return self.unordered.obstacle(True)

    def listing(self, stop: Stop) -> tuple[Cases, int]:
        labelled: Cases
        if self.coins:
            labelled = Tosses(self.signature, self.size, np.array([[0, 1]], np.int64), self.coins)
        else:
            labelled = _renumberings(self.unordered.cases(stop, distinct=True), stop)
        return _InOrder(labelled, self.size), labelled.count


def _renumberings(classes: Cases, stop: Stop) -> Listed:
    """Each labelled structure once: the closure of the cases under a swap and a rotation."""
    size, symbols, cursor = classes.size, classes.signature.symbols, classes.cursor(stop)
    members = [cursor.case(index) for index in range(classes.count)]
    # A structure is one row with all its entries, and a renumbering permutes the columns.
    rows = np.array(
        [np.concatenate([one[s.name].ravel() for s in symbols]) for one in members], np.int8
    )
    starts = np.cumsum([0, *(size**s.arity for s in symbols)])
    columns = [
        start + np.arange(size**s.arity).reshape((size,) * s.arity)
        for start, s in zip(starts, symbols, strict=False)
    ]
    generators = ([1, 0, *range(2, size)], [*range(1, size), 0]) if size > 1 else ()
    moves = [
        np.concatenate([table[np.ix_(*[order] * table.ndim)].ravel() for table in columns])
        for order in generators
    ]
    seen, found = set(map(bytes, rows)), [rows]
    while moves and len(rows):
        stop.check()
        moved = np.concatenate([rows[:, move] for move in moves])
        fresh = [row for row in dict.fromkeys(map(bytes, moved)) if row not in seen]
        seen.update(fresh)
        found.append(rows := np.frombuffer(b"".join(fresh), np.int8).reshape(-1, starts[-1]))
    rows = np.concatenate(found)
    tables = {s.name: rows[:, table] for s, table in zip(symbols, columns, strict=True)}
    return Listed(classes.signature, size, tables, np.ones(len(rows), np.int64))


@dataclass(frozen=True)
class _InOrder(Cases):
    labelled: Cases
    size: int

    @property
    def signature(self) -> Signature:
        return self.labelled.signature.extended(POSITION)

    @property
    def count(self) -> int:
        return self.labelled.count

    def cursor(self, stop: Stop) -> Cursor:
        cursor, position = self.labelled.cursor(stop), table_of(POSITION, np.arange(self.size))
        return replace(cursor, structure=cursor.structure.extended({POSITION: position}))
