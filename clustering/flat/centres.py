"""Clusters around centres: k-means, its silhouette, and fuzzy c-means.

Each keeps the best of several seeded starts, which is a local optimum and need not be global.
The points are taken in order of label, so the order of the rows changes nothing.
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from limitlaw.clustering.labels import Elements, label_order
from limitlaw.errors import LimitlawError
from limitlaw.runtime.stop import Stop
from limitlaw.structures.structure import Structure
from limitlaw.structures.tolerance import Floats

#: Fuzzy c-means ends when no membership moves by more than this, or after so many rounds.
SETTLED, MOST_ROUNDS = 1e-10, 5_000


@dataclass(frozen=True, eq=False)
class Fit:
    """Clusters are numbered in order of their first labels, and any empty ones last."""

    #: A row for each element and a column for each cluster. Each row sums to 1.
    memberships: Floats
    centres: Floats
    #: The sum of squared distances to centres, weighted by membership to the fuzzifier's power.
    objective: float
    converged: bool = True

    @property
    def assignment(self) -> Elements:
        return self.memberships.argmax(axis=1)


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points in order of label, moved to the origin and scaled so that no square overflows."""

    points: Floats
    order: Elements
    origin: Floats
    unit: float
    distinct: int

    @classmethod
    def of(cls, structure: Structure) -> "Cloud":
        assert structure.coordinates is not None
        order = label_order(structure.labels)
        rows = structure.coordinates[order]
        origin = np.median(rows, axis=0)
        unit = 2.0 ** int(np.frexp(np.ptp(rows, axis=0).max())[1])
        points = (rows - origin) / unit
        return cls(points, order, origin, unit, len(np.unique(points, axis=0)))

    def require_distinct(self, count: int) -> None:
        if count > self.distinct:
            raise LimitlawError(
                f"{count:,} clusters need as many distinct points, and the data has "
                f"{self.distinct:,}. Ask for fewer."
            )

    def restored(self, fit: Fit) -> Fit:
        """A fit of these points as a fit of the structure's rows."""
        columns = list(dict.fromkeys([*fit.assignment.tolist(), *range(len(fit.centres))]))
        memberships = fit.memberships[np.ix_(np.argsort(self.order), columns)]
        centres = fit.centres[columns] * self.unit + self.origin
        return Fit(memberships, centres, fit.objective * self.unit * self.unit, fit.converged)


def kmeans(cloud: Cloud, count: int, restarts: int, seed: int, stop: Stop) -> Fit:
    """Lloyd's algorithm from k-means++ starts."""
    fits = _lloyd_fits(cloud, count, restarts, seed, stop)
    return cloud.restored(min(fits, key=lambda fit: fit.objective))


def silhouette(structure: Structure, fit: Fit, stop: Stop) -> float:
    """Rousseeuw's mean silhouette width, for from 2 to n - 1 clusters."""
    from sklearn.metrics import silhouette_score

    stop.check()
    order = label_order(structure.labels)
    distances = structure["d"][np.ix_(order, order)]
    return float(silhouette_score(distances, fit.assignment[order], metric="precomputed"))


def _lloyd_fits(cloud: Cloud, count: int, restarts: int, seed: int, stop: Stop) -> Iterator[Fit]:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    cloud.require_distinct(count)
    generator = np.random.default_rng(seed)
    for _ in range(restarts):
        model = KMeans(count, n_init=1, tol=0, random_state=generator.integers(2**32))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            assignment = model.fit_predict(cloud.points)
        yield _polished(cloud.points, assignment, count, stop)


def _polished(points: Floats, assignment: Elements, count: int, stop: Stop) -> Fit:
    """Go on until each point is nearest its own centre and no cluster is empty.

    scikit-learn expands each squared distance, which loses close points beside far ones.
    """
    from scipy.spatial.distance import cdist

    for _ in range(MOST_ROUNDS):
        stop.check()
        memberships = (assignment[:, None] == np.arange(count)).astype(float)
        sizes = memberships.sum(axis=0)
        centres = memberships.T @ points / np.maximum(sizes, 1)[:, None]
        squares = cdist(points, centres, "sqeuclidean")
        own = squares[np.arange(len(points)), assignment]
        if not sizes.all():
            assignment[own.argmax()] = sizes.argmin()
        elif (moved := squares.min(axis=1) < own * (1 - 1e-12)).any():
            assignment[moved] = squares.argmin(axis=1)[moved]
        else:
            return Fit(memberships, centres, float(own.sum()))
    raise LimitlawError(
        f"Rounding keeps k-means from telling {count} clusters apart. Ask for fewer."
    )


def fuzzy_means(
    cloud: Cloud, count: int, fuzzifier: float, restarts: int, seed: int, stop: Stop
) -> Fit:
    """Bezdek's fuzzy c-means, started from the centres of each run of k-means."""
    starts = {fit.objective: fit.centres for fit in _lloyd_fits(cloud, count, restarts, seed, stop)}
    fits = (_fuzzy_from(cloud.points, centres, fuzzifier, stop) for centres in starts.values())
    return cloud.restored(min(fits, key=lambda fit: fit.objective))


def _fuzzy_from(points: Floats, centres: Floats, fuzzifier: float, stop: Stop) -> Fit:
    """Works in logarithms, since the powers under- or overflow for a fuzzifier far from 2."""
    from scipy.spatial.distance import cdist
    from scipy.special import log_softmax, softmax

    memberships, rounds = np.zeros((len(points), len(centres))), 0
    while True:
        stop.check()
        squares, previous, rounds = cdist(points, centres, "sqeuclidean"), memberships, rounds + 1
        # A point that lies at a centre belongs to no other.
        at_centre = squares == 0
        pulls = np.log(np.where(at_centre, 1, squares)) / (1 - fuzzifier)
        pulls[at_centre.any(axis=1, keepdims=True) & ~at_centre] = -np.inf
        logs = log_softmax(pulls, axis=1)
        memberships = np.exp(logs)
        converged = bool(np.abs(memberships - previous).max() <= SETTLED)
        if converged or rounds == MOST_ROUNDS:
            objective = float((memberships**fuzzifier * squares).sum())
            return Fit(memberships, centres, objective, converged)
        centres = softmax(fuzzifier * logs, axis=0).T @ points
