"""Calibration of `limit` on sentences with known limits, and the targets for `discover`.

With the default budget of 30 s a sentence it takes about a quarter of an hour. Pass `--timeout 3`
for a short run, in which more results are unclear; none may be wrong at any budget.
"""

import argparse
import time
from collections import Counter

import sympy

import limitlaw as ll
from benchmarks.known_limits import KNOWN
from benchmarks.timing import duration, print_table
from limitlaw.api.limit import BUDGET


def grade(result, truth):
    """Where there is no limit, unclear is the right answer."""
    if result.trend == "unclear":
        return "right" if truth is None else "unclear"
    if truth is None or result.trend != {0: "zero", 1: "one"}.get(truth, "between"):
        return "WRONG"
    form = result.verdict.conjecture and result.verdict.conjecture.form
    limit = form.limit if form else result.limit and sympy.Integer(result.limit)
    return "right" if limit is None or abs(float(limit) - truth) < 1e-6 else "WRONG"


def timed(function, *arguments, **options):
    began = time.perf_counter()
    return function(*arguments, **options), duration(time.perf_counter() - began)


def calibrate(cases, timeout, seed):
    rows = []
    for known in cases:
        sentence = known.text or known.name
        result, took = timed(ll.limit, sentence, known.model, timeout=timeout, seed=seed)
        truth = "none" if known.limit is None else f"{known.limit:.3g}"
        largest = f"{result.rows[-1].n:,}" if result.rows else ""
        found = result.evidence, result.limit or "", result.trend, largest
        rows.append(
            (known.name, f"`{known.model}`", truth, *found, took, grade(result, known.limit))
        )
    columns = ["sentence", "model", "known", "evidence", "limit", "trend"]
    print_table([*columns, "largest n", "time", "grade"], rows)
    grades = Counter(row[-1] for row in rows)
    print(
        f"{len(rows)} sentences at {timeout:g} s each: {grades['right']} right, "
        f"{grades['unclear']} unclear (target: at most a fifth), {grades['WRONG']} wrong.\n"
    )
    return grades["WRONG"]


def search(seed):
    rows = []
    for model, using in (("barcode", ()), ("edge-order", ("nearest",)), ("graph(p=1/2)", ())):
        result, took = timed(ll.discover, model, using=using, seed=seed)
        first = [f"`{found.sentence}`: {found.probability:.3f}" for found in result.sentences[:1]]
        covered = f"{result.covered:,}"
        rows.append((f"`{model}`", *(using or [""]), covered, len(result.sentences), took, *first))
    columns = ["model", "using", "covered", "found", "time", "first find"]
    print_table(columns, [row + ("",) * (len(columns) - len(row)) for row in rows])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--timeout", type=float, default=BUDGET, help="seconds for each sentence")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="the cases whose name or model has this text")
    parser.add_argument("--discover", action="store_true", help="run discover instead")
    options = parser.parse_args()
    if options.discover:
        return search(options.seed)
    cases = [known for known in KNOWN if options.only in f"{known.name} {known.model}"]
    return int(calibrate(cases, options.timeout, options.seed) > 0)


if __name__ == "__main__":
    raise SystemExit(main())
