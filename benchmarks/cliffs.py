"""Whether a hard idiom, sorted or tied data, or size can push the engine off a cliff."""

import numpy as np

import limitlaw as ll
from benchmarks.cases import CLOSED_TRIPLE, Product, drawn
from benchmarks.spellings import SENTENCES, sample_seconds
from benchmarks.timing import duration, print_table, ratio, seconds

GROWTH = [
    ("farthest_mutual", "edge-order", 1000, 10_000),
    ("triangle_first", "edge-order", 300, 3000),
    ("meets_all", "barcode", 10_000, 1_000_000),
    ("no_nesting", "barcode", 10_000, 1_000_000),
    ("triangle_free", "graph(p=2/n)", 1000, 100_000),
]


TIE = "d(x,y) = d(u,v) -> (x = u and y = v) or (x = v and y = u)"
#: Nested loops would take a higher power of n on each of these.
IDIOMS = {
    "next to a leaf, by `<->`": (
        "count(x. exists y. E(x,y) and forall z. E(y,z) <-> z = x)",
        "graph(p=3/n)",
        10_000,
    ),
    "non-edges": ("count(x, y. not E(x,y))", "graph(p=3/n)", 10_000),
    "two steps apart": (
        "count(x, y. x != y and exists z. E(x,z) and E(z,y))",
        "graph(p=3/n)",
        10_000,
    ),
    "no two edges tie": (f"forall x, y, u, v. x != y and {TIE}", "iid-distances", 100),
    "edges below the median": (
        "count(x, y. count(u, v. d(u,v) < d(x,y)) < count(u, v. d(u,v) > d(x,y)))",
        "iid-distances",
        100,
    ),
    "the three shortest make a path": (SENTENCES["three_shortest"][0], "edge-order", 1000),
    "`closed_triple`": (CLOSED_TRIPLE, "edge-order", 200),
}


def idioms():
    for name, (text, model, size) in IDIOMS.items():
        tree, sizes = ll.parse(text), (size, 10 * size)
        times = [sample_seconds(tree, ll.model(model), each, None)[0] for each in sizes]
        spans = (f"{duration(took)} at {n:,}" for took, n in zip(times, sizes, strict=True))
        yield name, f"`{model}`", *spans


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
    print_table(["sentence", "model", "small", "large"], idioms())
    print_table(["sentence", "n", "baseline", "times the baseline"], awkward_data())
    print_table(["sentence", "model", "small", "large", "growth for each entry"], growth())
