"""Pictures of clusterings: dendrograms, and points coloured by cluster. Outliers are marked."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from limitlaw.clustering.hierarchical.dendrogram import Dendrogram
from limitlaw.clustering.labels import Elements
from limitlaw.clustering.projection import plane_view
from limitlaw.plots.canvas import literal
from limitlaw.structures.structure import Structure
from limitlaw.structures.tolerance import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: Red is kept for outliers, and grey for what belongs to no one cluster.
_COLOURS = (
    *("C0", "C1", "C2", "C4", "C5", "C9", "C8", "C6"),
    *("black", "gold", "navy", "limegreen", "magenta", "teal", "tan", "lightskyblue"),
)
_OUTLIER, _NEUTRAL = "C3", "0.45"
_MOST_LEAVES_NAMED, _MOST_POINTS_NAMED, _MOST_MARKED_NAMED = 60, 12, 5
_LONGEST_LABEL = 20
#: A tree with more leaves than the first shows only its top, with as many branches as the second.
_MOST_LEAVES, _BRANCHES = 150, 40


def _colours(assignment: Elements) -> list[str]:
    return [_NEUTRAL if number < 0 else _COLOURS[number % len(_COLOURS)] for number in assignment]


def draw_dendrogram(tree: Dendrogram, assignment: Elements, cut: float | None, ax: "Axes") -> None:
    """Branches take the colour of their cluster, and a dashed line shows the cut.

    The line is at the height `cut`, or without one halfway between the merges on either side.
    In a large tree, a triangle stands for each subtree below the top branches.
    """
    from matplotlib.collections import LineCollection, PolyCollection

    shown = tree.size if tree.size <= _MOST_LEAVES else _BRANCHES
    hidden, branch, colours = tree.size - shown, tree.assignment(shown), _colours(assignment)
    leaves, sizes = [x for x in tree.leaves() if branch[x] == x], np.bincount(branch)
    place, top, shade = np.zeros(tree.size), np.zeros(tree.size), list(colours)
    place[leaves] = range(shown)
    for (a, b), height in zip(tree.pairs[:hidden], tree.heights, strict=False):
        top[a], shade[a] = height, colours[a] if assignment[a] == assignment[b] else _NEUTRAL
    if folded := [x for x in leaves if sizes[x] > 1]:
        corners = [[(place[x] - 0.4, 0), (place[x] + 0.4, 0), (place[x], top[x])] for x in folded]
        ax.add_collection(PolyCollection(corners, color=[shade[x] for x in folded], alpha=0.5))
    marked = place[np.unique(branch[tree.is_outlier])]
    lines, shades = [], []
    for (a, b), height in zip(tree.pairs[hidden:], tree.heights[hidden:], strict=True):
        for x in (a, b):
            lines.append([(place[x], top[x]), (place[x], height), (place[[a, b]].mean(), height)])
            whole = colours[a] if assignment[a] == assignment[b] else _NEUTRAL
            shades.append(_OUTLIER if tree.is_outlier[x] and not top[x] else whole)
        place[a], top[a] = place[[a, b]].mean(), height
    width = float(np.clip(100 / shown, 0.7, 1.5))
    ax.add_collection(LineCollection(lines, colors=shades, linewidths=width))
    margin = max(0.5, shown / 50)
    ax.set(xlim=(-margin, shown - 1 + margin), ylim=(0, 1.15 * top.max() or 1), ylabel="height")
    if cut is None and 0 < (done := tree.size - len(set(assignment))) < tree.size - 1:
        cut = tree.heights[done - 1 : done + 1].mean()
    if cut is not None and cut <= ax.get_ylim()[1]:
        ax.axhline(cut, color="0.7", ls="--", lw=1, label="cut")
    if len(marked):
        ax.plot(marked, 0 * marked, "o", color=_OUTLIER, clip_on=False, zorder=3, label="outlier")
    if shown <= _MOST_LEAVES_NAMED:
        _name_leaves(tree, leaves, sizes, range(shown), ax)
    else:
        few = len(marked) <= _MOST_MARKED_NAMED
        _name_leaves(tree, leaves, sizes, marked.astype(int).tolist() if few else [], ax)
        ax.set_xlabel(f"{tree.size:,} elements")
    if hidden:
        ax.set_xlabel(f"{tree.size:,} elements; a triangle holds as many as it says")
    ax.spines[["top", "right"]].set_visible(False)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="upper right", ncols=2, frameon=False, fontsize=8)


def _name_leaves(
    tree: Dendrogram, leaves: list[int], sizes: Elements, places: Sequence[int], ax: "Axes"
) -> None:
    names = [
        literal(tree.labels[x], _LONGEST_LABEL) if sizes[x] == 1 else f"({sizes[x]:,})"
        for x in (leaves[place] for place in places)
    ]
    turn = 90 if sum(len(name) + 1 for name in names) > 45 else 0
    ax.set_xticks(
        places,
        names,
        rotation=turn,
        fontsize=9 if len(names) <= 25 else 7 if len(names) <= 40 else 6,
    )
    for place, text in zip(places, ax.get_xticklabels(), strict=True):
        if tree.is_outlier[leaves[place]]:
            text.set_color(_OUTLIER)


def draw_clusters(
    structure: Structure,
    assignment: Elements,
    ax: "Axes",
    *,
    strength: Floats | None = None,
    marked: NDArray[np.bool_] | None = None,
    meaning: str = "outlier",
) -> None:
    """Points by cluster, paler where `strength` is below 1. `marked` ones are red crosses."""
    from matplotlib.colors import to_rgba_array

    view, area = plane_view(structure), float(np.clip(4000 / structure.size, 3, 36))
    marked = np.zeros(structure.size, bool) if marked is None else marked
    shades = to_rgba_array(_colours(assignment), strength)
    x, y = view.places.T
    ax.scatter(x[~marked], y[~marked], s=area, c=shades[~marked], linewidths=0)
    if marked.any():
        ax.scatter(x[marked], y[marked], max(area, 20), _OUTLIER, marker="x", label=meaning)
        ax.legend(fontsize=8)
    is_small, few = structure.size <= _MOST_POINTS_NAMED, marked.sum() <= _MOST_MARKED_NAMED
    for i in np.flatnonzero(is_small | (marked & few)):
        label = literal(structure.labels[i], _LONGEST_LABEL)
        ax.annotate(label, (x[i], y[i]), (4, 4), textcoords="offset points", fontsize=7)
    ax.set(xlabel=view.axes[0], ylabel=view.axes[1])
    ax.set_aspect("equal", adjustable="datalim")
    ax.margins(0.08)
    if not view.axes[1]:
        ax.set_yticks([])
