"""Signatures: the symbols that a structure interprets, with the laws they are known to obey."""

from dataclasses import dataclass, replace
from enum import Enum


class Sort(Enum):
    """What a symbol's table holds."""

    RELATION = "relation"
    RANK = "ordered term"  # only the order of its entries has meaning
    VALUE = "ordered term with values"
    TEXT = "text column"


@dataclass(frozen=True)
class Symbol:
    """A relation or a term. Back ends rely on every law that it declares."""

    name: str
    arity: int
    sort: Sort = Sort.RELATION
    #: Ranks compare only within one scale.
    scale: str = ""
    #: Binary, and the same with its arguments swapped.
    symmetric: bool = False
    #: Binary. A relation has no loops; a term is 0 on the diagonal and nowhere negative.
    irreflexive: bool = False
    #: An irreflexive relation that holds in exactly one direction between two elements.
    oriented: bool = False
    #: An entry may be infinite, or larger in size than `BOUND`.
    unbounded: bool = False
    #: Entries were computed from coordinates, and the structure's tolerance applies.
    inexact: bool = False
    #: For text, the words that entries number. All text columns of a structure share them.
    categories: tuple[str, ...] = ()
    #: Why the symbol cannot be used, such as a column with a missing value.
    defect: str = ""


BOUND = 1e30


@dataclass(frozen=True)
class Signature:
    """`kind` is distances, barcode, graph, tournament or relations."""

    kind: str
    symbols: tuple[Symbol, ...]

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __getitem__(self, name: str) -> Symbol:
        for symbol in self.symbols:
            if symbol.name == name:
                return symbol
        raise KeyError(name)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(symbol.name for symbol in self.symbols)

    def extended(self, *symbols: Symbol) -> "Signature":
        """This signature with more symbols, which replace any of the same name."""
        added = {symbol.name for symbol in symbols}
        kept = tuple(symbol for symbol in self.symbols if symbol.name not in added)
        return replace(self, symbols=kept + symbols)

    def __str__(self) -> str:
        return ", ".join(applied(symbol.name, symbol.arity) for symbol in self.symbols)


def applied(name: str, arity: int) -> str:
    """A symbol as it is used in a sentence, such as `d(x,y)`."""
    variables = "xyz"[:arity] if arity <= 3 else [f"x{i + 1}" for i in range(arity)]
    return f"{name}({','.join(variables)})" if arity else name


def distance_signature(sort: Sort, *, unbounded: bool = False, inexact: bool = False) -> Signature:
    laws = Symbol("d", 2, sort, "d", symmetric=True, irreflexive=True)
    return Signature("distances", (replace(laws, unbounded=unbounded, inexact=inexact),))


def barcode_signature(sort: Sort, *, unbounded: bool = False, inexact: bool = False) -> Signature:
    """`unbounded` speaks of births: a death with a value may always be infinite."""
    birth = Symbol("birth", 1, sort, "time", unbounded=unbounded, inexact=inexact)
    return Signature("barcode", (birth, replace(birth, name="death", unbounded=sort is Sort.VALUE)))


GRAPH = Signature("graph", (Symbol("E", 2, symmetric=True, irreflexive=True),))
TOURNAMENT = Signature("tournament", (Symbol("E", 2, irreflexive=True, oriented=True),))
