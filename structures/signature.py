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
class Kind:
    """What the structures of one kind have in common."""

    #: The symbols that they begin with, with terms as ranks. Empty if they may have any.
    symbols: tuple[Symbol, ...] = ()
    #: What an element is called.
    noun: str = "element"
    #: Unary terms whose entries rise strictly within each element.
    ascending: tuple[str, ...] = ()
    #: The definitions by which two of them are compared, where they have no relation.
    usual_relations: tuple[str, ...] = ()


_D = Symbol("d", 2, Sort.RANK, "d", symmetric=True, irreflexive=True)
_BIRTH, _DEATH = (Symbol(name, 1, Sort.RANK, "time") for name in ("birth", "death"))
POSITION, _VALUE = (Symbol(name, 1, Sort.RANK, "position") for name in ("position", "value"))

KINDS = {
    "distances": Kind((_D,), usual_relations=("nearest",)),
    "barcode": Kind((_BIRTH, _DEATH), "bar", ("birth", "death"), ("inside", "before")),
    "graph": Kind((Symbol("E", 2, symmetric=True, irreflexive=True),)),
    "tournament": Kind((Symbol("E", 2, irreflexive=True, oriented=True),)),
    "permutation": Kind((POSITION, _VALUE)),
    "relations": Kind(),
}


@dataclass(frozen=True)
class Signature:
    #: A key of `KINDS`.
    kind: str
    symbols: tuple[Symbol, ...]

    @property
    def traits(self) -> Kind:
        return KINDS[self.kind]

    @property
    def own(self) -> tuple[Symbol, ...]:
        """The symbols of its kind, without the columns that were joined to them."""
        names = [symbol.name for symbol in self.traits.symbols]
        if not names:
            return tuple(symbol for symbol in self.symbols if symbol.sort is Sort.RELATION)
        return tuple(symbol for symbol in self.symbols if symbol.name in names)

    @property
    def has_distances(self) -> bool:
        return _D in self.traits.symbols

    @property
    def has_bars(self) -> bool:
        return _BIRTH in self.traits.symbols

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

    @property
    def relations(self) -> list[Symbol]:
        return [symbol for symbol in self.symbols if symbol.sort is Sort.RELATION]

    @property
    def outline(self) -> set[tuple[str, int, bool]]:
        """What two structures must share to be compared: names, arities and which are relations."""
        return {(s.name, s.arity, s.sort is Sort.RELATION) for s in self.symbols}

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
    distance = replace(_D, sort=sort, unbounded=unbounded, inexact=inexact)
    return Signature("distances", (distance,))


def barcode_signature(sort: Sort, *, unbounded: bool = False, inexact: bool = False) -> Signature:
    """`unbounded` speaks of births: a death with a value may always be infinite."""
    birth = replace(_BIRTH, sort=sort, unbounded=unbounded, inexact=inexact)
    return Signature("barcode", (birth, replace(birth, name="death", unbounded=sort is Sort.VALUE)))


GRAPH, TOURNAMENT, PERMUTATION = (
    Signature(kind, KINDS[kind].symbols) for kind in ("graph", "tournament", "permutation")
)
NO_SYMBOLS = Signature("relations", ())
