"""Structures from arrays and graphs. Each constructor checks the rules of its kind."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limitlaw.errors import LimitlawError
from limitlaw.structures.layouts import BitRows, Dense, Table, relation_of_tuples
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
from limitlaw.structures.structure import Structure

if TYPE_CHECKING:
    import networkx as nx

Labels = Iterable[object] | None

#: Two entries that mirror each other may differ by this share, as 0.3 and 0.1 + 0.2 do.
_SYMMETRY = 8 * 2.0**-52


def checked_labels(labels: Labels, size: int) -> tuple[str, ...] | None:
    if labels is None:
        return None
    names = tuple(map(str, labels))
    if len(names) != size:
        raise LimitlawError(f"There are {len(names)} labels for {size} elements.")
    if len(set(names)) != size:
        repeated = Counter(names).most_common(1)[0][0]
        first, second = [row + 1 for row, name in enumerate(names) if name == repeated][:2]
        raise LimitlawError(f"The label {repeated!r} is repeated, in rows {first} and {second}.")
    return names


def real_array(data: ArrayLike, what: str) -> NDArray[np.float64]:
    """`data` as floats; masked entries become NaN, which the callers report as missing."""
    try:
        if np.iscomplexobj(data):
            raise TypeError
        if np.ma.isMaskedArray(data):
            return np.ma.filled(np.ma.asarray(data, dtype=np.float64), np.nan)
        return np.asarray(data, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise LimitlawError(f"{what} must be real numbers, in rows of equal length.") from None


def row_name(names: tuple[str, ...] | None, row: int) -> str:
    """How an error names a row: by label, or else by position from 1."""
    return str(row + 1) if names is None else repr(names[row])


def distances(matrix: ArrayLike, labels: Labels = None) -> Structure:
    """A symmetric matrix with a zero diagonal. Ties stay ties; no triangle inequality is asked."""
    entries = real_array(matrix, "Distances")
    if entries.shape == (0,):
        entries = entries.reshape(0, 0)
    if entries.ndim != 2 or entries.shape[0] != entries.shape[1]:
        raise LimitlawError(f"A distance matrix is square, and this has shape {entries.shape}.")
    names = checked_labels(labels, len(entries))

    def refuse(bad: NDArray[np.bool_], fault: str) -> None:
        if bad.any():
            x, y = map(int, np.unravel_index(bad.argmax(), bad.shape))
            cell = f"row {row_name(names, x)}, column {row_name(names, y)}"
            detail = fault.format(entry=entries.item(x, y), mirror=entries.item(y, x))
            raise LimitlawError(f"The distance in {cell} {detail}")

    refuse(np.isnan(entries), "is missing.")
    if len(entries) and np.allclose(np.diagonal(entries), 1):
        raise LimitlawError(
            "The diagonal is all ones, so this is likely a similarity matrix. "
            "Convert it to distances first, for example as 1 - similarity."
        )
    refuse(np.isinf(entries), "is infinite; use a large finite distance.")
    refuse(entries < 0, "is negative: {entry!r}.")
    refuse(np.diagflat(np.diagonal(entries) != 0), "is {entry!r}, and the diagonal must be 0.")
    smaller = np.minimum(entries, entries.T)
    refuse(
        entries - smaller > _SYMMETRY * smaller,
        "is {entry!r}, but its mirror image is {mirror!r}. Distances must be symmetric.",
    )
    signature = distance_signature(Sort.VALUE, unbounded=bool(smaller.max(initial=0) > BOUND))
    return Structure(signature, len(entries), {"d": Dense.of(smaller, Sort.VALUE)}, names)


def barcode(pairs: ArrayLike, labels: Labels = None) -> Structure:
    """Half-open bars [birth, death). Those of length zero are dropped; labels are kept."""
    bars = real_array(pairs, "Births and deaths")
    if bars.size == 0:
        bars = bars.reshape(0, 2)
    if bars.ndim != 2 or bars.shape[1] != 2:
        raise LimitlawError(f"A barcode has rows (birth, death), and this has shape {bars.shape}.")
    names = checked_labels(labels, len(bars))
    birth, death = bars.T
    for bad, fault in [
        (np.isnan(bars).any(axis=1), "has a missing birth or death"),
        (np.isinf(birth), "has an infinite birth"),
        (death < birth, "dies before its birth"),
    ]:
        if bad.any():
            row = int(bad.argmax())
            raise LimitlawError(
                f"The bar in row {row_name(names, row)}, [{birth[row]}, {death[row]}), {fault}."
            )
    signature = barcode_signature(Sort.VALUE, unbounded=bool((np.abs(birth) > BOUND).any()))
    tables = {"birth": Dense.of(birth, Sort.VALUE), "death": Dense.of(death, Sort.VALUE)}
    structure = Structure(signature, len(bars), tables, names)
    if empty := int((birth == death).sum()):
        kept = structure.restricted(np.flatnonzero(birth < death))
        return kept.noted(f"Left out {empty:,} bar{'s' * (empty > 1)} of length zero.")
    return structure


def graph(source: "nx.Graph | ArrayLike", labels: Labels = None) -> Structure:
    """An undirected graph without loops, from NetworkX or an adjacency matrix."""
    names, size, pairs = _edges(source, labels)
    if (pair := _first_unmirrored(size, pairs)) is not None:
        raise LimitlawError(
            f"There is an edge from {row_name(names, pair[0])} to {row_name(names, pair[1])} but "
            "none back, and a graph is undirected. Use tournament or relations for directed edges."
        )
    return Structure(GRAPH, size, {"E": relation_of_tuples(size, 2, pairs)}, names)


def tournament(source: "nx.DiGraph | ArrayLike", labels: Labels = None) -> Structure:
    """One directed edge between every two elements, from NetworkX or an adjacency matrix."""
    names, size, pairs = _edges(source, labels)
    table = relation_of_tuples(size, 2, pairs)
    truth = table.to_numpy()
    for x, y in np.argwhere(np.triu(truth == truth.T, 1))[:1]:
        raise LimitlawError(
            f"A tournament has exactly one edge between {row_name(names, x)} and "
            f"{row_name(names, y)}, and this has {'both' if truth[x, y] else 'neither'}."
        )
    return Structure(TOURNAMENT, size, {"E": table}, names)


def relations(tables: "Mapping[str, nx.Graph | ArrayLike]", labels: Labels = None) -> Structure:
    """Named relations: Boolean arrays with an axis for each argument, or NetworkX graphs."""
    if not isinstance(tables, Mapping) or not tables:
        raise LimitlawError("Give the relations by name, such as {'R': matrix}.")
    nodes = next((list(table) for table in tables.values() if _is_networkx(table)), None)
    symbols, built = list[Symbol](), dict[str, Table]()
    for name, source in tables.items():
        if not (isinstance(name, str) and name.isidentifier()):
            raise LimitlawError(f"{name!r} cannot name a relation; use letters, digits and _.")
        if nodes is not None and _is_networkx(source):
            pairs = _networkx_pairs(source, nodes)
            built[name], shape = relation_of_tuples(len(nodes), 2, pairs), (len(nodes),) * 2
        else:
            truth = _truth_array(source, f"The relation {name}")
            built[name], shape = BitRows.of(truth), truth.shape
        if not symbols:
            size = shape[0]
        if shape[0] != size:
            raise LimitlawError(f"{name} is on {shape[0]} elements, and the others on {size}.")
        symbols.append(Symbol(name, len(shape)))
    names = checked_labels(nodes if labels is None else labels, size)
    return Structure(Signature("relations", tuple(symbols)), size, built, names)


def _is_networkx(source: object) -> bool:
    return hasattr(source, "is_directed")


def _truth_array(source: Any, what: str) -> NDArray[np.bool_]:
    boolean = isinstance(source, np.ndarray) and source.dtype == bool
    array = source if boolean else real_array(source, what)
    if array.ndim == 0 or len(set(array.shape)) != 1:
        raise LimitlawError(f"{what} needs axes of one length, and has shape {array.shape}.")
    if not boolean and not np.isin(array, (0, 1)).all():
        raise LimitlawError(f"{what} must hold only 0 and 1, or False and True.")
    return array.astype(bool, copy=False)


def _networkx_pairs(source: Any, nodes: list[Any]) -> NDArray[np.int64]:
    if set(source) != set(nodes):
        raise LimitlawError("The graphs of one structure must have the same nodes.")
    row = {node: position for position, node in enumerate(nodes)}
    pairs = np.array([(row[x], row[y]) for x, y in source.edges()], np.int64).reshape(-1, 2)
    return pairs if source.is_directed() else np.concatenate([pairs, pairs[:, ::-1]])


def _edges(source: Any, labels: Labels) -> tuple[tuple[str, ...] | None, int, NDArray[np.int64]]:
    if _is_networkx(source):
        size, pairs = len(source), _networkx_pairs(source, list(source))
        labels = list(source) if labels is None else labels
    else:
        truth = _truth_array(source, "An adjacency matrix")
        if truth.ndim != 2:
            raise LimitlawError(f"An adjacency matrix has two axes, and this has {truth.ndim}.")
        size, pairs = len(truth), np.argwhere(truth)
    names = checked_labels(labels, size)
    for x, _ in pairs[pairs[:, 0] == pairs[:, 1]][:1]:
        raise LimitlawError(f"There is a loop at {row_name(names, x)}; only relations have loops.")
    return names, size, pairs


def _first_unmirrored(size: int, pairs: NDArray[np.int64]) -> NDArray[np.int64] | None:
    lone = pairs[~np.isin(pairs @ (size, 1), pairs @ (1, size))]
    return lone[0] if len(lone) else None
