"""Whether spelling, sorted or tied data, or size can push the engine off a cliff."""

import numpy as np

import limitlaw as ll
from benchmarks.cases import Product, drawn
from benchmarks.timing import duration, print_table, ratio, seconds
from limitlaw.logic.language.catalogue import CATALOGUE

#: For each sentence: prenex, pushed in, doubly negated, reordered.
SPELLINGS = {
    ("farthest_mutual", "edge-order", 500): [
        "exists a, b, c. forall u, v, w. d(u,v) <= d(a,b) and c != a"
        " and (w != a -> d(a,c) <= d(a,w)) and (w != c -> d(c,a) <= d(c,w))",
        "exists a. (exists b. forall u. forall v. d(u,v) <= d(a,b))"
        " and exists c. nearest(a,c) and nearest(c,a)",
        "not forall a, b. (exists u, v. d(u,v) > d(a,b))"
        " or not not forall c. not nearest(a,c) or not nearest(c,a)",
        "exists c, b, a. nearest(c,a) and nearest(a,c) and forall v, u. d(b,a) >= d(v,u)",
    ],
    ("triangle_first", "edge-order", 200): [
        "exists distinct a, b, c. forall distinct p, q, r, s. d(a,c) < d(a,b) and d(b,c) < d(a,b)"
        " and (d(p,q) > d(a,b) or d(q,r) > d(a,b) or d(r,s) > d(a,b) or d(s,p) > d(a,b))",
        "exists distinct a, b. (exists c. d(a,c) < d(a,b) and d(b,c) < d(a,b))"
        " and not exists distinct p, q. d(p,q) <= d(a,b) and exists r. r != p and r != q and"
        " d(q,r) <= d(a,b) and exists s. s != p and s != q and s != r and d(r,s) <= d(a,b)"
        " and d(s,p) <= d(a,b)",
        f"not not {CATALOGUE.get('triangle_first').text}",
        "exists distinct c, b, a. (not exists distinct s, q, p, r. d(s,p) <= d(b,a) and"
        " d(r,q) <= d(b,a) and d(p,q) <= d(b,a) and d(r,s) <= d(b,a))"
        " and d(a,b) > d(c,b) and d(a,b) > d(c,a)",
    ],
    ("meets_all", "barcode", 10_000): [
        "exists x. forall y, z. birth(y) < death(x) and birth(x) < death(z)",
        "exists x. (forall y. not before(x,y)) and (forall y. not before(y,x))",
        "not forall x. not not exists y. not meets(x,y)",
        "exists x. forall y. meets(y,x)",
    ],
    ("diameter two", "graph(p=sqrt(2*log(n)/n))", 500): [
        "forall x, y. exists z. x = y or E(x,y) or E(x,z) and E(z,y)",
        "forall x. forall y. x = y or E(x,y) or exists z. E(x,z) and E(z,y)",
        "not exists x, y. x != y and not E(x,y) and not not forall z. E(x,z) -> not E(z,y)",
        "forall y, x. (exists z. E(y,z) and E(z,x)) or E(y,x) or y = x",
    ],
    ("triangle_free", "graph(p=2/n)", 10_000): [
        "forall x, y, z. not (E(x,y) and E(y,z) and E(z,x))",
        "not exists x, y. E(x,y) and exists z. E(y,z) and E(z,x)",
        "not not forall x, y. E(x,y) -> not not forall z. E(y,z) -> not E(z,x)",
        "not exists distinct z, x, y. E(x,z) and E(z,y) and E(y,x)",
    ],
}

GROWTH = [
    ("farthest_mutual", "edge-order", 1000, 10_000),
    ("triangle_first", "edge-order", 300, 3000),
    ("meets_all", "barcode", 10_000, 1_000_000),
    ("no_nesting", "barcode", 10_000, 1_000_000),
    ("triangle_free", "graph(p=2/n)", 1000, 100_000),
]


def spellings():
    for (name, model, size), texts in SPELLINGS.items():
        structures = drawn(model, size, 12)
        products = [Product(text, structures) for text in texts]
        assert all(product.answers == products[0].answers for product in products), name
        times = [product.seconds() for product in products]
        yield f"`{name}`", f"{size:,}", *map(duration, times), ratio(max(times) / min(times))


def awkward_distances(size):
    steps = np.arange(size, dtype=float)
    side = round(size**0.5)
    return {
        "even line": ll.points(steps),
        "widening line": ll.points(steps**2),
        "narrowing line": ll.points(steps[::-1] ** 2),
        "grid": ll.points(np.indices((side, side)).reshape(2, -1).T),
        "all tied": ll.distances(1 - np.eye(size)),
    }


def awkward_bars(size):
    steps = np.arange(size, dtype=float)
    return {
        "nested": ll.barcode(np.column_stack([steps, 2 * size - steps])),
        "nested, inner first": ll.barcode(np.column_stack([-steps, steps + 1])),
        "disjoint": ll.barcode(np.column_stack([steps, steps + 1])),
        "staircase": ll.barcode(np.column_stack([steps, steps + size])),
        "all equal": ll.barcode([[0, 1]] * size),
    }


def awkward_data():
    """The baseline is the larger of the time on random data and of one NumPy pass."""
    rng, points, bars = np.random.default_rng(0), 1600, 100_000
    families = [
        (
            ["mutual_pair", "farthest_mutual", "shortest_two_touch", "single_outlier_by_paths"],
            drawn("iid-distances", points, 4),
            awkward_distances(points),
        ),
        (
            ["meets_all", "no_nesting"],
            [ll.barcode(np.sort(rng.random((bars, 2)))) for _ in range(4)],
            awkward_bars(bars),
        ),
    ]
    for sentences, random, awkward in families:
        arrays = [table.entries for table in random[0].tables.values()]
        one_pass = seconds(lambda arrays=arrays: [array.max() for array in arrays])
        for sentence in sentences:
            baseline = max(one_pass, Product(sentence, random).seconds())
            slower = {
                name: Product(sentence, [s]).seconds() / baseline for name, s in awkward.items()
            }
            each = ", ".join(f"{name} {ratio(round(times, 1))}" for name, times in slower.items())
            yield f"`{sentence}`", f"{random[0].size:,}", duration(baseline), each


def growth():
    for sentence, model, *sizes in GROWTH:
        times = []
        for size in sizes:
            structures = drawn(model, size, min(128, (1 << 31) // ll.model(model).memory(size)))
            times.append(Product(sentence, structures).seconds())
        entries = (sizes[1] / sizes[0]) ** (2 if model == "edge-order" else 1)
        spans = (f"{duration(took)} at {size:,}" for took, size in zip(times, sizes, strict=True))
        yield f"`{sentence}`", f"`{model}`", *spans, ratio(times[1] / times[0] / entries)


if __name__ == "__main__":
    kinds = ["prenex", "pushed in", "doubly negated", "reordered"]
    print_table(["sentence", "n", *kinds, "slowest / fastest"], spellings())
    print_table(["sentence", "n", "baseline", "times the baseline"], awkward_data())
    print_table(["sentence", "model", "small", "large", "growth for each entry"], growth())
