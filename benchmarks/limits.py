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

GRADES = ("proved right", "proved WRONG", "trend right", "unclear", "trend WRONG")
#: Formulas in a parameter are compared at these values, which include the list's thresholds.
TRIAL_VALUES = [sympy.Rational(tenths, 10) for tenths in (1, 7, 8, 9, 10, 13, 25)]


def agree(found, truth):
    """Whether two exact values are the same to 30 digits, at each trial value of a parameter."""
    symbols = found.free_symbols | truth.free_symbols
    for value in TRIAL_VALUES if symbols else [None]:
        first, second = (one.subs(dict.fromkeys(symbols, value)) for one in (found, truth))
        if first != second and not abs(first.evalf(40) - second.evalf(40)) < 1e-30:
            return False
    return True


def grade(result, known):
    """A conjecture is graded as a trend, and must have the exact value too."""
    truth = None if known.limit is None else sympy.sympify(known.limit)
    has_right_value = truth is not None and (
        result.limit is None or agree(sympy.sympify(result.limit), truth)
    )
    if result.evidence == "proved":
        return "proved right" if has_right_value else "proved WRONG"
    if result.trend == "unclear":
        return "unclear"
    is_right = has_right_value and result.trend == {0: "zero", 1: "one"}.get(truth, "between")
    return "trend right" if is_right else "trend WRONG"


def timed(function, *arguments, **options):
    began = time.perf_counter()
    return function(*arguments, **options), duration(time.perf_counter() - began)


def calibrate(cases, timeout, seed, jobs):
    rows = []
    options = {"timeout": timeout, "seed": seed, "jobs": jobs}
    for known in cases:
        sentence = known.text or known.name
        result, took = timed(ll.limit, sentence, known.model, given=known.given, **options)
        truth = "none" if known.limit is None else str(known.limit)
        largest = f"{result.rows[-1].n:,}" if result.rows else ""
        found = result.evidence, result.limit or "", result.trend or "", largest
        rows.append((known.name, f"`{known.model}`", truth, *found, took, grade(result, known)))
    columns = ["sentence", "model", "known", "evidence", "limit", "trend"]
    print_table([*columns, "largest n", "time", "grade"], rows)
    grades = Counter(row[-1] for row in rows)
    print(f"{len(rows)} entries at {timeout:g} s each:\n")
    print_table(GRADES, [[grades[name] for name in GRADES]])
    return grades["proved WRONG"] + grades["trend WRONG"]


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
    parser.add_argument("--jobs", type=int, help="threads for sampling")
    parser.add_argument("--only", default="", help="the cases whose name or model has this text")
    parser.add_argument("--discover", action="store_true", help="run discover instead")
    options = parser.parse_args()
    if options.discover:
        return search(options.seed)
    cases = [known for known in KNOWN if options.only in f"{known.name} {known.model}"]
    return int(calibrate(cases, options.timeout, options.seed, options.jobs) > 0)


if __name__ == "__main__":
    raise SystemExit(main())
