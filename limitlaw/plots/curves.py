"""Estimates with their intervals against a size or a parameter, and histograms of values."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from limitlaw.plots.canvas import literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BINS, _MOST_IN_LEGEND = 40, 12
#: An end this many times as far as the estimate and its other end would flatten the plot.
_FAR = 5


class Point(NamedTuple):
    x: float
    #: NaN where there is only an interval.
    y: float
    #: Infinite where there is no bound.
    low: float
    high: float


def draw_curve(
    points: Sequence[Point],
    ax: "Axes",
    label: str | None = None,
    derived: Mapping[float, float] | None = None,
) -> None:
    """Points with their intervals, joined unless a derived curve runs through them all.

    An arrow stands for an end far off the scale.
    """
    x, y, low, high = np.array(sorted(points), float).reshape(-1, 4).T
    reach = np.array([y - low, high - y])
    nearer = np.nan_to_num(reach.min(axis=0), posinf=0)
    is_far = np.isinf(reach) | (reach > np.maximum(_FAR * (nearer + np.abs(y)), 1))
    reach[is_far] = 0
    style = "o" if derived and derived.keys() >= set(x) else "o-"
    drawn = ax.errorbar(
        x, y, np.nan_to_num(reach), fmt=style, ms=4, lw=1.2, label=label and literal(label)
    )
    colour, unknown = drawn[0].get_color(), np.isnan(y) & np.isfinite(high - low)
    if derived:
        _draw_derived(derived, colour, ax)
    if unknown.any():
        ax.vlines(x[unknown], low[unknown], high[unknown], colour, ":")
    arrow = {"arrowstyle": "<-", "color": colour, "shrinkA": 0, "shrinkB": 0}
    for side, row in np.argwhere(is_far):
        ax.margins(y=0.12)
        tip = (0, 22 if side else -22)
        ax.annotate("", (x[row], y[row]), tip, textcoords="offset points", arrowprops=arrow)


def _draw_derived(derived: Mapping[float, float], colour: str, ax: "Axes") -> None:
    band: dict[str, Any] = {"lw": 4, "alpha": 0.3, "zorder": 1, "ms": 14, "mew": 4}
    style = "_" if len(derived) == 1 else "-"
    ax.plot(*zip(*sorted(derived.items()), strict=True), style, color=colour, **band)
    if "derived" not in ax.get_legend_handles_labels()[1]:
        ax.plot([], [], color="0.3", label="derived", **band)


def scale_x(positions: Sequence[float], ax: "Axes") -> None:
    """Logarithmic when the positions spread by ratios, with whole ticks for whole numbers."""
    from matplotlib.ticker import AutoLocator, ScalarFormatter

    # An earlier result may be on these axes, and have fixed the ticks at its own positions.
    drawn = (container[0].get_xdata() for container in ax.containers if hasattr(container, "lines"))
    spots = sorted({*positions, *(float(x) for line in drawn for x in line)})
    is_wide = len(spots) > 2 and spots[0] > 0 and spots[-1] >= 20 * spots[0]
    if is_wide and spots[len(spots) // 2] - spots[0] < (spots[-1] - spots[0]) / 3:
        ax.set_xscale("log")
        _tick_at(spots, ax)
        return
    ax.set_xscale("linear")
    ax.xaxis.set_major_locator(AutoLocator())
    ax.xaxis.set_major_formatter(ScalarFormatter())
    if len(spots) <= 2:
        _tick_at(spots, ax)
    elif all(float(spot).is_integer() for spot in spots):
        ax.locator_params(axis="x", integer=True)


def _tick_at(spots: Sequence[float], ax: "Axes") -> None:
    """Label a few of the positions themselves, far enough apart to be read."""
    kept = list(spots[:1])
    for spot in spots[1:]:
        if len(spots) <= 2 or spot / kept[-1] >= (spots[-1] / spots[0]) ** 0.12:
            kept.append(spot)
    ax.set_xticks(kept, [f"{spot:,.10g}" for spot in kept])
    ax.set_xticks([], minor=True)


def draw_distances(
    points: Sequence[Point], limit: float, ax: "Axes", colour: str, label: str | None = None
) -> None:
    """Distances to `limit` on log-log axes. Where an interval holds it, only the bound shows."""
    ax.set(xscale="log", yscale="log")
    x, y, low, high = (
        np.array([p for p in points if p.x > 0 and not math.isnan(p.y)], float).reshape(-1, 4).T
    )
    near, far = np.sort(np.abs([low - limit, high - limit]), axis=0)
    apart, distance = (low > limit) | (high < limit), np.abs(y - limit)
    reach = np.array([distance - near, far - distance])[:, apart]
    reach[np.isinf(reach)] = np.nan
    ax.errorbar(
        x[apart], distance[apart], reach, fmt="o", ms=4, capsize=3, color=colour, label=label
    )
    _tick_at(sorted(set(x)), ax)
    if not apart.all():
        ax.plot(x[~apart], far[~apart], "v", color=colour, fillstyle="none")
        ax.set_xlabel("n (a triangle is only an upper bound)")


def show_legend(ax: "Axes") -> None:
    if 0 < len(ax.get_legend_handles_labels()[1]) <= _MOST_IN_LEGEND:
        ax.legend(fontsize=8)


def binned(
    times: Mapping[float, int], most: int = _MOST_BINS
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The samples in each of at most `most` equal bins, and the bins' edges.

    Counts lie on a lattice, so a bin is a whole number of its steps wide: other widths would
    show a comb that is not in the data.

    >>> [part.tolist() for part in binned({0: 5, 2: 1, 6: 3})]
    [[5.0, 1.0, 0.0, 3.0], [-1.0, 1.0, 3.0, 5.0, 7.0]]
    """
    values, counts = np.array(sorted(times.items()), float).T
    # Values that only rounding sets apart are not a step.
    least = 1e-9 * float(np.abs(values).max())
    gaps = np.diff(values)
    step = float(min(gaps[gaps > least], default=max(1.0, least)))
    steps = math.floor((values[-1] - values[0]) / step + 0.5) + 1
    each = math.ceil(steps / most)
    edges = values[0] + step * (each * np.arange(math.ceil(steps / each) + 1) - 0.5)
    return np.histogram(np.minimum(values, edges[-1]), edges, weights=counts)[0], edges


def draw_histogram(
    times: Mapping[float, int], ax: "Axes", label: str | None = None, *, density: bool = False
) -> None:
    """The share of samples in each bin. As a density, histograms with other bins compare."""
    counts, edges = binned(times)
    heights = counts / counts.sum() / (np.diff(edges) if density else 1)
    ax.bar(
        edges[:-1], heights, np.diff(edges), align="edge", alpha=0.6, label=label and literal(label)
    )
    ax.set_ylabel("density" if density else "share of samples")
    if all(float(value).is_integer() for value in times):
        ax.locator_params(axis="x", integer=True, min_n_ticks=1)
