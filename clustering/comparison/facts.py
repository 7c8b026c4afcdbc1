"""A relational structure as colours: tuples of elements share one when the same facts hold."""

from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from limitlaw.runtime.stop import Stop
from limitlaw.structures.structure import Structure

#: Each relation as an array with an axis for each argument, in the order of their names.
Truths = list[NDArray[np.bool_]]
Colours = NDArray[np.int32]


def truths_of(structure: Structure) -> Truths:
    return [structure[name] for name in sorted(structure.signature.names)]


def facts_about(truths: Truths, k: int) -> Iterator[NDArray[np.bool_]]:
    """For each atom whose variables are exactly x1, ..., xk, where it holds."""
    for truth in truths:
        for places in product(range(k), repeat=truth.ndim):
            if len(set(places)) == k:
                yield np.einsum(truth, places, range(k))


def colours_of(facts: Iterable[NDArray[np.bool_]], shape: tuple[int, ...], stop: Stop) -> Colours:
    """Numbers from 0, equal exactly where all the facts agree."""
    colours, possible = np.zeros(shape, np.int32), 1
    for fact in facts:
        stop.check()
        if possible > 1 << 16:
            colours = _renumbered(colours, possible)
            possible = int(colours.max(initial=0)) + 1
        colours *= 2
        colours += fact
        possible *= 2
    return _renumbered(colours, possible)


def _renumbered(colours: Colours, possible: int) -> Colours:
    used = np.zeros(possible, bool)
    used[colours] = True
    return (np.cumsum(used, dtype=np.int32) - 1)[colours]
