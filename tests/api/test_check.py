import csv
import io
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import limitlaw as ll
from limitlaw.api import on_data
from limitlaw.api.where import where_model
from limitlaw.runtime.stop import Stop

EXAMPLES = Path(__file__).parents[2] / "examples"
TOWNS, BARS, OTHER_BARS = (EXAMPLES / n for n in ("towns.csv", "bars.txt", "other_bars.txt"))
SAMPLES = (EXAMPLES / "distances.tsv", "--with", EXAMPLES / "samples.tsv")
#: Hours of work for the plain evaluator, on the towns.
ENDLESS = "forall a, b, c, e, f, g, h, i, j, k, l, m. d(a,b) >= 0"


def test_holds_gives_a_bool():
    assert ll.holds("mutual_pair", TOWNS) is True
    assert ll.holds("connected", ll.graph(nx.empty_graph(2))) is False


def test_a_check_is_as_true_as_its_sentence_and_a_term_is_neither():
    assert ll.check("true", TOWNS) and not ll.check("false", TOWNS)
    with pytest.raises(TypeError):
        bool(ll.check("n", TOWNS))


def test_a_false_sentence_is_an_answer_with_a_counterexample(cli):
    outcome = cli(
        "check", "forall x. exists y. x != y and d(x,y) < c", TOWNS, "--set", "c=50", "--json"
    )
    assert outcome.status == 0
    assert (outcome.json["holds"], outcome.json["witness"]) == (False, {"x": "Holm"})
    assert (outcome.json["evidence"], outcome.json["parameters"]) == ("exact", {"c": "50"})


def test_a_term_gives_its_value(cli):
    answer = cli("check", 'd("Ashby", "Brook") * count(x. true)', TOWNS, "--json").json
    assert (answer["value"], answer["holds"], answer["witness"]) == (60.8, None, {})


def test_an_empty_structure_satisfies_every_forall():
    empty = ll.barcode([])
    assert ll.holds("forall x. false", empty) and not ll.holds("exists x. true", empty)
    assert ll.query("x = x", empty).rows == ()


@pytest.mark.parametrize("engine", ["native", "plain"])
def test_query_lists_labels_with_variables_in_order_of_first_use(cli, engine):
    formula = "nearest(y,x) and not nearest(x,y) and d(x,y) > 30"
    answer = cli("query", formula, TOWNS, "--engine", engine, "--json").json
    assert answer["variables"] == ["y", "x"]
    assert answer["rows"] == [["Glen", "Elmstead"], ["Holm", "Farleigh"]]


def test_query_refuses_a_vast_answer(monkeypatch):
    monkeypatch.setattr(on_data, "MOST_ROWS", 63)
    with pytest.raises(ll.LimitlawError, match="more than 63 rows"):
        ll.query("d(x,y) >= 0", TOWNS)


def test_explain_adds_the_plan(cli):
    assert "Plan:" in cli("query", "nearest(x,y)", TOWNS, "--explain").out
    assert ll.check("mutual_pair", TOWNS, explain=True).plan == ll.explain(
        "mutual_pair", ll.read(TOWNS)
    )


def test_metric_changes_the_distances():
    corner = ll.points([[0, 0], [3, 4]])
    assert ll.check('d("0", "1")', corner, metric="manhattan").value == 7


def test_joined_columns_can_be_asked_about(cli):
    answer = cli("query", 'site(x) = "gut" and age(x) > 40', *SAMPLES, "--json").json
    assert answer["rows"] == [["S07"], ["S10"]]


def test_where_keeps_labels_and_sets_n():
    long = "death(x) - birth(x) > 0.1"
    assert ll.query("x = x", BARS, where=long).rows == (("0",), ("1",), ("3",), ("4",))
    result = ll.check("n", BARS, where=long)
    assert result.value == 4 and "Kept 4 of 6" in result.data


def test_where_is_decided_in_the_whole_and_the_sentence_in_the_part():
    line = ll.points([0, 1, 3, 7], labels="abcd")
    rows = ll.query("nearest(x,y)", line, where='not nearest("a", x)').rows
    assert rows == (("a", "c"), ("c", "a"), ("d", "c"))


def test_where_on_a_model_filters_each_sample():
    model = ll.model("graph(p=1/10)")
    linked = where_model(model, "exists y. E(x,y)")
    for key in range(5):
        degrees = model.draw(9, key, Stop())["E"].sum(axis=1)
        assert linked.draw(9, key, Stop()).labels == tuple(map(str, np.flatnonzero(degrees)))


def test_a_filtered_model_is_named_with_its_parameters():
    model, formula = ll.model("graph"), "count(y. E(x,y)) > c"
    assert str(where_model(model, formula, (), {"c": 2})).endswith("count(y. E(x,y)) > 2")


def test_many_files_give_a_row_each_and_a_bad_one_does_not_stop_the_rest(cli, tmp_path):
    files = [BARS, tmp_path / "absent.txt", TOWNS, OTHER_BARS]
    outcome = cli("check", "count(x. death(x) < 1)", *files, "--csv")
    rows = list(csv.DictReader(io.StringIO(outcome.out)))
    assert outcome.status == 2
    assert [row["file"] for row in rows] == list(map(str, files))
    assert [row["value"] for row in rows] == ["3.0", "", "", "2.0"]
    assert [bool(row["error"]) for row in rows] == [False, True, True, False]
    assert outcome.err.count("absent.txt") == 1 and "no symbol death" in outcome.err


def test_one_file_has_the_columns_of_many(cli):
    one, two = (cli("check", "meets_all", *files, "--csv") for files in ([BARS], [BARS, BARS]))
    assert one.out.splitlines() == two.out.splitlines()[:2]


def test_a_syntax_error_is_reported_once_for_many_files(cli):
    outcome = cli("check", "exists x.", BARS, OTHER_BARS)
    assert (outcome.status, outcome.out, outcome.err.count("error:")) == (2, "", 1)


def test_a_timeout_is_not_an_answer(cli):
    limits = ("--engine", "plain", "--timeout", 0.3, "--json")
    checked = cli("check", ENDLESS, TOWNS, *limits)
    assert (checked.status, checked.json["holds"], checked.json["stopped"]) == (3, None, "timeout")
    queried = cli("query", f"x = x and {ENDLESS}", TOWNS, *limits)
    assert (queried.status, queried.json["rows"]) == (3, None)


def test_a_timeout_keeps_the_files_that_were_finished():
    data = [ll.points([0]), TOWNS, TOWNS]
    result = ll.check(ENDLESS, data, engine="plain", timeout=1)
    assert [row.holds for row in result.rows] == [True, None, None]
    assert [row.stopped for row in result.rows] == [None, "timeout", "timeout"]


@pytest.mark.slow
def test_a_tie_that_decided_a_predicate_is_reported():
    tied, untied = ll.points([0, 1, 2, 3]), ll.points([0, 1, 3, 7])
    for result in (
        ll.check("exists x. complete_outlier(x)", tied),
        ll.query("complete_outlier(x)", tied),
        ll.check("n", tied, where="not complete_outlier(x)"),
    ):
        assert "tie" in result.caveats[0] and result.caveats[0] in str(result)
    assert ll.check("exists x. complete_outlier(x)", untied).caveats == ()


def test_free_relations_are_chosen_and_shown():
    bipartite = "forall x, y. E(x,y) -> not (P(x) <-> P(y))"
    even, odd = (ll.check(bipartite, ll.graph(nx.cycle_graph(n)), free=["P=1"]) for n in (4, 5))
    assert even.holds and even.relations["P"] in ((("0",), ("2",)), (("1",), ("3",)))
    assert "chosen P" in str(even)
    assert (odd.holds, odd.relations, odd.evidence) == (False, None, "proved")


def test_an_awkward_label_is_quoted():
    pair = ll.distances([[0, 1], [1, 0]], ["a, y = b", "c"])
    assert 'x = "a, y = b"' in str(ll.check('exists x. x != "c"', pair))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("check", "nearest(x,y)", TOWNS), "free"),
        (("query", "mutual_pair", TOWNS), "Use check"),
        (("check", "true", TOWNS, "--where", "nearest(x,y)"), "exactly one free variable"),
        (("check", "true", TOWNS, "--where", "true"), "exactly one free variable"),
        (("check", "true", TOWNS, "--where", "d(x,x)"), "is a number"),
        (("check", "true", TOWNS, "--engine", "nativ"), "Did you mean native"),
        (("check", "true", TOWNS, "--engine", "plain", "--explain"), "native engine's plan"),
        (("check", "true", TOWNS, "--seed", 1), "belong to --against"),
        (("check", "true", TOWNS, TOWNS, "--plot", "null.png"), "needs --against"),
        (("check", "true", TOWNS, "--free", "P=1", "--explain"), "cannot go together"),
        (("check", "n", *SAMPLES, "--against", f"shuffle({SAMPLES[0]}, age)"), "shuffle(age)"),
        (("check", "n", TOWNS, "--free", "P=1"), "needs a sentence"),
        (("check", "true", TOWNS, "--free", "d=2"), "own symbols"),
        (("check", "exists x. 1 / d(x,x) > 0", TOWNS), "undefined at x = 'Ashby'"),
    ],
)
def test_bad_input_is_named(cli, arguments, message):
    outcome = cli(*arguments)
    assert (outcome.status, outcome.out) == (2, "") and message in outcome.err


def test_the_torus_has_two_long_loops(cli, shared_data):
    sentence = "exists>=2 x. death(x) - birth(x) > 0.1"
    torus = shared_data / "rips_on_tore3D_1307.pers"
    assert cli("check", sentence, torus, "--dim", 1, "--json").json["holds"]
