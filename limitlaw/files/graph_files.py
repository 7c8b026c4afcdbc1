"""graph6 and GraphML, through NetworkX."""

import io
import re
import warnings
from typing import TYPE_CHECKING

from limitlaw.errors import LimitlawError
from limitlaw.files.cells import counted, listed
from limitlaw.files.columns import attached
from limitlaw.files.frames import sheet_of_columns
from limitlaw.files.source import LARGEST_GRAPH_FILE, SHRINK, require_size
from limitlaw.runtime.memory import require_memory
from limitlaw.structures import construct
from limitlaw.structures.signature import Sort
from limitlaw.structures.structure import Structure

if TYPE_CHECKING:
    import networkx as nx

GRAPH6_HEADER = ">>graph6<<"


def read_graph6(text: str) -> Structure:
    import networkx as nx

    require_size(len(text), LARGEST_GRAPH_FILE)
    codes = text.replace(GRAPH6_HEADER, "").split()
    if len(codes) != 1:
        raise LimitlawError(f"It has {counted(len(codes), 'graph')}; give a file with one.")
    if not re.fullmatch(r"[?-~]+", codes[0]):
        raise LimitlawError("This is not graph6, whose characters run from ? to ~.")
    # Each character but ? holds up to six edges.
    require_memory(1500 * (len(codes[0]) - codes[0].count("?")), "Reading it", SHRINK)
    try:
        graph = nx.from_graph6_bytes(codes[0].encode())
    except (nx.NetworkXError, IndexError):
        raise LimitlawError("This graph6 code is cut short, or too long for its size.") from None
    return construct.graph(graph).noted("Read as graph6.")


def read_graphml(content: bytes, kind: str | None) -> Structure:
    """A directed graph is a tournament if it can be, and otherwise the relation E."""
    import networkx as nx

    graph = _parsed_graphml(content)
    simple = nx.DiGraph(graph) if graph.is_directed() else nx.Graph(graph)
    if kind is None and simple.is_directed():
        kind = "tournament" if nx.is_tournament(simple) else "relations"
    if kind == "relations":
        structure = construct.relations({"E": simple})
    else:
        structure = (construct.tournament if kind == "tournament" else construct.graph)(simple)
    notes = [f"Read as {'directed ' * graph.is_directed()}GraphML."]
    if repeats := graph.number_of_edges() - simple.number_of_edges():
        notes.append(f"Left out {counted(repeats, 'parallel edge')}.")
    if unused := {name: None for *_, data in graph.edges(data=True) for name in data}:
        notes.append(f"Edge attributes left out: {listed(unused)}.")
    defaults = graph.graph.get("node_default", {})
    names = {name: None for _, data in graph.nodes(data=True) for name in data} | defaults
    if not names:
        return structure.noted(*notes)
    require_memory(200 * len(names) * len(graph), "Reading its attributes", SHRINK)
    sheet = sheet_of_columns(
        (name, [value for _, value in graph.nodes(data=name, default=defaults.get(name))])
        for name in names
    )
    return attached(structure.noted(*notes), sheet, range(sheet.width), range(sheet.height))


def _parsed_graphml(content: bytes) -> "nx.Graph":
    from networkx.readwrite.graphml import GraphMLReader

    require_size(len(content), LARGEST_GRAPH_FILE)
    require_memory(30 * len(content), "Reading it", SHRINK)
    if b"<!ENTITY" in content:
        raise LimitlawError("It declares XML entities, which GraphML has no use for. Remove them.")
    try:
        with warnings.catch_warnings(action="ignore"):
            graphs = list(GraphMLReader()(path=io.BytesIO(content)))
    except MemoryError:
        raise
    except Exception as error:  # NetworkX lets out whatever a malformed file runs into
        raise LimitlawError(f"This is not valid GraphML: {str(error)[:200]}.") from None
    if len(graphs) != 1:
        raise LimitlawError(
            f"It has {counted(len(graphs), 'graph')} in the GraphML namespace, not one."
        )
    if "None" in graphs[0] and b"None" not in content:
        raise LimitlawError("This is not valid GraphML: a node has no id, or an edge lacks an end.")
    return graphs[0]


def graph6_of(structure: Structure) -> bytes:
    import networkx as nx

    return nx.to_graph6_bytes(structure.to_networkx("E"), header=False)


def graphml_of(structure: Structure) -> bytes:
    import networkx as nx

    graph, file = structure.to_networkx("E"), io.BytesIO()
    for symbol in structure.signature.symbols:
        if symbol.arity == 1 and symbol.sort in (Sort.TEXT, Sort.VALUE):
            values = dict(zip(structure.labels, structure[symbol.name].tolist(), strict=True))
            nx.set_node_attributes(graph, values, symbol.name)
    nx.write_graphml_xml(graph, file)
    return file.getvalue()
