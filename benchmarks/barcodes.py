"""Persistence against bare ripser, barcode distances against GUDHI, and the relational ones' reach.

Times are by the wall clock, because long calls run in a worker process.
"""

import time
from functools import partial

import gudhi
import numpy as np
from gudhi.wasserstein import wasserstein_distance
from ripser import ripser

import limitlaw as ll
from benchmarks.timing import duration, print_table, ratio, seconds

elapsed = partial(seconds, clock=time.perf_counter)


def uniform_bars(rng, size):
    return np.sort(rng.random((size, 2)))


def persistence_row(name, cloud, max_dim):
    def ours():
        return ll.persistence(ll.points(cloud), max_dim)

    def theirs():
        return ripser(cloud, maxdim=max_dim)["dgms"]

    result = ours()
    for dim, bars in enumerate(theirs()):
        assert ll.distance_between(result, bars, "bottleneck", dim=dim).distance < 1e-6
    own, bare = elapsed(ours), elapsed(theirs)
    return (
        f"{len(cloud):,} points {name}",
        max_dim,
        duration(own),
        duration(bare),
        ratio(own / bare),
    )


def matching_row(metric, reference, size, pairs):
    def ours():
        return [ll.distance_between(*pair, metric).distance for pair in pairs]

    def theirs():
        return [reference(*pair) for pair in pairs]

    assert np.allclose(ours(), theirs(), rtol=1e-9, atol=0)
    own, other = elapsed(ours), elapsed(theirs)
    job = f"{len(pairs)} of {size:,} bars"
    return metric, job, duration(own), duration(other), ratio(own / other)


def relational_row(rng, metric, size, using, pairs):
    barcodes = [[ll.barcode(uniform_bars(rng, size)) for _ in range(2)] for _ in range(pairs)]
    began = time.perf_counter()
    results = [ll.distance_between(*pair, metric, using=using) for pair in barcodes]
    each, last = (time.perf_counter() - began) / pairs, results[-1]
    bounds = f" ({last.low:,} to {last.high:,})" if last.distance is None else ""
    return metric, using, f"{size:,}", duration(each), last.evidence + bounds


def main():
    rng = np.random.default_rng(0)
    turns = rng.uniform(0, 2 * np.pi, 500)
    circle = np.column_stack([np.cos(turns), np.sin(turns)]) + rng.normal(0, 0.1, (500, 2))
    clouds = [
        ("in a square", rng.random((500, 2)), 1),
        ("in a 10-cube", rng.random((500, 10)), 1),
        ("near a circle", circle, 1),
        ("in a cube", rng.random((200, 3)), 2),
    ]
    print_table(
        ["Persistence of", "To dimension", "limitlaw", "ripser", "Time ratio"],
        [persistence_row(*cloud) for cloud in clouds],
    )

    rows = []
    for size, count in ((50, 200), (1_000, 2)):
        pairs = [(uniform_bars(rng, size), uniform_bars(rng, size)) for _ in range(count)]
        rows.append(matching_row("wasserstein", wasserstein_distance, size, pairs))
        rows.append(
            matching_row("bottleneck", partial(gudhi.bottleneck_distance, e=0), size, pairs)
        )
    print_table(["Metric", "Pairs of arrays", "limitlaw", "GUDHI, exact", "Time ratio"], rows)

    cases = [("edit", 10, 20), ("edit", 100, 2), ("pattern", 1_000, 1), ("pattern", 3_000, 1)]
    for metric, size in (("edit", 10), ("pattern", 100)):  # loads the compiled code
        relational_row(rng, metric, size, "inside,before", 3)
    print_table(
        ["Metric", "Using", "Bars", "One pair", "Evidence"],
        [
            relational_row(rng, metric, size, using, pairs)
            for metric, size, pairs in cases
            for using in ("meets", "inside,before")
        ],
    )


if __name__ == "__main__":
    main()
