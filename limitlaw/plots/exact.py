"""Exact probabilities as curves, and exact distributions as stems."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from limitlaw.errors import LimitlawError
from limitlaw.logic.counting.rows import CountRow
from limitlaw.logic.semantics.chance import numeric_term, value_at
from limitlaw.plots.canvas import literal
from limitlaw.plots.curves import scale_x, show_legend
from limitlaw.plots.limits import draw_derived

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_STEPS_IN_P, _LARGEST_DRAWN = 100, 1000


def draw_count(
    counted: Sequence[CountRow],
    is_numeric: bool,
    sentence: str,
    setting: str,
    curve: Callable[[int], float] | None,
    ax: "Axes",
) -> None:
    rows = [row for row in counted if row.given_probability != 0]
    if not rows and curve is None:
        raise LimitlawError("There is no size, and no formula in n alone, to plot.")
    names = rows[0].parameters if rows else ()
    swept = [name for name in names if len({r.parameters[name] for r in rows}) > 1]
    ax.set_ylabel("exact mean" if is_numeric else "exact probability")
    if curve is not None:
        draw_derived(ax, curve, 1, _LARGEST_DRAWN)
        ax.set(xscale="log", xlabel="n")
    elif any(_depends_on_p(row) for row in rows):
        _draw_against_p(rows, swept, ax)
    elif not swept and all(row.distribution is not None for row in rows):
        _draw_distributions(rows, ax)
    else:
        _draw_against(swept[0] if swept else "n", rows, swept, ax)
    if not is_numeric:
        ax.set_ylim(-0.03, 1.03)
    show_legend(ax)
    ax.set_title(f"{literal(sentence)}\n{literal(setting)}", fontsize="medium")


def _depends_on_p(row: CountRow) -> bool:
    chances = [
        row.probability,
        row.mean,
        *(outcome.probability for outcome in row.distribution or ()),
    ]
    return any(chance is not None and chance.free_symbols for chance in chances)


def _coordinates(row: CountRow, swept: list[str]) -> dict[str, str]:
    return {"n": str(row.n), **{name: str(row.parameters[name]) for name in swept}}


def _label(coordinates: Mapping[str, str]) -> str:
    return literal(", ".join(f"{name} = {value}" for name, value in coordinates.items()))


def _draw_against_p(rows: list[CountRow], swept: list[str], ax: "Axes") -> None:
    import sympy

    if others := {
        s for row in rows for s in (row.mean or row.probability or sympy.S.One).free_symbols
    } - {sympy.Symbol("p")}:
        raise LimitlawError(f"A plot needs a value for {others.pop()}.")
    # At 0 and 1 a condition may be impossible. Floats would cancel badly in these polynomials.
    grid = [sympy.Rational(2 * step + 1, 2 * _STEPS_IN_P) for step in range(_STEPS_IN_P)]
    for row in rows:
        exact = row.probability if row.mean is None else row.mean
        if exact is not None and not exact.is_infinite:
            heights = [float(exact.xreplace({sympy.Symbol("p"): p})) for p in grid]
            ax.plot(np.array(grid, float), heights, label=_label(_coordinates(row, swept)))
    ax.set(xlabel="p", xlim=(0, 1))


def _draw_against(name: str, rows: list[CountRow], swept: list[str], ax: "Axes") -> None:
    curves = defaultdict(list)
    for row in rows:
        coordinates = _coordinates(row, swept)
        place = value_at(numeric_term(coordinates.pop(name)), row.n)
        curves[_label(coordinates)].append((place, row.decimal))
    for label, points in curves.items():
        ax.plot(*np.array(sorted(points), float).T, marker="o", markersize=4, label=label)
    ax.set_xlabel(literal(name))
    scale_x([place for points in curves.values() for place, _ in points], ax)


def _draw_distributions(rows: list[CountRow], ax: "Axes") -> None:
    for row in rows:
        pairs = [(outcome.value, outcome.probability) for outcome in row.distribution or ()]
        values, chances = np.array(pairs, float).T
        (dots,) = ax.plot(values, chances, "o", markersize=4, label=f"n = {row.n}")
        ax.vlines(values, 0, chances, color=dots.get_color(), linewidth=1, alpha=0.6)
    ax.set(xlabel="value", ylabel="exact probability", ylim=(0, None))
