"""The direct routes to the chance of an outlier."""

import math
from fractions import Fraction
from itertools import product

import pytest

import limitlaw as ll
from limitlaw.api.inputs import as_question
from limitlaw.clustering.hierarchical import complete_chance, single_chance
from limitlaw.errors import Stopped
from limitlaw.logic.sampling import tally
from limitlaw.logic.sampling.intervals import clopper_pearson
from limitlaw.logic.semantics.shortcuts import find_route
from limitlaw.runtime.stop import Stop
from limitlaw.structures.models.edge_orders import EdgeOrder, IidDistances
from limitlaw.structures.models.points import Points
from tests.known_answers import APPROXIMATE, EXACT

ROUTES = {"has_single_outlier": single_chance, "has_complete_outlier": complete_chance}


def asked(sentence, model):
    return as_question(sentence, model.signature)


@pytest.mark.parametrize("name", ROUTES)
def test_exact_chances_are_the_known_ones(name):
    expected = {1: 0, 2: 1, **EXACT[name]}
    assert {n: ROUTES[name].exact_chance(n, Stop()) for n in expected} == expected


@pytest.mark.slow
@pytest.mark.parametrize("name", ROUTES)
def test_the_largest_exact_chances_are_the_known_ones(name):
    chances = {n: float(ROUTES[name].exact_chance(n, Stop())) for n in APPROXIMATE[name]}
    assert chances == pytest.approx(APPROXIMATE[name], abs=1e-10)


@pytest.mark.slow
def test_the_integral_equals_a_chain_on_cluster_sizes():
    size = 22
    chances = {(1,) * size: Fraction(1)}
    for _ in range(size - 2):
        after = {}
        for sizes, chance in chances.items():
            between = math.comb(size, 2) - sum(math.comb(part, 2) for part in sizes)
            for j, second in enumerate(sizes):
                for i, first in enumerate(sizes[:j]):
                    rest = (*sizes[:i], *sizes[i + 1 : j], *sizes[j + 1 :])
                    key = tuple(sorted((*rest, first + second)))
                    after[key] = after.get(key, 0) + chance * first * second / between
        chances = after
    assert single_chance.exact_chance(size, Stop()) == chances[1, size - 1]


@pytest.mark.parametrize(
    ("name", "size"), [*product(ROUTES, [1, 2, 3, 4, 7]), ("has_single_outlier", 50)]
)
def test_drawing_only_the_shortest_edges_has_the_exact_chance(name, size):
    question = asked(name, EdgeOrder())
    seen = tally(question, EdgeOrder(), size, samples=100_000, seed=1, stop=Stop())
    low, high = clopper_pearson(seen.successes, seen.samples, 0.9999)
    assert seen.route == "shortest edges only"
    assert low <= ROUTES[name].exact_chance(size, Stop()) <= high


@pytest.mark.slow
def test_the_shortest_edges_agree_with_whole_matrices_past_the_exact_sizes():
    rows = [
        ll.estimate(sentence, "iid-distances", 12, samples=200_000, seed=1, confidence=0.99).rows[0]
        for sentence in ("has_complete_outlier", "exists=1 x. complete_outlier(x)")
    ]
    assert [row.route for row in rows] == ["shortest edges only", None]
    assert max(row.low for row in rows) < min(row.high for row in rows)


@pytest.mark.parametrize("linkage", ["single", "complete"])
@pytest.mark.parametrize("size", [3, 4, 5])
def test_enumeration_agrees_with_the_routes(linkage, size):
    (row,) = ll.count(f"exists=1 x. {linkage}_outlier(x)", "edge-order", size).rows
    assert row.route is None
    assert row.probability == EXACT[f"has_{linkage}_outlier"][size]


def test_a_million_elements_are_sampled_in_linear_memory():
    question, size = asked("has_single_outlier", IidDistances()), 10**6
    assert find_route(question, IidDistances(), size, "sample").shortcut.memory(size) == 4 * size
    assert tally(question, IidDistances(), size, samples=2, seed=1, stop=Stop()).successes == 2


@pytest.mark.parametrize("purpose", ["count", "sample"])
@pytest.mark.parametrize(
    ("sentence", "negated"),
    [
        ("exists z. single_outlier(z)", False),
        ("not forall x. not single_outlier(x)", False),
        ("exists>=1 x. single_outlier(x)", False),
        ("exists x, y. x = y and single_outlier(y)", False),
        ("let far(x) := single_outlier(x); exists y. far(y) and true", False),
        ("count(x. single_outlier(x)) > 0", False),
        ("forall x. single_outlier(x) -> false", True),
        ("exists<=0 x. single_outlier(x)", True),
    ],
)
def test_any_spelling_gets_the_route(sentence, negated, purpose):
    assert find_route(asked(sentence, EdgeOrder()), EdgeOrder(), 200, purpose).negated == negated


@pytest.mark.parametrize("purpose", ["count", "sample"])
@pytest.mark.parametrize("name", ROUTES)
def test_points_get_no_route(name, purpose):
    assert find_route(asked(name, Points()), Points(), 5, purpose) is None


def test_every_route_heeds_a_stop():
    stop = Stop()
    stop.set("timeout")
    for route in ROUTES.values():
        with pytest.raises(Stopped):
            route.exact_chance(9, stop)
        with pytest.raises(Stopped):
            route.bind_sampler(9, stop)()
