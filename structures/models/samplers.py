"""The native samplers. Each overwrites its tables with the structure that its key stands for."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

from limitlaw.runtime.kernels import (
    ARGUMENTS,
    CELL,
    FAILED,
    SIZE,
    STOP,
    STOPPED,
    TRUE,
    Frame,
    Kernel,
    array_argument,
    float_argument,
    is_set,
)
from limitlaw.runtime.randomness import (
    next_below,
    next_bits,
    next_uniform,
    state_of,
)
from limitlaw.structures.points.coordinates import norm_of_difference

_u64 = np.uint64
_TILE = 16
_BETWEEN_POLLS = 1 << 16


@njit
def fill_permutation(order: Any, key: Any, stop: int) -> bool:
    """A uniform order of 1, ..., len(order), by Fisher and Yates inside out. False if stopped."""
    state = state_of(key)
    for start in range(0, len(order), _BETWEEN_POLLS):
        if is_set(stop):
            return False
        for position in range(start, min(start + _BETWEEN_POLLS, len(order))):
            state, other = next_below(state, position + 1)
            order[_u64(position)] = order[other]
            order[other] = position + 1
    return True


@intrinsic
def _mirror_tile(_: Any, matrix: Any, top: Any, left: Any) -> Any:
    """Fill the whole tile at (top, left) from its mirror image, transposed in vector registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(matrix)(context, builder, arguments[0])
        size, (x, y) = builder.extract_value(array.shape, 1), arguments[1:]
        vector = ir.VectorType(context.get_data_type(matrix.dtype), _TILE)

        def address(row: Any, offset: int, column: Any) -> Any:
            index = builder.add(builder.mul(builder.add(row, row.type(offset)), size), column)
            return builder.bitcast(builder.gep(array.data, [index]), vector.as_pointer())

        rows = [builder.load(address(y, k, x), align=4) for k in range(_TILE)]
        # Swapping the off-diagonal quadrants at every scale is a transposition.
        for width in (8, 4, 2, 1):
            upper = [j + (_TILE - width) * bool(j & width) for j in range(_TILE)]
            lanes = ir.VectorType(ir.IntType(32), _TILE)
            masks = lanes(upper), lanes([j + width for j in upper])
            for k in (k for k in range(_TILE) if not k & width):
                pair = rows[k], rows[k + width]
                rows[k], rows[k + width] = (builder.shuffle_vector(*pair, mask) for mask in masks)
        for k, row in enumerate(rows):
            builder.store(row, address(x, k, y), align=4)

    return types.void(matrix, types.int64, types.int64), generate


@njit
def _mirror(matrix: Any, stop: int) -> int:
    """Copy the lower triangle to the upper, a tile at a time to stay in cache."""
    size = len(matrix)
    for top in range(0, size, _TILE):
        if is_set(stop):
            return STOPPED
        for left in range(top, size, _TILE):
            if top < left <= size - _TILE:
                _mirror_tile(matrix, top, left)
                continue
            for x in range(top, min(top + _TILE, size)):
                for y in range(max(left, x + 1), min(left + _TILE, size)):
                    matrix[_u64(x), _u64(y)] = matrix[_u64(y), _u64(x)]
    return TRUE


@Kernel
def edge_order(frame: Frame) -> int:
    size = frame[SIZE]
    entries = array_argument(frame, 0, size * size, np.int32)
    # The ranks are shuffled at the front of the table itself, then spread from the back.
    if not fill_permutation(entries[: size * (size - 1) // 2], frame[CELL], frame[STOP]):
        return STOPPED
    for x in range(size - 1, -1, -1):
        if is_set(frame[STOP]):
            return STOPPED
        packed, row = entries[x * (x - 1) // 2 :], entries[x * size :]
        for y in range(x):
            row[y] = packed[y]
        row[x] = 0
    return _mirror(entries.reshape(size, size), frame[STOP])


@Kernel
def iid_distances(frame: Frame) -> int:
    size, state = frame[SIZE], state_of(frame[CELL])
    matrix = array_argument(frame, 0, (size, size), np.float64)
    for x in range(size):
        if is_set(frame[STOP]):
            return STOPPED
        for y in range(x):
            state, matrix[x, y] = next_uniform(state)
    return _mirror(matrix, frame[STOP])


@Kernel
def coordinates(frame: Frame) -> int:
    """Arguments: the points, their dimension, and whether they are normal."""
    state = state_of(frame[CELL])
    entries = array_argument(frame, 0, frame[SIZE] * frame[ARGUMENTS + 1], np.float64)
    for position in range(len(entries)):
        state, value = next_uniform(state)
        if frame[ARGUMENTS + 2]:
            state, turn = next_uniform(state)
            value = np.sqrt(-2 * np.log(value)) * np.cos(2 * np.pi * turn)  # Box and Muller
        entries[position] = value
    return TRUE


@Kernel
def minkowski_distances(frame: Frame) -> int:
    """Arguments: the matrix, the points, their dimension, and the power."""
    size, dimension, p = frame[SIZE], frame[ARGUMENTS + 2], float_argument(frame, 3)
    matrix = array_argument(frame, 0, (size, size), np.float64)
    points = array_argument(frame, 1, (size, dimension), np.float64)
    columns = points.T.copy()
    for x in range(size):
        if is_set(frame[STOP]):
            return STOPPED
        row = matrix[x]
        if p != 1 and p != 2:
            for y in range(x):
                row[y] = matrix[y, x] = norm_of_difference(points[x], points[y], p)
            continue
        # Whole rows, an axis at a time, vectorise; both halves round alike.
        row[:] = 0
        for column in columns:
            here = column[x]
            for y in range(size):
                gap = column[y] - here
                row[y] += gap * gap if p == 2 else abs(gap)
        if p == 2:
            for y in range(size):
                row[y] = np.sqrt(row[y])
    return TRUE


@Kernel
def pairing(frame: Frame) -> int:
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


@njit
def _transpose(block: Any) -> None:
    """Transpose 64 words as a bit matrix, by swapping quadrants of halving width."""
    width, mask = 32, _u64(0xFFFFFFFF)
    while width:
        for start in range(0, 64, 2 * width):
            for k in range(start, start + width):
                moved = ((block[k] >> _u64(width)) ^ block[k + width]) & mask
                block[k] ^= moved << _u64(width)
                block[k + width] ^= moved
        width >>= 1
        mask ^= mask << _u64(width)


@Kernel
def coin_for_each_pair(frame: Frame) -> int:
    """Arguments: bit rows, p, and whether the coin orients the pair instead of joining it."""
    size, state, p = frame[SIZE], state_of(frame[CELL]), float_argument(frame, 1)
    words = (size + 63) // 64
    rows = array_argument(frame, 0, (size, words), np.uint64)
    block = array_argument(frame, 3, 64, np.uint64)
    flip = ~_u64(0) if frame[ARGUMENTS + 2] else _u64(0)
    for top in range(words):
        if is_set(frame[STOP]):
            return STOPPED
        height = min(64, size - 64 * top)
        for left in range(top + 1):
            block[:] = 0
            for k in range(height):
                state, bits = next_bits(state, p)
                below = (_u64(1) << _u64(k)) - _u64(1) if left == top else ~_u64(0)
                rows[64 * top + k, left] = bits & below
                block[k] = (bits ^ flip) & below
            _transpose(block)
            for k in range(height if left == top else 64):
                kept = rows[64 * left + k, top] if left == top else _u64(0)
                rows[64 * left + k, top] = kept | block[k]
    return TRUE


@Kernel
def sparse_graph(frame: Frame) -> int:
    """Arguments: offsets, targets, room for edges, how many fit, and p.

    Skips the geometric gaps between edges (Batagelj and Brandes, 2005), in O(n + edges).
    """
    size, state, room = frame[SIZE], state_of(frame[CELL]), frame[ARGUMENTS + 3]
    offsets = array_argument(frame, 0, size + 1, np.int64)
    targets = array_argument(frame, 1, 2 * room, np.int32)
    edges = array_argument(frame, 2, (room, 2), np.int32)
    p, pairs = float_argument(frame, 4), size * (size - 1) // 2
    log_absent = np.log1p(-p)
    offsets[:] = 0
    count, x, y = 0, 1, -1
    while p > 0:
        state, uniform = next_uniform(state)
        y += 1 + int(min(np.log(uniform) / log_absent, pairs))
        while y >= x and x < size:
            y -= x
            x += 1
        if x >= size:
            break
        if count == room:
            return FAILED
        if is_set(frame[STOP]):
            return STOPPED
        edges[count, 0], edges[count, 1] = x, y
        offsets[x] += 1
        offsets[y] += 1
        count += 1
    for x in range(size):
        offsets[x + 1] += offsets[x]
    # Filling each list from its end, last edge first, leaves it ascending.
    for edge in range(count - 1, -1, -1):
        if is_set(frame[STOP]):
            return STOPPED
        for side in range(2):
            offsets[edges[edge, side]] -= 1
            targets[offsets[edges[edge, side]]] = edges[edge, 1 - side]
    return TRUE


@Kernel
def coin_for_each_tuple(frame: Frame) -> int:
    """Arguments: bit rows, how many rows, p, and a number that sets this stream apart."""
    size, p = frame[SIZE], float_argument(frame, 2)
    state = state_of(frame[CELL] ^ frame[ARGUMENTS + 3])
    rows = array_argument(frame, 0, (frame[ARGUMENTS + 1], (size + 63) // 64), np.uint64)
    for row in rows:
        if is_set(frame[STOP]):
            return STOPPED
        for word in range(len(row)):
            state, row[word] = next_bits(state, p)
        if size % 64:
            row[-1] &= (_u64(1) << _u64(size % 64)) - _u64(1)
    return TRUE
