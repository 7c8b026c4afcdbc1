import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import limitlaw as ll
from limitlaw.api.inputs import as_question
from limitlaw.logic.sampling.intervals import UNBOUNDED, clopper_pearson, mean_interval, term_bounds
from limitlaw.plots.curves import binned


@pytest.mark.parametrize(("successes", "samples"), [(0, 1), (1, 1), (0, 50), (7, 50), (50, 50)])
@pytest.mark.parametrize("confidence", [0.5, 0.95])
def test_clopper_pearson_agrees_with_scipy(successes, samples, confidence):
    expected = stats.binomtest(successes, samples).proportion_ci(confidence)
    assert clopper_pearson(successes, samples, confidence) == pytest.approx(tuple(expected))


def test_many_spread_values_get_students_interval():
    values = np.random.default_rng(0).poisson(5, 400).astype(float)
    found = mean_interval(Counter(values.tolist()))
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected))


def test_equal_values_leave_room_for_what_was_not_seen():
    assert mean_interval({0.0: 100}, bounds=(0, 10)).high == 10 * clopper_pearson(0, 100)[1]
    unknown = mean_interval({3.0: 1})
    assert (unknown.mean, unknown.variance, unknown.low, unknown.high) == (3, None, *UNBOUNDED)


@pytest.mark.parametrize("samples", [2, 10, 200])
@pytest.mark.parametrize("chance", [0.005, 0.05, 0.5])
def test_the_mean_of_a_rare_value_is_covered(samples, chance):
    covered = 0
    for hits in range(samples + 1):
        found = mean_interval(+Counter({0.0: samples - hits, 4.0: hits}), bounds=(0, 4))
        covered += stats.binom.pmf(hits, samples, chance) * (found.low <= 4 * chance <= found.high)
    assert covered > 0.94


def test_huge_values_have_a_mean():
    found = mean_interval({1e200: 50, 3e200: 50})
    assert found.low < found.mean == pytest.approx(2e200)
    assert math.isfinite(found.high)


@pytest.mark.parametrize(
    ("term", "bounds"),
    [
        ("count(x, y. E(x,y)) / n", (0, 4)),
        ("1 - sqrt(count(x. true))", (-1, 1)),
        ("(count(x. true) - 1) ^ 2", UNBOUNDED),
        ("1 / count(x. true)", UNBOUNDED),
        ("log(count(x. true))", (-math.inf, math.log(4))),
    ],
)
def test_bounds_of_a_term(term, bounds):
    assert term_bounds(as_question(term, ll.model("graph").signature).body, 4) == bounds


@given(st.dictionaries(st.floats(-1e30, 1e30), st.integers(1, 9), min_size=1))
def test_bins_hold_every_sample(times):
    counts, edges = binned(times, 10)
    assert counts.sum() == sum(times.values())
    assert len(counts) <= 10 and (np.diff(edges) > 0).all()
