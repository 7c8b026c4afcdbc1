"""A model of the user's own, defined in one place."""

from fractions import Fraction
from itertools import permutations, product

import networkx as nx
import numpy as np
import pytest

import limitlaw as ll


def coloured(n, rng, q):
    """Each element is red with probability q, and E joins the elements of different colours."""
    return two_sided(rng.random(n) < q)


def two_sided(red):
    return ll.relations({"red": red, "E": red[:, None] != red})


def colourings(n, q):
    for red in product((False, True), repeat=n):
        yield two_sided(np.array(red)), q ** sum(red) * (1 - q) ** (n - sum(red))


MODEL = ll.model(
    coloured,
    structures=colourings,
    axioms=["forall x, y. E(x,y) <-> not (red(x) <-> red(y))"],
)
AN_EDGE = "exists x, y. E(x,y)"


def cubic(n, rng):
    return ll.graph(nx.random_regular_graph(3, n, seed=int(rng.integers(2**32))))


def test_it_is_counted_with_each_value_of_its_parameter():
    rows = ll.count(AN_EDGE, MODEL, 6, parameters={"q": ["1/3", 0.00001]}, jobs=1).rows
    for row, q in zip(rows, (Fraction(1, 3), Fraction(1, 100_000)), strict=True):
        assert (row.probability, row.cases) == (1 - q**6 - (1 - q) ** 6, 64)
    edges = ll.count("count(x, y. E(x,y))", MODEL, 4, parameters={"q": "2/n"}, jobs=1).rows[0]
    assert edges.mean == 6


def test_it_is_sampled_with_each_value_of_its_parameter():
    found = ll.estimate(AN_EDGE, MODEL, 3, 400, seed=1, parameters={"q": [0, 0.5]}, jobs=1)
    never, half = found.rows
    assert never.successes == 0
    assert half.low < 3 / 4 < half.high


def test_it_is_verified_by_its_axioms():
    model = ll.model(MODEL, {"q": 0.5})
    assert ll.verify("triangle_free", model, "1..6")
    counterexample = ll.verify(AN_EDGE, model, 4).counterexample
    assert len(set(counterexample["red"])) == 1


def test_its_axioms_take_its_parameters_and_are_tried_on_its_samples():
    def regular(n, rng, d):
        return ll.graph(nx.random_regular_graph(d, n, seed=1))

    model = ll.model(regular, axioms="forall x. count(y. E(x,y)) = d")
    assert ll.verify("connected", model, 6, parameters={"d": 3})
    assert not ll.verify("connected", model, 6, parameters={"d": 2})
    with pytest.raises(ll.LimitlawError, match="axiom triangle_free is false of a sample"):
        ll.verify("triangle_free", ll.model(cubic, axioms="triangle_free"), 6)


def test_it_is_enumerated():
    classes = list(ll.enumerate(MODEL, 3, parameters={"q": "1/3"}, jobs=1))
    assert [one.weight for one in classes] == [1, 3, 3, 1]
    assert [27 * one.probability for one in classes] == [8, 12, 6, 1]


def test_listed_distances_may_have_values_and_ties():
    def on_a_line(places):
        return ll.distances(abs(np.subtract.outer(places, places)))

    model = ll.model(
        lambda n, rng: on_a_line(rng.integers(3, size=n)),
        structures=lambda n: map(on_a_line, product(range(3), repeat=n)),
    )
    for sentence in ("has_single_outlier", "exists x, y. d(x,y) = 2"):
        true = sum(ll.holds(sentence, on_a_line(row)) for row in product(range(3), repeat=4))
        assert ll.count(sentence, model, 4, jobs=1).rows[0].probability == Fraction(true, 81)
    with pytest.raises(ll.LimitlawError, match="cannot be put in classes"):
        ll.enumerate(model, 3)


@pytest.mark.parametrize(
    ("structures", "message"),
    [
        (lambda n: [(two_sided(np.ones(n, bool)), 0.5)], "whole number or a Fraction"),
        (lambda n: [two_sided(np.ones(n + 1, bool))], "must have n elements"),
        (lambda n: [ll.graph(nx.path_graph(n))], "kind, symbols and laws"),
        (lambda n: permutations(range(n)), "returned a tuple, not a structure"),
        (lambda n: [], "lists no structure of size 3"),
    ],
)
def test_a_bad_listing_is_refused(structures, message):
    with pytest.raises(ll.LimitlawError, match=message):
        ll.count(AN_EDGE, ll.model(coloured, {"q": 0.5}, structures=structures), 3)


def test_what_a_model_lacks_is_named():
    with pytest.raises(ll.LimitlawError, match="needs a value for q"):
        ll.estimate(AN_EDGE, MODEL, 3)
    with pytest.raises(ll.LimitlawError, match="Give it axioms"):
        ll.verify(AN_EDGE, cubic, 4)
    with pytest.raises(ll.LimitlawError, match="no structure of size 7"):
        ll.sample(ll.model(cubic, sizes=lambda n: n % 2 == 0), 7)


@pytest.mark.parametrize("sizes", [None, lambda n: n % 2 == 0 and n > 3])
def test_limit_skips_the_sizes_that_it_does_not_have(sizes):
    model = ll.model(cubic, sizes=sizes)
    chosen = ll.limit("triangle_free", model, [5, 6], samples=20, seed=1, jobs=1)
    assert [row.n for row in chosen.rows] == [6]
    assert "The model has no structure at n = 5." in chosen.notes
    rows = ll.limit("triangle_free", model, seed=1, jobs=1, timeout=0.5).rows
    assert rows[0].n == 6
    assert all(row.n % 2 == 0 for row in rows)
