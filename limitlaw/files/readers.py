"""From a file's bytes to a structure: find its format and its kind, and call their reader."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from limitlaw.errors import LimitlawError, TooLarge, suggestion
from limitlaw.files import diagrams, graph_files, matrices, pairs, recognition, triangles
from limitlaw.files.cells import Floats, Role, is_whole
from limitlaw.files.delimited import lines_of, sheet_of, with_decimals_settled
from limitlaw.files.diagrams import Diagrams
from limitlaw.files.npy import MAGIC, array_in
from limitlaw.files.point_tables import read_points
from limitlaw.files.sheet import Sheet
from limitlaw.files.source import decoded
from limitlaw.files.structure_file import FORMAT, read_json
from limitlaw.structures import construct
from limitlaw.structures.layouts import TOP_RANK, Dense
from limitlaw.structures.points import coordinates
from limitlaw.structures.points.coordinates import EUCLIDEAN, Metric
from limitlaw.structures.points.metrics import metric_named
from limitlaw.structures.signature import Sort, barcode_signature, distance_signature
from limitlaw.structures.structure import Structure

KINDS = ("distances", "points", "barcode", "graph", "tournament", "relations")
_KIND_OF_SUFFIX = {
    ".pers": "barcode",
    ".edgelist": "graph",
    ".edges": "graph",
    ".lower_distance_matrix": "distances",
}
_DECLARATION = re.compile(r"# limitlaw (\d{1,9}): (\w+)(?: (\S+))?")
# What NetworkX writes after each edge.
_EDGE_DATA = re.compile(r"([^{]+)([ \t,;])\{('.*)?\}\s*")
_CONVERT = "Load it with NetworkX, and give it to ll.graph or save it as GraphML."
#: Formats that would pass for tables: how each starts, and what to do with it.
_FOREIGN = {
    "Matrix Market": (r"%%MatrixMarket", "Load it with scipy.io.mmread."),
    "OFF": (r"n?OFF\s*\n\s*\d+ \d+ \d+", "Keep only its rows of coordinates."),
    "GML": (r"(Creator .*\s+)?(Version .*\s+)?graph\s+\[", _CONVERT),
    "DOT": (r"(strict )?(di)?graph .*\{\s*\n", _CONVERT),
    "Pajek": (r"(?i)\*(vertices|network)\s", _CONVERT),
}


@dataclass(frozen=True)
class Wanted:
    """What the user said of a file."""

    kind: str | None = None
    dim: int | None = None
    metric: str | Metric | None = None
    #: The kinds that the command can use, which settle a choice between readings.
    among: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.kind is not None and self.kind not in KINDS:
            raise LimitlawError(
                f"There is no kind {self.kind!r}; the kinds are {', '.join(KINDS)}."
                + suggestion(str(self.kind), KINDS)
            )

    @property
    def measure(self) -> Metric:
        return EUCLIDEAN if self.metric is None else metric_named(self.metric)

    def one_of(self, readings: list[str]) -> str:
        """The kind that was asked for, or that an option implies, or the only one that fits."""
        if self.kind is not None:
            return self.kind
        for kind, option in [("barcode", self.dim), ("points", self.metric)]:
            if option is not None and kind in readings:
                return kind
        readings = [kind for kind in readings if kind in self.among] or readings
        if len(readings) == 1:
            return readings[0]
        if not readings:
            raise LimitlawError(
                "It is neither rows of plain numbers, separated by commas, semicolons, tabs or "
                "spaces, nor an edge list. A table of properties is joined to data with --with."
            )
        raise LimitlawError(
            f"It can be read in more than one way. Say which: {_options(readings)}."
        )


def parsed(content: bytes, suffix: str, wanted: Wanted) -> Structure | Diagrams:
    """What a file holds. Diagrams still await the choice of a dimension."""
    if content.startswith(MAGIC) or suffix == ".npy":
        return _of_array(array_in(content), wanted)
    if suffix == ".graphml" or b"<graphml" in content[:1000]:
        return graph_files.read_graphml(content, wanted.kind)
    text = decoded(content)
    if suffix == ".json" or text.startswith('{"limitlaw"'):
        return read_json(text)
    if suffix in (".g6", ".graph6") or text.startswith(graph_files.GRAPH6_HEADER):
        return graph_files.read_graph6(text)
    _refuse_foreign(text[:1000], suffix)
    lines = lines_of(text)
    if declared := _DECLARATION.fullmatch(lines[0].strip(",;\t ")):
        return _of_declared(lines, declared, wanted)
    if any(line.startswith(diagrams.RIPSER_HEADING) for line in lines[:100]):
        return diagrams.diagrams_of_ripser(lines)
    if wanted.kind in (None, "distances") and (phylip := matrices.phylip_sheet(lines)):
        return of_sheet(phylip, replace(wanted, kind="distances"))
    kind = wanted.kind or _KIND_OF_SUFFIX.get(suffix)
    if first := _EDGE_DATA.fullmatch(lines[0]):
        ends = (found[1] if (found := _EDGE_DATA.fullmatch(line)) else line for line in lines)
        rows = ((at, line.split(first[2])) for at, line in enumerate(ends, 1) if line.strip())
        sheet = replace(Sheet.of(rows), delimiter=first[2]).noted("Edge attributes were left out.")
        return pairs.read_edge_list(sheet, "tournament" if kind == "tournament" else "graph")
    sheet = with_decimals_settled(sheet_of(lines))
    wanted = replace(wanted, kind=kind)
    if sheet.height == 1 and sheet.width > 2 and sheet.header is None and sheet.words.all():
        sheet = sheet.headed()
    return of_sheet(sheet, wanted) if sheet.height else _of_no_rows(sheet, wanted)


def _refuse_foreign(opening: str, suffix: str) -> None:
    if suffix == ".adjlist":
        raise LimitlawError(f"Adjacency lists cannot be read. {_CONVERT}")
    for name, (start, fix) in _FOREIGN.items():
        if re.match(start, opening):
            raise LimitlawError(f"{name} files cannot be read. {fix}")


def _of_no_rows(sheet: Sheet, wanted: Wanted) -> Structure | Diagrams:
    """Barcodes and edge lists are often empty. Other empty files are failed exports."""
    if sheet.header is None and (wanted.kind == "barcode" or {*wanted.among} == {"barcode"}):
        return Diagrams({None: np.zeros((0, 2))}, notes=("The file has no rows.",))
    if pairs.named_ends(sheet) or (sheet.having(Role.BIRTH) and sheet.having(Role.DEATH)):
        return of_sheet(sheet, wanted)
    raise LimitlawError("There are no rows of data in it.")


def of_sheet(sheet: Sheet, wanted: Wanted) -> Structure | Diagrams:
    readings = [] if wanted.kind else recognition.readings(sheet)
    if not wanted.kind and len(readings) != 1 and "graph" not in readings:
        sheet.require_rectangular()
    match kind := wanted.one_of(readings):
        case "distances":
            return _distances(sheet, insisted=wanted.kind is not None)
        case "points":
            return read_points(sheet, wanted.measure)
        case "barcode":
            return diagrams.diagrams_of_sheet(sheet)
        case "graph" | "tournament":
            return _edges(sheet, kind)
    raise LimitlawError("Relations are read from the .json files that --save and ll.save write.")


def _distances(sheet: Sheet, *, insisted: bool) -> Structure:
    if triangles.slope(sheet):
        return triangles.read_triangle(sheet, insisted=insisted)
    block = sheet.numbers[:, matrices.entry_columns(sheet)]
    try:
        if _is_long_list(sheet, block):
            other = "If it is an edge list, use --as graph."
            return pairs.read_long_list(sheet)
        labelled = matrices.names_its_rows(sheet) and sheet.wordy.any()
        other = "" if labelled else _other_readings(block)
        structure = matrices.read_square(sheet)
    except TooLarge:
        raise
    except LimitlawError as error:
        raise error if insisted else LimitlawError(f"{error} {other}".strip()) from None
    adjacency = not insisted and len(block) > 2 and _is_binary(block)
    return structure.noted(*["For an adjacency matrix, use --as graph."] * adjacency)


def _is_long_list(sheet: Sheet, block: Floats) -> bool:
    if matrices.names_its_rows(sheet):
        return False
    if pairs.named_ends(sheet) or (sheet.wordy.sum() > 1 and sheet.width > 2):
        return True
    columns = pairs.data_columns(sheet)
    if len(columns) != 3 or not is_whole(sheet.numbers[:, pairs.end_columns(sheet)]):
        return False
    return bool(sheet.having(Role.DISTANCE)) or not matrices.looks_like_matrix(block)


def _is_binary(block: Floats) -> bool:
    return bool(((block == 0) | (block == 1)).all())


def _other_readings(block: Floats) -> str:
    others = ["points"] + ["barcode"] * (block.shape[1] in (2, 3))
    if block.shape[1] == 2 or (_is_binary(block) and not block.diagonal().any()):
        others += ["graph", "tournament"]
    return f"If it is not a distance matrix, use {_options(others)}."


def _options(kinds: list[str]) -> str:
    return " or ".join(f"--as {kind}" for kind in kinds)


def _edges(sheet: Sheet, kind: str) -> Structure:
    block = sheet.numbers[:, matrices.entry_columns(sheet)]
    zero_diagonal = block.shape[0] == block.shape[1] and not block.diagonal().any()
    adjacency = zero_diagonal and (_is_binary(block) or len(block) > 2)
    if pairs.named_ends(sheet) or not (adjacency or matrices.names_its_rows(sheet)):
        if sheet.header is None and sheet.width > 3:
            sheet.require_rectangular()
            raise LimitlawError(
                "It is neither a square adjacency matrix nor an edge list, which has two labels "
                "and at most a weight in each row. A header can name the columns source and target."
            )
        return pairs.read_edge_list(sheet, kind)
    entries, labels, notes = matrices.square(sheet)
    build = construct.graph if kind == "graph" else construct.tournament
    return build(entries, labels).noted("Read as an adjacency matrix.", *sheet.notes, *notes)


def _of_declared(
    lines: list[str], declaration: re.Match[str], wanted: Wanted
) -> Structure | Diagrams:
    """A table whose first line says what it is, as in `# limitlaw 1: distances ranks`."""
    version, kind, detail = declaration.groups()
    if int(version) != FORMAT:
        raise LimitlawError(f"It is in format {version}, and this limitlaw reads format {FORMAT}.")
    sheet = sheet_of(lines, headed=True, titled=False)
    if sheet.header is None:
        raise LimitlawError("There is no header under its first line.")
    labels = range(sheet.width)[: 2 if kind in ("graph", "tournament") else 1]
    sheet = replace(sheet, categorical=frozenset(labels))
    metric = wanted.metric or (detail if kind == "points" else None)
    found = (
        matrices.read_square(sheet)
        if kind == "distances"
        else of_sheet(sheet, Wanted(kind, metric=metric))
    )
    if detail is None or kind == "points":
        return found
    if detail != "ranks" or kind not in ("distances", "barcode"):
        raise LimitlawError(f"Its first line has {kind} {detail}, which is not a known form.")
    return _ranked(found.barcode(None) if isinstance(found, Diagrams) else found)


def _ranked(structure: Structure) -> Structure:
    """The same order, without values."""
    entries = structure.to_numpy()
    if not is_whole(entries) or ((entries < 0) | (entries >= TOP_RANK)).any():
        raise LimitlawError(f"Ranks are whole numbers from 0 and below {TOP_RANK:,}.")
    signature = (barcode_signature if structure.kind == "barcode" else distance_signature)(
        Sort.RANK
    )
    tables = {name: Dense.of(structure[name], Sort.RANK) for name in signature.names}
    return replace(structure, signature=signature, tables=tables).noted("The entries are ranks.")


def _of_array(array: Floats, wanted: Wanted) -> Structure | Diagrams:
    note = "Read as a NumPy array."
    if array.ndim == 1:
        condensed = math.isqrt(1 + 8 * len(array)) ** 2 == 1 + 8 * len(array)
        readings = ["distances"] * condensed + ["points"]
    elif array.shape == (0, 0) or recognition.is_bare_matrix(array):
        readings = ["distances"]
    else:
        readings = recognition.bare_readings(array) if array.size else ["points", "barcode"]
    match kind := wanted.one_of(readings):
        case "distances":
            square = matrices.from_condensed(array) if array.ndim == 1 else array
            return construct.distances(square).noted(note)
        case "points":
            return coordinates.points(array, wanted.measure).noted(note)
        case "barcode":
            return replace(diagrams.diagrams_of_array(array), notes=(note,))
    sheet = Sheet.of((0, list(map(str, row))) for row in np.atleast_2d(array).tolist())
    return of_sheet(sheet.noted(note), Wanted(kind))
