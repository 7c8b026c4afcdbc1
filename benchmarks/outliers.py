"""The outlier question: `estimate` beside a loop over fastcluster, and the reach of `count`.

Run as `python -m benchmarks.outliers`. Both sides draw their own distances, on one thread.
"""

import time

import fastcluster
import numpy as np
from scipy.spatial.distance import squareform
from scipy.stats import fisher_exact

import limitlaw as ll
from benchmarks.timing import duration, print_table, ratio

SIZE, THEIR_SAMPLES = 1000, 400
#: Each linkage's samples for limitlaw, and how many times faster it should be.
RACES = {"single": (50_000, 30), "complete": (600, 1)}


def timed(work, *arguments, **options):
    began = time.process_time()
    result = work(*arguments, **options)
    return result, time.process_time() - began


def fastcluster_finds_one(condensed, size, method):
    return bool(fastcluster.linkage(condensed, method, preserve_input=False)[-1, :2].min() < size)


def fastcluster_loop(method):
    rng, pairs = np.random.default_rng(1), SIZE * (SIZE - 1) // 2
    return sum(fastcluster_finds_one(rng.random(pairs), SIZE, method) for _ in range(THEIR_SAMPLES))


def estimated(method, model, size, samples):
    sentence = f"has_{method}_outlier"
    return ll.estimate(sentence, model, size, samples=samples, seed=1, jobs=1).rows[0].successes


def require_same_answers(method):
    """At a size where both answers are common."""
    for seed in range(200):
        structure = ll.sample("iid-distances", 6, seed=seed)
        theirs = fastcluster_finds_one(squareform(structure["d"]), 6, method)
        assert ll.holds(f"has_{method}_outlier", structure) == theirs, (method, seed)


def races():
    for method, (samples, target) in RACES.items():
        require_same_answers(method)
        theirs, their_time = timed(fastcluster_loop, method)
        for model in ("edge-order", "iid-distances"):
            estimated(method, model, SIZE, 1)  # loads the kernels
            ours, our_time = timed(estimated, method, model, SIZE, samples)
            tallies = [[ours, samples - ours], [theirs, THEIR_SAMPLES - theirs]]
            assert fisher_exact(tallies).pvalue > 1e-4, tallies
            each, their_each = our_time / samples, their_time / THEIR_SAMPLES
            shares = f"{ours / samples:.4f}, {theirs / THEIR_SAMPLES:.4f}"
            speeds = duration(each), duration(their_each), ratio(their_each / each)
            yield method, model, shares, *speeds, target


def reach():
    for sentence, size in (("has_single_outlier", 200), ("has_complete_outlier", 9)):
        ll.count(sentence, "edge-order", 5)
        result, took = timed(ll.count, sentence, "edge-order", size)
        yield f"count {sentence}", size, f"{float(result.rows[0].probability):.10f}", duration(took)
    found, took = timed(estimated, "single", "edge-order", 10**6, 100)
    yield "estimate has_single_outlier", "1,000,000", f"{found} of 100 samples", duration(took)


def main():
    print(f"One sample at n = {SIZE:,}, in CPU time:\n")
    columns = ["linkage", "model", "estimates", "limitlaw", "fastcluster", "ratio", "target"]
    print_table(columns, list(races()))
    print_table(["on edge-order", "n", "answer", "CPU time"], list(reach()))


if __name__ == "__main__":
    main()
