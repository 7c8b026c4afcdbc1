"""Edge orders on demand against exact formulas, against the shuffle, and against uniformity.

The sizes are the two smallest that take the route, where a Feistel network is at its weakest, and
a larger pair. Every p-value should look uniform on (0, 1).
"""

import math

import numpy as np
from numba import njit
from scipy import stats

import limitlaw as ll
from benchmarks.timing import print_table
from limitlaw.runtime.randomness import key_of
from limitlaw.structures.lazy.permutation import KEYS, rank_of

SMALLEST = (128, 129)
LONGEST = "(forall u, v. d(u,v) <= d(a,b))"

#: Each with its samples at the smallest sizes, and its probability or mean.
EXACT = {
    "`shortest_two_touch`": ("shortest_two_touch", 10**7, lambda n: 4 / (n + 1)),
    "shortest meets longest": (
        f"exists a, b, c. {LONGEST} and a != c and forall distinct u, v. d(a,c) <= d(u,v)",
        10**7,
        lambda n: 4 / (n + 1),
    ),
    "`farthest_mutual`": ("farthest_mutual", 4 * 10**6, lambda n: (3 * n - 8) / (4 * n - 11)),
    "longest's ends share a nearest": (
        f"exists a, b. {LONGEST} and exists c. nearest(a,c) and nearest(b,c)",
        4 * 10**6,
        lambda n: 1 / (n - 2),
    ),
    "mutual neighbours": (
        "count(x, y. nearest(x,y) and nearest(y,x))",
        10**6,
        lambda n: n * (n - 1) / (2 * n - 3),
    ),
    "triangles below 2/n, with values": (
        "count(x, y, z. x != y and y != z and z != x and"
        " d(x,y) < 2/n and d(y,z) < 2/n and d(z,x) < 2/n)",
        5000,
        lambda n: math.perm(n, 3) * (2 / n) ** 3,
    ),
    "edges below 3/n, with values": (
        "count(x, y. x != y and d(x,y) < 3/n)",
        4 * 10**5,
        lambda n: 3 * (n - 1),
    ),
}

AGAINST_SHUFFLE = {
    "`triangle_first`": "triangle_first",
    "`popular`": "exists x. exists>=4 y. nearest(y,x)",
    "nobody's nearest": "count(x. not exists y. nearest(y,x))",
    "reached from the longest edge": f"count(x. exists a, b. {LONGEST} and"
    " path[u, v. nearest(u,v) or nearest(v,u)](a, x))",
}


def sampled(sentence, size, samples, route, model="edge-order"):
    (row,) = ll.estimate(sentence, model, size, samples, seed=1, route=route, jobs=1).rows
    assert (row.route is None) == (route == "shuffle")
    return row


def exact_formulas():
    for name, (sentence, samples, formula) in EXACT.items():
        model = "iid-distances" if "values" in name else "edge-order"
        for size in (*SMALLEST, 1000, 1001):
            fewer = 1 if size in SMALLEST else 20
            row, exact = (
                sampled(sentence, size, samples // fewer, "on-demand", model),
                formula(size),
            )
            variance = getattr(row, "variance", exact * (1 - exact))
            score = (row.value - exact) / math.sqrt(variance / row.samples)
            figures = f"{exact:.6g}", f"{row.value:.6g}", f"{2 * stats.norm.sf(abs(score)):.2g}"
            yield name, f"{size:,}", f"{row.samples:,}", *figures


def frequencies(row):
    if hasattr(row, "distribution"):
        return dict(row.distribution)
    return {0: row.samples - row.successes, 1: row.successes}


def two_samples(samples=200_000):
    for name, sentence in AGAINST_SHUFFLE.items():
        for size in SMALLEST:
            both = [
                frequencies(sampled(sentence, size, samples, r)) for r in ("shuffle", "on-demand")
            ]
            table = np.array(
                [[seen.get(value, 0) for seen in both] for value in {*both[0], *both[1]}]
            )
            rare = table.sum(axis=1) < 20
            table = np.vstack([table[~rare], table[rare].sum(axis=0)]) if rare.any() else table
            yield name, size, f"{samples:,}", f"{stats.chi2_contingency(table).pvalue:.2g}"


@njit
def _gaps(keys, size, first, second, samples):
    """How often the ranks of two edges lie each distance apart, going round."""
    pairs = size * (size - 1) // 2
    seen = np.zeros(pairs, np.int64)
    for sample in range(samples):
        for index in range(len(keys)):
            keys[index] = key_of(key_of(np.uint64(size), sample), index)
        one = rank_of(np.int64(keys.ctypes.data), size, first[0], first[1])
        other = rank_of(np.int64(keys.ctypes.data), size, second[0], second[1])
        seen[int(other - one) % pairs] += 1
    return seen[1:]


def neighbouring_cells(samples=3 * 10**7):
    """A Feistel network's known weakness is two inputs that agree in one half."""
    for name, second in (("one column", (0, 2)), ("one row", (1, 2))):
        for size in SMALLEST:
            test = stats.chisquare(
                _gaps(np.empty(KEYS // 2, np.uint64), size, (0, 1), second, samples)
            )
            yield name, size, f"{samples:,}", f"{test.pvalue:.2g}"


if __name__ == "__main__":
    print_table(["two edges in", "n", "keys", "p"], neighbouring_cells())
    print_table(["sentence", "n", "samples", "exact", "sampled", "p"], exact_formulas())
    print_table(["sentence", "n", "samples of each", "p"], two_samples())
