"""Random formulas and structures, for holding the back ends to the plain evaluator.

Formulas come from a seeded `random.Random`, which hypothesis supplies: that gives deep, mixed
formulas far more often than a recursive strategy does.
"""

import random
from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

from limitlaw.logic.language import syntax as s
from limitlaw.structures import construct
from limitlaw.structures.signature import Sort

KINDS = ("distances", "barcode", "graph", "tournament", "relations")
VARIABLES = ("x", "y", "z", "w")
COMPARISONS = ("<", "<=", "=", "!=", ">=", ">")
_DEFINED = {"distances": ("nearest",), "barcode": ("before", "inside", "meets")}

generators = st.integers(0, 2**32).map(random.Random)


def random_structure(rng, kind, size):
    """More often than not it has ties, zero distances, equal bars or infinite deaths."""
    numbers = np.random.default_rng(rng.getrandbits(32))
    spread = rng.choice([2, 4, 12, 10**6])
    density = rng.choice([0.03, 0.2, 0.5, 0.5, 0.95])
    if kind == "distances":
        upper = np.triu(numbers.integers(0, spread, (size, size)), 1)
        return construct.distances(upper + upper.T)
    if kind == "barcode":
        birth = numbers.integers(0, spread, size)
        death = birth + numbers.integers(1, rng.choice([2, spread + 1]), size).astype(float)
        death[numbers.random(size) < rng.choice([0, 0.2])] = np.inf
        return construct.barcode(np.column_stack([birth, death]))
    coins = numbers.random((size, size)) < density
    if kind == "graph":
        return construct.graph(np.triu(coins, 1) | np.triu(coins, 1).T)
    if kind == "tournament":
        return construct.tournament(np.triu(coins, 1) | np.triu(~coins, 1).T)
    return construct.relations({"R": coins, "P": numbers.random(size) < 0.5})


@dataclass
class Formulas:
    """Draws unchecked trees over a signature. Names are rebound freely."""

    rng: random.Random
    signature: object
    path: bool = True
    counting: bool = True
    #: Numbers, count(...) and arithmetic.
    numeric: bool = False
    definitions: bool = True
    #: With `numeric`, also sum, max, min, mean, abs, exp and floor.
    aggregates: bool = False

    def sentence(self, rank=3):
        return self.formula((), rank, 4)

    def formula(self, scope, rank, fuel):
        """At most `rank` nested variables beyond `scope`, and `fuel` nested connectives."""
        rng = self.rng
        if rank and (not scope or rng.random() < 0.45):
            return self.quantified(scope, rank, fuel)
        if not scope:
            return s.Truth(rng.random() < 0.5)
        if not fuel or rng.random() < 0.25:
            return self.atom(scope, rank)
        kind = rng.choice([s.Not, s.And, s.And, s.And, s.Or, s.Or, s.Implies, s.Iff])
        width = {s.Not: 1, s.Implies: 2, s.Iff: 2}.get(kind) or rng.choice([2, 2, 3])
        parts = tuple(self.formula(scope, rank, fuel - rng.randint(1, fuel)) for _ in range(width))
        return kind(parts) if kind in (s.And, s.Or) else kind(*parts)

    def fresh(self, scope, how_many):
        unused = [name for name in VARIABLES if name not in scope]
        pool = unused if len(unused) >= how_many and self.rng.random() < 0.8 else VARIABLES
        return tuple(self.rng.sample(pool, how_many))

    def quantified(self, scope, rank, fuel):
        rng, choice = self.rng, self.rng.random()
        if self.path and scope and rank >= 2 and choice < 0.2:
            ends = self.fresh(scope, 2)
            outer = scope if rng.random() < 0.4 else ()
            step = self.formula(outer + ends, rank - 2, min(fuel, 2))
            return s.Path(*ends, step, *self.elements(scope, 2))
        counted = self.counting and choice > 0.8
        variables = self.fresh(scope, 1 if counted else rng.randint(1, min(rank, 3)))
        body = self.formula(scope + variables, rank - len(variables), fuel)
        if counted:
            return s.Counting(rng.choice([">=", "<=", "="]), rng.randint(0, 3), variables[0], body)
        return rng.choice([s.Exists, s.Forall])(variables, body, rng.random() < 0.3)

    def elements(self, scope, how_many):
        names = list(dict.fromkeys(scope))
        if len(names) >= how_many and self.rng.random() < 0.85:
            return tuple(self.rng.sample(names, how_many))
        return tuple(self.rng.choices(names, k=how_many))

    def atom(self, scope, rank):
        rng, choice = self.rng, self.rng.random()
        defined = _DEFINED.get(self.signature.kind, ()) if self.definitions else ()
        if choice < 0.12:
            return s.Equal(*self.elements(scope, 2))
        if defined and choice < 0.35 and (rank or self.signature.kind == "barcode"):
            return s.Atom(rng.choice(defined), self.elements(scope, 2))
        if self.numeric and choice > 0.6:
            sides = self.number(scope, rank, 2), self.number(scope, rank, 1)
            return s.Compare(rng.choice(COMPARISONS), *sides)
        symbol = rng.choice(self.signature.symbols)
        if symbol.sort is Sort.RELATION:
            return s.Atom(symbol.name, self.elements(scope, symbol.arity))
        return s.Compare(rng.choice(COMPARISONS), self.entry(scope), self.entry(scope))

    def entry(self, scope):
        symbol = self.rng.choice([x for x in self.signature.symbols if x.sort is not Sort.RELATION])
        return s.Entry(symbol.name, self.elements(scope, symbol.arity))

    def number(self, scope, rank, fuel):
        rng, choice = self.rng, self.rng.random()
        if fuel and choice < 0.4:
            operator = rng.choice(["+", "+", "-", "-", "*", "*", "/", "^", "sqrt", "log"])
            if self.aggregates and rng.random() < 0.2:
                operator = rng.choice(["abs", "exp", "floor"])
            unary = operator.isalpha() or (operator == "-" and rng.random() < 0.2)
            operands = tuple(self.number(scope, rank, fuel - 1) for _ in range(2 - unary))
            return s.Arithmetic(operator, operands)
        if rank and choice < 0.6:
            variables = self.fresh(scope, rng.randint(1, min(rank, 2)))
            scope, rank = scope + variables, rank - len(variables)
            body, operator = self.formula(scope, rank, 2), rng.choice(["sum", "max", "min", "mean"])
            if not self.aggregates or rng.random() < 0.4:
                return s.count_of(variables, body)
            body = rng.choice([body, s.TRUE])
            return s.Aggregate(operator, variables, body, self.number(scope, rank, 1))
        if scope and choice < 0.85 and self.signature.symbols[0].sort is Sort.VALUE:
            return self.entry(scope)
        return rng.choice([s.Name("n"), *map(s.Number, ["0", "1", "2", "0.5", "3", "0.1", "inf"])])
