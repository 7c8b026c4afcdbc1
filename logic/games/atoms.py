"""The atomic formulas that each round of a game adds, and their truth on every next element.

Round k binds variable number k. Its atoms are those on variables 0, ..., k that mention k:
equalities, relations, and comparisons between entries of ordered terms on one scale.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limitlaw.errors import LimitlawError, TooLarge
from limitlaw.logic.language.syntax import Atom, Compare, Entry, Equal, Formula
from limitlaw.structures.signature import Signature, Sort, Symbol

#: Of one round, counted before symmetry: tuples of each relation, and pairs of entries.
MOST_ATOMS = 200_000

#: A symbol's name, and the variables that it is applied to: a row for each application.
Applications = tuple[str, NDArray[np.intp]]


def variable(number: int) -> str:
    return "xyzuvw"[number] if number < 6 else f"x{number + 1}"


def common_symbols(first: Signature, second: Signature) -> tuple[Symbol, ...]:
    """The symbols of two like signatures, with only the laws and scales that hold in both."""

    if first.outline != second.outline:
        raise LimitlawError(
            f"One structure has {first} and the other {second}. They need the same symbols."
        )
    return tuple(
        replace(
            one,
            scale=repr((one.scale, other.scale)),
            symmetric=one.symmetric and other.symmetric,
            irreflexive=one.irreflexive and other.irreflexive,
        )
        for one, other in ((symbol, second[symbol.name]) for symbol in first.symbols)
    )


@dataclass(frozen=True)
class Round:
    formulas: tuple[Formula, ...]
    relations: tuple[Applications, ...]
    #: For each scale: its entries, and the two sides of each pair of them that is compared.
    scales: tuple[tuple[tuple[Applications, ...], NDArray[np.intp], NDArray[np.intp]], ...]

    @classmethod
    def of(cls, symbols: Sequence[Symbol], number: int) -> "Round":
        tuples = {s: (number + 1) ** s.arity for s in symbols}
        plain = sum(count for s, count in tuples.items() if s.sort is Sort.RELATION)
        if plain + (sum(tuples.values()) - plain) ** 2 > MOST_ATOMS:
            raise TooLarge(f"Round {number + 1} has more than {MOST_ATOMS:,} atomic formulas.")
        formulas: list[Formula] = [Equal(variable(v), variable(number)) for v in range(number + 1)]
        relations, terms = [], dict[str, list[Symbol]]()
        for symbol in symbols:
            if symbol.sort is not Sort.RELATION:
                terms.setdefault(symbol.scale, []).append(symbol)
            elif new := [row for row in _arguments(symbol, number) if number in row]:
                relations.append((symbol.name, np.array(new)))
                formulas += [Atom(symbol.name, tuple(map(variable, row))) for row in new]
        scales = []
        for group in terms.values():
            rows = {symbol.name: _arguments(symbol, number) for symbol in group}
            entries = [
                Entry(name, tuple(map(variable, row))) for name in rows for row in rows[name]
            ]
            fresh = [variable(number) in entry.arguments for entry in entries]
            pairs = [
                (i, j) for i, j in combinations(range(len(entries)), 2) if fresh[i] or fresh[j]
            ]
            formulas += [Compare("<", entries[i], entries[j]) for i, j in pairs]
            formulas += [Compare("<", entries[j], entries[i]) for i, j in pairs]
            formulas += [Compare("=", entries[i], entries[j]) for i, j in pairs]
            left, right = np.array(pairs, np.intp).reshape(-1, 2).T
            scales.append((tuple((name, np.array(rows[name])) for name in rows), left, right))
        return cls(tuple(formulas), tuple(relations), tuple(scales))

    def truth(
        self, tables: Mapping[str, NDArray[Any]], size: int, chosen: tuple[int, ...]
    ) -> NDArray[np.bool_]:
        """A row for each element that may follow `chosen`, and a column for each formula."""
        elements = np.empty((size, len(chosen) + 1), np.intp)
        elements[:, :-1], elements[:, -1] = chosen, np.arange(size)

        def read(name: str, rows: NDArray[np.intp]) -> NDArray[Any]:
            return tables[name][tuple(elements[:, place] for place in rows.T)]

        columns = [elements == elements[:, -1:], *(read(*applied) for applied in self.relations)]
        for entries, left, right in self.scales:
            values = np.hstack([read(*applied) for applied in entries])
            first, second = values[:, left], values[:, right]
            columns += [first < second, second < first, first == second]
        return np.hstack(columns)


def _arguments(symbol: Symbol, number: int) -> list[tuple[int, ...]]:
    """The tuples of variables up to `number`, but for those that the symbol's laws make idle."""
    rows = list(product(range(number + 1), repeat=symbol.arity))
    if symbol.symmetric:
        rows = [(x, y) for x, y in rows if x <= y]
    if symbol.irreflexive:
        # A term's diagonal is one constant, for which d(x,x) stands.
        rows = [(x, y) for x, y in rows if x != y or (x == 0 and symbol.sort is not Sort.RELATION)]
    return rows
