from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from matplotlib import pyplot

import limitlaw as ll

EXAMPLES = Path(__file__).parents[2] / "examples"
LONG = " and ".join(f"(exists x. count(y. E(x,y)) != {k})" for k in range(20))


@pytest.fixture(autouse=True)
def closed():
    yield
    pyplot.close("all")


def marks(ax, label):
    (found,) = (part for part in ax.collections if part.get_label() == label)
    return found


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_witness_is_marked_among_points():
    cloud = ll.points([[0, 0], [1, 0], [0, 2], [9, 9]])
    ax = ll.check("forall x. exists y. x != y and d(x,y) < 3", cloud).plot()
    assert marks(ax, "counterexample").get_offsets().tolist() == [[9, 9]]
    assert "x" in [text.get_text() for text in ax.texts]


def test_a_marked_bar_survives_thinning():
    births = np.arange(5000.0)
    bars = ll.barcode(np.column_stack([births, births + 2 - (births == 1234)]))
    ax = ll.query("death(x) - birth(x) < 2", bars).plot()
    (bar,) = marks(ax, "in the answer").get_segments()
    assert bar[:, 0].tolist() == [1234, 1235]


@pytest.mark.parametrize("others", [0, 600])
def test_a_triangle_is_marked_in_a_graph_of_any_size(others):
    graph = ll.graph(nx.disjoint_union(nx.lollipop_graph(3, 2), nx.cycle_graph(others)))
    ax = ll.check("exists x, y, z. E(x,y) and E(y,z) and E(x,z)", graph).plot()
    places = marks(ax, "example").get_offsets()
    assert len(places) == 3 and np.isfinite(places).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    "model", ["tournament", "edge-order", "permutation", "tree", "mapping", "ordered(graph)"]
)
@pytest.mark.parametrize("size", [0, 1, 40])
def test_a_query_is_drawn_on_every_kind(model, size):
    if not ll.model(model).has_size(size):
        return
    ax = ll.query("x = x", ll.sample(model, size, seed=1)).plot()
    assert ax.get_title().endswith(f"{size} row" + ("" if size == 1 else "s"))


@pytest.mark.parametrize("command", [("check", "no_nesting"), ("query", "inside(x,y)")])
def test_the_commands_save_the_plot_without_type_3_fonts(cli, tmp_path, command):
    assert cli(*command, EXAMPLES / "bars.txt", "--plot", tmp_path / "a.pdf").status == 0
    content = (tmp_path / "a.pdf").read_bytes()
    assert b"/FontFile2" in content and b"/Type3" not in content


def test_a_figure_that_the_user_saves_has_none_either(tmp_path):
    ll.draw(ll.points([0, 1])).figure.savefig(tmp_path / "a.pdf")
    assert b"/Type3" not in (tmp_path / "a.pdf").read_bytes()


def test_results_on_one_axis_are_named_by_what_differs():
    ax = ll.estimate("connected", "graph", [3, 5], 20).plot()
    assert ax.get_legend() is None
    ll.estimate("triangle_free", "graph", [4, 9], 20).plot(ax)
    assert ax.get_xticks().min() <= 3 and ax.get_xticks().max() >= 9
    assert (legend(ax), ax.get_title()) == (["connected", "triangle_free"], "graph(p=1/2)")
    ax.clear()
    ll.count("connected", "graph", [2, 3]).plot(ax)
    ll.estimate("connected", "graph", [3, 5], 20).plot(ax)
    assert (legend(ax), ax.get_ylabel()) == (["exact", "sampled"], "probability")


@pytest.mark.parametrize("width", [None, 3])
def test_a_long_sentence_stays_inside_the_figure(width):
    ax = width and pyplot.subplots(figsize=(width, 3), layout="constrained")[1]
    ax = ll.check(LONG, ll.graph(nx.path_graph(4)), against="graph", samples=9).plot(ax)
    ax.figure.draw_without_rendering()
    for text in (ax.title, ax.xaxis.label, ax.yaxis.label):
        box = text.get_window_extent()
        assert ax.figure.bbox.contains(*box.min) and ax.figure.bbox.contains(*box.max)


def test_a_large_dendrogram_shows_its_top_and_names_the_outlier():
    line = np.append(np.random.default_rng(0).random(1999), 9)
    ax = ll.cluster(ll.points(line), "average").plot()
    names = [text.get_text() for text in ax.get_xticklabels()]
    sizes = [int(name.strip("()").replace(",", "")) if name[0] == "(" else 1 for name in names]
    assert len(names) == 40 and sum(sizes) == 2000 and "1999" in names


def test_a_chosen_set_is_marked_rather_than_the_elements_inside_its_quantifier():
    apart = "exists set X. (exists x, y. X(x) and not X(y)) and forall x, y. X(x) -> "
    line = ll.points([[0, 0], [1, 0], [9, 9]])
    found = ll.check(f"{apart} (d(x,y) < 2 -> X(y)) and exists>=2 z. X(z)", line)
    assert marks(found.plot(), "chosen X").get_offsets().tolist() == [[0, 0], [1, 0]]
