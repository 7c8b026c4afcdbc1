"""Whether two structures are isomorphic, by NetworkX's VF2 on labelled digraphs.

An isomorphism keeps relations, text, and the order of all the entries on each scale.
"""

from collections import Counter, defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from limitlaw.errors import LimitlawError, TooLarge
from limitlaw.runtime.stop import Stop
from limitlaw.structures.signature import Sort
from limitlaw.structures.structure import Structure

if TYPE_CHECKING:
    import networkx as nx

MOST_FACTS = 2_000_000


def are_isomorphic(first: Structure, second: Structure, stop: Stop) -> bool:
    import networkx as nx

    if first.signature.outline != second.signature.outline:
        raise LimitlawError(
            f"One structure has {first.signature} and the other {second.signature}. "
            "Choose relations that both have, with using."
        )
    if first.size != second.size:
        return False
    graphs = [_as_digraph(first, stop), _as_digraph(second, stop)]
    if not _refine_alike(graphs, stop):
        return False
    one, other = graphs
    colours = [dict(graph.nodes(data="colour")) for graph in graphs]
    with_colour = {colour: node for node, colour in colours[1].items()}
    # Stable colours that are all different leave one map, and it keeps every edge.
    if len(with_colour) == len(other):
        return True

    def same(left: dict[str, Any], right: dict[str, Any]) -> bool:
        stop.check()
        return left == right

    return nx.is_isomorphic(one, other, node_match=same, edge_match=same)


def _entries(structure: Structure) -> dict[str, tuple[NDArray[np.intp], list[Any]]]:
    """For each symbol, the tuples that have an entry, and those entries; terms give ranks."""
    tables, symbols = structure.tables, structure.signature.symbols
    scales = defaultdict(list)
    for symbol in symbols:
        if symbol.sort in (Sort.RANK, Sort.VALUE):
            scales[symbol.scale].append(structure[symbol.name].ravel())
    _require_few(sum(entries.size for scale in scales.values() for entries in scale))
    ordered = {name: np.unique(np.concatenate(scale)) for name, scale in scales.items()}
    found = {}
    for symbol in symbols:
        if symbol.sort is Sort.RELATION:
            table = tables[symbol.name]
            _require_few(int(table.density * structure.size**symbol.arity))
            tuples = table.tuples()
            found[symbol.name] = tuples, [True] * len(tuples)
            continue
        entries = structure[symbol.name]
        if symbol.sort is not Sort.TEXT:
            entries = np.searchsorted(ordered[symbol.scale], entries)
        found[symbol.name] = np.argwhere(np.ones(entries.shape)), entries.ravel().tolist()
    return found


def _require_few(facts: int) -> None:
    if facts > MOST_FACTS:
        raise TooLarge(f"A structure has {facts:,} entries, and the limit here is {MOST_FACTS:,}.")


def _as_digraph(structure: Structure, stop: Stop) -> "nx.DiGraph":
    """Facts of one element colour it, of two colour an edge, and of more become nodes."""
    import networkx as nx

    nodes: dict[Any, tuple[Any, ...]] = dict.fromkeys(range(structure.size), ())
    edges: dict[tuple[Any, Any], tuple[Any, ...]] = defaultdict(tuple)
    for name, (tuples, entries) in sorted(_entries(structure).items()):
        for elements, entry in zip(map(tuple, tuples.tolist()), entries, strict=True):
            stop.check()
            if len(set(elements)) == 1:
                nodes[elements[0]] += ((name, entry),)
            elif len(elements) == 2:
                edges[elements] += ((name, entry),)
            else:
                nodes[name, elements] = ("fact", name, entry)
                for place, element in enumerate(elements):
                    edges[(name, elements), element] += (place,)
    graph = nx.DiGraph()
    graph.add_nodes_from((node, {"colour": colour}) for node, colour in nodes.items())
    graph.add_edges_from((*edge, {"colour": colour}) for edge, colour in edges.items())
    return graph


def _refine_alike(graphs: "list[nx.DiGraph]", stop: Stop) -> bool:
    """Split both graphs' colours by their neighbours' until stable; False if the graphs differ.

    Without this, VF2 can take exponential time on structures that are plainly different.
    """
    known = 0
    while True:
        numbers: dict[Any, int] = {}
        for graph in graphs:
            colours = dict(graph.nodes(data="colour"))
            for node, attributes in graph.nodes(data=True):
                stop.check()
                around = (
                    frozenset(Counter((e["colour"], colours[y]) for y, e in side.items()).items())
                    for side in (graph.succ[node], graph.pred[node])
                )
                attributes["colour"] = numbers.setdefault((colours[node], *around), len(numbers))
        one, other = (sorted(colour for _, colour in g.nodes(data="colour")) for g in graphs)
        if one != other or len(numbers) == known:
            return one == other
        known = len(numbers)
