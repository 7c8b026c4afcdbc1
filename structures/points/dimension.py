"""The dimension of the space that distances came from, where they show it."""

import numpy as np

from limitlaw.structures.signature import Sort
from limitlaw.structures.structure import Structure

_MOST_ELEMENTS = 1_000
#: Rounded entries make eigenvalues of either sign, up to about this share of the largest.
_ROUNDING = 5e-3


def dimension_of(structure: Structure) -> int | None:
    """That of the coordinates, or the rank that classical scaling finds in a Euclidean matrix.

    None for other matrices, and for one of full rank, which any higher dimension would fit too.
    """
    if structure.coordinates is not None:
        return structure.coordinates.shape[1]
    size = min(structure.size, _MOST_ELEMENTS)
    if size < 3 or structure.signature["d"].sort is not Sort.VALUE:
        return None
    distances = structure.restricted(range(size))["d"]
    squares = (distances / (distances.max() or 1)) ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    eigenvalues = np.linalg.eigvalsh(-centred / 2)
    noise = max(-eigenvalues[0], 1e-10 * eigenvalues[-1])
    rank = int(np.count_nonzero(eigenvalues > 3 * noise))
    return rank if 0 < rank < size - 1 and noise <= _ROUNDING * eigenvalues[-1] else None
