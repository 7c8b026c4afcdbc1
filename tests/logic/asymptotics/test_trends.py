"""The classifier, on binomial draws from curves that are known exactly."""

from collections import Counter
from math import comb, exp, log, sqrt

import numpy as np
import pytest

from limitlaw.logic.asymptotics.ladder import ENOUGH, MOST_SAMPLES, RUNGS
from limitlaw.logic.asymptotics.trends import Reading, classify

#: How many samples the time allows at each size.
BUDGETS = {
    "cubic": lambda n: 1e8 / n**3,
    "quadratic": lambda n: 3e8 / n**2,
    "linear": lambda n: 3e7 / n,
}


def no_triangle(p):
    return lambda n: exp(-comb(n, 3) * p(n) ** 3)


def verdicts(curve, budget, runs=12):
    rng, names = np.random.default_rng(0), Counter()
    for _ in range(runs):
        rows = []
        for n in (rung + step for rung in RUNGS for step in (0, 1)):
            rarer = max(min(curve(n), 1 - curve(n)), 1e-12)
            if samples := int(min(MOST_SAMPLES, BUDGETS[budget](n), ENOUGH / rarer)):
                rows.append(Reading(n, samples, int(rng.binomial(samples, curve(n)))))
        names[classify(rows).name] += 1
    return names


QUICK = {
    "a ratio": (lambda n: (3 * n - 8) / (4 * n - 11), "between"),
    "a late level": (lambda n: 0.454 + 1.3 / n, "between"),
    "no triangle at 2/n": (no_triangle(lambda n: 2 / n), "between"),
    "a power": (lambda n: 4 / (n + 1), "zero"),
    "an exponential": (lambda n: 0.7**n, "zero"),
    "a plateau, then a fall": (lambda n: 0.9 * exp(-((n / 130) ** 2)), "zero"),
    "a plateau, then a rise": (lambda n: 1 - min(0.28, log(n) / n), "one"),
}
SLOW = {
    "a small limit": (no_triangle(lambda n: 3 / n), "between"),
    "a tiny limit": (no_triangle(lambda n: 4 / n), "between"),
    "a small limit reached slowly": (lambda n: 0.02 + 1 / sqrt(n), "between"),
    "just above the threshold": (no_triangle(lambda n: n**-0.9), "zero"),
    "just below the threshold": (no_triangle(lambda n: 2 * n**-1.03), "one"),
    "one over log": (lambda n: 1 / log(n), "zero"),
    "a fourth root": (lambda n: n**-0.25, "zero"),
    "a dip": (lambda n: min(1, 0.6**n + n / 1e5), "one"),
}


@pytest.mark.parametrize("name", QUICK)
def test_quick_convergers_are_read(name):
    curve, truth = QUICK[name]
    assert verdicts(curve, "quadratic")[truth] >= 10


@pytest.mark.parametrize("name", QUICK | SLOW)
def test_no_budget_gives_a_wrong_trend(name):
    curve, truth = (QUICK | SLOW)[name]
    for budget in BUDGETS:
        assert set(verdicts(curve, budget, 6)) <= {truth, "unclear"}


@pytest.mark.parametrize(
    "curve",
    [
        lambda n: 0,
        lambda n: 1,
        lambda n: n < 7,
        lambda n: n % 2,
        lambda n: 0.5 + 0.1 * (n % 2),
        lambda n: 0.3 + 0.3 * (n % 3 == 0),
        lambda n: 0.5 if n % 2 else 1 / n,
    ],
)
def test_constant_and_periodic_curves_are_unclear(curve):
    assert set(verdicts(curve, "linear", 3)) == {"unclear"}


def test_small_sizes_alone_are_unclear():
    assert classify([]).name == "unclear"
    assert classify(Reading(n, 10**5, 72_000) for n in (5, 10, 22, 46)).name == "unclear"
