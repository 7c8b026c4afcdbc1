"""Exact means by NumPy, over one structure of each isomorphism class or over all labelled ones.

It shares nothing with the derivation but the checker, and needs no compiler, so that it can judge
thousands of sentences. Each value is an array with an entry for each structure.
"""

import operator
from fractions import Fraction
from functools import cache, reduce
from itertools import combinations, permutations, product

import numpy as np

from limitlaw.logic.language import syntax as s
from tests.brute_force import labelled_structures

_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "^": operator.pow}


def _pairings(ends):
    if not ends:
        yield []
    for other in ends[1:]:
        for rest in _pairings([end for end in ends[1:] if end != other]):
            yield [(ends[0], other), *rest]


def _edge_orders(size):
    """The shortest edge is 0-1, which leaves every class equally often."""
    first, *pairs = combinations(range(size), 2)
    ranks = np.array(list(permutations(range(2, len(pairs) + 2))), np.int8)
    tables = np.zeros((len(ranks), size, size), np.int8)
    tables[:, first[0], first[1]] = 1
    for column, (x, y) in enumerate(pairs):
        tables[:, x, y] = ranks[:, column]
    return tables + tables.transpose(0, 2, 1)


@cache
def _listing(model, size):
    """The tables, stacked, and each structure's probability."""
    if model.name == "barcode":
        bars = np.array(list(_pairings(list(range(2 * size)))), np.int8)
        tables = {"birth": bars[:, :, 0], "death": bars[:, :, 1]}
    elif model.name == "edge-order" and size > 2:
        tables = {"d": _edge_orders(size)}
    else:
        structures, chances = zip(*labelled_structures(model, size), strict=True)
        names = model.signature.names
        return {name: np.array([one[name] for one in structures]) for name in names}, chances
    return tables, None


def mean(tree, model, size):
    """Of a checked sentence or term."""
    tables, chances = _listing(model, size)
    count = len(next(iter(tables.values())))
    values = np.broadcast_to(_Evaluator(tables, size).of(tree, {}), (count,))
    if chances is None:
        return Fraction(int(values.sum()), count)
    return sum(Fraction(c) * int(v) for c, v in zip(chances, values, strict=True) if v)


class _Evaluator:
    def __init__(self, tables, size):
        self.tables, self.size = tables, size

    def instances(self, variables, at, distinct=False):
        for elements in product(range(self.size), repeat=len(variables)):
            if not distinct or len(set(elements)) == len(elements):
                yield {**at, **dict(zip(variables, elements, strict=True))}

    def of(self, tree, at):
        match tree:
            case s.Truth(value):
                return np.bool_(value)
            case s.Equal(left, right):
                return np.bool_(at[left] == at[right])
            case s.Atom(name, arguments) | s.Entry(name, arguments):
                return self.tables[name][(slice(None), *(at[a] for a in arguments))]
            case s.Compare(sign, left, right):
                return _COMPARISONS[sign](self.of(left, at), self.of(right, at))
            case s.Not(body):
                return np.logical_not(self.of(body, at))
            case s.And(parts) | s.Or(parts):
                join = np.logical_and if isinstance(tree, s.And) else np.logical_or
                return reduce(join, (self.of(part, at) for part in parts))
            case s.Implies(premise, conclusion):
                return self.of(s.Or((s.Not(premise), conclusion)), at)
            case s.Iff(left, right):
                return self.of(left, at) == self.of(right, at)
            case s.Exists(variables, body, distinct) | s.Forall(variables, body, distinct):
                is_all = isinstance(tree, s.Forall)
                values = (self.of(body, one) for one in self.instances(variables, at, distinct))
                return reduce(np.logical_and if is_all else np.logical_or, values, np.bool_(is_all))
            case s.Counting(sign, number, variable, body):
                return _COMPARISONS[sign](self.of(s.count_of((variable,), body), at), number)
            case s.Aggregate("sum", variables, body, term):
                inner = self.instances(variables, at)
                return sum((self.of(body, one) * self.of(term, one) for one in inner), np.int64(0))
            case s.Number(text):
                return np.int64(text)
            case s.Size():
                return np.int64(self.size)
            case s.Arithmetic(sign, (left, right)):
                return _ARITHMETIC[sign](self.of(left, at), self.of(right, at))
        raise TypeError(tree)
