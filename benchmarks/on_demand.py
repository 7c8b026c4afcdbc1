"""Whole samples of edge orders on demand: beside the shuffle, beside tuned kernels, and by size."""

import resource
import time
from statistics import geometric_mean

import limitlaw as ll
from benchmarks.cases import CLOSED_TRIPLE, MUTUAL_SHARE, POPULAR
from benchmarks.peers import tuned_on_demand
from benchmarks.timing import duration, print_table, ratio
from limitlaw.logic.language.checker import check
from limitlaw.logic.sampling import SamplingJob
from limitlaw.runtime.stop import Stop

SENTENCES = {
    "farthest_mutual": "farthest_mutual",
    "popular": POPULAR,
    "triangle_first": "triangle_first",
    "shortest_two_touch": "shortest_two_touch",
    "mutual_share": MUTUAL_SHARE,
    "closed_triple": CLOSED_TRIPLE,
}
SIZES = (1000, 10_000, 100_000, 1_000_000)
#: One sample's work varies widely, so even the slowest rows take this many.
FEWEST = 24


def timed(work):
    began = time.process_time()
    return work(), time.process_time() - began


def measure(name, size, route, fewest=FEWEST):
    """The time of a sample, and on demand also how many times as long as the tuned kernel."""
    model = ll.model("edge-order")
    job = SamplingJob(check(SENTENCES[name], model.signature), model, size, 1, route=route)
    assert (job.route_name is None) == (route == "shuffle")
    work, samples = job.start(Stop()), fewest
    work(range(1))
    while True:
        (_, batch), took = timed(lambda samples=samples: work(range(samples)))
        if took > 0.2:
            break
        samples *= 3
    if route == "shuffle" or (kernel := getattr(tuned_on_demand, name, None)) is None:
        return took / samples, None
    tuned_on_demand.outcomes(kernel, size, job.stream, 0)
    outcomes, peer = timed(lambda: tuned_on_demand.outcomes(kernel, size, job.stream, samples))
    assert (outcomes == batch.outcomes).all(), (name, size)
    return took / samples, took / peer


def main():
    measured = {name: [measure(name, size, "auto") for size in SIZES] for name in SENTENCES}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    rows, beside_tuned = [], []
    for name, results in measured.items():
        times, slower = zip(*results, strict=True)
        growth = max(times[2] / times[1], times[3] / times[2])
        shuffled = (measure(name, SIZES[i], "shuffle", 2)[0] / times[i] for i in range(2))
        rows.append((f"`{name}`", *map(duration, times), ratio(growth), *map(ratio, shuffled)))
        if slower[0] is not None:
            beside_tuned.append((f"`{name}`", *slower))
    sizes = [f"n = {size:,}" for size in SIZES]
    faster = [f"faster at {size:,}" for size in SIZES[:2]]
    print_table(["sentence", *sizes, "growth", *faster], rows)
    means = map(geometric_mean, list(zip(*beside_tuned, strict=True))[1:])
    beside_tuned.append(("**geometric mean**", *means))
    print_table(["sentence", *sizes], [(name, *map(ratio, row)) for name, *row in beside_tuned])
    print(f"The process peaked at {peak:,.0f} MB on demand, the tuned kernels included.")


if __name__ == "__main__":
    main()
