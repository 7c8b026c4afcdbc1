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
RACES = {"single": (50_000, 30), "complete": (4_000, 1)}


def timed(work, *arguments, **options):
    began = time.process_time()
    result = work(*arguments, **options)
    return result, time.process_time() - began


def fastcluster_finds_one(condensed, size, method):
    return bool(fastcluster.linkage(condensed, method, preserve_input=False)[-1, :2].min() < size)


def fastcluster_loop(method):
    rng, pairs = np.random.default_rng(1), SIZE * (SIZE - 1) // 2
    return sum(fastcluster_finds_one(rng.random(pairs), SIZE, method) for _ in range(THEIR_SAMPLES))


def estimated(sentence, size, samples):
    return ll.estimate(sentence, "edge-order", size, samples=samples, seed=1, jobs=1).rows[0]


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
        # There is never a second outlier, so this is the same event; but it has no shortcut.
        entries = {f"has_{method}_outlier": samples, f"exists=1 x. {method}_outlier(x)": 400}
        for sentence, wanted in entries.items():
            estimated(sentence, SIZE, 1)  # loads the kernels
            row, our_time = timed(estimated, sentence, SIZE, wanted)
            tallies = [[row.successes, wanted - row.successes], [theirs, THEIR_SAMPLES - theirs]]
            assert fisher_exact(tallies).pvalue > 1e-4, tallies
            each, their_each = our_time / wanted, their_time / THEIR_SAMPLES
            shares = f"{row.probability:.4f}, {theirs / THEIR_SAMPLES:.4f}"
            speeds = duration(each), duration(their_each), ratio(their_each / each)
            yield (
                method,
                row.route or "whole matrices",
                shares,
                *speeds,
                target if row.route else "",
            )


def reach():
    for sentence, size in (("has_single_outlier", 200), ("has_complete_outlier", 9)):
        ll.count(sentence, "edge-order", 5)
        result, took = timed(ll.count, sentence, "edge-order", size)
        yield f"count {sentence}", size, f"{float(result.rows[0].probability):.10f}", duration(took)
    for sentence, size in (("has_single_outlier", 10**6), ("has_complete_outlier", 10**4)):
        row, took = timed(estimated, sentence, size, 50)
        yield f"estimate {sentence}", f"{size:,}", f"{row.successes} of 50", duration(took)


def main():
    print(f"One sample of edge-order at n = {SIZE:,}, in CPU time:\n")
    columns = ["linkage", "route", "estimates", "limitlaw", "fastcluster", "ratio", "target"]
    print_table(columns, list(races()))
    print_table(["on edge-order", "n", "answer", "CPU time"], list(reach()))


if __name__ == "__main__":
    main()
