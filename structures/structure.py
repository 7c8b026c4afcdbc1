"""The one representation of a finite structure, whatever its kind.

The elements are 0, ..., n-1. Labels are only for reading and printing.
"""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from limitlaw.errors import LimitlawError, suggestion
from limitlaw.structures.layouts import empty_table
from limitlaw.structures.signature import NO_SYMBOLS, Signature, Sort, Symbol, applied
from limitlaw.structures.table import Table
from limitlaw.structures.tolerance import Tolerance

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd


class RowNumbers(tuple[str, ...]):
    """The labels "0", "1", ..., which are known to be in order."""


class NotAName(LimitlawError, KeyError):
    """As a `KeyError`, it tells NumPy to keep a structure whole in an array of objects."""

    __str__ = Exception.__str__


@dataclass(frozen=True, eq=False, repr=False)
class Structure:
    """n labelled elements with a table for each symbol of a signature."""

    signature: Signature
    size: int
    tables: Mapping[str, Table]
    #: None when the elements are called by their rows.
    names: tuple[str, ...] | None = None
    #: The points that the distances were computed from, one a row, and the metric's name.
    coordinates: NDArray[np.float64] | None = None
    metric: str | None = None
    tolerance: Tolerance | None = None
    #: How it was read or made: columns left out, bars of length zero dropped.
    notes: tuple[str, ...] = ()
    #: The coordinates' names, if they came with any.
    axes: tuple[str, ...] = ()
    #: Values that describe the elements but are no symbols, as a reduct's births and deaths.
    attributes: Mapping[str, NDArray[Any]] = field(default_factory=dict)

    @classmethod
    def bare(cls, size: int, names: tuple[str, ...] | None = None) -> "Structure":
        """Elements without any symbol."""
        return cls(NO_SYMBOLS, size, {}, names)

    def __len__(self) -> int:
        return self.size

    @property
    def kind(self) -> str:
        return self.signature.kind

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return RowNumbers(map(str, range(self.size))) if self.names is None else self.names

    def label(self, element: int) -> str:
        return str(element) if self.names is None else self.names[element]

    def table(self, name: str) -> Table:
        if name not in self.signature:
            raise LimitlawError(
                f"This structure has no symbol {name}; it has {self.signature}."
                + suggestion(name, self.signature.names)
            )
        return self.tables[name]

    def __getitem__(self, name: str) -> NDArray[Any]:
        """A symbol's table as an array with one axis for each argument."""
        if not isinstance(name, str):
            raise NotAName(f"A structure is indexed by a symbol's name: {self.signature}.")
        entries = self.table(name).to_numpy()
        symbol = self.signature[name]
        if symbol.sort is Sort.TEXT:
            return np.array(symbol.categories, dtype=object)[entries]
        return entries

    def to_numpy(self) -> NDArray[Any]:
        """The distance or adjacency matrix, or rows such as a barcode's (birth, death)."""
        own = self.signature.own
        if own and all(symbol.arity == 1 and symbol.sort is not Sort.RELATION for symbol in own):
            return np.column_stack([self[symbol.name] for symbol in own])
        return self[self._main_symbol().name]

    @property
    def columns(self) -> dict[str, NDArray[Any]]:
        """All that is known of each element by itself: coordinates, unary symbols, attributes."""
        found = {x.name: self[x.name] for x in self.signature.symbols if x.arity == 1}
        axes = () if self.coordinates is None else self.coordinates.T
        names = self.axes or [f"x{number}" for number in range(1, len(axes) + 1)]
        free = [f"{name}_" if name in found else name for name in names]
        return {**dict(zip(free, axes, strict=True)), **self.attributes, **found}

    def to_pandas(self, name: str | None = None, *, elements: bool = False) -> "pd.DataFrame":
        """Points and bars as a row each, with their columns; distances and graphs as a matrix.

        `elements` asks for the rows of any structure. `name` asks for one symbol: a relation as
        the tuples that hold, and a term as its table.
        """
        pd, labels, own = pandas(), list(self.labels), self.signature.own
        by_row = self.coordinates is not None or all(symbol.arity == 1 for symbol in own)
        if name is None and (elements or by_row):
            return pd.DataFrame(self.columns, pd.Index(labels, name="label"))
        table = self.table(name or self._main_symbol().name)
        symbol = self.signature[name] if name else self._main_symbol()
        if symbol.sort is Sort.RELATION and (name or symbol.arity != 2):
            variables = applied("", symbol.arity)[1:-1].split(",")
            return pd.DataFrame(np.array(labels, object)[table.tuples()], columns=variables)
        return pd.DataFrame(self[symbol.name], labels, labels if symbol.arity == 2 else [name])

    def to_networkx(self, name: str | None = None) -> "nx.Graph":
        """A binary symbol as a graph on the labels, directed unless the symbol is symmetric.

        A term's entries become the edges' weights, and the `columns` the nodes' attributes.
        """
        name = name or self._main_symbol().name
        table, symbol, labels = self.table(name), self.signature[name], self.labels
        if symbol.arity != 2:
            raise LimitlawError(f"{name} is not binary, so it is not a graph.")
        graph = self.nodes(directed=not symbol.symmetric)
        if symbol.sort is Sort.RELATION:
            graph.add_edges_from((labels[x], labels[y]) for x, y in table.tuples())
        else:
            entries = np.ndenumerate(table.to_numpy())
            graph.add_weighted_edges_from(
                (labels[x], labels[y], entry.item()) for (x, y), entry in entries if x != y
            )
        return graph

    def nodes(self, *, directed: bool) -> "nx.Graph":
        """A NetworkX graph without edges, whose nodes have the `columns` as attributes."""
        import networkx as nx

        graph = nx.empty_graph(self.labels, nx.DiGraph if directed else nx.Graph)
        for name, values in self.columns.items():
            nx.set_node_attributes(graph, dict(zip(graph, values.tolist(), strict=True)), name)
        return graph

    def _main_symbol(self) -> Symbol:
        if len(self.signature.own) != 1:
            raise LimitlawError(f"Name one of this structure's symbols: {self.signature}.")
        return self.signature.own[0]

    def extended(self, tables: Mapping[Symbol, Table]) -> "Structure":
        """This structure with more symbols, which replace any of the same name."""
        named = {symbol.name: table for symbol, table in tables.items()}
        signature = self.signature.extended(*tables)
        return replace(self, signature=signature, tables={**self.tables, **named})

    def restricted(self, elements: Sequence[int] | NDArray[np.intp]) -> "Structure":
        """The substructure on distinct `elements`, in that order, with their labels."""
        kept = np.asarray(elements, dtype=np.intp)
        return replace(
            self,
            size=len(kept),
            tables={name: table.restricted(kept) for name, table in self.tables.items()},
            names=tuple(map(self.label, kept.tolist())),
            coordinates=None if self.coordinates is None else self.coordinates[kept],
            attributes={name: values[kept] for name, values in self.attributes.items()},
        )

    def without(self, names: Container[str]) -> "Structure":
        """The same elements, with these symbols left out."""
        kept = tuple(symbol for symbol in self.signature.symbols if symbol.name not in names)
        tables = {symbol.name: self.tables[symbol.name] for symbol in kept}
        return replace(self, signature=replace(self.signature, symbols=kept), tables=tables)

    def noted(self, *notes: str) -> "Structure":
        return replace(self, notes=self.notes + notes)

    def __repr__(self) -> str:
        return f"<{self.kind} on {self.size:,} elements: {self.signature}>"

    def _repr_html_(self) -> str:
        shown = self.restricted(range(min(self.size, 10)))
        parts = [f"<p>{escape(text)}</p>" for text in (repr(self)[1:-1], *self.notes)]
        unary = [symbol.name for symbol in self.signature.symbols if symbol.arity == 1]
        for symbol in self.signature.symbols:
            if symbol.arity == 2:
                parts.append(
                    _html_grid(symbol.name, shown.labels, shown.labels, shown[symbol.name])
                )
        if unary:
            rows = zip(*(shown[name] for name in unary), strict=True)
            parts.append(_html_grid("", unary, shown.labels, rows))
        if shown.size < self.size:
            parts.append(f"<p>The first {shown.size} elements are shown.</p>")
        return "".join(parts)


def blank_structure(signature: Signature, size: int) -> Structure:
    """A structure with zeroed tables, for kernels to fill."""
    tables = {symbol.name: empty_table(symbol, size) for symbol in signature.symbols}
    return Structure(signature, size, tables)


def pandas() -> Any:
    try:
        import pandas
    except ImportError:
        raise LimitlawError("to_pandas needs pandas: pip install pandas") from None
    return pandas


def _html_grid(corner: str, columns: Sequence[str], labels: Sequence[str], rows: Any) -> str:
    def cell(entry: Any) -> str:
        return f"<td>{escape(entry) if isinstance(entry, str) else format(float(entry), 'g')}</td>"

    head = "".join(f"<th>{escape(name)}</th>" for name in (corner, *columns))
    body = "".join(
        f"<tr><th>{escape(label)}</th>{''.join(map(cell, row))}</tr>"
        for label, row in zip(labels, rows, strict=True)
    )
    return f'<table class="tex2jax_ignore mathjax_ignore"><tr>{head}</tr>{body}</table>'
