"""A user's own relations and terms work where the built-in ones do."""

import pickle

import numpy as np
import pytest

import limitlaw as ll
from tests.clustering.examples import FIVE


def eccentricities(structure):
    return structure["d"].max(axis=1)


def is_central(structure):
    return eccentricities(structure) == eccentricities(structure).min()


CENTRAL = "forall a. exists b. forall y. d(x,y) <= d(a,b)"
OWN = [
    ll.relation("central", 1, is_central, needs="d", definition=CENTRAL),
    ll.term("reach", 1, eccentricities, scale_of="d", definition="forall y. d(x,y) <= d(u,v)"),
]


def test_they_are_checked_and_queried_on_data():
    assert list(ll.query("central(x)", FIVE, predicates=OWN).rows) == [("C",)]
    assert ll.holds('reach("B") = 7', FIVE, predicates=pickle.loads(pickle.dumps(OWN)))


def test_they_are_counted_and_estimated_like_their_definitions():
    own, spelled = "exists=1 x. central(x)", f"exists=1 x. {CENTRAL}"
    for twin, options in [(ll.count, {}), (ll.estimate, {"samples": 200, "seed": 1})]:
        (row,) = twin(own, "edge-order", 4, predicates=OWN, **options).rows
        assert 0 < row.probability < 1
        assert row.probability == twin(spelled, "edge-order", 4, **options).rows[0].probability


def test_their_definitions_are_verified():
    sentence = "forall x, y. central(x) -> reach(x) <= reach(y)"
    assert ll.verify(sentence, "edge-order", 4, predicates=OWN).rows[0].verdict == "valid"


def test_a_term_without_a_scale_is_a_number():
    total = ll.term("total", 1, lambda structure: structure["d"].sum(axis=1), needs="d")
    assert ll.holds('total("A") / 2 = 7', FIVE, predicates=[total])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ll.relation("not", 1, is_central), "cannot name"),
        (lambda: ll.relation("p", 0, is_central), "arity of p"),
        (lambda: ll.relation("p", 1, np.ones(5)), "a function"),
        (lambda: ll.relation("p", 1, eccentricities), "declare it a term"),
        (lambda: ll.relation("p", 1, lambda structure: structure["d"] > 1), "shape"),
        (lambda: ll.relation("p", 1, is_central, needs="E"), "p needs E"),
        (lambda: ll.term("p", 1, eccentricities, definition="true"), "scale_of"),
    ],
)
def test_a_bad_predicate_is_refused(make, message):
    with pytest.raises(ll.LimitlawError, match=message):
        ll.holds("exists x. p(x)", FIVE, predicates=[make()])


def test_a_predicate_cannot_take_the_name_of_a_structures_own_symbol():
    with pytest.raises(ll.LimitlawError, match="own symbol"):
        ll.relation("d", 1, lambda structure: [True] * len(structure))


def test_a_free_relation_cannot_take_the_name_of_a_predicate():
    with pytest.raises(ll.LimitlawError, match="single_outlier"):
        ll.check("has_single_outlier", ll.points([0, 1, 5]), free="single_outlier=1")
