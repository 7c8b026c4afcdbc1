"""Sets of points that are hard on an index, in the layout that many points get."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np

import limitlaw as ll
from limitlaw.runtime.stop import Stop
from limitlaw.structures.points import coordinates


def on_demand(rows, metric="euclidean", labels=None):
    with patch.object(coordinates, "MOST_STORED", 1):
        return ll.points(rows, metric, labels)


def stored(structure):
    return replace(
        structure, tables={**structure.tables, "d": structure.tables["d"].materialised(Stop())}
    )


def grid(side, dimension=2):
    return np.indices((side,) * dimension).reshape(dimension, -1).T.astype(float)


def polygon(sides):
    angles = 2 * np.pi * np.arange(sides) / sides
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _clouds():
    rng = np.random.default_rng(0)
    return {
        "uniform": rng.random((150, 3)),
        "grid": rng.permutation(grid(12)),
        "decimals": (rng.integers(0, 14, (150, 2)) + 10001) / 10,
        "duplicates": rng.integers(0, 4, (150, 2)),
        "one point": np.ones((130, 2)),
        "sevenths": rng.permutation(grid(12) / 7),
        "polygon": polygon(140),
        "far clusters": rng.normal(size=(150, 2)) + 1e9 * rng.integers(0, 3, (150, 1)),
        "tiny beside huge": np.r_[rng.integers(0, 99, 140) * 1e-200, 1e200],
        "many axes": rng.normal(size=(300, 20)) + 50 * rng.integers(0, 3, (300, 1)),
        "bits": rng.integers(0, 2, (300, 12)) / 10 + 1000,
    }


CLOUDS = _clouds()
