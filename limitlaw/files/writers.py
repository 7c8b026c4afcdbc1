"""A structure as the bytes of a file. Any form but JSON is read back before it is trusted."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from limitlaw.api.result import shown, spreadsheet_cell
from limitlaw.errors import LimitlawError, TooLarge
from limitlaw.files.cells import is_escaped
from limitlaw.files.delimited import NOTE
from limitlaw.files.diagrams import Diagrams
from limitlaw.files.graph_files import graph6_of, graphml_of
from limitlaw.files.readers import Wanted, parsed
from limitlaw.files.structure_file import FORMAT, json_of
from limitlaw.structures.layouts import Dense
from limitlaw.structures.signature import Sort, Symbol
from limitlaw.structures.structure import Structure

DELIMITERS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
SUFFIXES = (".json", *DELIMITERS, ".npy", ".graphml", ".g6")


def rendered(structure: Structure, suffix: str, comment: str | None = None) -> bytes:
    """The first form for this extension that reads back as the same structure."""
    if suffix == ".json":
        return json_of(structure.noted(comment) if comment else structure)
    if comment and suffix not in DELIMITERS:
        raise LimitlawError(f"A {suffix} file has no place for a comment. Save it as .csv.")
    lost = f"its kind, {structure.kind}"
    for content in _forms(structure, suffix, comment):
        try:
            back = parsed(content, suffix, Wanted())
            back = back.barcode(None) if isinstance(back, Diagrams) else back
        except TooLarge:
            raise
        except LimitlawError:
            lost = "its kind or its labels"
            continue
        if not (lost := difference(structure, back)):
            return content
    raise LimitlawError(f"A {suffix} file would lose {lost}. Save it as .json.")


def _forms(structure: Structure, suffix: str, comment: str | None) -> Iterator[bytes]:
    has_edges = "E" in structure.signature and structure.signature["E"].arity == 2
    if suffix in (".graphml", ".g6"):
        if has_edges and suffix == ".graphml":
            yield graphml_of(structure)
        elif structure.kind == "graph":
            yield graph6_of(structure)
    elif suffix == ".npy":
        if structure.kind in ("distances", "barcode"):
            file = io.BytesIO()
            points = structure.coordinates
            np.save(file, structure.to_numpy() if points is None else points)
            yield file.getvalue()
    elif structure.kind != "relations":
        delimiter = DELIMITERS[suffix]
        note = f"{NOTE}{shown(comment)}\n".encode() if comment else b""
        kind, detail = _declaration(structure)
        if detail in ("", "euclidean"):
            yield note + _delimited(_rows(structure, ""), delimiter)
        declaration = f"# limitlaw {FORMAT}: {kind} {detail}".strip() + "\n"
        yield declaration.encode() + note + _delimited(_rows(structure, "label"), delimiter)


def is_placed(structure: Structure) -> bool:
    """Whether these are the distances between points."""
    return structure.kind == "distances" and structure.coordinates is not None


def _declaration(structure: Structure) -> tuple[str, str]:
    if is_placed(structure):
        return "points", structure.metric or ""
    return structure.kind, "ranks" * (structure.signature.symbols[0].sort is Sort.RANK)


def _rows(structure: Structure, corner: str) -> Iterable[Sequence[object]]:
    labels = list(map(_escaped, structure.labels))
    if structure.kind in ("graph", "tournament"):
        return _edge_rows(structure, labels)
    if structure.kind == "barcode":
        header, body = ["birth", "death"], structure.to_numpy().tolist()
    elif structure.coordinates is None:
        entries = (row.tolist() for row in structure["d"])
        return chain(
            [[corner, *labels]], ([x, *row] for x, row in zip(labels, entries, strict=True))
        )
    else:
        header = [f"x{axis + 1}" for axis in range(structure.coordinates.shape[1])]
        body = structure.coordinates.tolist()
        for symbol in structure.signature.symbols:
            if symbol.sort is Sort.TEXT:
                header.append(symbol.name)
                body = [
                    [*row, _escaped(x)] for row, x in zip(body, structure[symbol.name], strict=True)
                ]
    if structure.names is None and len(header) > 1 and not corner:
        return [header, *body]
    return [["label", *header], *([x, *row] for x, row in zip(labels, body, strict=True))]


def _edge_rows(structure: Structure, labels: list[str]) -> Iterable[Sequence[object]]:
    table = structure.table("E")
    assert not isinstance(table, Dense)
    edges = table.tuples()
    header = ["winner", "loser"]
    if structure.kind == "graph":
        header, edges = ["source", "target"], edges[edges[:, 0] < edges[:, 1]]
    # Vertices are listed first unless the edges bring them all, and in their order.
    implied = list(dict.fromkeys(edges.ravel().tolist())) == list(range(structure.size))
    vertices = [] if implied else [[label, ""] for label in labels]
    return chain([header], vertices, ([labels[x], labels[y]] for x, y in edges.tolist()))


def _escaped(label: str) -> str:
    """A label that neither a spreadsheet nor our reader takes for anything else."""
    if is_escaped(label) or label.startswith(("#", "%", "`")) or label[:1].isspace():
        return f"'{label}"
    return str(spreadsheet_cell(label))


def _delimited(rows: Iterable[Sequence[object]], delimiter: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue().encode(errors="replace")


def difference(first: Structure, second: Structure) -> str:
    """What the first structure has that the second has otherwise; nothing if they are the same."""
    if first.kind != second.kind:
        return f"its kind, {first.kind}"
    if first.labels != second.labels:
        return "its labels"
    if first.signature.names != second.signature.names:
        return "some of its symbols, " + str(first.signature)
    if is_placed(first) != is_placed(second) or first.metric != second.metric:
        return "its coordinates or its metric"
    if first.tolerance is not None and second.tolerance is None:
        return "the tolerance of its computed values"
    for symbol, other in zip(first.signature.symbols, second.signature.symbols, strict=True):
        if symbol.sort is Sort.RANK and other.sort is not Sort.RANK:
            return f"that {symbol.name} has an order but no values"
        alike = (symbol.sort, bool(symbol.defect)) == (other.sort, bool(other.defect))
        if not (alike and _same_table(symbol, first, second)):
            return f"the exact table of {symbol.name}"
    return ""


def _same_table(symbol: Symbol, first: Structure, second: Structure) -> bool:
    one, other = first.tables[symbol.name], second.tables[symbol.name]
    if not isinstance(one, Dense) and not isinstance(other, Dense):
        return np.array_equal(one.tuples(), other.tuples())
    entries, others = first[symbol.name].ravel(), second[symbol.name].ravel()
    if np.array_equal(entries, others):
        return True
    if not (symbol.name == "d" and is_placed(first)):
        return False
    # Distances that are computed afresh may move in their last bits, but not in their order.
    before, after = (np.unique(table, return_inverse=True)[1] for table in (entries, others))
    return np.allclose(entries, others, rtol=1e-12, atol=0) and np.array_equal(before, after)
