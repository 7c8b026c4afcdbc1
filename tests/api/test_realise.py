"""Metrics and points with a given edge order."""

from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from scipy.optimize import linprog
from scipy.spatial.distance import pdist, squareform
from scipy.stats import rankdata

import limitlaw as ll
from limitlaw.errors import LimitlawError, TooLarge
from tests.properties import tried
from tests.strategies import generators


def order_of(structure):
    return rankdata(structure["d"], method="dense").tolist()


def random_order(rng, size):
    spread = rng.choice([1, 3, size**2, 10**12])
    lengths = [rng.randint(1, spread) for _ in combinations(range(size), 2)]
    return ll.distances(squareform(lengths), labels=[f"p{x}" for x in range(size)])


@given(generators)
def test_every_order_is_that_of_a_metric(rng):
    data = random_order(rng, rng.randint(1, 9))
    metric = ll.realise(data, "metric").structure
    assert (order_of(metric), metric.labels) == (order_of(data), data.labels)
    d = metric["d"]
    assert (d[:, None, :] <= d[:, :, None] + d[None, :, :]).all()


@given(generators)
def test_every_order_is_that_of_points(rng):
    data = random_order(rng, size := rng.choice([2, 3, 4, 5, 9, 40]))
    placed = ll.realise(data).structure
    assert (placed.coordinates.shape, placed.labels) == ((size, size - 1), data.labels)
    assert order_of(ll.points(placed.coordinates)) == order_of(data)


def test_without_ties_the_order_holds_in_whole_numbers():
    data = ll.sample("edge-order", 30, seed=1)
    rows = ll.realise(data).structure.coordinates
    assert (rows == rows.round()).all()
    whole = rows.astype(np.int64).astype(object)
    squares = [sum((p - q) ** 2) for p, q in combinations(whole, 2)]
    assert rankdata(squares).tolist() == squareform(data["d"]).tolist()


@pytest.mark.slow
def test_a_thousand_points_keep_their_order():
    data = ll.sample("edge-order", 1000, seed=1)
    assert np.array_equal(
        rankdata(pdist(ll.realise(data).structure.coordinates)), squareform(data["d"])
    )


@pytest.mark.parametrize("space", ["points", "metric", "line"])
class TestEverySpace:
    @pytest.mark.parametrize("places", [[], [5], [5, 5], [5, 6], [0, 3, 0, 1, 3]])
    def test_tiny_orders_and_duplicates(self, space, places):
        data = ll.points(places)
        assert order_of(ll.realise(data, space).structure) == order_of(data)

    def test_a_zero_distance_can_be_an_obstacle(self, space):
        result = ll.realise(ll.distances([[0, 0, 1], [0, 0, 2], [1, 2, 0]], "abc"), space)
        assert (result.realisable, result.structure) == (False, None)
        assert "'a' and 'b'" in result.reason

    def test_what_is_saved_has_the_order(self, cli, tmp_path, space):
        data = ll.points([0, 0.1, 0.2, 0.7, 1.9])
        ll.save(data, source := tmp_path / "data.csv")
        saved, picture = tmp_path / "saved.csv", tmp_path / "picture.png"
        outcome = cli(
            "realise", source, "--in", space, "--save", saved, "--plot", picture, "--json"
        )
        assert outcome.json["realisable"] is True and picture.exists()
        assert order_of(ll.read(saved)) == order_of(data)

    def test_a_form_that_would_lose_the_labels_is_refused_first(self, cli, tmp_path, space):
        places = [0, 1, 3, 7, 15, 31, 63]
        arguments = "realise", tmp_path / "data.json", "--in", space, "--save", tmp_path / "a.npy"
        ll.save(ll.points(places, labels="abcdefg"), tmp_path / "data.json")
        outcome = cli(*arguments)
        assert outcome.status == 2 and "its labels" in outcome.err and not outcome.out
        ll.save(ll.points(places), tmp_path / "data.json")
        assert cli(*arguments).status == 0


def fits_some_arrangement(d):
    """By trying every left-to-right order in floating point."""
    edges = sorted(combinations(range(len(d)), 2), key=lambda edge: d[edge])
    rises = np.diff([0, *(d[edge] for edge in edges)]) > 0
    for place in permutations(range(len(d))):
        unit = np.eye(len(d))
        lengths = [np.sign(place[y] - place[x]) * (unit[y] - unit[x]) for x, y in edges]
        growth = np.diff([0 * unit[0], *lengths], axis=0)
        strict, tied = growth[rises], growth[~rises]
        if linprog(unit[0], -strict, -np.ones(len(strict)), tied, np.zeros(len(tied))).success:
            return True
    return False


@tried(12, 200)
def test_the_line_agrees_with_trying_every_arrangement(rng):
    near = squareform(
        [round(x) + rng.choice([1, 1, 2]) for x in pdist([[rng.randint(0, 6)] for _ in range(4)])]
    )
    data = ll.distances(near)
    assert ll.realise(data, "line").realisable == fits_some_arrangement(near)


@pytest.mark.parametrize("size", [3, 8, 20, pytest.param(120, marks=pytest.mark.slow)])
@pytest.mark.parametrize("spread", [50, 10**9])
def test_points_from_a_line_fit_on_one(size, spread):
    data = ll.points(np.random.default_rng(size).integers(0, spread, size))
    result = ll.realise(data, "line")
    assert order_of(ll.points(list(result.positions.values()))) == order_of(data)


@pytest.mark.parametrize("size", [6, 20, 60])
def test_points_from_the_plane_do_not(size):
    assert ll.realise(ll.sample("points", size, seed=1), "line").realisable is False


def test_running_out_of_time_decides_nothing():
    result = ll.realise(ll.sample("points(dim=1)", 400, seed=1), "line", timeout=0.01)
    assert (result.realisable, result.stopped, result.evidence) == (None, "timeout", None)


def test_bad_input_is_refused():
    with pytest.raises(LimitlawError, match="needs distances or points"):
        ll.realise(ll.barcode([(0, 1)]))
    with pytest.raises(LimitlawError, match="Did you mean line"):
        ll.realise(ll.points([0, 1]), "lines")
    with pytest.raises(TooLarge, match="limit for line"):
        ll.realise(ll.sample("edge-order", 1001, seed=1), "line")
