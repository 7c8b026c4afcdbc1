"""`outliers`: by dendrogram, neighbours or DBSCAN, and how often random distances have one."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from limitlaw.api.cluster.arguments import (
    DEFAULT_SEED,
    checked_length,
    checked_method,
    elements_to_cluster,
    require_values,
)
from limitlaw.api.cluster.hierarchy import hierarchy_of
from limitlaw.api.cluster.methods import dbscan_of
from limitlaw.api.cluster.partition import among, listed
from limitlaw.api.inputs import as_question
from limitlaw.api.progress import progress_bar
from limitlaw.api.read import Source
from limitlaw.api.result import NOT_IN_JSON, Report, Result, data_summary, shown
from limitlaw.clustering.flat import density
from limitlaw.clustering.hierarchical.merging import LINKAGES
from limitlaw.clustering.labels import label_order, named
from limitlaw.errors import LimitlawError, Stopped, TooLarge, require_integer
from limitlaw.files.saving import Destination
from limitlaw.logic.sampling import tally
from limitlaw.logic.sampling.intervals import clopper_pearson
from limitlaw.logic.semantics.shortcuts import find_route
from limitlaw.plots.canvas import plotted
from limitlaw.plots.clusters import draw_clusters
from limitlaw.runtime.runner import Progress
from limitlaw.runtime.stop import Stop
from limitlaw.structures.models.edge_orders import IidDistances
from limitlaw.structures.structure import Structure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

OPTIONS = {
    **dict.fromkeys(LINKAGES, ("samples", "seed")),
    "neighbours": ("neighbours", "radius", "top"),
    "dbscan": ("radius", "min_points"),
}
#: Up to these sizes the exact chance takes about a second at most.
_LARGEST_COUNTED = {"single": 200, "complete": 8}
#: Sampling draws about this many distances in all, but between these numbers of samples.
_DISTANCES_DRAWN, _FEWEST_SAMPLES, _MOST_SAMPLES = 10**8, 10, 10_000


@dataclass(frozen=True)
class Chance:
    """How often `iid-distances` of the data's size has an outlier under the same linkage."""

    n: int
    evidence: str
    probability: float
    #: When sampled: the 95% Clopper-Pearson interval, and what it came from.
    low: float | None = None
    high: float | None = None
    samples: int | None = None
    successes: int | None = None
    seed: int | None = None

    @property
    def sentence(self) -> str:
        opening = f"Random distances (iid-distances, n = {self.n:,}) have such an outlier"
        if self.samples is None:
            return f"{opening} with probability {self.probability:.4g} (exact)."
        return (
            f"{opening} in {self.successes:,} of {self.samples:,} samples "
            f"(95% interval {self.low:.3g} to {self.high:.3g}, seed {self.seed})."
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Outliers(Result):
    method: str
    data: str
    #: By label; when ranked, the farthest first.
    outliers: tuple[str, ...]
    #: What makes an element an outlier, in words.
    rule: str
    #: The options that the method used.
    options: Mapping[str, float] = field(default_factory=dict)
    #: What `scores` measures, and its value for every label.
    score: str
    scores: Mapping[str, float]
    evidence: str = "exact"
    tie: str | None = None
    chance: Chance | None = None
    notes: tuple[str, ...] = ()
    stopped: str | None = None
    _plot: Callable[..., "Axes"] = field(repr=False, metadata=NOT_IN_JSON)

    def report(self) -> Report:
        facts = {"data": self.data, "evidence": self.evidence, "rule": self.rule}
        chance = self.chance.sentence if self.chance else None
        notes = [*filter(None, [self.tie, chance]), *self.notes]
        rows = [(label, self.scores[label]) for label in self.outliers]
        title = f"Outliers ({self.method}): {listed(self.outliers)}"
        return Report(title, facts, ("outlier", self.score) if rows else (), rows, notes)

    def _table(self) -> tuple[Sequence[str], Sequence[Sequence[object]]]:
        found = set(self.outliers)
        rows = [(label, label in found, score) for label, score in self.scores.items()]
        return ("label", "outlier", self.score), rows

    def plot(self, ax: "Axes | None" = None, path: Destination | None = None) -> "Axes":
        """The dendrogram or the points, with the outliers marked."""
        return self._plot(ax, path)


def outliers(
    data: Structure | Source,
    method: str,
    *,
    neighbours: int | None = None,
    radius: float | None = None,
    top: int | None = None,
    min_points: int | None = None,
    samples: int | None = None,
    seed: int | None = None,
    p: float | None = None,
    timeout: float | None = None,
    progress: bool | None = None,
    **reading: Any,
) -> Outliers:
    """The outliers of distances or points. An option that the method does not use is an error.

    - single, complete, average: those alone just below the dendrogram's root. `chance` says how
      often random distances have one: exactly where that is quick, and else from `samples` drawn
      with `seed` (0). With no samples it is left out.
    - neighbours: those with fewer than `neighbours` (1) others within `radius`. Without a radius,
      the `top` (one in twenty) by distance to that neighbour, with any tied to the last.
    - dbscan: the noise, for this `radius` and `min_points` (5).
    """
    options = {
        "neighbours": neighbours,
        "radius": radius,
        "top": top,
        "min_points": min_points,
        "samples": samples,
        "seed": seed,
    }
    method = checked_method(method, OPTIONS, **options)
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    with Stop(timeout) as stop, progress_bar(progress) as update:
        structure = elements_to_cluster(data, p, reading)
        if method not in LINKAGES:
            work: Any = _by_neighbours if method == "neighbours" else _by_dbscan
            return stop.run(partial(work, structure, stop, **given))
        samples = None if samples is None else require_integer("samples", samples, 0)
        seed = DEFAULT_SEED if seed is None else require_integer("The seed", seed, 0)
        found = stop.run(partial(_by_linkage, structure, method, stop))
        if samples == 0:
            return found
        try:
            chance = _chance(method, structure.size, samples, seed, stop, update)
        except (Stopped, TooLarge) as cause:
            why = f"stopped by {cause}." if isinstance(cause, Stopped) else cause
            note = f"There is no comparison with random distances: {why}"
            return replace(found, notes=(note,), stopped=stop.reason)
        return replace(found, chance=chance, stopped=stop.reason)


def _chance(
    method: str, size: int, samples: int | None, seed: int, stop: Stop, progress: Progress
) -> Chance:
    model = IidDistances()
    question = as_question(f"has_{method}_outlier", model.signature)
    route = find_route(question, model, size, "count")
    if route and route.shortcut.count and size <= _LARGEST_COUNTED[method]:
        return Chance(size, "exact", float(stop.run(partial(route.shortcut.count, size, stop))))
    if samples is None:
        drawn = {"single": 5 * size, "complete": 2 * size**1.5, "average": size**2 / 2}[method]
        samples = int(np.clip(_DISTANCES_DRAWN / drawn, _FEWEST_SAMPLES, _MOST_SAMPLES))
    seen = tally(question, model, size, samples=samples, seed=seed, stop=stop, progress=progress)
    if not seen.samples:
        raise Stopped(stop.reason)
    interval = clopper_pearson(seen.successes, seen.samples)
    share = seen.successes / seen.samples
    return Chance(size, "sampled", share, *interval, seen.samples, seen.successes, seed)


def _by_label(structure: Structure, scores: Any) -> dict[str, float]:
    return {structure.labels[x]: scores[x].item() for x in label_order(structure.labels)}


def _by_linkage(structure: Structure, method: str, stop: Stop) -> Outliers:
    hierarchy = hierarchy_of(structure, method, stop)
    root = f", at height {shown(hierarchy.heights[-1])}" if hierarchy.heights else ""
    return Outliers(
        method=method,
        data=hierarchy.data,
        outliers=hierarchy.outliers,
        rule=f"alone until the root of the dendrogram{root}",
        score="first merge",
        scores=_by_label(structure, hierarchy.tree.first_heights),
        tie=hierarchy.tie,
        _plot=hierarchy.plot,
    )


def _by_dbscan(structure: Structure, stop: Stop, **options: Any) -> Outliers:
    found = dbscan_of(structure, stop, **options)
    return Outliers(
        method="dbscan",
        data=found.data,
        outliers=found.noise,
        rule=f"not within {shown(found.radius)} of a core point, which has {found.min_points} "
        "elements that close, itself included",
        options={"radius": found.radius, "min_points": found.min_points},
        score="neighbours",
        scores=_by_label(structure, density.neighbour_counts(structure, found.radius)),
        _plot=found.plot,
    )


def _by_neighbours(
    structure: Structure,
    stop: Stop,
    neighbours: int = 1,
    radius: float | None = None,
    top: int | None = None,
) -> Outliers:
    k, size = require_integer("neighbours", neighbours, 1), structure.size
    if radius is not None:
        if top is not None:
            raise LimitlawError("--top is for ranking. Give it or --radius, not both.")
        radius = checked_length("radius", radius, "neighbours")
        require_values(structure, "A radius")
        counts = density.neighbour_counts(structure, radius)
        found, scores = named(structure.labels, counts < k), _by_label(structure, counts)
        rule = f"fewer than {k} other{'s' * (k > 1)} within {shown(radius)}"
        score, options = "neighbours", {"neighbours": k, "radius": radius}
    else:
        if k >= size:
            raise LimitlawError(f"--neighbours is {k:,}; to rank, it must be below n = {size:,}.")
        top = math.ceil(size / 20) if top is None else require_integer("top", top, 1)
        distances = _by_label(structure, density.neighbour_distances(structure, k, stop))
        scores = dict(sorted(distances.items(), key=lambda item: -item[1]))
        least = list(scores.values())[:top][-1]
        found = tuple(label for label in scores if scores[label] >= least)
        rule = f"the top {top:,} by distance to neighbour number {k}, and any tied with them"
        score, options = "distance", {"neighbours": k, "top": top}
    return Outliers(
        method="neighbours",
        data=data_summary(structure),
        outliers=found,
        rule=rule,
        options=options,
        score=score,
        scores=scores,
        _plot=partial(plotted, partial(_draw_marked, structure, found)),
    )


def _draw_marked(structure: Structure, found: tuple[str, ...], ax: "Axes") -> None:
    marked = among(structure.labels, found)
    draw_clusters(structure, np.zeros(structure.size, np.intp), ax, marked=marked)
    ax.set_title(f"neighbours: {len(found):,} outlier{'s' * (len(found) != 1)}")
