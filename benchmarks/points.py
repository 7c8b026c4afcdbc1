"""Many points, from the array to the answer, beside hand-written SciPy and scikit-learn.

Run as `python -m benchmarks.points [SHARE] [TASK ...]`, where SHARE scales the sizes down; at
0.1 or less the slower of the two libraries is timed too. Every side runs on one thread, in a
process of its own, after a small warm-up.
"""

import math
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from threadpoolctl import threadpool_limits

import limitlaw as ll
from benchmarks.peers import neighbours as peers
from benchmarks.timing import duration, print_table, ratio

SHAPES = ((1_000_000, 2), (1_000_000, 3), (50_000, 50))
K = peers.K


def value(question):
    def work(rows, radius):
        known = {"r": radius} if " r" in question else {"k": K} if "knn" in question else {}
        found = ll.check(question, ll.points(rows), parameters=known)
        return found.holds if found.value is None else found.value

    return work


def ranked_outliers(rows, radius):
    return set(map(int, ll.outliers(ll.points(rows), "neighbours", neighbours=K).outliers))


def noise(rows, radius):
    return set(map(int, ll.outliers(ll.points(rows), "dbscan", radius=radius).outliers))


def linkage(rows, radius):
    return round(math.fsum(ll.cluster(ll.points(rows), "single").heights), 5)


#: limitlaw's side of each task. `peers` has a function of the same name.
TASKS = {
    "mutual_nearest": value("count(x. exists y. nearest(x,y) and nearest(y,x))"),
    "mutual_knn": value("count(x, y. knn(x,y) and knn(y,x))"),
    "pairs_within": value("count(x, y. x != y and d(x,y) <= r)"),
    "component": value('count(y. path[u, v. d(u,v) <= r]("0", y))'),
    "ranked_outliers": ranked_outliers,
    "noise": noise,
    "linkage": linkage,
}


def cloud(size, dimension):
    """Uniform points, and the radius that holds about ten others."""
    rows = np.random.default_rng(dimension).random((size, dimension))
    gaps = [np.partition(np.linalg.norm(rows - row, axis=1), 10)[10] for row in rows[:15]]
    return rows, float(f"{np.median(gaps):.3g}")


def run(task, library, size, dimension):
    """The answer, the CPU time and the peak memory in bytes."""

    def work(rows, radius):
        if library is None:
            return TASKS[task](rows, radius)
        return getattr(peers, task)(library, rows, radius)

    work(*cloud(20_000 if dimension < 10 else 3_000, dimension))
    data = cloud(size, dimension)
    with threadpool_limits(1):
        began = time.process_time()
        answer = work(*data)
        took = time.process_time() - began
    return answer, took, 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def alone(work, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def race(task, size, dimension):
    answer, took, memory = alone(run, task, None, size, dimension)
    times = {}
    for library in peers.libraries(task, dimension, every=size * dimension <= 300_000):
        theirs, times[library], _ = alone(run, task, library, size, dimension)
        assert theirs == answer, (task, library, size, dimension)
    best = min(times, key=times.get)
    figures = duration(took), f"{memory / 1e6:,.0f} MB", best, duration(times[best])
    row = task.replace("_", " "), f"{size:,} × {dimension}", *figures, ratio(took / times[best])
    print(*row, file=sys.stderr)
    return row


def geometric_graph(size):
    """Seconds for one sample of connectedness at twice the threshold, and the peak memory."""
    sentence = "forall x, y. path[u, v. d(u,v) <= sqrt(2*log(n)/(pi*n))](x, y)"
    ll.estimate(sentence, "points", 20_000, samples=1, seed=1, jobs=1)
    began = time.process_time()
    ll.estimate(sentence, "points", size, samples=2, seed=1, jobs=1)
    took = (time.process_time() - began) / 2
    return took, 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def main(share="1", *tasks):
    shapes = [(int(size * float(share)), dimension) for size, dimension in SHAPES]
    rows = [race(task, *shape) for task in tasks or TASKS for shape in shapes]
    columns = ["task", "points", "limitlaw", "memory", "faster peer", "its time", "ratio"]
    print_table(columns, rows)
    if not tasks:
        took, memory = alone(geometric_graph, shapes[0][0])
        print(f"One random geometric graph: {duration(took)}, in {memory / 1e6:,.0f} MB.")


if __name__ == "__main__":
    main(*sys.argv[1:])
