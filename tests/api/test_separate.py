from functools import cache
from itertools import product
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import limitlaw as ll
from limitlaw.api.read import with_columns
from limitlaw.errors import InternalError
from limitlaw.logic.games import claims, play
from limitlaw.logic.language import syntax as s
from limitlaw.structures.signature import Sort
from tests.strategies import KINDS, generators, random_structure

EXAMPLES = Path(__file__).parents[2] / "examples"


def disjoint_bars(how_many):
    return ll.barcode([(2 * k, 2 * k + 1) for k in range(how_many)])


def quantifier_rank(tree):
    return len(tree.bound) + max(map(quantifier_rank, tree.children), default=0)


def least_rank_by_brute_force(first, second):
    """Compares Hintikka's types, over all tuples and with no use of symmetry."""

    @cache
    def type_of(structure, chosen, rank):
        if rank:
            return frozenset(
                type_of(structure, (*chosen, x), rank - 1) for x in range(len(structure))
            )
        facts, entries = [x == y for x, y in product(chosen, repeat=2)], []
        for symbol in structure.signature.symbols:
            read = map(structure.tables[symbol.name].read, product(chosen, repeat=symbol.arity))
            (facts if symbol.sort is Sort.RELATION else entries).extend(read)
        return tuple(facts), tuple(map(sorted(entries).index, entries))

    ranks = range(1, min(len(first), len(second)) + 2)
    return next((k for k in ranks if type_of(first, (), k) != type_of(second, (), k)), None)


def assert_separates(result, first, second):
    tree = ll.parse(result.sentence)
    assert quantifier_rank(tree) == result.rank
    beyond = s.Counting | s.Path | s.Aggregate | s.Number | s.Arithmetic
    assert not any(isinstance(part, beyond) for part in s.subnodes(tree))
    assert [ll.holds(tree, each, engine="plain") for each in (first, second)] == [True, False]


def assert_agrees_with_brute_force(rng, kind, size):
    first = random_structure(rng, kind, size)
    if rng.random() < 0.5:
        second = first.restricted(rng.sample(range(size), max(0, size - rng.randint(0, 1))))
    else:
        second = random_structure(rng, kind, rng.randint(max(0, size - 1), size))
    first, second = rng.sample([first, second], 2)
    result = ll.separate(first, second)
    assert result.rank == least_rank_by_brute_force(first, second)
    if result.rank is None:
        assert (result.sentence, result.isomorphic) == (None, True)
    else:
        assert_separates(result, first, second)


@settings(max_examples=40)
@given(generators, st.sampled_from(KINDS), st.integers(0, 4))
def test_the_rank_is_the_least(rng, kind, size):
    assert_agrees_with_brute_force(rng, kind, size)


@pytest.mark.slow
@settings(max_examples=120)
@given(generators, st.sampled_from(KINDS), st.integers(3, 5))
def test_the_rank_is_the_least_in_many_trials(rng, kind, size):
    assert_agrees_with_brute_force(rng, kind, size)


@pytest.mark.parametrize(("bars", "rank"), [(0, 1), (1, 2), (2, 2), (3, 3), (6, 3), (7, 4)])
def test_a_chain_of_bars_is_counted_by_halving(bars, rank):
    fewer, more = disjoint_bars(bars), disjoint_bars(bars + 1)
    result = ll.separate(fewer, more, using="inside,before")
    assert (result.rank, result.agree_to_rank) == (rank, rank - 1)
    assert_separates(result, fewer, more)
    # One quantifier for each bar is enough.
    assert sum(len(part.bound) for part in s.subnodes(ll.parse(result.sentence))) <= bars + 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "pair",
    [
        (disjoint_bars(12), disjoint_bars(11)),
        (ll.graph(nx.cycle_graph(12)), ll.graph(nx.disjoint_union(*[nx.cycle_graph(6)] * 2))),
    ],
)
def test_twelve_elements_at_rank_four(pair):
    result = ll.separate(*pair)
    assert result.rank == 4 == least_rank_by_brute_force(*pair)
    assert_separates(result, *pair)


def test_twins_make_high_ranks_cheap():
    larger, smaller = (ll.graph(nx.complete_graph(n)) for n in (12, 11))
    result = ll.separate(larger, smaller)
    assert result.rank == 12 and result.sentence.startswith("exists distinct")


def test_a_ternary_relation_can_separate():
    x, y, z = np.indices((4, 4, 4))
    cyclic, klein = ll.relations({"S": (x + y) % 4 == z}), ll.relations({"S": x ^ y == z})
    result = ll.separate(cyclic, klein)
    assert result.rank == least_rank_by_brute_force(cyclic, klein)
    assert_separates(result, cyclic, klein)


def test_relations_forget_what_the_endpoints_show():
    one, other = ll.barcode([(0, 3), (1, 5), (2, 4)]), ll.barcode([(0, 4), (1, 3), (2, 5)])
    forgetful = ll.separate(one, other, using=["inside", "before"])
    assert (forgetful.rank, forgetful.sentence, forgetful.isomorphic) == (None, None, True)
    assert_separates(ll.separate(one, other), one, other)


def test_values_and_columns_play_no_part_unless_named():
    line = np.array([0, 1, 3])
    one = with_columns(ll.points(line), {"age": [1, 2, 3], "site": list("aab")})
    other = with_columns(ll.points(10 * line), {"age": [5, 9, 1], "site": list("aab")})
    assert ll.separate(one, other).isomorphic
    assert ll.separate(one, other, using="d,single_height").isomorphic
    assert_separates(ll.separate(one, other, using="d,age"), one, other)
    with pytest.raises(ll.LimitlawError, match="site is text"):
        ll.separate(one, other, using="site")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "using"), [("barcode", None), ("edge-order", None), ("edge-order", "single_height")]
)
def test_terms_with_an_order_but_no_values_can_be_used(model, using):
    pair = ll.sample(model, 3, seed=1), ll.sample(model, 5, seed=2)
    assert_separates(ll.separate(*pair, using=using), *pair)


def test_a_law_of_one_structure_is_not_assumed_of_the_other():
    edge, arrow = ll.graph([[0, 1], [1, 0]]), ll.tournament([[0, 1], [0, 0]])
    for pair in ((edge, arrow), (arrow, edge)):
        assert_separates(ll.separate(*pair), *pair)


def test_the_command_prints_rank_and_sentence(cli):
    bars, others = EXAMPLES / "bars.txt", EXAMPLES / "other_bars.txt"
    answer = cli("separate", bars, others, "--using", "inside,before", "--json").json
    assert answer["rank"] == 2
    assert ll.holds(answer["sentence"], bars) and not ll.holds(answer["sentence"], others)
    same = cli("separate", bars, bars, "--json").json
    assert (same["rank"], same["sentence"], same["stopped"]) == (None, None, None)


def test_a_timeout_is_not_taken_for_isomorphism():
    result = ll.separate(disjoint_bars(200), disjoint_bars(201), timeout=0.5)
    assert (result.rank, result.sentence, result.cut_short) == (None, None, "timeout")
    assert not result.isomorphic and "isomorphic" not in str(result)


def test_an_unconfirmed_sentence_is_never_shown(monkeypatch):
    monkeypatch.setattr(claims, "_candidates", lambda *_: [claims.Claim(True, (), ())])
    with pytest.raises(InternalError, match="does not confirm"):
        ll.separate(disjoint_bars(1), disjoint_bars(2))


@pytest.mark.slow
def test_limits_are_stated(monkeypatch):
    with pytest.raises(ll.LimitlawError, match="at most 5,000 elements"):
        ll.separate(disjoint_bars(5001), disjoint_bars(1))
    with pytest.raises(ll.LimitlawError, match="agree up to rank 20"):
        ll.separate(*(ll.graph(nx.empty_graph(n)) for n in (30, 31)))
    monkeypatch.setattr(play, "MOST_POSITIONS", 50)
    with pytest.raises(ll.LimitlawError, match="more than 50 positions"):
        ll.separate(disjoint_bars(9), disjoint_bars(10))


@pytest.mark.parametrize(
    ("second", "using", "message"),
    [
        (ll.points([0, 1]), None, "same symbols"),
        (disjoint_bars(1), "insid", "Did you mean inside"),
        (disjoint_bars(1), "meets_all", "is a sentence"),
        (disjoint_bars(1), " ,", "at least one"),
    ],
)
def test_bad_input_is_named(second, using, message):
    with pytest.raises(ll.LimitlawError, match=message):
        ll.separate(disjoint_bars(2), second, using=using)
