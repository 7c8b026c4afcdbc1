import numpy as np
import pytest

import limitlaw as ll
from limitlaw.logic.sampling.intervals import share_interval
from limitlaw.logic.sampling.rates import Misfit, fit_power_law

SIZES, SAMPLES = (4, 8, 16, 32), 20_000


def fitted(chances, limit=0.0, seed=0):
    counts = np.random.default_rng(seed).binomial(SAMPLES, chances).tolist()
    rows = [(n, *share_interval(k, SAMPLES)) for n, k in zip(SIZES, counts, strict=True)]
    return fit_power_law(rows, limit, 0.95)


@pytest.mark.parametrize(("limit", "exponent"), [(0, -1), (0, -3), (0.5, -1.5)])
def test_a_true_power_law_is_seldom_rejected(limit, exponent):
    fits = [fitted([limit + n**exponent for n in SIZES], limit, seed) for seed in range(200)]
    laws = [fit for fit in fits if not isinstance(fit, Misfit)]
    assert len(laws) >= 190
    assert sum(law.low <= exponent <= law.high for law in laws) >= 0.93 * len(laws)


@pytest.mark.parametrize(
    ("chances", "limit", "reason"),
    [
        ([0.5, 0.2, 0.03, 0.001], 0, "do not follow a power"),
        ([0.4, 0.2, 0.1, 0], 0, "do not follow a power"),
        ([0.4, 0.2, 0, 0], 0, "do not follow a power"),
        ([0.9, 0.3, 0.6, 0.45], 0.5, "both sides"),
    ],
)
def test_rows_that_reject_a_power_law_get_none(chances, limit, reason):
    assert reason in fitted(chances, limit).reason


def test_a_rejected_law_is_not_printed():
    result = ll.estimate("connected", "graph", [4, 6, 9, 13], 20_000, 1, towards=1)
    assert result.rates[0].fit is None
    assert "no rate" in str(result) and "exponent" not in str(result)


def test_the_limit_may_be_an_expression_in_the_parameters():
    asked = ("count(x, y. E(x,y)) / n", "graph(p=c/n)")
    result = ll.estimate(
        *asked, [4, 8, 16], 20_000, 1, parameters={"c": [1, 2]}, towards="sqrt(c^2)"
    )
    assert [rate.towards for rate in result.rates] == [1, 2]
    assert all(rate.fit.low < -1 < rate.fit.high for rate in result.rates)
    sweep = ll.estimate(*asked, 8, 50, 1, parameters={"c": [1, 2]}, towards="c")
    assert "limit c" in sweep.plot().get_legend_handles_labels()[1]
