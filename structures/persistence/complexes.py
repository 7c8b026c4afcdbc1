"""The Vietoris-Rips complex at one scale: the cliques of the graph d <= scale."""

import numpy as np
from numpy.typing import NDArray

from limitlaw.errors import TooLarge
from limitlaw.runtime.stop import Stop

MOST_SIMPLICES = 2_000_000

_BATCH_BITS = 1 << 22


def cliques(joined: NDArray[np.bool_], max_dim: int, stop: Stop) -> list[NDArray[np.intp]]:
    """The simplices of dimensions 0 to `max_dim`, as ascending rows in lexicographic order."""
    later, size = np.triu(joined, 1), len(joined)
    levels, total = [np.arange(size)[:, None]], size
    length = 1 + _BATCH_BITS // max(size, 1)
    for dim in range(1, max_dim + 1):
        found = [np.zeros((0, dim + 1), np.intp)]
        for start in range(0, len(levels[-1]), length):
            stop.check()
            faces = levels[-1][start : start + length]
            face, vertex = np.nonzero(later[faces].all(axis=1))
            if (total := total + len(face)) > MOST_SIMPLICES:
                raise TooLarge(
                    f"The complex has more than {MOST_SIMPLICES:,} simplices up to dimension "
                    f"{dim}. Use a smaller scale, a lower dimension or fewer points."
                )
            found.append(np.column_stack([faces[face], vertex]))
        levels.append(np.concatenate(found))
    return levels
