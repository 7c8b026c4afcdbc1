"""A model's answers as a histogram, with the answer on the data marked."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from limitlaw.plots.canvas import literal
from limitlaw.plots.curves import draw_histogram

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_OBSERVED = "tab:red"
_MOST_NAMED = 30


def draw_null(
    ax: "Axes", times: Mapping[float, int], observed: bool | float, asked: str, title: str
) -> None:
    if isinstance(observed, bool):
        verdicts, samples = (False, True), sum(times.values())
        bars = ax.bar(
            [str(v).lower() + (" (observed)" if v == observed else "") for v in verdicts],
            [times[verdict] / samples for verdict in verdicts],
            color=[_OBSERVED if verdict == observed else "tab:blue" for verdict in verdicts],
        )
        ax.bar_label(bars, [f"{times[verdict]:,}" for verdict in verdicts])
        ax.set_ylabel("share of samples")
    else:
        draw_histogram({v: t for v, t in times.items() if math.isfinite(v)}, ax, "model")
        place = observed if math.isfinite(observed) else math.nan
        ax.axvline(place, ymax=0.87, color=_OBSERVED, label=f"observed: {observed:.6g}")
        ax.legend(loc="upper center", ncols=2, frameon=False)
    ax.margins(y=0.18)
    ax.set_xlabel(literal(asked))
    ax.set_title(literal(title), fontsize="medium")


def draw_p_values(ax: "Axes", rows: Sequence[tuple[str, float, float | None]], title: str) -> None:
    """A line for each name, with its raw and its adjusted p-value."""
    names, raw, adjusted = zip(*rows, strict=True)
    places = range(len(rows))
    ax.plot(raw, places, "o", fillstyle="none", ms=8, label="raw")
    if None not in adjusted:
        ax.plot(adjusted, places, "o", color=_OBSERVED, ms=4, label="adjusted")
    ax.axvline(0.05, color="0.6", linestyle=":", label="0.05")
    ax.set(xscale="log", xlabel="p-value", ylim=(len(rows) - 0.5, -0.5))
    if len(rows) <= _MOST_NAMED:
        ax.set_yticks(places, [literal(name, 28) for name in names], fontsize=8)
    ax.set_title(literal(title), fontsize="medium")
    ax.legend(fontsize=8)
