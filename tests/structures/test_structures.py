"""Structures from arrays and graphs, and back."""

import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import limitlaw as ll
from limitlaw.structures.layouts import Adjacency, BitRows
from tests.strategies import KINDS, generators, random_structure


def test_given_distances_compare_exactly_and_keep_their_ties():
    near = np.nextafter(1.0, 2.0)
    matrix = np.array([[0, 1, 1, 0], [1, 0, near, 5], [1, near, 0, 9], [0, 5, 9, 0]])
    structure = ll.distances(matrix, labels="abcd")
    assert np.array_equal(structure.to_numpy(), matrix)
    assert ll.holds('d("a","b") = d("a","c") and d("a","b") < d("b","c")', structure)
    assert ll.holds('nearest("a","d") and d("a","d") = d("a","a")', structure)


def test_a_structure_does_not_change_with_its_source():
    matrix = np.array([[0.0, 1], [1, 0]])
    structure = ll.distances(matrix)
    matrix[:] = 7
    assert structure["d"][0, 1] == 1
    assert not structure["d"].flags.writeable


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[0, 1], [5, 0]], "row 2, column 1 is 5.0, but its mirror image is 1.0"),
        ([[1, 0.5], [0.5, 1]], "similarity"),
        ([[0, -1], [-1, 0]], "row 1, column 2 is negative"),
        ([[0, np.nan], [1, 0]], "row 1, column 2 is missing"),
        ([[0, 1], [1, 2]], "diagonal"),
        ([[0, 1, 2], [1, 0, 3]], "square"),
    ],
)
def test_bad_matrices_name_the_cell(matrix, message):
    with pytest.raises(ll.LimitlawError, match=message):
        ll.distances(matrix)


def test_rounding_does_not_break_symmetry():
    assert ll.distances([[0, 0.3], [0.1 + 0.2, 0]])["d"].tolist() == [[0, 0.3], [0.3, 0]]


def test_rounding_does_not_break_ties_between_computed_distances():
    line = ll.points([1000.1, 1000.2, 1000.3])
    assert ll.holds('d("0","1") = d("1","2") and d("0","1") = 0.1 and d("0","2") <= 0.2', line)
    assert ll.holds("forall x, y, z. d(x,z) <= d(x,y) + d(y,z)", line)
    assert ll.holds('d("0","1") > 0.0999999999 and d("0","1")^2 = 0.01', line)


@given(st.integers(-(10**9), 10**9), st.integers(1, 3), st.sampled_from([10, 100, 1000]))
def test_a_decimal_grid_has_the_order_of_its_integer_grid(offset, dimension, scale):
    grid = np.random.default_rng(abs(offset)).integers(0, 5, (12, dimension))
    squares = ((grid[:, None] - grid[None]) ** 2).sum(axis=2)
    computed = ll.points((grid + offset) / scale)["d"]
    exact, found = (np.unique(table, return_inverse=True)[1] for table in (squares, computed))
    assert np.array_equal(exact, found)


@pytest.mark.parametrize(
    ("coordinates", "gaps"),
    [
        ([[1e9, 0], [1e9 + 1, 0], [1e9 + 3, 0]], [1, 3]),
        ([0, 0.001, 0.003, 1e15], [0.001, 0.003]),
        ([[1e15, 0], [1e15, 1e-6], [1e15, 3e-6]], [1e-6, 3e-6]),
        ([0, 1e-200, 3e-200, 1], [1e-200, 3e-200]),
        ([0, 1e200, 3e200], [1e200, 3e200]),
    ],
)
def test_large_and_small_coordinates_keep_their_gaps(coordinates, gaps):
    assert ll.points(coordinates)["d"][0, 1:3] == pytest.approx(gaps, rel=1e-12, abs=0)


def test_a_whole_table_of_error_bounds_is_looked_up_as_each_is():
    cloud = ll.points(np.random.default_rng(0).exponential(size=(330, 2)) ** 3)
    values = np.r_[cloud["d"].ravel(), cloud["d"][0] * 1.001, np.inf]
    one_by_one = np.concatenate([cloud.tolerance.at(part) for part in np.array_split(values, 4)])
    assert np.array_equal(cloud.tolerance.at(values), one_by_one)


def test_bars_are_half_open_and_may_repeat_or_last_for_ever():
    bars = ll.barcode([[0, 1], [2, 2], [1, np.inf], [1, np.inf], [3, np.inf]])
    assert bars.labels == ("0", "2", "3", "4")
    assert ll.holds('before("0","2") and not meets("0","2") and meets("2","3")', bars)
    assert ll.holds('inside("4","2") and not inside("2","3") and "2" != "3"', bars)
    with pytest.raises(ll.LimitlawError, match=r"row 2.*dies before"):
        ll.barcode([[0, 1], [3, 2]])


@pytest.mark.parametrize("source", [nx.karate_club_graph(), nx.path_graph(1000), nx.Graph()])
def test_graphs_go_to_networkx_and_back(source):
    structure = ll.graph(source)
    assert isinstance(structure.tables["E"], Adjacency if len(source) > 256 else BitRows)
    back = nx.relabel_nodes(structure.to_networkx(), int)
    assert list(back) == list(source)
    assert nx.utils.edges_equal(back.edges, source.edges)


def test_graphs_and_tournaments_obey_their_rules():
    cycle = nx.DiGraph([("a", "b"), ("b", "c"), ("c", "a")])
    assert set(ll.tournament(cycle).to_networkx().edges) == set(cycle.edges)
    for build, source, message in [
        (ll.graph, cycle, "undirected"),
        (ll.graph, nx.Graph([(1, 1)]), "loop at '1'"),
        (ll.graph, nx.Graph([(1, "1")]), "repeated"),
        (ll.tournament, nx.DiGraph([(0, 1), (1, 2)]), "neither"),
    ]:
        with pytest.raises(ll.LimitlawError, match=message):
            build(source)


def test_a_barcode_cut_down_to_its_relations():
    bars = ll.barcode([[0, 3], [1, 2], [4, 5]], labels="abc")
    relational = ll.reduct(bars, ["inside", "before"])
    assert list(relational.to_networkx("inside").edges) == [("b", "a")]
    assert ll.holds('meets("a","b") and not meets("a","c")', relational)
    assert not ll.reduct(bars, ["meets"]).to_networkx().is_directed()
    with pytest.raises(ll.LimitlawError, match="no symbol birth"):
        ll.holds("exists x. birth(x) < 1", relational)


@given(generators, st.sampled_from(KINDS))
def test_restricting_and_pickling_keep_the_tables(rng, kind):
    structure = random_structure(rng, kind, 70)
    kept = rng.sample(range(70), rng.randint(0, 70))
    smaller = pickle.loads(pickle.dumps(structure.restricted(kept)))
    assert smaller.labels == tuple(map(str, kept))
    for symbol in structure.signature.symbols:
        expected = structure[symbol.name][np.ix_(*[np.array(kept, int)] * symbol.arity)]
        assert np.array_equal(smaller[symbol.name], expected)


def test_labels_are_escaped_in_notebooks():
    html = ll.distances([[0, 1], [1, 0]], labels=["<b>", "a&b"])._repr_html_()
    assert "&lt;b&gt;" in html
    assert "<b>" not in html
