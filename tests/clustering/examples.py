"""Small data that several clustering tests share."""

import numpy as np
from scipy.spatial.distance import squareform

import limitlaw as ll

LINKAGES = ("single", "complete", "average")
FIVE = ll.distances(squareform([2, 1, 5, 6, 3, 7, 4, 4, 5, 1]), "ABCDE")
LINE = ll.points([0, 1, 2, 3], labels="abcd")


def blobs(seed=0, each=12, dimension=2):
    """Three tight groups far apart, in rows of `each`."""
    noise = np.random.default_rng(seed).normal(size=(3 * each, dimension))
    return noise + np.repeat([0, 20, 50], each)[:, None]


def as_sets(clusters):
    return {frozenset(cluster) for cluster in clusters}
