"""Structures and answers on their way out, to pandas and NetworkX, and as CSV."""

import csv
import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import limitlaw as ll
from limitlaw.files.writers import difference

BARS = ll.with_columns(
    ll.barcode([(0, 0, np.inf), (1, 1, 2), (1, 3, 4)], "abc", dim="all"), {"site": list("xyx")}
)
NODE = {"birth": 1, "death": 2, "dim": 1, "site": "y"}
PLANTS = pd.DataFrame({"height": [1.5, 2, 9], "width": [3, 4, 4.5], "site": list("xyx")}, [*"pqr"])


@pytest.mark.parametrize(
    ("build", "source"),
    [
        (ll.distances, ll.distances([1, 2, 3], "cab")),
        (ll.distances, ll.distances([1, 2, 3])),
        (ll.points, ll.points(PLANTS)),
        (ll.points, ll.points([[1, 5], [2, 7], [3, 0]])),
        (ll.barcode, ll.barcode([(0, 1), (0.5, np.inf)], "ba")),
        (ll.graph, ll.graph(nx.Graph({"z": [], "b": ["a"]}))),
        (ll.tournament, ll.sample("tournament", 4, seed=1)),
    ],
)
def test_a_structure_comes_back_from_its_frame(build, source):
    assert difference(source, build(source.to_pandas())) == ""


def test_a_frame_has_the_names_and_columns_that_came_in():
    assert ll.points(PLANTS).to_pandas().to_dict() == PLANTS.to_dict()
    assert BARS.to_pandas().loc["b"].to_dict() == NODE
    assert ll.points(PLANTS).to_pandas("d").loc["p", "q"] == pytest.approx(1.25**0.5)


def test_a_relation_is_its_tuples_and_a_reduct_remembers_its_elements():
    reduct = ll.reduct(BARS, "inside, before")
    assert reduct.to_pandas("before").to_dict("records") == [{"x": "b", "y": "c"}]
    assert reduct.restricted([1]).to_pandas(elements=True).to_dict("index") == {"b": NODE}
    assert reduct.to_networkx("inside").nodes["b"] == NODE
    with pytest.raises(ll.LimitlawError, match="Name one of this structure's symbols"):
        reduct.to_pandas()


def test_a_query_of_pairs_is_a_graph_on_all_the_elements():
    order = ll.query("before(x,y)", BARS).to_networkx()
    assert (order.is_directed(), [*order.edges], [*order]) == (True, [("b", "c")], [*"abc"])
    assert order.nodes["b"] == NODE
    meeting = ll.query("x != y and meets(x,y)", BARS)
    assert (len(meeting.to_networkx().edges), len(meeting.to_networkx(directed=True).edges)) == (
        2,
        4,
    )
    weighted = ll.query("birth(x) - birth(y)", BARS).to_networkx()
    assert weighted.edges["c", "b"] == {"weight": 2}
    with pytest.raises(ll.LimitlawError, match="two variables"):
        ll.query("dim(x) = 1", BARS).to_networkx()


def test_graphml_keeps_columns(tmp_path):
    graph = ll.with_columns(ll.graph(nx.path_graph(2)), {"club": ["x", "y"], "age": [3, 4.5]})
    ll.save(graph, tmp_path / "g.graphml")
    assert difference(graph, ll.read(tmp_path / "g.graphml")) == ""


def test_a_carriage_return_in_a_label_is_quoted():
    text = ll.query("x = x", ll.distances([1], ["a\rb", "c"])).to_csv()
    assert list(csv.reader(io.StringIO(text, newline=""))) == [["x"], ["a\rb"], ["c"]]


@pytest.mark.parametrize("form", ["", "--csv", "--json", "--latex"])
@pytest.mark.parametrize(
    "command", ["query x=x", "check n", "cluster --method single", "outliers --method neighbours"]
)
def test_no_terminal_escape_in_a_file_is_printed(cli, tmp_path, command, form):
    path = tmp_path / "\x1b[2J.csv"
    path.write_text("# note: \x1b[1m\nname,\x1b[31mheight,width\n\x1b]0;a\x07,1,2\n\x9bb,3,5\n")
    outcome = cli(*command.split(), path, *form.split())
    assert outcome.status == 0 and not {*"\x1b\x07\x9b"} & {*outcome.out, *outcome.err}


def test_no_terminal_escape_is_in_an_error():
    with pytest.raises(ll.LimitlawError, match=r"under \\x1b\[31mx is missing"):
        ll.points(pd.DataFrame({"\x1b[31mx": [1, None]}))
