"""Ripser, made exact. Worker processes import this module, so it loads little else.

Ripser computes in float32 but only ever compares. So it is given the edges' ranks, and its answer
is mapped back: every birth and death is one of the given lengths, bit for bit.
"""

import math

import numpy as np
from numpy.typing import NDArray

#: Ripser packs a simplex's number and a signed 8-bit coefficient into one word.
LARGEST_FIELD, MOST_SIMPLICES = 127, 2**55 - 1

#: Positive float32 numbers are ordered as their bits are. Rank r > 0 is sent as the number whose
#: bits are r above those of the least normal one, which is exact far beyond the integers' 2^24.
_LEAST_NORMAL, _INFINITY = 0x0080_0000, 0x7F80_0000
MOST_EDGES = _INFINITY - _LEAST_NORMAL - 3


def ripser_bars(lengths: NDArray, max_dim: int, field: int, scale: float) -> list[NDArray]:
    """The bars from the edges' lengths, given in SciPy's condensed order."""
    from ripser import ripser
    from scipy.spatial.distance import squareform

    present = lengths <= scale
    values, ranks = np.unique(np.append(lengths[present], 0), return_inverse=True)
    codes = np.arange(_LEAST_NORMAL, _LEAST_NORMAL + len(values) + 1, dtype=np.int32)
    codes[0] = 0
    edges = np.full(len(lengths), codes[-1])
    edges[present] = codes[ranks[:-1]]
    matrix, threshold = squareform(edges.view(np.float32)), float(codes.view(np.float32)[-2])
    del present, ranks, edges, codes
    answer = ripser(matrix, maxdim=max_dim, thresh=threshold, coeff=field, distance_matrix=True)
    values = np.append(values, math.inf)
    diagrams = []
    for ends in answer["dgms"]:
        bits = ends.astype(np.float32).view(np.int32)
        bars = values[np.clip(bits - _LEAST_NORMAL, 0, len(values) - 1)]
        diagrams.append(bars[np.lexsort(bars.T[::-1])])
    return diagrams
