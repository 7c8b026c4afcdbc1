"""A permutation test at 500 elements, beside `scipy.stats.permutation_test`. One core.

The statistic is how many elements share their site with a nearest neighbour. limitlaw starts from
the sentence and the structure, and its time includes parsing, building the table of neighbours,
and the interval. Compiling is reported apart. The data is invented.
"""

import time
from functools import partial

import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.stats import permutation_test

import limitlaw as ll
from benchmarks.timing import duration, print_table, ratio, seconds
from limitlaw.api.read import with_columns

TERM = "count(x, y. nearest(x,y) and site(x) = site(y))"
SIZE, SITES = 500, 4


def statistics(matrix):
    """From the way that the sentence reads to the best that we could write by hand."""
    apart = matrix + np.diag(np.full(SIZE, np.inf))
    nearest = apart == apart.min(axis=1, keepdims=True)
    x, y = nearest.nonzero()

    def afresh(site):
        return (site == site[apart.argmin(axis=1)]).sum()

    def by_matrix(site):
        return (nearest & (site[:, None] == site)).sum()

    def by_index(site):
        return (site[x] == site[y]).sum()

    def batched(site, axis):
        return (site[..., x] == site[..., y]).sum(axis)

    return {
        "neighbours found in each call": afresh,
        "neighbours kept as a Boolean matrix": by_matrix,
        "neighbours kept as indices": by_index,
        "neighbours kept as indices, vectorised": batched,
    }


def compare(data, site, samples, baselines):
    def ours():
        return ll.check(TERM, data, against="shuffle(site)", samples=samples, seed=1, jobs=1)

    def theirs(statistic):
        options = {"permutation_type": "pairings", "alternative": "greater", "batch": 2_000}
        return permutation_test((site,), statistic, n_resamples=samples, rng=1, **options)

    result, own = ours(), seconds(ours, at_least=1)
    rows = [("limitlaw", f"{result.value:.0f}", f"{result.p_value:.4f}", duration(own), "")]
    for name, statistic in baselines:
        other, taken = theirs(statistic), seconds(partial(theirs, statistic))
        error = np.sqrt(2 * other.pvalue * (1 - other.pvalue) / samples)
        assert other.statistic == result.value and abs(other.pvalue - result.p_value) < 4 * error
        answer = other.statistic, f"{other.pvalue:.4f}"
        rows.append((f"SciPy, {name}", *answer, duration(taken), ratio(taken / own)))
    print_table((f"{samples:,} shuffles", "statistic", "p-value", "CPU time", "times slower"), rows)


def main():
    rng = np.random.default_rng(1)
    site = rng.integers(SITES, size=SIZE)
    matrix = squareform(pdist(rng.normal(size=(SIZE, 5)) + 0.15 * site[:, None]))
    data = with_columns(ll.distances(matrix), {"site": [f"site {k}" for k in site]})
    ll.check("count(x, y. site(x) != site(y))", data, against="shuffle(site)")  # loads the kernels
    began = time.process_time()
    ll.check(TERM, data, against="shuffle(site)", jobs=1)
    first = time.process_time() - began
    baselines = list(statistics(matrix).items())
    compare(data, site, 9_999, baselines)
    compare(data, site, 99_999, baselines[2:])
    print(f"The first call with 9,999, which also compiles the sentence, took {duration(first)}.")


if __name__ == "__main__":
    main()
