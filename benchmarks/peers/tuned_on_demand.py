"""Kernels tuned for one sentence each, on the same permutation as `edges on demand`.

Each takes the edges in order and keeps only what its sentence needs. Its arguments are the address
of the keys, n, and a block in which to decode edges.
"""

import numpy as np
from numba import njit

from limitlaw.runtime.randomness import key_of
from limitlaw.structures.lazy.permutation import BLOCK, KEYS, decode_block

tuned = njit(error_model="numpy")


def outcomes(kernel, size, stream, samples):
    """The kernel's answers on the first samples of a stream."""
    keys, block = np.empty(KEYS // 2, np.uint64), np.empty(2 * BLOCK, np.uint32)
    return _outcomes(kernel, size, stream, samples, keys, block)


@njit
def _outcomes(kernel, size, stream, samples, keys, block):
    found = np.empty(samples)
    for sample in range(samples):
        key = key_of(stream, sample)
        for index in range(len(keys)):
            keys[index] = key_of(key, index)
        found[sample] = kernel(np.int64(keys.ctypes.data), size, block)
    return found


@njit(forceinline=True, error_model="numpy")
def _decode(keys, size, block, first):
    """Put the ends of the edges from place `first` on in the two halves of the block."""
    width = size - 1 + (size & 1)
    row, column = divmod(first, width)
    for lane in range(BLOCK):
        wraps = column + lane >= width
        block[lane], block[BLOCK + lane] = column + lane - width * wraps, row + wraps
    decode_block(keys, size, np.int64(block.ctypes.data))


@tuned
def shortest_two_touch(keys, size, block):
    _decode(keys, size, block, 0)
    a, b, c, e = block[0], block[BLOCK], block[1], block[BLOCK + 1]
    return (a == c) | (a == e) | (b == c) | (b == e)


@tuned
def farthest_mutual(keys, size, block):
    """An edge joins a mutual pair when it is the first at both its ends."""
    _decode(keys, size, block, size * (size - 1) // 2 - BLOCK)
    a, b, seen, first = block[BLOCK - 1], block[-1], np.zeros(size, np.uint8), 0
    while not (seen[a] and seen[b]):
        _decode(keys, size, block, first)
        for lane in range(BLOCK):
            x, y = block[lane], block[BLOCK + lane]
            if ((x == a) | (x == b) | (y == a) | (y == b)) and not (seen[x] or seen[y]):
                return True
            seen[x] = seen[y] = 1
        first += BLOCK
    return False


@tuned
def mutual_share(keys, size, block):
    seen, unseen, mutual, first = np.zeros(size, np.uint8), size, 0, 0
    while unseen > 1:
        _decode(keys, size, block, first)
        for lane in range(BLOCK):
            x, y = block[lane], block[BLOCK + lane]
            mutual += 1 - (seen[x] | seen[y])
            unseen -= 2 - np.int64(seen[x]) - np.int64(seen[y])
            seen[x] = seen[y] = 1
        first += BLOCK
    return 2 * mutual / size


@tuned
def popular(keys, size, block):
    """It stops at the first element with four admirers, long before every nearest is known."""
    seen, admirers, unseen, first = np.zeros(size, np.uint8), np.zeros(size, np.uint8), size, 0
    while unseen:
        _decode(keys, size, block, first)
        for lane in range(BLOCK):
            x, y = block[lane], block[BLOCK + lane]
            admirers[y] += 1 - seen[x]
            admirers[x] += 1 - seen[y]
            if max(admirers[x], admirers[y]) == 4:
                return True
            unseen -= 2 - np.int64(seen[x]) - np.int64(seen[y])
            seen[x] = seen[y] = 1
        first += BLOCK
    return False


@tuned
def triangle_first(keys, size, block):
    """Add the edges one by one, until one closes a cycle of length 3 or 4."""
    lists, degree = np.empty((size, 16), np.uint32), np.zeros(size, np.uint8)
    for first in range(0, 2 * size, BLOCK):
        _decode(keys, size, block, first)
        for lane in range(BLOCK):
            a, b, triangle = block[lane], block[BLOCK + lane], False
            for i in range(degree[a] if degree[b] else 0):
                c = lists[a, i]
                for j in range(degree[c]):
                    triangle |= lists[c, j] == b
                    for k in range(degree[b]):
                        if lists[b, k] == lists[c, j]:
                            return False
            if triangle:
                return True
            lists[a, degree[a]], lists[b, degree[b]] = b, a
            degree[a] = min(15, degree[a] + 1)
            degree[b] = min(15, degree[b] + 1)
    return False
