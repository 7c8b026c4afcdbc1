"""The random models draw from the distributions that they claim."""

import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

import limitlaw as ll
from limitlaw.api.model_text import as_model
from limitlaw.errors import Stopped, TooLarge
from limitlaw.runtime.randomness import key_of, stream_of
from limitlaw.runtime.stop import Stop
from limitlaw.structures.layouts import Adjacency

UNLIKELY = 1e-4


def samples(text, size, how_many):
    """Each overwrites the one before, as in a worker."""
    model = ll.model(text)
    sampler, stream = model.sampler(size, Stop()), stream_of(0, str(model), size)
    return (sampler.draw(key_of(stream, index)) for index in range(how_many))


def fingerprint(structure):
    return b"".join(structure[name].tobytes() for name in structure.signature.names)


@pytest.mark.parametrize(
    ("model", "size", "structures"),
    [
        ("edge-order", 4, math.factorial(6)),
        ("barcode", 3, 90),
        ("graph", 4, 64),
        ("tournament", 4, 64),
        ("relations(R=2, P=1, Q=1)", 2, 256),
        ("permutation", 5, 120),
        ("mapping", 4, 256),
        ("tree", 5, 125),
        ("regular(degree=2)", 7, 465),
        ("regular(degree=3)", 6, 70),
        ("graph(m=3)", 5, 120),
        ("graph(m=8)", 5, 45),
        ("ordered(graph)", 3, 8 * 6),
        ("ordered(edge-order)", 3, 6 * 6),
        ("ordered(relations(P=1))", 3, 8 * 6),
    ],
)
def test_every_labelled_structure_is_equally_likely(model, size, structures):
    seen = Counter(map(fingerprint, samples(model, size, 15 * structures)))
    assert len(seen) == structures
    assert stats.chisquare(list(seen.values())).pvalue > UNLIKELY


@pytest.mark.parametrize("size", [0, 1, 2, 17, 63, 64, 65, 130])
def test_samples_obey_the_laws_of_their_kind(size):
    def last(model):
        return list(samples(model, size, 2))[-1]

    order, off_diagonal = last("edge-order")["d"], ~np.eye(size, dtype=bool)
    assert np.array_equal(order, order.T)
    assert sorted(order[np.triu_indices(size, 1)]) == list(range(1, math.comb(size, 2) + 1))
    assert np.array_equal(order > 0, off_diagonal)
    bars = last("barcode").to_numpy()
    assert sorted(bars.ravel()) == list(range(2 * size))
    assert (bars[:, 0] < bars[:, 1]).all()
    edges, arrows = last("graph(p=0.3)")["E"], last("tournament")["E"]
    assert np.array_equal(edges, edges.T & off_diagonal)
    assert np.array_equal(arrows, ~arrows.T & off_diagonal)
    for full, tuples in [("graph(p=1)", size * (size - 1)), ("relations(E=3, p=1)", size**3)]:
        assert np.bitwise_count(last(full).tables["E"].words).sum() == tuples


@pytest.mark.parametrize(
    ("model", "size", "p"),
    [
        ("graph(p=0.3)", 130, 0.3),
        ("graph(p=2/n)", 300, 2 / 300),
        ("graph(p=n^(-1/3))", 64, 0.25),
        ("tournament", 70, 0.5),
    ],
)
def test_each_pair_has_its_own_coin(model, size, p):
    draws, upper = 400, np.triu_indices(size, 1)
    coins = np.array([structure["E"][upper] for structure in samples(model, size, draws)])
    assert stats.binomtest(int(coins.sum()), coins.size, p).pvalue > UNLIKELY
    for axis in (0, 1):
        trials, totals = coins.shape[axis], coins.sum(axis=axis)
        dispersion = totals.var() / (trials * p * (1 - p))
        assert dispersion == pytest.approx(1, abs=6 / math.sqrt(len(totals)))


def test_a_sparse_graph_is_stored_as_sorted_lists():
    for structure in samples("graph(p=3/n)", 100_000, 2):
        table = structure.tables["E"]
        assert isinstance(table, Adjacency)
        pairs = table.tuples()
        assert np.array_equal(pairs, Adjacency.of(100_000, pairs[:, ::-1]).tuples())
        assert (pairs[:, 0] != pairs[:, 1]).all()
        assert len(pairs) == pytest.approx(300_000, rel=0.02)


@pytest.mark.parametrize("size", [6, 64, 66, 600])
def test_lists_of_edges_are_stored_whole(size):
    def last(model):
        structure = list(samples(model, size, 2))[-1]
        table = structure.tables["E"]
        assert np.array_equal(table.tuples(), np.argwhere(structure["E"]))  # lists ascend
        assert table.density == pytest.approx(ll.model(model).density(size))
        return structure["E"]

    assert nx.is_tree(nx.from_numpy_array(last("tree")))
    assert (last("mapping").sum(axis=1) == 1).all()
    for degree in (0, 3, size - 3, size - 1):
        edges = last(f"regular({degree})")
        assert np.array_equal(edges, edges.T & ~np.eye(size, dtype=bool))
        assert (edges.sum(axis=1) == degree).all()
    assert last("graph(m=2*n)").sum() == 4 * size
    assert last("graph(m=n*(n-1)/2-1)").sum() == size * (size - 1) - 2


def test_points_on_the_sphere_have_uniform_heights_and_are_arcs_apart():
    structure = next(samples("points(dist=sphere)", 400, 1))
    rows = structure.coordinates
    assert all(stats.kstest(axis, "uniform", (-1, 2)).pvalue > UNLIKELY for axis in rows.T)
    assert np.allclose(np.cos(structure["d"]), rows @ rows.T)


def test_points_on_the_torus_are_measured_the_short_way_round():
    structure = next(samples("points(dist=torus)", 400, 1))
    rows = structure.coordinates
    assert stats.kstest(rows.ravel(), "uniform").pvalue > UNLIKELY
    gaps = abs(rows[:, None] - rows)
    assert np.allclose(structure["d"], np.linalg.norm(np.minimum(gaps, 1 - gaps), axis=2))


def test_intervals_have_uniform_ends():
    birth, death = next(samples("intervals", 2000, 1)).to_numpy().T
    assert stats.kstest(birth, stats.beta(1, 2).cdf).pvalue > UNLIKELY
    assert stats.kstest(birth / death, "uniform").pvalue > UNLIKELY
    structure = next(samples("intervals(length=3/n)", 2000, 1))
    assert stats.kstest(structure["birth"], "uniform").pvalue > UNLIKELY
    assert ll.holds("forall x. death(x) - birth(x) = 3/n and death(x) = birth(x) + 3/n", structure)


def test_a_model_that_draws_in_python_can_be_ordered():
    bars = ll.sample("ordered(rips(dim=0))", 12, seed=1)
    assert sorted(bars["position"]) == list(range(12))


@pytest.mark.parametrize(
    ("model", "size", "message"),
    [
        ("regular", 7, "no 3-regular graph on 7 vertices: n must be even and above 3"),
        ("regular(degree=4)", 4, "n must be above 4"),
        ("regular(degree=9)", 100, "exactly uniform 9-regular graph on 100 vertices would take"),
        ("regular(degree=-1)", 4, "degree is -1"),
        ("graph(m=2*n)", 4, "from 0 to 6 edges, and m is 8"),
        ("graph(m=n/2)", 5, r"whole number. To round it down, write m=floor\(n/2\)"),
        ("graph(p=1/2, m=3)", 5, "graph takes p or m, not p and m"),
        ("tree", 0, "at least one vertex"),
        ("intervals(length=0)", 5, "length is 0 at n = 5"),
        ("ordered(permutation)", 5, "position.x. already"),
        ("ordered", 5, "of is missing"),
        ("graph(p=1/2", 5, "Cannot read the model"),
        ("ordered(" * 20 + "graph" + ")" * 20, 5, "nested more than 10 deep"),
    ],
)
def test_impossible_parameters_are_named(model, size, message):
    with pytest.raises(ll.LimitlawError, match=message):
        ll.sample(model, size)


def test_a_parameter_may_be_left_unset_but_not_sampled():
    model = as_model("graph(p=c/n^a)", {"a": 1}, leave_unset=True)
    assert (model.independent.chance.unset, model.has_size(5)) == (("c",), True)
    with pytest.raises(ll.LimitlawError, match="c has no value"):
        model.draw(5, 0, Stop())


@pytest.mark.parametrize("function", ["exp", "abs", "floor", "sqrt"])
def test_a_parameter_may_be_left_unset_inside_any_function(function):
    model = as_model(f"graph(p={function}(c)/n)", leave_unset=True)
    assert model.independent.chance.unset == ("c",)


def test_an_expression_in_n_is_capped_at_one():
    assert next(samples("graph(p=10/n)", 4, 1))["E"].sum() == 12
    with pytest.raises(ll.LimitlawError, match="negative at n = 4"):
        next(samples("graph(p=1-n)", 4, 1))


def test_iid_distances_are_uniform():
    matrix = next(samples("iid-distances", 100, 1))["d"]
    assert np.array_equal(matrix, matrix.T)
    assert stats.kstest(matrix[np.triu_indices(100, 1)], "uniform").pvalue > UNLIKELY


@pytest.mark.parametrize(
    ("arguments", "law", "p"),
    [
        ("dim=3", "uniform", 2),
        ("dist=normal, metric=manhattan", "norm", 1),
        ("metric=minkowski(3)", "uniform", 3),
        ("metric=chebyshev", "uniform", np.inf),
    ],
)
def test_points_have_their_law_and_their_metric(arguments, law, p):
    structure = next(samples(f"points({arguments})", 500, 1))
    rows = structure.coordinates
    assert stats.kstest(rows.ravel(), law).pvalue > UNLIKELY
    assert stats.pearsonr(rows[:, 0], rows[:, 1]).pvalue > UNLIKELY
    assert np.array_equal(structure["d"], structure["d"].T)
    assert np.allclose(structure["d"], cdist(rows, rows, "minkowski", p=p), rtol=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        *("edge-order", "points", "barcode", "graph(p=1/n)", "tournament", "permutation"),
        *("regular", "graph(m=n)", "graph(m=n^2/3)", "ordered(tree)", "mapping", "intervals"),
    ],
)
def test_a_sample_depends_only_on_its_key(text):
    model = ll.model(text)
    reused = model.sampler(300, Stop())
    reused.draw(1)
    assert fingerprint(reused.draw(2)) == fingerprint(model.draw(300, 2, Stop()))
    assert fingerprint(reused.draw(3)) != fingerprint(model.draw(300, 2, Stop()))


def test_a_size_that_cannot_fit_is_refused():
    with pytest.raises(TooLarge, match="memory"):
        ll.model("edge-order").require_fit(10**7)
    assert ll.model("barcode").memory(10**6) <= 16 * 10**6


def test_a_sampler_can_be_stopped():
    stop = Stop()
    stop.set("timeout")
    with pytest.raises(Stopped):
        ll.model("edge-order").draw(100, 0, stop)
