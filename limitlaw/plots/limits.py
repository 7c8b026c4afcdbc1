"""Probabilities against n, for `limit` and `discover`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from limitlaw.plots.canvas import literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from limitlaw.logic.asymptotics.trends import Reading
    from limitlaw.logic.asymptotics.verdict import Verdict

#: Wider intervals than this say nothing, and would only hide the others.
_WIDEST = 0.5


def draw_limit(ax: "Axes", verdict: "Verdict", sentence: str, model: str) -> None:
    if verdict.counts:
        exact = [float(value) for value in verdict.counts.values()]
        ax.plot(list(verdict.counts), exact, "s", color="black", markersize=4, label="exact")
    _draw_readings(ax, verdict.rows, "sampled, with 95% interval", "o")
    level = None if verdict.limit is None else verdict.limit == "1"
    if verdict.conjecture is not None:
        form, level = verdict.conjecture.form, verdict.conjecture.form.limit
        sizes = np.geomspace(verdict.conjecture.exact.start, verdict.rows[-1].n, 120)
        curve = [form.at(size) for size in sizes]
        ax.plot(sizes, curve, color="C1", zorder=1, label=literal(form, 40))
    if level is not None:
        label = f"{verdict.evidence} limit {verdict.limit}"
        ax.axhline(float(level), color="grey", linestyle="--", zorder=0, label=label)
    if verdict.likely_from is not None and verdict.likely_from < 1e100:
        label = f"axioms likely from n = {verdict.likely_from:,.10g}"
        ax.axvline(float(verdict.likely_from), color="grey", linestyle=":", label=label)
    trend = f", trend {verdict.trend}" if verdict.limit is None else ""
    _frame(ax, f"{literal(verdict.rest or sentence, 70)}\n{literal(model, 50)}{trend}")
    if ax.get_legend_handles_labels()[0]:
        ax.legend(fontsize="small")


def draw_findings(ax: "Axes", curves: Mapping[str, Sequence["Reading"]], model: str) -> None:
    for sentence, rows in curves.items():
        _draw_readings(ax, rows, literal(sentence, 90), "o-")
    _frame(ax, f"Sentences that stay between 0 and 1 on {literal(model, 40)}")
    if curves:
        ax.legend(fontsize="x-small", loc="upper center", bbox_to_anchor=(0.5, -0.15))


def _draw_readings(ax: "Axes", rows: Sequence["Reading"], label: str, style: str) -> None:
    shown = [(r.n, r.probability, r.low, r.high) for r in rows if r.high - r.low <= _WIDEST]
    if shown:
        n, p, low, high = np.array(shown).T
        ax.errorbar(n, p, [p - low, high - p], fmt=style, markersize=3, linewidth=1, label=label)


def _frame(ax: "Axes", title: str) -> None:
    ax.set(xscale="log", xlabel="n", ylabel="probability", ylim=(-0.04, 1.04))
    ax.set_title(title, fontsize="medium")
