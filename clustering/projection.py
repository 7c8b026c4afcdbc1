"""A view of points or distances in the plane, for plots."""

from dataclasses import dataclass

import numpy as np

from limitlaw.clustering.labels import label_order
from limitlaw.structures.structure import Structure
from limitlaw.structures.tolerance import Floats


@dataclass(frozen=True, eq=False)
class View:
    #: Two coordinates for each element.
    places: Floats
    axes: tuple[str, str]


def plane_view(structure: Structure) -> View:
    """Up to two coordinates as they are, more by PCA, and distances by classical scaling."""
    from sklearn.decomposition import PCA, KernelPCA

    rows, order = structure.coordinates, label_order(structure.labels)
    places = np.zeros((structure.size, 2))
    scale = float((structure["d"] if rows is None else np.ptp(rows, axis=0)).max())
    if rows is not None and rows.shape[1] <= 2:
        places[:, : rows.shape[1]] = rows
        return View(places, ("coordinate 1", "coordinate 2" if rows.shape[1] == 2 else ""))
    if scale == 0:
        return View(places, ("", ""))
    if rows is None:
        products = (structure["d"][np.ix_(order, order)] / scale) ** 2 / -2
        scaling = KernelPCA(2, kernel="precomputed", random_state=0)
        places[order] = scaling.fit_transform(products) * scale
        return View(places, ("principal coordinate 1", "principal coordinate 2"))
    components = PCA(2, svd_solver="full")
    places[order] = components.fit_transform(rows[order] / scale) * scale
    first, second = (f"{share:.1%} of variance" for share in components.explained_variance_ratio_)
    return View(places, (f"principal component 1 ({first})", f"principal component 2 ({second})"))
