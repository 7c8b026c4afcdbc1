"""The distances that release 0.1.0 gave to points, to the last bit.

Its digests of data hashed them, and those digests seed the samples of `shuffle` and `subsample`
and name saved runs. Nothing else may use these.
"""

from dataclasses import replace

import numpy as np

from limitlaw.structures.layouts import Dense
from limitlaw.structures.points.metrics import metric_named
from limitlaw.structures.points.scaling import near_one, whitened
from limitlaw.structures.points.ties import grouped
from limitlaw.structures.signature import BOUND
from limitlaw.structures.structure import Structure
from limitlaw.structures.tolerance import ULP, Floats

#: Beyond this, they would take longer than most jobs do.
_LARGEST = 5000


def as_released(structure: Structure) -> Structure:
    """The structure with those distances, unless that release had none or they are too many."""
    rows, signature = structure.coordinates, structure.signature
    if rows is None or not signature.has_distances or not 1 < structure.size <= _LARGEST:
        return structure
    drawn = structure.tables["d"].access.stored and structure.tolerance is None
    if drawn or (matrix := _distances(rows, structure.metric or "")) is None:
        return structure
    d = replace(signature["d"], inexact=True, unbounded=bool(matrix.max() > BOUND))
    return replace(
        structure,
        signature=replace(signature, symbols=(d, *signature.symbols[1:])),
        tables={**structure.tables, "d": Dense(matrix)},
    )


def _distances(rows: Floats, metric: str) -> Floats | None:
    from scipy.spatial.distance import pdist, squareform

    size = len(rows)
    first, second = np.triu_indices(size, 1)
    if (p := metric_named(metric).power) is not None:
        exponent = np.frexp(np.ptp(rows, axis=0).max())[1]
        distances = np.ldexp(pdist(np.ldexp(rows, -exponent), "minkowski", p=p), exponent)
        moved = np.zeros_like(distances)
        for column in rows.T:
            gap, sizes = np.abs(column[first] - column[second]), np.abs(column)
            effect = gap > 0 if p < 2 else np.minimum(1, gap / np.where(distances, distances, 1))
            moved += effect * (sizes[first] + sizes[second])
        errors = ULP * (moved + (2 + rows.shape[1] / 2) * distances)
    elif metric == "correlation":
        scaled = near_one(rows, axis=1)
        centred = scaled - scaled.mean(axis=1, keepdims=True)
        lengths = np.linalg.norm(centred, axis=1)
        distances = pdist(centred / lengths[:, None], "sqeuclidean") / 2
        own = ULP * (2 * np.linalg.norm(scaled, axis=1) / lengths + rows.shape[1])
        errors = (own[first] + own[second]) * (np.sqrt(2 * distances) + (own[first] + own[second]))
    elif metric == "mahalanobis" and size > rows.shape[1]:
        white, error = whitened(rows)
        errors = error * (1 + (distances := pdist(white)))
    else:
        return None
    order, tied = np.argsort(distances), distances.copy()
    grouped(tied, errors, order)
    # It gave each group its least value.
    distances[order] = np.maximum.accumulate(
        distances[order] * (np.diff(tied[order], prepend=0) > 0)
    )
    return squareform(distances)
