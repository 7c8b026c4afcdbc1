"""Filling a relation's table, in native code, from a kernel that answers for one tuple."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from limitlaw.structures.enumeration.canonical import (
    ARITY,
    ELEMENTS,
    WORD_ADDRESS,
    fact_table,
    last_element,
)
from limitlaw.structures.enumeration.census import words_at
from limitlaw.structures.kernels import ARGUMENTS, TRUE, Call, Frame, Kernel, array_argument, call
from limitlaw.structures.structure import Structure


@Kernel
def _tabulate(frame: Frame) -> int:
    facts = array_argument(frame, 0, (frame[ARGUMENTS + 1], frame[ARGUMENTS + 2]), np.int64)
    markers = array_argument(frame, 3, facts.shape[1] - ELEMENTS, np.int64)
    for fact in range(len(facts)):
        for place in range(facts[fact, ARITY]):
            words_at(markers[place], 1)[0] = 1 << facts[fact, ELEMENTS + place]
        status = call(frame[ARGUMENTS + 4], frame[ARGUMENTS + 5])
        if status > TRUE:
            return status
        word, bit = words_at(facts[fact, WORD_ADDRESS], 1), last_element(facts, fact)
        word[0] = word[0] & ~(1 << bit) | np.int64(status) << bit
    return TRUE


def tabulator(
    target: Structure, name: str, source: Structure, markers: Sequence[str], test: Call
) -> Call:
    """A kernel that overwrites the relation `name` of `target` with the answers of `test`.

    `test` reads the tuple from `markers`, unary relations of `source` that hold one element each.
    """
    facts = fact_table(target, [name])
    words = np.array([source.tables[marker].buffers[0].ctypes.data for marker in markers], np.int64)
    bound = _tabulate.bind(
        target.size, test.stop, facts, *facts.shape, words, test.address, test.frame
    )
    return replace(bound, owners=(bound.owners, target, test))
