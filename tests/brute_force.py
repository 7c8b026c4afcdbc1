"""Every labelled structure of a model, with its probability, by the plainest means."""

from fractions import Fraction
from itertools import combinations, permutations, product

import networkx as nx
import numpy as np

from limitlaw.structures.layouts import table_of
from limitlaw.structures.structure import Structure


def labelled_structures(model, size):
    """Pairs of a structure and its probability. A model's p must be a rational constant."""
    found = list(_tables(model, size))
    for tables, chance in found:
        built = {s.name: table_of(s, tables[s.name]) for s in model.signature.symbols}
        yield Structure(model.signature, size, built), chance or Fraction(1, len(found))


def _tables(model, size):
    pairs = list(combinations(range(size), 2))
    if model.name == "edge-order":
        for ranks in permutations(range(1, len(pairs) + 1)):
            upper = _filled(size, 2, pairs, ranks)
            yield {"d": upper + upper.T}, None
    elif model.name == "barcode":
        for ends in map(np.array, permutations(range(2 * size))):
            if (ends[:size] < ends[size:]).all():
                yield {"birth": ends[:size], "death": ends[size:]}, None
    elif model.name == "tournament":
        for coins in product((0, 1), repeat=len(pairs)):
            back = _filled(size, 2, pairs, [1 - coin for coin in coins]).T
            yield {"E": _filled(size, 2, pairs, coins) + back}, None
    elif model.name == "permutation":
        for values in permutations(range(size)):
            yield {"position": np.arange(size), "value": np.array(values, int)}, None
    elif model.name == "mapping":
        for images in product(range(size), repeat=size):
            yield {"E": np.eye(size)[list(images)]}, None
    elif model.name == "ordered":
        for tables, chance in _tables(model.of, size):
            yield {**tables, "position": np.arange(size)}, chance
    elif model.independent is None:
        for coins in product((0, 1), repeat=len(pairs)):
            upper = _filled(size, 2, pairs, coins)
            if _is_allowed(model, nx.from_numpy_array(upper + upper.T)):
                yield {"E": upper + upper.T}, None
    elif model.name == "graph":
        for coins, chance in _tosses(len(pairs), model.p.value):
            upper = _filled(size, 2, pairs, coins)
            yield {"E": upper + upper.T}, chance
    else:
        lengths = [size**arity for _, arity in model.arities]
        for coins, chance in _tosses(sum(lengths), model.p.value):
            parts = np.split(np.array(coins), np.cumsum(lengths)[:-1])
            named = zip(model.arities, parts, strict=True)
            yield {name: part.reshape((size,) * arity) for (name, arity), part in named}, chance


def _is_allowed(model, graph):
    if model.name == "tree":
        return nx.is_tree(graph)
    if model.name == "regular":
        return all(degree == model.degree for _, degree in graph.degree)
    return len(graph.edges) == model.m.at(len(graph))


def _tosses(number, p):
    for coins in product((0, 1), repeat=number):
        if chance := p ** sum(coins) * (1 - p) ** (number - sum(coins)):
            yield coins, chance


def _filled(size, arity, places, entries):
    table = np.zeros((size,) * arity, int)
    for place, entry in zip(places, entries, strict=True):
        table[place] = entry
    return table
