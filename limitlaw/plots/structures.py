"""Pictures of structures: points, matrices, bars and graphs, at any size."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from limitlaw.plots.canvas import literal
from limitlaw.plots.networks import MOST_LABELLED, draw_network, label_points, short_labels
from limitlaw.structures.persistence.diagrams import DIM
from limitlaw.structures.points.metrics import GREAT_CIRCLE, TORUS
from limitlaw.structures.signature import PERMUTATION, POSITION, Sort
from limitlaw.structures.structure import Structure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: Up to this size, a matrix shows its entries.
_MOST_PRINTED = 12
#: Larger pictures are thinned to this many bars, dots, or cells a side.
_MOST_BARS, _MOST_DOTS, _MOST_CELLS = 2_000, 20_000, 500
_NONE = np.zeros(0, np.intp)


def draw_structure(structure: Structure, ax: "Axes") -> None:
    """Points as a scatter, distances as a matrix, a barcode as bars, relations as a graph."""
    signature = structure.signature
    is_ordered = POSITION in signature.symbols
    if structure.size == 0:
        ax.text(0.5, 0.5, "no elements", ha="center", va="center", transform=ax.transAxes)
        ax.set(xticks=[], yticks=[])
        return
    if signature.own == PERMUTATION.symbols:
        _draw_permutation(structure, ax)
        return
    if is_ordered:
        structure = structure.restricted(np.argsort(structure[POSITION.name]))
    if signature.has_bars:
        draw_bars(structure, ax, is_ordered)
    elif is_ordered and signature.own and all(s.arity == 1 for s in signature.own):
        _draw_word(structure, ax)
    elif not signature.has_distances:
        _draw_relations(structure, ax)
    elif (rows := structure.coordinates) is not None and rows.shape[1] <= 2:
        _draw_points(structure, rows, ax, is_ordered)
    elif rows is not None and rows.shape[1] == 3 and structure.metric == str(GREAT_CIRCLE):
        _draw_sphere(structure, rows, ax, is_ordered)
    else:
        _draw_distances(structure, ax)
    if is_ordered and not ax.get_xlabel() and structure.coordinates is None:
        ax.set_xlabel("in order of position")


def _spread(size: int, most: int) -> NDArray[np.intp]:
    """At most `most` positions below `size`, evenly spaced, the first and last among them."""
    return np.linspace(0, size - 1, min(size, most)).round().astype(np.intp)


def _draw_points(
    structure: Structure, rows: NDArray[np.float64], ax: "Axes", is_ordered: bool
) -> None:
    flat = rows.shape[1] == 1
    rows = rows % 1 if structure.metric == str(TORUS) else rows
    places = np.column_stack([rows, np.zeros(len(rows))]) if flat else rows
    colours = np.arange(len(rows)) if is_ordered else None
    x, y = places.T
    dots = ax.scatter(x, y, s=np.clip(3000 / len(rows), 2, 30), c=colours, linewidths=0)
    if is_ordered:
        ax.figure.colorbar(dots, ax=ax, label="position")
    if flat:
        ax.set_yticks([])
    else:
        ax.set_aspect("equal", adjustable="datalim")
    ax.margins(0.08)
    if structure.metric == str(TORUS):
        sides = ([0, 1], [0, 0]) if flat else ([0, 1, 1, 0, 0], [0, 0, 1, 1, 0])
        ax.plot(*sides, color="0.6", linestyle="--", linewidth=1, zorder=0)
        ax.set_xlabel("0 and 1 are the same place")
    label_points(structure, places, ax)


def _draw_sphere(
    structure: Structure, rows: NDArray[np.float64], ax: "Axes", is_ordered: bool
) -> None:
    """The sinusoidal map, which keeps areas, so that uniform points look uniform."""
    x, y, z = rows.T
    latitude = np.arctan2(z, np.hypot(x, y))
    places = np.column_stack([np.arctan2(y, x) * np.cos(latitude), latitude])
    _draw_points(structure, places, ax, is_ordered)
    along = np.linspace(-np.pi / 2, np.pi / 2)
    for longitude in np.linspace(-np.pi, np.pi, 7):
        ax.plot(longitude * np.cos(along), along, color="0.8", linewidth=0.8, zorder=0)
    ax.set(xticks=[], yticks=[], frame_on=False, xlabel="the sphere, in a map that keeps areas")


def _draw_permutation(structure: Structure, ax: "Axes") -> None:
    shown, edge = _spread(structure.size, _MOST_DOTS), structure.size - 0.5
    area = np.clip(3000 / len(shown), 0.5, 60)
    position, value = structure.to_numpy()[shown].T
    ax.scatter(position, value, s=area, linewidths=0, zorder=2)
    ax.axline((0, 0), slope=1, color="0.8", linewidth=1)  # the fixed points lie on it
    part = f", {len(shown):,} of {structure.size:,}" if len(shown) < structure.size else ""
    ax.set(xlim=(-0.5, edge), ylim=(-0.5, edge), xlabel=f"position{part}", ylabel="value")
    ax.set_aspect("equal")
    ax.locator_params(integer=True)


def _draw_word(structure: Structure, ax: "Axes") -> None:
    """A row for each unary relation. A cell is the share of its elements that have it."""
    names, size = [symbol.name for symbol in structure.signature.own], structure.size
    cells = np.arange(size) * min(size, _MOST_CELLS) // size
    shares = [np.bincount(cells, structure[name]) / np.bincount(cells) for name in names]
    extent = -0.5, size - 0.5, len(names) - 0.5, -0.5
    ax.imshow(shares, "Greys", vmin=0, vmax=1, extent=extent, interpolation="nearest")
    ax.set_aspect(min(size / 12, size / len(names)))
    ax.set_yticks(range(len(names)), list(map(literal, names)))
    ax.locator_params(axis="x", integer=True)
    ax.set_xlabel("position; black where it holds")


def _draw_distances(structure: Structure, ax: "Axes") -> None:
    shown = _spread(structure.size, _MOST_CELLS)
    entries = structure["d"][np.ix_(shown, shown)]
    ranked = structure.signature["d"].sort is Sort.RANK
    _draw_matrix(structure, entries, "rank of the edge" if ranked else "distance", "viridis", ax)
    if len(shown) < structure.size:
        ax.set_xlabel(f"{len(shown)} of {structure.size:,} elements, evenly spaced")
    if structure.size <= _MOST_PRINTED:
        for (x, y), entry in np.ndenumerate(entries):
            colour = "black" if entry > 0.55 * entries.max() else "white"
            text = f"{entry:.0f}" if 10 <= entry < 1e4 else f"{entry:.2g}"
            ax.text(y, x, text, ha="center", va="center", color=colour, fontsize=7)


def _draw_matrix(
    structure: Structure, entries: NDArray[Any], meaning: str | None, colours: str, ax: "Axes"
) -> None:
    edge = structure.size - 0.5
    image = ax.imshow(entries, colours, vmin=0, extent=(-0.5, edge, edge, -0.5))
    if meaning is not None:
        ax.figure.colorbar(image, ax=ax, label=meaning)
    else:
        image.set_clim(0, 1)
    if structure.size <= MOST_LABELLED:
        labels = short_labels(structure)
        turn = 90 if max(map(len, labels)) > 2 else 0
        ax.set_xticks(range(structure.size), labels, rotation=turn, fontsize=7)
        ax.set_yticks(range(structure.size), labels, fontsize=7)


def draw_bars(
    structure: Structure,
    ax: "Axes",
    is_ordered: bool = False,
    *,
    marked: NDArray[np.intp] = _NONE,
    meaning: str = "",
) -> NDArray[np.float64]:
    """`marked` bars are red, under that `meaning`. Returns where each bar ends, if it is drawn."""
    birth, death = structure["birth"], structure["death"]
    dims = structure["dim"] if DIM in structure.signature.symbols else np.zeros(structure.size)
    order = np.arange(structure.size) if is_ordered else np.lexsort((death, birth, dims))
    # The longest bars are what a reader looks for, so thinning never drops them.
    longest = np.argsort(birth[order] - death[order], kind="stable")[: _MOST_BARS // 20]
    kept = np.append(longest, np.flatnonzero(np.isin(order, marked[:_MOST_BARS])))
    shown = order[np.union1d(_spread(structure.size, _MOST_BARS), kept)]
    finite = np.append(birth[np.isfinite(birth)], death[np.isfinite(death)])
    first, last = (finite.min(), finite.max()) if len(finite) else (0, 0)
    before, beyond = np.array([first, last]) + np.array([-1, 1]) * (0.1 * (last - first) or 1)
    rows, endless = np.arange(len(shown)), np.isinf(death[shown])
    width = float(np.clip(150 / len(shown), 0.3, 5))
    ends, is_marked = np.minimum(death[shown], beyond), np.isin(shown, marked)
    starts = np.maximum(birth[shown], before)
    layers: list[Any] = [(~is_marked, "0.65" if meaning else "C0", width, None)]
    if dims.any() and not meaning:
        levels = np.unique(dims).astype(int)
        layers = [(dims[shown] == k, f"C{k}", width, f"$H_{{{k}}}$") for k in levels]
    if is_marked.any():
        layers.append((is_marked, "tab:red", max(width, min(2, 100 / is_marked.sum())), meaning))
    for part, colour, thickness, label in layers:
        ax.hlines(rows[part], starts[part], ends[part], colour, lw=thickness, label=label)
        ax.plot(ends[part & endless], rows[part & endless], ">", color=colour, ms=4 + width)
        if (early := part & np.isinf(birth[shown])).any():
            ax.plot(starts[early], rows[early], "<", color=colour, ms=4 + width)
    if dims.any() and not meaning:
        ax.legend(loc="lower left")
    ax.set_ylim(len(shown) - 0.5 + len(shown) / 50, -0.5 - len(shown) / 50)
    if structure.signature["birth"].sort is Sort.RANK:
        ax.set_xlabel("rank of the endpoint")
        ax.locator_params(axis="x", integer=True)
    else:
        ax.set_xlabel("birth to death" + (" (an arrow never dies)" if endless.any() else ""))
    if structure.size <= MOST_LABELLED:
        ax.set_yticks(rows, np.array(short_labels(structure))[shown], fontsize=8)
    else:
        part = f"{len(shown):,} of " if len(shown) < structure.size else ""
        ax.set(yticks=[], ylabel=f"{part}{structure.size:,} bars, by birth")
    if is_ordered:
        ax.set_ylabel(ax.get_ylabel().replace("birth", "position") or "by position")
    places = np.full((structure.size, 2), np.nan)
    places[shown] = np.column_stack([ends, rows])
    return places


def _draw_relations(structure: Structure, ax: "Axes") -> None:
    symbols = structure.signature.relations
    if (network := draw_network(structure, symbols, ax)) is not None:
        drawn = network.names
    else:
        drawn = [symbol.name for symbol in ([s for s in symbols if s.arity == 2] or symbols)[:1]]
        for name in drawn:
            _draw_truth_table(structure, name, ax)
    if omitted := [symbol.name for symbol in symbols if symbol.name not in drawn]:
        ax.set_xlabel(literal(f"Not drawn: {', '.join(omitted)}"))


def _draw_truth_table(structure: Structure, name: str, ax: "Axes") -> None:
    """A cell is the share of its tuples that hold, by their first and last elements."""
    size, table = structure.size, structure.tables[name]
    arity, cells = structure.signature[name].arity, min(size, _MOST_CELLS)
    cell_of = np.arange(size) * cells // size
    widths, starts = np.bincount(cell_of), np.searchsorted(cell_of, np.arange(cells))
    held = np.zeros((cells, cells))
    if arity == 2 and table.density < 1 / cells:
        np.add.at(held, tuple(cell_of[table.tuples()].T), 1)
    else:
        for x in range(size if arity > 1 else 1):
            last = (table.row(x) if arity > 1 else table.tuples())[:, -1]
            held[cell_of[x]] += np.bincount(cell_of[last], minlength=cells) / size ** max(
                0, arity - 2
            )
    if arity == 1:
        ax.stairs(held[0] / widths, np.append(starts, size) - 0.5, fill=True)
        ax.set_ylabel(literal(f"share of elements with {name}"))
        return
    exact = cells == size and arity == 2
    meaning = None if exact else literal(f"share of tuples with {name}")
    _draw_matrix(structure, held / np.outer(widths, widths), meaning, "Greys", ax)
    ax.set_ylabel(literal(f"{name}({'row, column' if arity == 2 else 'row, …, column'})"))
