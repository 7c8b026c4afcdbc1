"""Each sentence as a numba kernel tuned for it alone: the stand-in for the limit.

They read the product's own tables, and may assume what the product may not: that there are no
ties, and that an edge order's ranks are 1, 2, 3, ...
"""

import numpy as np
from numba import carray, njit, types
from numba.cpython.unsafe.numbers import trailing_zeros

from limitlaw.runtime.kernels import pointer

u32, u64 = np.uint32, np.uint64
TOP = np.int32(2**31 - 1)
tuned = njit(error_model="numpy")
inlined = njit(forceinline=True)


def rounds_of(kernel, structures):
    """A function that runs the kernel on every structure, so many times, and gives the answers."""
    buffers = [[b for table in s.tables.values() for b in table.buffers] for s in structures]
    first, last = buffers[0][0], buffers[0][-1]
    addresses = np.array([[each[0].ctypes.data, each[-1].ctypes.data] for each in buffers])
    kinds = first.dtype.type, last.dtype.type
    return lambda rounds: _repeat(kernel, addresses, first.shape, last.shape, *kinds, rounds)


@njit
def _repeat(kernel, addresses, first_shape, last_shape, first_kind, last_kind, rounds):
    answers = np.zeros(len(addresses), types.int64)
    for _ in range(rounds):
        for position in range(len(addresses)):
            first = carray(pointer(addresses[position, 0]), first_shape, first_kind)
            last = carray(pointer(addresses[position, 1]), last_shape, last_kind)
            answers[position] += kernel(first, last)
    return answers > 0


@inlined
def _greatest(row):
    best = np.int32(-1)
    for i in range(len(row)):
        best = max(best, row[i])
    return best


@inlined
def _least(row):
    best = TOP
    for i in range(len(row)):
        best = min(best, row[i])
    return best


@inlined
def _position(row, value):
    """The value occurs once, so a sum finds it without a branch."""
    found = np.int32(0)
    for i in range(len(row)):
        found = np.int32(found + (np.int32(i) if row[i] == value else np.int32(0)))
    return found


@inlined
def _nearest(d, x):
    row, best = d[x], u32(TOP)
    for i in range(len(row)):
        best = min(best, u32(row[i] - 1))  # the diagonal's 0 wraps to the top
    return _position(row, np.int32(best + 1))


@tuned
def farthest_mutual(d, _):
    longest = len(d) * (len(d) - 1) // 2
    a = 1
    while _greatest(d[a, :a]) != longest:
        a += 1
    b = _position(d[a], np.int32(longest))
    return _nearest(d, _nearest(d, a)) == a or _nearest(d, _nearest(d, b)) == b


@tuned
def popular(d, _):
    admirers = np.zeros(len(d), np.int8)
    for y in range(len(d)):
        x = _nearest(d, y)
        admirers[x] += 1
        if admirers[x] == 4:
            return True
    return False


@inlined
def _shortest_edges(d, how_many):
    ends = np.zeros((how_many + 1, 2), np.int32)
    for x in range(len(d)):
        for start in range(0, x, 64):
            block = d[x, start : min(start + 64, x)]
            short = u64(0)
            for i in range(len(block)):
                short |= u64(block[i] <= how_many) << u64(i)
            while short:
                y = trailing_zeros(short)
                ends[block[y], 0], ends[block[y], 1] = x, start + y
                short &= short - u64(1)
    return ends


@tuned
def triangle_first(d, _):
    """Add the shortest edges one by one. A cycle of length 3 or 4 all but surely comes by 2n."""
    size = len(d)
    ends = _shortest_edges(d, 2 * size)
    lists, degree = np.empty((size, 32), np.int32), np.zeros(size, np.int32)
    marked = np.zeros(size, np.int32)
    for rank in range(1, 2 * size + 1):
        a, b = ends[rank]
        for i in range(degree[b]):
            marked[lists[b, i]] = rank
        triangle = False
        for i in range(degree[a]):
            c = lists[a, i]
            triangle |= marked[c] == rank
            for j in range(degree[c]):
                if marked[lists[c, j]] == rank:
                    return False
        if triangle:
            return True
        lists[a, degree[a]], lists[b, degree[b]] = b, a
        degree[a] += 1
        degree[b] += 1
    return False


@tuned
def mutual_pair(d, _):
    """Follow nearest neighbours until they turn back."""
    x, y = 0, _nearest(d, 0)
    for _step in range(len(d)):
        z = _nearest(d, y)
        if z == x:
            return True
        x, y = y, z
    return False


@tuned
def shortest_two_touch(d, _):
    x = 1
    while _least(d[x, :x]) != 1:
        x += 1
    y = _position(d[x], np.int32(1))
    return d[x, _position(d[x], np.int32(2))] == 2 or d[y, _position(d[y], np.int32(2))] == 2


@tuned
def meets_all(birth, death):
    last_birth, first_death = _greatest(birth), _least(death)
    for start in range(0, len(birth), 256):
        births, deaths, found = birth[start : start + 256], death[start : start + 256], False
        for i in range(len(births)):
            found |= (births[i] < first_death) & (deaths[i] > last_birth)
        if found:
            return True
    return False


@tuned
def no_nesting(birth, death):
    for x in range(len(birth)):
        for y in range(x):
            if (birth[x] < birth[y]) != (death[x] < death[y]):
                return False
    return True


@tuned
def none_isolated(birth, death):
    """Only a bar whose ends are consecutive can be isolated."""
    suspects = False
    for x in range(len(birth)):
        suspects |= death[x] - birth[x] == 1
    for x in range(len(birth) if suspects else 0):
        if death[x] - birth[x] == 1:
            y = 0
            while y < len(birth) and not (birth[y] < birth[x] < death[y]):
                y += 1
            if y == len(birth):
                return False
    return True


@tuned
def one_holds_all(birth, death):
    return death[_position(birth, np.int32(0))] == 2 * len(birth) - 1


@inlined
def _full_word(size, word):
    return ~u64(0) >> u64(max(0, 64 * (word + 1) - size))


@tuned
def diameter_two(E, _):
    """The union of x's row and its neighbours' rows must hold every vertex up to x."""
    size, words = E.shape
    union = np.empty(words, u64)
    for x in range(size):
        needed = x // 64 + 1
        union[:needed] = E[x, :needed]
        for word in range(words):
            bits = E[x, word]
            while bits:
                row = E[64 * word + np.int64(trailing_zeros(bits))]
                for k in range(needed):
                    union[k] |= row[k]
                bits &= bits - u64(1)
        for k in range(needed):
            if ~union[k] & _full_word(x, k) and 64 * k < x:
                return False
    return True


@tuned
def third_lacks(E, _):
    """Intersect the rows of x's and y's common neighbours until only x and y are left."""
    size, words = E.shape
    for x in range(size):
        for y in range(x):
            for k in range(words):
                left = _full_word(size, k)
                left &= ~((u64(x >> 6 == k) << u64(x & 63)) | (u64(y >> 6 == k) << u64(y & 63)))
                for word in range(words):
                    bits = E[x, word] & E[y, word]
                    while bits and left:
                        left &= E[u64(64 * word) + trailing_zeros(bits), k]
                        bits &= bits - u64(1)
                    if not left:
                        break
                if left:
                    return False
    return True


@tuned
def triangle_free(offsets, targets):
    for x in range(len(offsets) - 1):
        for i in range(offsets[x], offsets[x + 1] - 1):
            y = targets[u64(i)]
            if y > x:
                for j in range(offsets[y], offsets[y + 1]):
                    for k in range(i + 1, offsets[x + 1]):
                        if targets[u64(j)] == targets[u64(k)]:
                            return False
    return True


@tuned
def connected(offsets, targets):
    size = len(offsets) - 1
    for x in range(size):
        if offsets[x] == offsets[x + 1]:
            return False
    seen, queue = np.zeros(size, np.uint8), np.empty(size + 1, np.uint32)
    seen[0], queue[0], done, length = 1, 0, 0, 1
    while done < length < size:
        x = queue[done]
        done += 1
        for i in range(offsets[x], offsets[x + 1]):
            queue[length] = y = u32(targets[u64(i)])
            length += 1 - seen[y]
            seen[y] = 1
    return length == size
