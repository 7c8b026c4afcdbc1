"""The names that a sentence may use beyond its structure's own symbols.

A vocabulary is an immutable value that the front door passes down. There is no registry.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from limitlaw.errors import LimitlawError
from limitlaw.runtime.kernels import Call
from limitlaw.runtime.stop import Stop
from limitlaw.structures.construct import real_array
from limitlaw.structures.layouts import BitRows, Dense, table_of
from limitlaw.structures.models.model import Model
from limitlaw.structures.signature import Signature, Sort, Symbol, applied
from limitlaw.structures.structure import Structure
from limitlaw.structures.table import Table


@dataclass(frozen=True)
class Definition:
    """A name for a formula of the language. Without parameters it is a named sentence."""

    name: str
    parameters: tuple[str, ...]
    text: str
    summary: str
    #: For a named sentence: the model that it is usually asked of, and its limit there as cited.
    model: str | None = None
    limit: str | None = None
    source: str | None = None

    def __str__(self) -> str:
        return self.name + (f"({','.join(self.parameters)})" if self.parameters else "")


@dataclass(frozen=True)
class Shortcut:
    """A direct route to the probability of `exists x. P(x)`. Results give its name."""

    name: str
    #: Whether the route is right for this model at this size, and within its own reach.
    applies: Callable[[Model, int], bool]
    #: The exact probability at a size.
    count: Callable[[int, Stop], Fraction] | None = None
    #: A kernel that returns TRUE with that probability over its key, and the bytes it needs.
    sample: Callable[[int, Stop], Call] | None = None
    memory: Callable[[int], int] | None = None


@dataclass(frozen=True)
class Predicate:
    """A relation or ordered term whose table is computed from a structure.

    For `count` to be right, it must not depend on how the elements are numbered.
    """

    name: str
    arity: int
    #: The symbols that `build` reads.
    needs: tuple[str, ...]
    #: The table, as an array with one axis for each argument, or in a layout of its own.
    build: Callable[[Structure, Stop], ArrayLike | Table]
    summary: str = ""
    #: None for a relation. For a term, the needed symbol whose scale it shares, or "" for numbers.
    scale_of: str | None = None
    needs_values: bool = False
    #: Laws of a binary table, as `Symbol` defines them.
    symmetric: bool = False
    irreflexive: bool = False
    #: Binds a kernel that overwrites a table from the structure's current entries, which are
    #: free of ties. None from it means that `build` must be used.
    kernel: Callable[[Structure, Dense | BitRows, Stop], Call | None] | None = None
    #: Whether its table is computed on demand when those that it needs are.
    on_demand: bool = False
    #: The same in the language, for back ends that cannot call `build`. A relation's text has its
    #: arguments x, y, z free; a term's says that it is at most `scale_of` at (u, v).
    definition: str | None = None
    shortcuts: tuple[Shortcut, ...] = ()
    #: What a reader of a result on this structure should know, such as that a tie decided it.
    caveat: Callable[[Structure, Stop], str | None] | None = None

    def __str__(self) -> str:
        return applied(self.name, self.arity)

    def symbol(self, signature: Signature) -> Symbol:
        """The symbol that this adds to a signature that has all it needs."""
        own = Symbol(self.name, self.arity, symmetric=self.symmetric, irreflexive=self.irreflexive)
        if self.scale_of is None:
            return own
        if not self.scale_of:
            return replace(own, sort=Sort.VALUE, unbounded=True)
        like = signature[self.scale_of]
        valued = like.sort is Sort.VALUE
        return replace(
            own, sort=like.sort, scale=like.scale, inexact=like.inexact, unbounded=valued
        )

    def table(self, structure: Structure, stop: Stop) -> Table:
        """The built table, checked against its shape and the laws that the planner relies on."""
        symbol, shape = self.symbol(structure.signature), (structure.size,) * self.arity
        built = self.build(structure, stop) if structure.size else np.zeros(shape)
        if isinstance(built, Table):
            return built
        entries = np.asarray(built)
        if entries.shape != shape or entries.dtype.kind not in "biuf":
            fault = f"an array of {entries.dtype} with shape {entries.shape}, not numbers {shape}"
        elif entries.dtype.kind == "f" and np.isnan(entries).any():
            fault = "NaN"
        elif symbol.sort is Sort.RELATION and not ((entries == 0) | (entries == 1)).all():
            fault = "values other than True and False; declare it a term"
        elif (
            symbol.sort is Sort.RANK
            and not ((np.abs(entries) < 2**31 - 1) & (entries == np.floor(entries))).all()
        ):
            fault = "entries that are not ranks, and this structure has no values"
        elif self.symmetric and not np.array_equal(entries, entries.T):
            fault = "a table that is not symmetric"
        elif self.irreflexive and (np.diagonal(entries).any() or (entries < 0).any()):
            fault = "a table with a negative entry or a non-zero diagonal"
        elif symbol.sort is Sort.VALUE and entries.dtype.kind in "iu":
            return table_of(symbol, real_array(entries, f"The function for {self.name}"))
        else:
            return table_of(symbol, entries)
        raise LimitlawError(f"The function for {self.name} returned {fault}.")


@dataclass(frozen=True)
class Vocabulary:
    """A later entry shadows an earlier one of its name; a structure's own symbols shadow all."""

    entries: tuple[Definition | Predicate, ...] = ()

    def extended(self, *entries: Definition | Predicate) -> "Vocabulary":
        return Vocabulary(self.entries + entries)

    def get(self, name: str) -> Definition | Predicate | None:
        return next((entry for entry in reversed(self.entries) if entry.name == name), None)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(entry.name for entry in self.entries)
