"""A radial picture of a tree or a function: each component's trees hang outward from its cycle."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from limitlaw.structures.structure import Structure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_VERTICES, _MOST_EVENED = 50_000, 80
Places = dict[int, tuple[float, float]]


def as_tree_or_function(structure: Structure, name: str) -> Any:
    """A binary relation as a NetworkX graph if it is one of those, and not too large to draw."""
    import networkx as nx

    table, size = structure.tables[name], structure.size
    if size > _MOST_VERTICES or table.density * size > 2:
        return None
    symmetric = structure.signature[name].symmetric
    graph = nx.empty_graph(size, nx.Graph if symmetric else nx.DiGraph)
    graph.add_edges_from(table.tuples().tolist())
    fits = nx.is_tree(graph) if symmetric else all(out == 1 for _, out in graph.out_degree)
    return graph if fits else None


def radial_places(graph: Any) -> Places:
    """The components side by side in rows, the widest first."""
    import networkx as nx

    if graph.is_directed():
        cycles = (graph.subgraph(core) for core in nx.attracting_components(graph))
        centres = [[x for x, _ in nx.find_cycle(cycle)] for cycle in cycles]
    else:
        centres = [_middle(graph)]
    undirected = graph.to_undirected()
    parts = [np.array(_around(undirected, centre)) for centre in centres]
    parts = [_evened(undirected, part) if len(part) <= _MOST_EVENED else part for part in parts]
    parts.sort(key=lambda part: -np.ptp(part[:, 1:], axis=0).max())
    gap = max(1.0, np.ptp(parts[0][:, 1:]) / 20)
    width = 1.2 * math.sqrt(sum((np.ptp(part[:, 1:], axis=0) + gap).prod() for part in parts))
    places, left, top, bottom = Places(), 0.0, 0.0, 0.0
    for part in parts:
        spots = part[:, 1:] - (part[:, 1].min(), part[:, 2].max())
        if left > width:
            left, top = 0.0, bottom
        spots += (left, top)
        left, bottom = spots[:, 0].max() + gap, min(bottom, spots[:, 1].min() - gap)
        places.update(zip(part[:, 0].astype(int).tolist(), map(tuple, spots), strict=True))
    return places


def _evened(graph: Any, part: NDArray[np.float64]) -> NDArray[np.float64]:
    """A component's rows (vertex, x, y), moved until its edges are about 1 long."""
    import networkx as nx

    vertices = part[:, 0].astype(int).tolist()
    if len(vertices) < 3:
        return part
    # Springs would leave vertices on one line where they are, so they start a little off it.
    start = part[:, 1:] + np.random.default_rng(0).normal(0, 0.05, (len(part), 2))
    component = graph.subgraph(vertices)
    places = nx.kamada_kawai_layout(component, pos=dict(zip(vertices, start, strict=True)))
    unit = np.mean([math.dist(places[x], places[y]) for x, y in component.edges if x != y])
    return np.column_stack([vertices, [places[x] / unit for x in vertices]])


def _middle(tree: Any) -> list[int]:
    """The middle of a longest path."""
    import networkx as nx

    *_, end = nx.single_source_shortest_path_length(tree, 0)
    *_, other = nx.single_source_shortest_path_length(tree, end)
    path = nx.shortest_path(tree, end, other)
    return [path[len(path) // 2]]


def _around(graph: Any, centre: list[int]) -> list[tuple[int, float, float]]:
    """Each vertex with its place. A subtree has a wedge in proportion to its leaves."""
    order, children = list(centre), {x: list[int]() for x in centre}
    for x in order:
        children[x] = [y for y in graph[x] if y not in children]
        children.update((y, []) for y in children[x])
        order += children[x]
    leaves: dict[int, int] = {}
    for x in reversed(order):
        leaves[x] = max(1, sum(leaves[y] for y in children[x]))
    total = sum(leaves[x] for x in centre)
    radius = 0.0 if len(centre) == 1 else max(0.5, len(centre) / 6, total / 40)
    wedges: dict[int, tuple[int, float]] = {}
    _share_wedge(wedges, centre, leaves, 0, radius)
    found = []
    for x in order:
        start, distance = wedges[x]
        _share_wedge(wedges, children[x], leaves, start, distance + 1)
        angle = 2 * math.pi * (start + leaves[x] / 2) / total
        found.append((x, distance * math.cos(angle), distance * math.sin(angle)))
    return found


def _share_wedge(
    wedges: dict[int, tuple[int, float]],
    vertices: list[int],
    leaves: dict[int, int],
    start: int,
    distance: float,
) -> None:
    for x in vertices:
        wedges[x] = start, distance
        start += leaves[x]


def draw_large(graph: Any, places: Places, ax: "Axes") -> None:
    """Lines alone. A function's cycles stand out, and every other line leads towards one."""
    import networkx as nx
    from matplotlib.collections import LineCollection

    spots: NDArray[np.float64] = np.array([places[vertex] for vertex in range(len(graph))])
    edges = np.array(graph.edges)
    ax.add_collection(LineCollection(list(spots[edges]), linewidths=0.5))
    x, y = spots.T
    ax.scatter(x, y, s=min(8, 2500 / len(graph)), color="0.3", linewidths=0, zorder=2)
    if graph.is_directed():
        cyclic = list(set().union(*nx.attracting_components(graph)))
        on_cycle = edges[np.isin(edges[:, 0], cyclic)]
        ax.add_collection(LineCollection(list(spots[on_cycle]), colors="C3", zorder=3))
        ax.scatter(x[cyclic], y[cyclic], s=6, color="C3", zorder=3)
        ax.set_xlabel("The cycles are red, and every arrow leads towards one.")
    ax.set(xticks=[], yticks=[], frame_on=False)
