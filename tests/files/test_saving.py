import csv
import json
import random
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import limitlaw as ll
from limitlaw.api.read import with_columns
from tests.strategies import KINDS, generators, random_structure

FIXTURES = Path(__file__).parent / "fixtures"
AWKWARD = [
    "=1+1",
    "'=x",
    "-a",
    "@b",
    "#c",
    "NA",
    "1.0",
    "1",
    "a,b",
    'q"',
    "x\ny",
    " z",
    "birth",
    "% p",
]


def assert_same(back, structure):
    assert (back.kind, back.labels, back.metric) == (
        structure.kind,
        structure.labels,
        structure.metric,
    )
    assert np.array_equal(back.coordinates, structure.coordinates)
    assert back.signature.names == structure.signature.names
    for symbol in structure.signature.symbols:
        assert back.signature[symbol.name].sort is symbol.sort
        np.testing.assert_array_equal(back[symbol.name], structure[symbol.name])


def round_trip(structure, path):
    ll.save(structure, path)
    back = ll.read(path)
    assert_same(back, structure)
    return back


@given(generators, st.sampled_from(KINDS), st.lists(st.text(max_size=4), max_size=5, unique=True))
def test_json_holds_any_structure_and_other_forms_hold_it_or_refuse(
    tmp_path_factory, rng, kind, labels
):
    structure = replace(random_structure(rng, kind, len(labels)), names=tuple(labels))
    folder = tmp_path_factory.getbasetemp()
    assert round_trip(structure, folder / "any.json").signature == structure.signature
    for suffix in (".csv", ".tsv", ".npy", ".graphml", ".g6"):
        try:
            ll.save(structure, folder / f"any{suffix}")
        except ll.LimitlawError as error:
            assert "Save it as .json" in str(error)
        else:
            assert_same(ll.read(folder / f"any{suffix}"), structure)


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
@pytest.mark.parametrize("kind", [*KINDS[:4], "points"])
def test_tables_hold_awkward_labels_and_every_small_size(tmp_path, kind, suffix):
    rng = random.Random(1)
    choices = [
        AWKWARD,
        *([label] for label in AWKWARD),
        *(rng.sample(AWKWARD, 3) for _ in range(8)),
    ]
    for labels in [
        [],
        ["0"],
        ["0", "1"],
        ["x", "y"],
        ["birth", "death"],
        ["3", "1", "2"],
        *choices,
    ]:
        if kind == "points":
            structure = ll.points(np.arange(2.0 * len(labels)).reshape(-1, 2), labels=labels)
        else:
            structure = replace(random_structure(rng, kind, len(labels)), names=tuple(labels))
        round_trip(structure, tmp_path / f"data{suffix}")


@pytest.mark.parametrize("suffix", [".json", ".csv"])
@pytest.mark.parametrize(
    "model", ["edge-order", "barcode", "iid-distances", "tournament", "graph(p=1/9)"]
)
@pytest.mark.parametrize("size", [0, 1, 2, 6])
def test_samples_come_back_and_ranks_stay_ranks(tmp_path, model, size, suffix):
    structure = ll.sample(model, size, seed=1)
    assert round_trip(structure, tmp_path / f"sample{suffix}").signature == structure.signature


@pytest.mark.parametrize("suffix", [".json", ".csv"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "minkowski(3)"])
def test_points_keep_their_metric_their_ties_and_their_text(tmp_path, metric, suffix):
    points = ll.points([[1000.1, 0], [1000.2, 0], [1000.3, 0]], metric)
    back = round_trip(with_columns(points, {"site": ["a", "=b", "a"]}), tmp_path / f"p{suffix}")
    assert back.tolerance.snap(0.1) == back["d"][0, 1] == back["d"][1, 2]


def test_json_keeps_added_relations_columns_and_defects(tmp_path):
    rng = np.random.default_rng(0)
    extra = ll.relations({"P": rng.random(4) < 0.5, "T": rng.random((4, 4, 4)) < 0.5})
    tables = {symbol: extra.tables[symbol.name] for symbol in extra.signature.symbols}
    structure = ll.sample("edge-order", 4, seed=1).extended(tables)
    structure = with_columns(structure, {"age": [1, None, 3, np.inf], "site": list("abab")})
    assert round_trip(structure, tmp_path / "s.json").signature == structure.signature


@pytest.mark.parametrize("suffix", [".json", ".csv", ".graphml", ".g6"])
def test_a_sparse_graph_keeps_its_isolated_vertices(tmp_path, suffix):
    graph = nx.empty_graph(300)
    graph.add_edges_from([(7, 299), (3, 7)])
    round_trip(ll.graph(graph), tmp_path / f"g{suffix}")


@pytest.mark.parametrize(
    ("structure", "name", "words"),
    [
        (ll.distances([1], "ab"), "d.npy", "would lose its labels"),
        (ll.distances([1], ["a ", "a"]), "d.csv", "labels"),
        (with_columns(ll.distances([1]), {"age": [1, 2]}), "d.csv", "some of its symbols"),
        (ll.relations({"R": [[1]]}), "r.csv", "its kind"),
        (ll.barcode([(0, 1)]), "b.graphml", "its kind"),
        (ll.distances([1]), "d.xlsx", "end the name with .json"),
    ],
)
def test_a_form_that_would_lose_something_leaves_the_file_alone(file, structure, name, words):
    path = file("precious", name)
    with pytest.raises(ll.LimitlawError, match=words):
        ll.save(structure, path)
    assert path.read_text() == "precious"


def test_a_written_matrix_is_plain_csv_with_no_formulas(tmp_path):
    ll.save(ll.distances([0.1], ["=SUM(A1)", "b"]), tmp_path / "m.csv")
    rows = list(csv.reader((tmp_path / "m.csv").read_text().splitlines()))
    assert rows == [["", "'=SUM(A1)", "b"], ["'=SUM(A1)", "0.0", "0.1"], ["b", "0.1", "0.0"]]
    assert ll.read(tmp_path / "m.csv").labels == ("=SUM(A1)", "b")


@pytest.mark.parametrize("suffix", [".json", ".csv"])
def test_a_comment_comes_back_as_a_note(tmp_path, suffix):
    ll.save(ll.distances([1], "ab"), tmp_path / f"m{suffix}", comment="Upper bounds, not exact.")
    assert "Upper bounds, not exact." in ll.read(tmp_path / f"m{suffix}").notes


def test_files_of_format_1_stay_readable():
    structure = ll.read(FIXTURES / "structure-1.json")
    assert structure.labels == ("a", "b")
    assert structure.to_numpy().tolist() == [[0, np.inf], [0.5, 1]]
    assert (structure["site"].tolist(), structure["R"].tolist()) == (
        ["gut", "skin"],
        [[0, 1], [0, 0]],
    )
    ranks = ll.read(FIXTURES / "ranks-1.csv")
    assert (ranks["d"].tolist(), ranks["d"].dtype) == ([[0, 3, 1], [3, 0, 2], [1, 2, 0]], np.int32)


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        (["format"], 3, "format 3"),
        (["kind"], "graph", "lacks the symbols"),
        (["n"], 3, "2 labels for 3"),
        (["n"], "2", "Expected `int`, got `str` - at `$.n`"),
        (["labels"], ["a", "a"], "repeated"),
        (["symbols", 0, "entries"], [0, 2], "a death is not after its birth"),
        (["symbols", 1, "laws"], [], "breaks a law"),
        (["symbols", 2, "entries"], [0, 2], "below 2"),
        (["symbols", 3, "tuples"], [[0, 2]], "below 2"),
        (["symbols", 3, "laws"], ["symmetric"], "breaks a law"),
    ],
)
def test_a_saved_structure_must_obey_what_it_declares(refusal, path, value, words):
    place = document = json.loads((FIXTURES / "structure-1.json").read_text())
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    assert words in refusal(json.dumps(document), name="s.json")


@pytest.mark.parametrize(
    "model", ["edge-order", "points", "graph", "permutation", "relations(R=3)"]
)
def test_a_structure_has_one_json_form(cli, read, tmp_path, model):
    printed = cli(
        "sample", "-m", model, "-n", 3, "--seed", 1, "--json", "--save", tmp_path / "s.json"
    )
    assert json.loads((tmp_path / "s.json").read_text()).items() <= printed.json.items()
    assert_same(read(printed.out), ll.read(tmp_path / "s.json"))


def test_a_result_that_holds_a_structure_can_be_read(cli, read):
    refuted = cli("verify", "triangle_free", "-m", "graph", "-n", 3, "--json")
    assert read(refuted.out)["E"].sum() == 6
