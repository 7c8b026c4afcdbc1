"""Which rows are sampled on demand, that they are right, and that they resume."""

import pytest

import limitlaw as ll
from limitlaw.errors import LimitlawError, TooLarge

ON_DEMAND = "edges on demand"
MUTUAL = "count(x, y. nearest(x,y) and nearest(y,x))"


def rows(sentence, n, samples=1, model="edge-order", **options):
    return ll.estimate(sentence, model, n, samples, seed=1, jobs=1, **options).rows


@pytest.mark.parametrize(
    ("sentence", "model", "routes"),
    [
        ("farthest_mutual", "edge-order", [None, ON_DEMAND]),
        ("count(x, y. d(x,y) <= 2/n)", "iid-distances", [None, ON_DEMAND]),
        ("count(x, y. d(x,y) <= 1/2)", "iid-distances", [None, None]),
        ("count(x, y, z. d(x,y) < d(y,z))", "edge-order", [None, None]),
    ],
)
def test_the_route_follows_from_the_sentence_and_the_size(sentence, model, routes):
    assert [row.route for row in rows(sentence, [127, 128], model=model)] == routes


@pytest.mark.parametrize(
    ("sentence", "samples", "exact"),
    [
        ("farthest_mutual", 50_000, lambda n: (3 * n - 8) / (4 * n - 11)),
        ("shortest_two_touch", 200_000, lambda n: 4 / (n + 1)),
        (MUTUAL, 10_000, lambda n: n * (n - 1) / (2 * n - 3)),
    ],
    ids=["farthest_mutual", "shortest_two_touch", "mutual"],
)
def test_samples_on_demand_meet_exact_formulas(sentence, samples, exact):
    for row in rows(sentence, [129, 130], samples, confidence=0.999):
        assert row.route == ON_DEMAND and row.low < exact(row.n) < row.high


@pytest.mark.slow
def test_samples_on_demand_are_distributed_as_the_shuffle():
    from scipy import stats

    term = "count(x. exists>=2 y. nearest(y,x))"
    drawn = [rows(term, 128, 10_000, route=route)[0] for route in ("shuffle", "on-demand")]
    assert [row.route for row in drawn] == [None, ON_DEMAND]
    values = [[v for v, times in row.distribution for _ in range(times)] for row in drawn]
    assert stats.ks_2samp(*values).pvalue > 1e-3


def test_a_million_elements():
    (row,) = rows("farthest_mutual", 1_000_000, 2)
    assert (row.route, row.samples) == (ON_DEMAND, 2)


def test_a_saved_row_resumes_on_the_route_that_it_began_with(tmp_path):
    out = tmp_path / "run.json"
    rows("farthest_mutual", 129, 40, route="shuffle", out=out)
    old, new = rows("farthest_mutual", [129, 130], 90, out=out)
    assert (old.route, new.route) == (None, ON_DEMAND)
    assert old == rows("farthest_mutual", 129, 90, route="shuffle")[0]
    assert rows("farthest_mutual", 130, 200, out=out) == rows("farthest_mutual", 130, 200)
    with pytest.raises(LimitlawError, match="its route at n = 130 is edges on demand, and this"):
        rows("farthest_mutual", 130, 300, route="shuffle", out=out)


def test_the_shuffle_repeats_a_seed_of_the_first_release():
    assert rows("farthest_mutual", 200, 500, route="shuffle")[0].successes == 375


def test_a_route_that_cannot_be_taken_is_refused():
    with pytest.raises(LimitlawError, match=r"There is no route 'shufle'.*shuffle"):
        rows("mutual_pair", 10, route="shufle")
    with pytest.raises(LimitlawError, match="cannot be sampled on demand at n = 10"):
        rows("mutual_pair", 10, route="on-demand")
    with pytest.raises(TooLarge, match="of memory"):
        rows("mutual_pair", 1_000_000, route="shuffle")
