"""The random models draw from the distributions that they claim."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

import limitlaw as ll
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


@pytest.mark.parametrize("text", ["edge-order", "points", "barcode", "graph(p=1/n)", "tournament"])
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
