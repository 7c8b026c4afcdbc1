"""The tasks of `benchmarks.points`, by hand. They take the points to have no ties."""

import math

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

K = 10
SCIPY, SKLEARN, MST = "SciPy", "scikit-learn", "quitefastmst"


def libraries(task, dimension, every):
    """The fastest for the task, and with `every`, those that have always been slower too."""
    if task == "linkage":
        return (MST,)
    return ((SCIPY, SKLEARN) if dimension < 10 else (SKLEARN, SCIPY))[: 2 if every else 1]


def _searcher(rows):
    from sklearn.neighbors import NearestNeighbors

    return NearestNeighbors().fit(rows)


def _nearest(library, rows, k):
    if library == SCIPY:
        return [found[:, 1:] for found in KDTree(rows).query(rows, k + 1)]
    return _searcher(rows).kneighbors(n_neighbors=k)


def _pairs(library, rows, radius):
    """Each close pair once."""
    if library == SCIPY:
        return KDTree(rows).query_pairs(radius, output_type="ndarray").T
    first, second = _searcher(rows).radius_neighbors_graph(radius=radius).nonzero()
    return first[first < second], second[first < second]


def mutual_nearest(library, rows, radius):
    nearest = _nearest(library, rows, 1)[1][:, 0]
    return int((nearest[nearest] == np.arange(len(rows))).sum())


def mutual_knn(library, rows, radius):
    near, own = _nearest(library, rows, K)[1], np.arange(len(rows))[:, None]
    return sum(int((near[near[:, column]] == own).sum()) for column in range(K))


def pairs_within(library, rows, radius):
    return 2 * len(_pairs(library, rows, radius)[0])


def component(library, rows, radius):
    first, second = _pairs(library, rows, radius)
    graph = coo_array((np.ones(len(first), bool), (first, second)), (len(rows),) * 2)
    labels = connected_components(graph, directed=False)[1]
    return int((labels == labels[0]).sum())


def ranked_outliers(library, rows, radius):
    reach = _nearest(library, rows, K)[0][:, -1]
    return set(np.argsort(-reach)[: math.ceil(len(rows) / 20)].tolist())


def noise(library, rows, radius):
    first, second = _pairs(library, rows, radius)
    size = len(rows)
    core = np.bincount(first, minlength=size) + np.bincount(second, minlength=size) >= 4
    reached = core.copy()
    reached[first[core[second]]] = reached[second[core[first]]] = True
    return set(np.flatnonzero(~reached).tolist())


def linkage(library, rows, radius):
    import quitefastmst

    return round(math.fsum(quitefastmst.mst_euclid(rows)[0]), 5)
