"""The lists of cases, their weights, and canonical forms."""

import math
import pickle
from collections import Counter
from itertools import permutations

import networkx as nx
import numpy as np
import pytest

from limitlaw.api.model_text import as_model
from limitlaw.runtime.stop import Stop
from limitlaw.structures import construct
from limitlaw.structures.enumeration.canonical import canonical_form
from limitlaw.structures.enumeration.cases import HEADS, WEIGHT
from limitlaw.structures.enumeration.census import CensusTaker, cell_of
from limitlaw.structures.enumeration.edge_orders import START, EdgeOrders, roots
from tests.brute_force import labelled_structures

SMALL = [
    (text, size)
    for text, largest in [
        ("edge-order", 4),
        ("barcode", 3),
        ("graph", 4),
        ("tournament", 4),
        ("relations(R=2)", 3),
        ("relations(P=1, R=2, Q=1)", 2),
        ("relations(T=3)", 2),
        ("permutation", 4),
        ("mapping", 4),
        ("tree", 5),
        ("regular(degree=2)", 5),
        ("graph(m=n-1)", 4),
        ("ordered(tournament)", 3),
        ("ordered(tree)", 4),
        ("ordered(barcode)", 3),
        ("ordered(edge-order)", 3),
    ]
    for size in filter(as_model(text).has_size, range(largest + 1))
]


def least_relabelling(structure):
    tables = [structure[name] for name in structure.signature.names]
    return min(
        tuple(table[np.ix_(*[order] * table.ndim)].tobytes() for table in tables)
        for order in permutations(range(structure.size))
    )


def form_of(structure):
    kernel, words = canonical_form(structure, Stop())
    kernel()
    return tuple(words)


@pytest.mark.parametrize(("text", "size"), SMALL)
def test_weights_add_up_to_each_class_of_labelled_structures(text, size):
    space = as_model(text).space(size)
    expected = Counter(least_relabelling(s) for s, _ in labelled_structures(as_model(text), size))
    for distinct in (False, True):
        cases, found = pickle.loads(pickle.dumps(space.cases(Stop(), distinct))), Counter()
        cursor = cases.cursor(Stop())
        for index in range(cases.count):
            found[least_relabelling(cursor.case(index))] += cursor.report[WEIGHT]
        count = space.class_count if distinct else space.case_count
        assert (found, cases.count) == (expected, count)
    assert (len(expected), expected.total()) == (space.class_count, space.labelled_count)


@pytest.mark.parametrize(
    ("text", "size"),
    [("edge-order", 6), ("barcode", 10), ("graph", 7), ("tournament", 7), ("permutation", 9)],
)
def test_jumping_to_a_case_gives_the_same_as_stepping_there(text, size):
    cases = as_model(text).space(size).cases(Stop())
    stepping, jumping = cases.cursor(Stop()), cases.cursor(Stop())
    starts = np.random.default_rng(0).integers(cases.count - 40, size=20).tolist()
    seams = (roots(size)[5::400, START] - 20).tolist() if text == "edge-order" else []
    for start in [0, cases.count - 40, *starts, *seams]:
        for index in range(start, start + 40):
            jumping.move(0)
            assert np.array_equal(stepping.case(index).to_numpy(), jumping.case(index).to_numpy())
            assert np.array_equal(stepping.report, jumping.report)


@pytest.mark.parametrize("longest_first", [1, 2, 6])
def test_edge_orders_are_all_listed_whichever_end_comes_first(longest_first):
    cursor = EdgeOrders(4, longest_first).cursor(Stop())
    assert len({least_relabelling(cursor.case(index)) for index in range(30)}) == 30


@pytest.mark.parametrize("size", range(7))
def test_the_roots_cover_every_class_of_edge_orders(size):
    orders = math.factorial(math.comb(size, 2))
    assert roots(size)[-1, START] == max(1, orders // math.factorial(size))


def test_heads_are_the_edges():
    cursor = as_model("graph").space(5).cases(Stop()).cursor(Stop())
    for index in (0, 1, 175, 30, 31, 2):
        assert cursor.case(index)["E"].sum() == 2 * cursor.report[HEADS]


# OEIS A000088, A000568 and A000595.
@pytest.mark.parametrize(
    ("text", "size", "classes"),
    [
        ("graph", 8, 12_346),
        ("tournament", 8, 6_880),
        ("relations(R=2)", 4, 3_044),
        ("relations(P=1, Q=1)", 12, math.comb(15, 3)),
        pytest.param("graph", 9, 274_668, marks=pytest.mark.slow),
        pytest.param("tournament", 9, 191_536, marks=pytest.mark.slow),
        pytest.param("relations(R=2)", 5, 291_968, marks=pytest.mark.slow),
    ],
)
def test_canonical_forms_find_as_many_classes_as_burnside(text, size, classes):
    space = as_model(text).space(size)
    found = space.cases(Stop(), distinct=True)
    assert (found.count, space.class_count) == (classes, classes)
    assert found.parents[:, 1].sum() == space.labelled_count


@pytest.mark.parametrize(
    ("text", "size", "classes", "labelled"),
    [
        ("tree", 14, 3_159, 14**12),
        ("mapping", 10, 7_318, 10**10),
        ("regular", 10, 21, 11_180_820),
        ("regular(degree=4)", 9, 16, 1_024_380),
        ("graph(m=n)", 9, 771, math.comb(36, 9)),
    ],
)
def test_listed_classes_number_as_the_literature_says(text, size, classes, labelled):
    space = as_model(text).space(size)
    assert (space.class_count, space.labelled_count) == (classes, labelled)


def test_canonical_forms_tell_apart_regular_graphs_and_survive_relabelling():
    rook = nx.cartesian_product(nx.complete_graph(4), nx.complete_graph(4))
    shrikhande = nx.Graph(
        ((x, y), ((x + dx) % 4, (y + dy) % 4))
        for x, y in np.ndindex(4, 4)
        for dx, dy in ((0, 1), (1, 0), (1, 1))
    )
    cycles = nx.disjoint_union_all(map(nx.cycle_graph, (3, 4, 4, 5)))
    graphs = [rook, shrikhande, cycles, nx.cycle_graph(16), nx.complete_graph(16)]
    rng, forms = np.random.default_rng(0), set()
    for structure in map(construct.graph, graphs):
        (form,) = {form_of(structure.restricted(rng.permutation(16))) for _ in range(5)}
        forms.add(form)
    assert len(forms) == len(graphs)


def test_a_census_with_more_keys_than_its_table_holds_loses_none():
    cursor = EdgeOrders(5).cursor(Stop())
    census = CensusTaker(cursor, [], [cell_of(cursor.move)], expected_keys=10)(range(7, 1000))
    assert census.keys[:, 0].tolist() == census.last.tolist() == list(range(7, 1000))
    assert set(census.weights) == {120}
