"""The classical models, through the commands, against what the literature says of them."""

import math
from fractions import Fraction

import pytest

import limitlaw as ll
from tests.brute_force import labelled_structures

DERANGED = "forall x. position(x) != value(x)"
AVOIDS_231 = (
    "not exists x, y, z. position(x) < position(y) and position(y) < position(z) "
    "and value(z) < value(x) and value(x) < value(y)"
)
WEAKLY_CONNECTED = "forall x, y. path[u, v. E(u,v) or E(v,u)](x, y)"
LEAVES = "count(x. exists=1 y. E(x,y))"
FIRST_TWO_JOINED = (
    "exists x, y. E(x,y) and forall z. z = x or z = y or "
    "position(x) < position(z) and position(y) < position(z)"
)


def exact(sentence, model, sizes):
    rows = ll.count(sentence, model, sizes, jobs=1).rows
    return [row.mean if row.probability is None else row.probability for row in rows]


def sampled(sentence, model, size, samples):
    return ll.estimate(sentence, model, size, samples, seed=1, jobs=1).rows[0]


def agrees(row, truth):
    """Within twice the 95% interval's reach, which chance alone misses once in 10,000 times."""
    return abs(truth - (row.low + row.high) / 2) < row.high - row.low


def test_derangements_tend_to_one_in_e():
    alternating = sum(Fraction((-1) ** k, math.factorial(k)) for k in range(9))
    assert exact(DERANGED, "permutation", 8) == [alternating]
    row = sampled(DERANGED, "permutation", 200, 20_000)
    assert agrees(row, 1 / math.e)


def test_permutations_that_avoid_231_are_catalan():
    catalan = [Fraction(math.comb(2 * n, n), n + 1) / math.factorial(n) for n in range(9)]
    assert exact(AVOIDS_231, "permutation", range(9)) == catalan


def test_connected_mappings():
    counts = [p * n**n for n, p in enumerate(exact(WEAKLY_CONNECTED, "mapping", "1..5"), 1)]
    assert counts == [1, 3, 17, 142, 1569]


def test_the_leaves_of_a_tree():
    sizes = range(2, 11)
    assert exact(LEAVES, "tree", sizes) == [n * (1 - Fraction(1, n)) ** (n - 2) for n in sizes]
    row = sampled(LEAVES, "tree", 1000, 1000)
    assert agrees(row, 1000 * 0.999**998)


def test_cubic_graphs_are_triangle_free_with_a_poisson_limit():
    assert exact("triangle_free", "regular", [4, 6]) == [0, Fraction(10, 70)]
    row = sampled("triangle_free", "regular", 500, 2000)
    assert agrees(row, math.exp(-4 / 3))


@pytest.mark.parametrize("space", ["torus", "sphere"])
def test_the_share_of_points_in_a_mutual_pair(space):
    mutual = "count(x. exists y. nearest(x,y) and nearest(y,x)) / n"
    row = sampled(mutual, f"points(dist={space})", 100, 1000)
    assert agrees(row, 6 * math.pi / (8 * math.pi + 3 * math.sqrt(3)))


def test_intervals_are_counted_through_the_order_of_their_ends():
    assert exact("meets_all", "intervals", [2, 5]) == [Fraction(2, 3)] * 2


def test_an_order_leaves_the_coins_their_p():
    assert str(exact(FIRST_TWO_JOINED, "ordered(graph(p=p))", 4)[0]) == "p"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sentence", "model", "truth"),
    [
        (FIRST_TWO_JOINED, "ordered(graph)", 1 / 2),
        ("exists x. P(x) and forall y. position(x) <= position(y)", "ordered(relations(P=1))", 0.5),
        ("exists x. position(x) = value(x)", "permutation", 1 - 1 / math.e),
        ("exists x. E(x,x)", "mapping", 1 - 1 / math.e),
        ("exists x, y, z. E(x,y) and E(x,z) and y != z", "mapping", 0),
        ("triangle_free", "tree", 1),
        ("triangle_free", "regular", math.exp(-4 / 3)),
        ("exists x, y. inside(x,y)", "intervals(length=1/2)", 0),
    ],
)
def test_no_law_leaks_from_another_model(sentence, model, truth):
    import sympy

    found = ll.limit(sentence, model, [50, 51], samples=50, seed=1, jobs=1, timeout=5)
    assert found.evidence != "proved" or float(sympy.S(found.limit)) == pytest.approx(truth)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "size", "sentences"),
    [
        ("permutation", 4, [DERANGED, AVOIDS_231, "exists x. value(x) <= position(x)"]),
        ("mapping", 3, [WEAKLY_CONNECTED, "exists x, y. E(x,y) and path[u, v. E(u,v)](y, x)"]),
        ("tree", 5, ["triangle_free", "connected", f"{LEAVES} > 1", f"{LEAVES} > 2"]),
        ("regular(degree=2)", 5, ["connected", "exists x. exists>=3 y. E(x,y)"]),
        ("graph(m=n)", 4, ["triangle_free", "connected"]),
        ("ordered(tree)", 3, [FIRST_TWO_JOINED, "forall x, y. position(x) = position(y) -> x = y"]),
    ],
)
def test_verify_agrees_with_listing_every_structure(model, size, sentences):
    structures = [structure for structure, _ in labelled_structures(ll.model(model), size)]
    for sentence in sentences:
        result = ll.verify(sentence, model, size)
        assert bool(result) == all(ll.holds(sentence, one, engine="plain") for one in structures)
        if not result:
            assert any(ll.isomorphic(result.counterexample, one) for one in structures)
            assert "refuted" in str(result)


@pytest.mark.parametrize(
    "model",
    [
        *("points(dist=torus)", "points(dist=sphere)"),
        *("permutation", "mapping", "tree", "regular", "graph(m=n)", "intervals(length=1/n)"),
        *("ordered(graph)", "ordered(barcode)", "ordered(points)", "ordered(relations(P=1))"),
    ],
)
def test_a_sample_is_saved_read_back_and_drawn(model, tmp_path):
    structure = ll.sample(model, 8, seed=1)
    ll.save(structure, tmp_path / "one.json")
    back = ll.read(tmp_path / "one.json")
    assert (back.kind, back.metric) == (structure.kind, structure.metric)
    assert back.signature.names == structure.signature.names
    assert all((back[name] == structure[name]).all() for name in structure.signature.names)
    ax = ll.draw(back)
    assert ax.collections or ax.images
    ax.figure.clear()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("term", "model", "limit"),
    [
        (LEAVES, "tree", 1 / math.e),
        ("count(x. not exists y. E(y,x))", "mapping", 1 / math.e),
        ("count(x. not exists y. E(x,y))", "graph(m=n/2)", 1 / math.e),
        ("count(x. exists=3 y. E(x,y))", "regular", 1),
        ("count(x. position(x) < value(x))", "permutation", 1 / 2),
    ],
)
def test_a_million_elements(term, model, limit):
    assert sampled(term, model, 10**6, 1).mean / 10**6 == pytest.approx(limit, abs=0.002)
