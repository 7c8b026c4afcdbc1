"""The one representation of a finite structure, whatever its kind.

The elements are 0, ..., n-1. Labels are only for reading and printing.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from limitlaw.errors import LimitlawError, suggestion
from limitlaw.structures.layouts import Dense, Table, empty_table
from limitlaw.structures.signature import Signature, Sort, Symbol
from limitlaw.structures.tolerance import Tolerance

if TYPE_CHECKING:
    import networkx as nx


class RowNumbers(tuple[str, ...]):
    """The labels "0", "1", ..., which are known to be in order."""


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

    def to_networkx(self, name: str | None = None) -> "nx.Graph":
        """A binary symbol as a graph on the labels, directed unless the symbol is symmetric.

        A term's entries become the edges' weights.
        """
        import networkx as nx

        name = name or self._main_symbol().name
        table, symbol, labels = self.table(name), self.signature[name], self.labels
        if symbol.arity != 2:
            raise LimitlawError(f"{name} is not binary, so it is not a graph.")
        graph = nx.Graph() if symbol.symmetric else nx.DiGraph()
        graph.add_nodes_from(labels)
        if isinstance(table, Dense):
            pairs = ((x, y) for x, y in np.ndindex(self.size, self.size) if x != y)
            graph.add_weighted_edges_from(
                (labels[x], labels[y], table.read((x, y))) for x, y in pairs
            )
        else:
            graph.add_edges_from((labels[x], labels[y]) for x, y in table.tuples())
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
        )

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


def _html_grid(corner: str, columns: Sequence[str], labels: Sequence[str], rows: Any) -> str:
    def cell(entry: Any) -> str:
        return f"<td>{escape(entry) if isinstance(entry, str) else format(float(entry), 'g')}</td>"

    head = "".join(f"<th>{escape(name)}</th>" for name in (corner, *columns))
    body = "".join(
        f"<tr><th>{escape(label)}</th>{''.join(map(cell, row))}</tr>"
        for label, row in zip(labels, rows, strict=True)
    )
    return f'<table class="tex2jax_ignore mathjax_ignore"><tr>{head}</tr>{body}</table>'
