"""Exact counts beside plain Python enumeration and the model counter Ganak, on one core.

Run `python -m benchmarks.counting`. `--long` adds the largest size of each model, which
takes some minutes.

Both peers are written by hand for one sentence, and are given the symmetry that is easy to see:
bars are in order of birth, and one edge is fixed as the longest. Ganak's time leaves out the
grounding. `ll.count` is timed whole, from the sentence's text, once its kernels are compiled.
"""

import argparse
import math
import time
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations, product

from pyganak import Counter

import limitlaw as ll
from benchmarks.timing import duration, print_table, ratio, seconds


def python_farthest_mutual(n):
    edges, points = list(combinations(range(n), 2)), range(n)
    d = [[0] * n for _ in points]

    def nearest(x, y):
        return x != y and all(d[x][y] <= d[x][z] for z in points if z != x)

    def holds(ranks):
        for (x, y), rank in zip(edges, (len(edges), *ranks), strict=True):
            d[x][y] = d[y][x] = rank
        return any(nearest(a, c) and nearest(c, a) for a in edges[0] for c in points)

    found = sum(map(holds, permutations(range(1, len(edges)))))
    return Fraction(found, math.factorial(len(edges) - 1))


def pairings(ends):
    if not ends:
        yield ()
    for i in range(1, len(ends)):
        for rest in pairings(ends[1:i] + ends[i + 1 :]):
            yield ((ends[0], ends[i]), *rest)


def python_meets_all(n):
    found = sum(
        any(all(b < death and birth < d for b, d in bars) for birth, death in bars)
        for bars in pairings(tuple(range(2 * n)))
    )
    return Fraction(found, math.prod(range(1, 2 * n, 2)))


def triangles(n):
    """As triples of edge numbers."""
    number = {edge: i for i, edge in enumerate(combinations(range(n), 2))}
    return [[number[e] for e in combinations(three, 2)] for three in combinations(range(n), 3)]


def python_triangle_free(n):
    triples, edges = triangles(n), math.comb(n, 2)
    found = sum(
        not any(has[a] and has[b] and has[c] for a, b, c in triples)
        for has in product((False, True), repeat=edges)
    )
    return Fraction(found, 2**edges)


class Order:
    """Clauses whose models are the linear orders of some items."""

    def __init__(self, items):
        self.less = {}
        for self.variables, (a, b) in enumerate(combinations(items, 2), 1):
            self.less[a, b], self.less[b, a] = self.variables, -self.variables
        self.clauses = [
            [sign * self.less[pair] for pair in ((a, b), (b, c), (c, a))]
            for a, b, c in combinations(items, 3)
            for sign in (1, -1)
        ]

    def all_of(self, pairs):
        """A new variable that is true exactly when each pair is in order."""
        self.variables += 1
        gate, parts = self.variables, [self.less[pair] for pair in pairs]
        self.clauses += [[gate, *(-part for part in parts)], *([-gate, part] for part in parts)]
        return gate


def ground_farthest_mutual(n):
    longest, *edges = combinations(range(n), 2)
    order = Order(edges)
    mutual = [
        order.all_of((edge, other) for other in edges if len({*edge, *other}) == 3)
        for edge in edges
        if {*edge} & {*longest}
    ]
    return [*order.clauses, mutual], math.factorial(len(edges))


def ground_meets_all(n):
    births, deaths = range(n), range(n, 2 * n)
    order = Order(range(2 * n))
    fixed = [*zip(births, deaths, strict=True), *combinations(births, 2)]
    meets_all = [
        order.all_of(pair for y in births for pair in ((y, deaths[x]), (x, deaths[y])))
        for x in births
    ]
    clauses = [*order.clauses, *([order.less[pair]] for pair in fixed), meets_all]
    return clauses, math.prod(range(1, 2 * n, 2))


def ground_triangle_free(n):
    return [[-edge - 1 for edge in triple] for triple in triangles(n)], 2 ** math.comb(n, 2)


def ganak(ground, n):
    """The probability and the seconds, after a small count to warm it."""
    for size in (4, n):
        clauses, total = ground(size)
        began, counter = time.process_time(), Counter()
        counter.add_clauses(clauses)
        found = counter.count()
    return Fraction(found, total), time.process_time() - began


def python(enumeration, n):
    began = time.process_time()
    return enumeration(n), time.process_time() - began


def counted(sentence, model, n, jobs=1):
    return ll.count(sentence, model, n, route="enumeration", jobs=jobs, progress=False).rows[0]


def compared(peer, sentence, model, n, how):
    answer = counted(sentence, model, n).probability
    ours = seconds(partial(counted, sentence, model, n))
    theirs, took = peer(how, n)
    assert theirs == answer, (sentence, n, theirs, answer)
    return f"`{sentence}`", n, answer, duration(ours), duration(took), ratio(took / ours)


def reach(sizes):
    for sentence, model, n in sizes:
        began = time.perf_counter()
        row = counted(sentence, model, n, jobs=None)
        yield f"`{sentence}`", model, n, f"{row.cases:,}", duration(time.perf_counter() - began)


AGAINST_PYTHON = [
    ("farthest_mutual", "edge-order", 5, python_farthest_mutual),
    ("meets_all", "barcode", 8, python_meets_all),
    ("triangle_free", "graph", 7, python_triangle_free),
]
AGAINST_GANAK = [
    ("farthest_mutual", "edge-order", 5, ground_farthest_mutual),
    ("meets_all", "barcode", 7, ground_meets_all),
    ("triangle_free", "graph", 8, ground_triangle_free),
]
QUICK = [
    ("farthest_mutual", "edge-order", 6),
    ("single_outlier_by_paths", "edge-order", 6),
    ("meets_all", "barcode", 9),
    ("connected", "graph", 9),
    ("triangle_free", "tournament", 9),
    ("transitive", "relations(R=2)", 5),
]
LONG = [
    # Arithmetic inside a sentence rules out skipping any order.
    ("count(x, y. nearest(x,y) and nearest(y,x)) > n/2", "edge-order", 6),
    ("meets_all", "barcode", 10),
    ("connected", "graph", 10),
    ("transitive", "relations(R=2)", 6),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--long", action="store_true")
    long = parser.parse_args().long
    for name, peer, rows in (("Python", python, AGAINST_PYTHON), ("Ganak", ganak, AGAINST_GANAK)):
        print_table(
            ["Sentence", "n", "Probability", "`count`", name, "Times faster"],
            [compared(peer, *row) for row in rows],
        )
    print_table(["Sentence", "Model", "n", "Cases", "Every core"], list(reach(QUICK + LONG * long)))
    if long:
        # A condition rules out the shortcut, and a computed predicate rules out skipping any order.
        direct = ll.count("has_complete_outlier", "edge-order", 6)
        visited = ll.count("has_complete_outlier", "edge-order", 6, given="true")
        assert direct.rows[0].probability == visited.rows[0].probability
        print("Visiting every edge order on six points agrees with the shortcut.")


if __name__ == "__main__":
    main()
