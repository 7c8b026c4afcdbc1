"""limitlaw's own JSON format, which holds any structure exactly. See docs/file-formats.md.

Back ends rely on the laws that a symbol declares, so reading checks every one of them.
"""

import json
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limitlaw.errors import LimitlawError, require_integer
from limitlaw.files.source import SHRINK
from limitlaw.logic.language.parser import is_name
from limitlaw.runtime.memory import require_memory
from limitlaw.structures import construct
from limitlaw.structures.layouts import TOP_RANK, Dense, Table, relation_of_tuples
from limitlaw.structures.signature import (
    BOUND,
    GRAPH,
    TOURNAMENT,
    Signature,
    Sort,
    Symbol,
    barcode_signature,
    distance_signature,
)
from limitlaw.structures.structure import Structure, Tolerance

FORMAT = 1
LARGEST_SIZE = 10**8
HIGHEST_ARITY = 32
#: Each law's stored name, and the field of `Symbol` that holds it. The first three are binary.
_LAWS = {
    "symmetric": "symmetric",
    "hollow": "irreflexive",
    "oriented": "oriented",
    "unbounded": "unbounded",
    "inexact": "inexact",
}
_SORTS = {sort.name.lower(): sort for sort in Sort}


def json_of(structure: Structure) -> bytes:
    symbols, tolerance = structure.signature.symbols, structure.tolerance
    document = {
        "limitlaw": "structure",
        "format": FORMAT,
        "kind": structure.kind,
        "n": structure.size,
        "labels": structure.names,
        "symbols": [_described(symbol, structure.tables[symbol.name]) for symbol in symbols],
        "categories": next((s.categories for s in symbols if s.sort is Sort.TEXT), None),
        "points": None if structure.coordinates is None else structure.coordinates.tolist(),
        "metric": structure.metric,
        "tolerance": tolerance and [tolerance.values.tolist(), tolerance.error_bounds.tolist()],
        "notes": structure.notes or None,
    }
    present = {key: value for key, value in document.items() if value is not None}
    return (json.dumps(present, allow_nan=False) + "\n").encode()


def _described(symbol: Symbol, table: Table) -> dict[str, Any]:
    described = {"name": symbol.name, "arity": symbol.arity, "sort": symbol.sort.name.lower()}
    described["laws"] = [law for law, field in _LAWS.items() if getattr(symbol, field)]
    described |= {key: text for key in ("scale", "defect") if (text := getattr(symbol, key))}
    if not isinstance(table, Dense):
        return described | {"tuples": table.tuples().tolist()}
    entries, unwritable = table.entries.astype(object), ~np.isfinite(table.entries)
    entries[unwritable] = list(map(str, entries[unwritable]))
    return described | {"entries": entries.tolist()}


def read_json(text: str) -> Structure:
    require_memory(16 * len(text), "Reading it", SHRINK)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise LimitlawError(f"This is not valid JSON: {error}.") from None
    if not isinstance(document, dict) or document.get("limitlaw") != "structure":
        raise LimitlawError("This JSON is not a saved structure, as --save and ll.save write.")
    if (version := document.get("format")) != FORMAT:
        raise LimitlawError(
            f"It is in format {str(version)[:20]}, and this limitlaw reads format {FORMAT}."
        )
    try:
        return _structure(document).noted("Read as a saved structure.")
    except LimitlawError:
        raise
    except KeyError as error:
        raise LimitlawError(
            f"The saved structure is damaged: {error} is missing or unknown."
        ) from None
    except (TypeError, ValueError, OverflowError):
        raise LimitlawError("The saved structure is damaged: a field has the wrong form.") from None


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise LimitlawError(f"The saved structure is damaged: {fault}.")


def _texts(value: Any, field: str) -> tuple[str, ...]:
    _require(
        isinstance(value, list) and all(isinstance(x, str) for x in value), f"{field} must be text"
    )
    return tuple(value)


def _structure(document: dict[str, Any]) -> Structure:
    size = require_integer("n", document["n"], 0, LARGEST_SIZE)
    require_memory(64 * size, f"A structure on {size:,} elements", SHRINK)
    categories = _texts(document.get("categories", []), "categories")
    _require(len(set(categories)) == len(categories), "a category is repeated")
    symbols = tuple(_symbol(fields, categories) for fields in document["symbols"])
    tables = {
        symbol.name: _table(symbol, fields, size)
        for symbol, fields in zip(symbols, document["symbols"], strict=True)
    }
    _require(symbols and len(tables) == len(symbols), "it needs symbols with different names")
    labels = _texts(document["labels"], "labels") if "labels" in document else None
    structure = Structure(
        Signature(document["kind"], symbols),
        size,
        tables,
        construct.checked_labels(labels, size),
        notes=_texts(document.get("notes", []), "notes"),
    )
    _require_kind(structure)
    return _placed(structure, document)


def _symbol(fields: Any, categories: tuple[str, ...]) -> Symbol:
    _require(isinstance(fields, dict), "a symbol is not an object")
    name, scale, defect = _texts(
        [fields["name"], fields.get("scale", ""), fields.get("defect", "")], "names"
    )
    _require(is_name(name) or name.isidentifier(), f"{name!r} cannot name a symbol")
    arity = require_integer(f"The arity of {name}", fields["arity"], 1, HIGHEST_ARITY)
    sort, laws = _SORTS[fields["sort"]], _texts(fields.get("laws", []), "laws")
    _require(set(laws) <= set(_LAWS), f"{name} declares an unknown law")
    _require(arity == 2 or set(laws).isdisjoint([*_LAWS][:3]), f"{name} has a binary symbol's law")
    words = categories if sort is Sort.TEXT else ()
    declared: dict[str, Any] = {_LAWS[law]: True for law in laws}
    return Symbol(name, arity, sort, scale, categories=words, defect=defect, **declared)


def _array(
    value: Any, shape: tuple[int, ...], field: str, *, gaps: bool = False
) -> NDArray[np.float64]:
    """A length of -1 in `shape` is free."""
    array = np.array(value, dtype=np.float64)
    if array.shape == (0,) and shape[0] <= 0:
        return array.reshape([max(length, 0) for length in shape])
    fits = array.ndim == len(shape) and all(
        want in (-1, got) for want, got in zip(shape, array.shape, strict=True)
    )
    _require(fits and (gaps or not np.isnan(array).any()), f"{field} has the wrong shape, or a gap")
    return array


def _require_below(numbers: NDArray[np.float64], limit: int, name: str) -> None:
    within = (numbers >= 0) & (numbers < limit) & (numbers == np.floor(numbers))
    _require(within.all(), f"{name} must hold whole numbers from 0 and below {limit:,}")


def _table(symbol: Symbol, fields: dict[str, Any], size: int) -> Table:
    name, broken = symbol.name, f"{symbol.name} breaks a law that it declares"
    if symbol.sort is Sort.RELATION:
        tuples = _array(fields["tuples"], (-1, symbol.arity), name)
        _require_below(tuples, size, name)
        if symbol.arity == 2:
            forward, back = (
                np.unique(tuples.astype(np.int64) @ key) for key in [(size, 1), (1, size)]
            )
            once = 2 * len(forward) == size * (size - 1) and not np.isin(forward, back).any()
            _require(not symbol.symmetric or np.array_equal(forward, back), broken)
            _require(not symbol.irreflexive or (tuples[:, 0] != tuples[:, 1]).all(), broken)
            _require(not symbol.oriented or once, broken)
        return relation_of_tuples(size, symbol.arity, tuples)
    entries = _array(fields["entries"], (size,) * symbol.arity, name, gaps=bool(symbol.defect))
    if symbol.sort is Sort.VALUE:
        _require(symbol.unbounded or not (np.abs(entries) > BOUND).any(), broken)
    else:
        _require_below(
            entries, TOP_RANK if symbol.sort is Sort.RANK else len(symbol.categories), name
        )
    _require(not symbol.symmetric or np.array_equal(entries, entries.T), broken)
    _require(
        not symbol.irreflexive or not (entries.diagonal().any() or (entries < 0).any()), broken
    )
    _require(not symbol.oriented, broken)
    return Dense.of(entries, symbol.sort)


def _require_kind(structure: Structure) -> None:
    """The structure has the symbols of its kind first, and obeys that kind's rules."""
    sort = structure.signature.symbols[0].sort
    ordered = sort if sort is Sort.RANK else Sort.VALUE
    expected = {
        "distances": distance_signature(ordered),
        "barcode": barcode_signature(ordered),
        "graph": GRAPH,
        "tournament": TOURNAMENT,
        "relations": Signature("relations", ()),
    }[structure.kind]

    def plain(symbols: tuple[Symbol, ...]) -> list[Symbol]:
        return [replace(symbol, unbounded=False, inexact=False) for symbol in symbols]

    leading = structure.signature.symbols[: len(expected.symbols)]
    _require(plain(leading) == plain(expected.symbols), f"it lacks the symbols {expected}")
    if structure.kind == "barcode":
        birth, death = structure.to_numpy().T
        _require((np.isfinite(birth) & (birth < death)).all(), "a bar does not outlive its birth")
    if structure.kind == "distances":
        _require(np.isfinite(structure["d"]).all(), "a distance is infinite")


def _placed(structure: Structure, document: dict[str, Any]) -> Structure:
    if "points" in document:
        points = _array(document["points"], (structure.size, -1), "points")
        _require(np.isfinite(points).all(), "a coordinate is infinite")
        structure = replace(structure, coordinates=points)
    if "metric" in document:
        structure = replace(structure, metric=_texts([document["metric"]], "metric")[0])
    if "tolerance" in document:
        both = values, error_bounds = _array(document["tolerance"], (2, -1), "tolerance")
        sound = len(values) and np.isfinite(both).all() and (error_bounds >= 0).all()
        _require(sound and (np.diff(values) > 0).all(), "its tolerance is out of order")
        structure = replace(structure, tolerance=Tolerance(values, error_bounds))
    return structure
