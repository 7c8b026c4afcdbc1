"""Reading structures and tables from files, and saving them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

from numpy.typing import ArrayLike

from limitlaw.errors import LimitlawError
from limitlaw.files.cells import Floats, listed
from limitlaw.files.columns import attached, joined
from limitlaw.files.delimited import lines_of, sheet_of, with_decimals_settled
from limitlaw.files.diagrams import Diagrams
from limitlaw.files.frames import is_frame, sheet_of_frame, sheet_of_mapping
from limitlaw.files.readers import Wanted, parsed
from limitlaw.files.reading import Reading
from limitlaw.files.saving import Destination, replacing, require_writable
from limitlaw.files.source import Source, decoded, naming, read_bytes, suffix_of
from limitlaw.files.writers import SUFFIXES, is_placed, rendered
from limitlaw.structures import construct
from limitlaw.structures.persistence.diagrams import require_distances
from limitlaw.structures.points import coordinates
from limitlaw.structures.signature import Sort
from limitlaw.structures.structure import Structure


def read(path: Source, kind: str | None = None, **reading: Any) -> Structure:
    """The structure in a file. Its `notes` say how the file was read.

    `kind` is distances, points, barcode, graph or tournament; it is needed only when more than one
    reading fits. `dim` chooses among a barcode file's dimensions, and `metric` measures points.
    """
    _require_path(path)
    return as_structure(path, Reading.of({**reading, "kind": kind}))


def _read(path: Source, wanted: Wanted) -> Structure:
    _require_path(path)
    with naming(path):
        found = parsed(read_bytes(path), suffix_of(path), wanted)
        structure = found.barcode(wanted.dim) if isinstance(found, Diagrams) else found
        return _as_wanted(structure, wanted)


def as_structure(data: Structure | Source, reading: Reading) -> Structure:
    """The structure in a file, or a structure itself, whose points a metric measures afresh."""
    wanted = Wanted(reading.kind, reading.dim, reading.metric, reading.among)
    structure = _as_wanted(data, wanted) if isinstance(data, Structure) else _read(data, wanted)
    return structure if reading.table is None else with_columns(structure, reading.table)


def as_distances(data: Structure | Source, purpose: str, options: Mapping[str, Any]) -> Structure:
    structure = as_structure(data, Reading.of(options, among=("distances", "points")))
    require_distances(structure.signature, purpose)
    return structure


def _require_path(path: object) -> None:
    if not isinstance(path, str | PathLike):
        raise LimitlawError(
            f"Data is a structure or a file's path, and this is of type {type(path).__name__}. "
            "Make a structure with ll.distances, ll.points, ll.barcode or ll.graph, "
            "or take one from a result of ll.persistence with .structure(dim)."
        )


def _as_wanted(structure: Structure, wanted: Wanted) -> Structure:
    """The structure, once it is seen to be what the options speak of."""
    placed = is_placed(structure)
    if wanted.kind not in (None, structure.kind, "points" if placed else None):
        raise LimitlawError(f"Its kind is {structure.kind}, so it cannot be read as {wanted.kind}.")
    if wanted.dim is not None and structure.kind != "barcode":
        raise LimitlawError(f"--dim chooses among bars, and the kind here is {structure.kind}.")
    if wanted.metric is None or str(wanted.measure) == structure.metric:
        return structure
    if structure.coordinates is None or not placed:
        raise LimitlawError(f"--metric measures points, and the kind here is {structure.kind}.")
    measured = coordinates.points(structure.coordinates, wanted.measure, structure.names)
    columns = {symbol: structure.tables[symbol.name] for symbol in structure.signature.symbols[1:]}
    return replace(measured.extended(columns), notes=structure.notes)


def read_diagrams(path: Source) -> dict[int | None, Floats]:
    """A barcode file's (birth, death) rows by dimension, or under None if it gives none."""
    _require_path(path)
    wanted = Wanted("barcode")
    with naming(path):
        found = parsed(read_bytes(path), suffix_of(path), wanted)
        if isinstance(found, Diagrams):
            return dict(found.bars)
        if _as_wanted(found, wanted).signature["birth"].sort is Sort.RANK:
            raise LimitlawError("Its bars have an order but no values, so they make no diagram.")
        return {None: found.to_numpy()}


def with_columns(structure: Structure, table: Source | Mapping[str, Any] | Any) -> Structure:
    """The structure with a table's columns as terms, such as `site(x)`, joined by label.

    `table` is a path, a DataFrame, or a mapping from each column's name to its values: a list in
    the order of the elements, or a mapping from labels.
    """
    if isinstance(table, Mapping):
        sheet = sheet_of_mapping(table, structure.labels)
        return attached(structure, sheet, range(1, sheet.width), range(sheet.height))
    if is_frame(table):
        return joined(structure, sheet_of_frame(table, keyed=True))
    if not isinstance(table, str | PathLike):
        raise LimitlawError(
            f"A table is a path, a DataFrame or a mapping, not of type {type(table).__name__}."
        )
    with naming(table):
        sheet = sheet_of(lines_of(decoded(read_bytes(table))), headed=True)
        return joined(structure, with_decimals_settled(sheet, or_text=True))


def require_saveable(path: Destination, *inputs: Destination) -> None:
    """Refuse, before any long work, a path that no structure can be saved to."""
    if suffix_of(path) not in SUFFIXES:
        raise LimitlawError(f"Cannot save as {path}: end the name with {listed(SUFFIXES)}.")
    require_writable(path, *inputs)


def save(structure: Structure, path: Destination, *, comment: str | None = None) -> None:
    """Write a file that `read` takes back, with no option, as the same structure.

    The extension chooses the form. `.json` holds every structure; `.csv`, `.tsv`, `.txt`, `.npy`,
    `.graphml` and `.g6` are refused when they would lose something. A `comment` comes back
    among the structure's notes.
    """
    if not isinstance(structure, Structure):
        raise LimitlawError(f"Only a structure can be saved, not a {type(structure).__name__}.")
    require_saveable(path)
    with naming(path):
        content = rendered(structure, suffix_of(path), comment)
    with replacing(path) as file:
        file.write(content)


def write_matrix(
    path: Destination, matrix: ArrayLike, labels: Iterable[object], *, comment: str | None = None
) -> None:
    """Write a labelled distance matrix that `read` takes."""
    with naming(path):
        structure = construct.distances(matrix, labels)
    save(structure, path, comment=comment)
