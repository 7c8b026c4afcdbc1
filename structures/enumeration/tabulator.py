"""Filling a relation's table, in native code, from a list of the tuples that hold."""

import numpy as np
from numpy.typing import NDArray

from limitlaw.runtime.kernels import ARGUMENTS, SIZE, TRUE, Call, Frame, Kernel, array_argument
from limitlaw.runtime.stop import Stop
from limitlaw.structures.layouts import BitRows


@Kernel
def _tabulate(frame: Frame) -> int:
    words = array_argument(frame, 0, frame[ARGUMENTS + 1], np.int64)
    length, arity = array_argument(frame, 2, 1, np.int64)[0], frame[ARGUMENTS + 4]
    tuples = array_argument(frame, 3, (length, arity), np.int32)
    for word in range(len(words)):
        words[word] = 0
    for row in range(length):
        word = 0
        for place in range(arity - 1):
            word = word * frame[SIZE] + tuples[row, place]
        words[word] |= 1 << np.int64(tuples[row, arity - 1])
    return TRUE


def tabulator(
    table: BitRows, tuples: NDArray[np.int32], length: NDArray[np.int64], stop: Stop
) -> Call:
    """A kernel that makes `table`, on fewer than 64 elements, hold of `tuples[: length[0]]`."""
    words = table.words
    return _tabulate.bind(table.size, stop, words, words.size, length, tuples, tuples.shape[1])
