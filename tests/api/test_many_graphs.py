import csv
import io

import networkx as nx
import pytest

import limitlaw as ll
from limitlaw.api import many_graphs

GRAPHS = nx.graph_atlas_g()[:53]  # every graph on at most five vertices
CODES = b"".join(nx.to_graph6_bytes(graph, header=False) for graph in GRAPHS)
TRIANGLE_FREE = [not any(nx.triangles(graph).values()) for graph in GRAPHS]


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(many_graphs, "_BATCH", 60)
    (tmp_path / "all.g6").write_bytes(CODES)
    return tmp_path / "all.g6"


@pytest.mark.parametrize("options", [{}, {"engine": "plain"}, {"where": "x = x"}])
def test_each_graph_gets_a_row(path, options):
    asked = {"free": "triangle_free", "edges": "count(x, y. E(x,y)) / 2"}
    rows = ll.check(asked, path, **options).rows
    assert [row.holds for row in rows[::2]] == TRIANGLE_FREE
    assert [row.value for row in rows[1::2]] == [graph.number_of_edges() for graph in GRAPHS]
    assert rows[-1].file == f"{path}:53" and "D~{" in rows[-1].data


def test_a_graph_without_an_answer_costs_only_its_own_row(path):
    rows = ll.check("1 / count(x, y. E(x,y))", path).rows
    assert [row.error is None for row in rows] == [bool(graph.edges) for graph in GRAPHS]


@pytest.mark.usefixtures("path")
def test_rows_from_a_pipe_are_printed_in_batches_until_the_damage(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CODES * 40 + b"D~\nBw\n")))
    outcome = cli("check", "triangle_free", "-", "--csv")
    rows = list(csv.DictReader(io.StringIO(outcome.out)))
    assert [row["holds"] == "true" for row in rows] == TRIANGLE_FREE * 40
    assert (outcome.status, rows[-1]["file"]) == (2, "stdin:2120")
    assert "Graph 2,121 is cut short" in outcome.err


def test_text_and_json_have_every_row(cli, path):
    assert len(cli("check", "triangle_free", path).out.splitlines()) == 2 + len(GRAPHS)
    assert len(cli("check", "triangle_free", path, "--json").json["rows"]) == len(GRAPHS)
