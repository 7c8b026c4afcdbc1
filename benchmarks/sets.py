"""The time to decide 3-colourability across its threshold, and to loop over sets at small sizes."""

import time

import limitlaw as ll
from benchmarks.timing import duration, print_table

THREE_COLOURS = """exists set X, Y. (forall x. not (X(x) and Y(x))) and
  forall x, y. E(x,y) -> not ((X(x) <-> X(y)) and (Y(x) <-> Y(y)))"""
CASES = [(8, 4, 2_000), *((100, c, 20) for c in (4, 4.4, 4.7, 5)), (200, 4.6, 5)]


def row(size, c, samples):
    model = f"graph(p={c}/n)"
    ll.estimate(THREE_COLOURS, model, size, samples=1, seed=1, jobs=1)
    began = time.process_time()
    found = ll.estimate(THREE_COLOURS, model, size, samples=samples, seed=1, jobs=1).rows[0]
    each = duration((time.process_time() - began) / samples)
    return size, c, f"{found.successes:,} of {samples:,}", each


def main():
    print("CPU time to decide whether graph(p=c/n) has a 3-colouring.\n")
    print_table(["n", "c", "Colourable", "A sample"], [row(*case) for case in CASES])


if __name__ == "__main__":
    main()
