"""`verify`, `to_z3` and `to_sympy`, as users call them."""

import os
import signal
import threading
from dataclasses import replace
from itertools import combinations

import pytest
import sympy
import z3

import limitlaw as ll
from limitlaw.api.inputs import VOCABULARY
from limitlaw.errors import LimitlawError, TooLarge
from limitlaw.logic.semantics.arithmetic import Undefined
from tests.brute_force import labelled_structures
from tests.known_answers import EXACT
from tests.timing import with_enough

NO_NEIGHBOURHOOD_TRIANGLE = """
let joined(x,y) := x != y and not exists z. d(x,z) < d(x,y) and d(y,z) < d(x,y);
not exists x, y, z. joined(x,y) and joined(y,z) and joined(z,x)"""
MONOCHROME = "exists distinct x, y, z. (E(x,y) <-> E(y,z)) and (E(y,z) <-> E(z,x))"
#: True from n = 18, where the proof is far too long to wait for.
RAMSEY_FOUR = """let same(a,b,x,y) := E(a,b) <-> E(x,y);
exists distinct a, b, c, e. same(a,b,a,c) and same(a,b,a,e) and same(a,b,b,c) and
  same(a,b,b,e) and same(a,b,c,e)"""


def verdicts(*arguments, **options):
    return [row.verdict for row in ll.verify(*arguments, **options).rows]


def test_a_mutual_pair_is_proved_up_to_twelve():
    assert verdicts("mutual_pair", "edge-order", "0..12") == ["refuted"] * 2 + ["valid"] * 11
    assert ll.verify("mutual_pair", "edge-order", 12, ties=True)


def test_the_relative_neighbourhood_graph_has_a_triangle_only_with_ties():
    assert ll.verify(NO_NEIGHBOURHOOD_TRIANGLE, "edge-order", "0..10")
    tied = ll.verify(NO_NEIGHBOURHOOD_TRIANGLE, "edge-order", 4, ties=True)
    assert not tied
    assert not ll.holds(NO_NEIGHBOURHOOD_TRIANGLE, tied.counterexample, engine="plain")
    assert (tied.counterexample["d"] == 0).sum() == 4  # zero distances are a last resort


def test_ties_include_zero_distances():
    apart = "forall distinct x, y. d(x,x) < d(x,y)"
    assert verdicts(apart, "edge-order", 3) + verdicts(apart, "edge-order", 3, ties=True) == [
        "valid",
        "refuted",
    ]


def test_rows_come_in_the_order_asked_for():
    assert verdicts(MONOCHROME, "graph", [6, 5, 7]) == ["valid", "refuted", "valid"]


def test_given_checks_implications_and_finds_models():
    dense = "forall x. 2 * count(y. E(x,y)) >= n - 1"
    assert ll.verify("connected", "graph", "1..6", given=dense)
    assert verdicts(dense, "graph", 5, given="connected") == ["refuted"]
    cubic = ll.verify("false", "graph", "4..6", given="forall x. exists=3 y. E(x,y)")
    assert [row.verdict for row in cubic.rows] == ["refuted", "valid", "refuted"]
    assert cubic.rows[2].counterexample["E"].sum(axis=0).tolist() == [3] * 6


def test_connectedness_is_the_absence_of_a_cut():
    cut = "(exists x, y. P(x) and not P(y)) and forall x, y. E(x,y) -> (P(x) <-> P(y))"
    assert ll.verify(f"not ({cut})", "graph", "0..6", given="connected", free="P=1")
    split = ll.verify(f"not ({cut})", "graph", 4, free="P=1").counterexample
    assert ll.holds(cut, split) and not ll.holds("connected", split)


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize(
    ("sentence", "verdict"),
    [
        ("has_single_outlier <-> single_outlier_by_paths", "valid"),
        ("has_single_outlier", "refuted"),
        ("forall x, y. single_height(x,y) <= d(x,y)", "valid"),
        ("forall x, y. single_height(x,y) = d(x,y)", "refuted"),
        ("forall x, y. nearest(x,y) -> single_height(y,x) = d(x,y)", "valid"),
        ("forall x, y. exists u, v. single_height(x,y) = d(u,v)", "valid"),
        ("forall x, y, z. single_height(x,z) <= single_height(x,y) or "
         "single_height(x,z) <= single_height(y,z)", "valid"),
    ],
)  # fmt: skip
def test_single_linkage_is_understood(sentence, verdict, ties):
    assert verdicts(sentence, "edge-order", 4, ties=ties) == [verdict]


def test_a_wrong_definition_gives_no_counterexample():
    wrong = replace(VOCABULARY.get("single_outlier"), definition="x != x")
    result = ll.verify("has_single_outlier", "edge-order", 3, predicates=[wrong])
    assert (result.rows[0].verdict, result.counterexample) == ("unknown", None)
    assert result.cut_short
    with pytest.raises(LimitlawError, match="neither true nor false"):
        bool(result)


@pytest.mark.parametrize(
    ("sentence", "model", "verdict"),
    [
        ("count(x, y. E(x,y)) = n * (n - 1) / 2", "tournament", "valid"),
        ("count(x. exists y. E(x,y)) != 1", "graph", "valid"),
        ("forall x. count(y. E(x,y)) + count(y. E(y,x)) = n - 1", "tournament", "valid"),
        ("triangle_free -> sqrt(2 * count(x, y. E(x,y))) <= n", "graph", "valid"),
        ("triangle_free -> sqrt(2 * count(x, y. E(x,y))) < n", "graph", "refuted"),
        ("count(x. P(x)) * 0.1 != 0.3", "relations(P=1)", "refuted"),
        ("forall x, y, z. d(x,z) <= d(x,y) + d(y,z)", "iid-distances", "refuted"),
        ("(forall distinct x, y. d(x,y) > 1/2) -> forall x, y, z. d(x,z) <= d(x,y) + d(y,z)",
         "iid-distances", "valid"),
        ("forall x, y. d(x,y) < 1 and d(x,y) < inf and -inf < d(x,y)", "iid-distances", "valid"),
        ("forall x, y. 3 * d(x,y) != 1", "iid-distances", "refuted"),
        ("forall x, y. d(x,y) * count(z. z != x) < n - 1", "iid-distances", "valid"),
        ("forall x, y. d(x,y) < sqrt(1/2) -> d(x,y) < 0.71", "iid-distances", "valid"),
        ("forall x, y. d(x,y) < sqrt(1/2) -> d(x,y) < 0.70", "iid-distances", "refuted"),
        ("forall x, y. d(x,y) <= 0.5 -> d(x,y) < sqrt(2)^2 / 4", "iid-distances", "refuted"),
        ("forall x. (exists y. E(x,y)) -> 1 / count(y. E(x,y)) > 0", "graph", "valid"),
    ],
)  # fmt: skip
def test_counts_and_linear_arithmetic(sentence, model, verdict):
    assert verdicts(sentence, model, 4) == [verdict]


@pytest.mark.parametrize(
    ("sentence", "model", "given"),
    [
        ("forall x. 1 / count(y. E(x,y)) > 0", "graph", None),
        ("exists x. 1 / count(y. E(x,y)) > 0", "graph", "exists x, y. E(x,y)"),
        ("true", "graph", "log(count(x, y. E(x,y))) > 0"),
        ("forall x, y. d(x,y) / (n - 3) > 0", "iid-distances", None),
    ],
)
def test_a_sentence_that_can_be_undefined_is_never_valid(sentence, model, given):
    with pytest.raises(Undefined, match="is undefined"):
        ll.verify(sentence, model, 3, given=given)


def test_given_can_rule_out_an_undefined_term():
    assert ll.verify("forall x. 1 / count(y. E(x,y)) > 0", "graph", 3, given="connected")


def test_a_certain_model_has_one_structure():
    assert ll.verify("triangle_free", "graph(p=0)", 5)
    assert ll.verify("transitive", "relations(R=2, p=1)", 5)
    capped = ll.verify("connected", "graph(p=4/n)", [4, 5])
    assert [(row.verdict, row.covers) for row in capped.rows] == [
        ("valid", "only the complete graph"),
        ("refuted", "every graph"),
    ]
    assert verdicts("connected", "graph(p=1 - 1e-30)", 3) == ["refuted"]
    assert verdicts("connected", "graph(p=p)", 3) == ["refuted"]
    assert verdicts("forall x. not P(x)", "graph(p=0)", 3, free="P=1") == ["refuted"]


@pytest.mark.parametrize(
    ("sentence", "p", "verdict"),
    [
        ("connected", "1 - sqrt(2)^(-201)", "refuted"),
        ("triangle_free", "2^(-300 * sqrt(2) * n)", "refuted"),
        ("triangle_free", "2^(-n^9)", "refuted"),
        ("connected", "2 / sqrt(n)", "valid"),
        ("connected", "log(n)", "valid"),
        ("triangle_free", "log(n - 3)", "valid"),
    ],
)
def test_p_is_certain_by_its_exact_value(sentence, p, verdict):
    assert verdicts(sentence, f"graph(p={p})", 4) == [verdict]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mutual_pair", "-m", "points"], "valid on edge-order with --ties"),
        (["meets_all", "-m", "rips"], "valid on barcode with --ties"),
        (["connected", "-m", "graph", "--ties"], "nothing to tie"),
        (["has_complete_outlier", "-m", "edge-order"], "no definition in the language"),
        (["exists x, y. d(x,y) * d(x,y) < 0.5", "-m", "iid-distances"], "is not linear"),
        (["exists x, y. d(x,y) + inf < 0.5", "-m", "iid-distances"], "is infinite"),
        (["count(x. true)", "-m", "graph"], "is a number"),
        (["true", "-m", "graph", "--free", "E=2"], "own symbols"),
        (["mutual_pair", "-m", "edge-order", "--free", "nearest=2"], "already has a meaning"),
        (["true", "-m", "edge-order", "--free", "single_outlier=1"], "already has a meaning"),
        (["true", "-m", "graph", "--save", "no/such/folder.json"], "no folder"),
    ],
)
def test_what_cannot_be_verified_is_refused(cli, arguments, message):
    outcome = cli("verify", *arguments, "-n", 4)
    assert outcome.status == 2 and message in outcome.err and not outcome.out


@pytest.mark.parametrize("size", [200, 10**17])
def test_a_large_size_is_refused_before_any_work(size):
    with pytest.raises(TooLarge, match="the limit is 5,000,000"):
        ll.verify("mutual_pair", "edge-order", [3, size])


@with_enough(1)
def test_a_timeout_leaves_the_rest_unknown(cli, seconds):
    outcome = cli(
        "verify", RAMSEY_FOUR, "-m", "graph", "-n", "4,18,19", "--timeout", seconds, "--json"
    )
    assert [row["verdict"] for row in outcome.json["rows"]] == ["refuted", "unknown", "unknown"]
    assert (outcome.status, outcome.json["stopped"]) == (3, "timeout")


def test_ctrl_c_reaches_z3(monkeypatch, request):
    # A process started in the background ignores the signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    check = z3.Solver.check

    def interrupted(solver):
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        return check(solver)

    monkeypatch.setattr(z3.Solver, "check", interrupted)
    pigeons = "(forall x. exists y. R(x,y)) and exists y. forall x. not R(x,y)"
    shared = "exists y. exists>=2 x. R(x,y)"
    result = ll.verify(shared, "relations(R=2)", 25, given=pigeons, timeout=60)
    assert (result.rows[0].verdict, result.stopped) == ("unknown", "interrupt")


@pytest.mark.parametrize(
    ("sentence", "model", "options"),
    [
        ("farthest_mutual", "edge-order", []),
        (NO_NEIGHBOURHOOD_TRIANGLE, "edge-order", ["--ties"]),
        ("forall x, y. 3 * d(x,y) != 1", "iid-distances", []),
        ("meets_all", "barcode", []),
        ("exists x, y. E(x,y)", "graph", []),
        ("exists x. forall y. not E(x,y)", "tournament", []),
        ("transitive", "relations(R=2)", []),
        ("forall x, y. nearest(x,y) -> P(x) or Q(y,x)", "edge-order", ["--free", "P=1,Q=2"]),
    ],
)
def test_check_reads_a_saved_counterexample(cli, tmp_path, sentence, model, options):
    path = tmp_path / "example.json"
    outcome = cli("verify", sentence, "-m", model, "-n", 4, *options, "--save", path, "--json")
    assert outcome.json["rows"][0]["counterexample"]["n"] == 4
    assert cli("check", sentence, path, "--engine", "plain", "--json").json["holds"] is False


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("example.csv", ["-m", "graph", "--free", "P=1"]),
        ("example.csv", ["-m", "relations(R=2)"]),
        ("example.npy", ["-m", "edge-order"]),
        ("example.g6", ["-m", "tournament"]),
    ],
)
def test_a_form_that_would_lose_the_counterexample_is_refused_first(cli, tmp_path, name, options):
    outcome = cli("verify", "false", *options, "-n", 5, "--save", tmp_path / name)
    assert outcome.status == 2 and "Save it as .json" in outcome.err and not outcome.out


@pytest.mark.parametrize(
    ("name", "model"), [("a.csv", "edge-order"), ("a.txt", "barcode"), ("a.g6", "graph(p=1/(n-4))")]
)
def test_other_forms_are_saved(cli, tmp_path, name, model):
    assert cli("verify", "false", "-m", model, "-n", 6, "--save", tmp_path / name).status == 0
    assert ll.read(tmp_path / name).size == 6


def test_a_counterexample_is_described_and_drawn(cli, tmp_path):
    picture = tmp_path / "example.svg"
    outcome = cli("verify", "no_nesting", "-m", "barcode", "-n", 2, "--plot", picture)
    assert "x = 1, y = 0" in outcome.out or "x = 0, y = 1" in outcome.out
    assert "[0, 3)" in outcome.out and "[1, 2)" in outcome.out
    assert picture.read_text().startswith("<?xml")


def test_nothing_is_written_without_a_counterexample(cli, tmp_path):
    (path := tmp_path / "kept.txt").write_text("kept")
    outcome = cli("verify", "mutual_pair", "-m", "edge-order", "-n", 3, "--save", path)
    assert (outcome.status, path.read_text()) == (0, "kept") and "not written" in outcome.err


@pytest.mark.parametrize(
    ("sentence", "model", "answer"),
    [
        ("mutual_pair", "edge-order", z3.unsat),
        ("farthest_mutual", "edge-order", z3.sat),
        ("true", "graph", z3.unsat),
        ("count(x. assert(x)) + count(x. not assert(x)) = n", "relations(assert=1)", z3.unsat),
        ("exists>=2 x. é'(x) # (exit)", "relations(P=1)", z3.sat),
    ],
)
def test_the_exported_problem_has_the_same_answer(tmp_path, sentence, model, answer):
    ll.verify(sentence, model, 4, free="é'=1", smt2=(path := tmp_path / "problem.smt2"))
    solver = z3.Solver()
    solver.from_file(str(path))
    assert solver.check() == answer
    assert "(_ " not in path.read_text()  # no operator that only z3 knows


@pytest.mark.parametrize("name", ["triangle_free", "connected"])
def test_a_grounded_sentence_has_as_many_solutions_as_structures(name):
    expected = EXACT[name][4] * 2**6
    edges = [f"E({x},{y})" for x, y in combinations(range(4), 2)]
    table = sympy.logic.boolalg.truth_table(
        ll.to_sympy(name, "graph", 4),
        sympy.symbols([edge.replace(",", r"\,") for edge in edges]),
        input=False,
    )
    assert sum(map(bool, table)) == expected
    solver, found = z3.Solver(), 0
    solver.add(ll.to_z3(name, "graph", 4))
    while solver.check() == z3.sat:
        found += 1
        solver.add(z3.Or([x != solver.model().eval(x, True) for x in map(z3.Bool, edges)]))
    assert found == expected


def test_sympy_expressions_take_a_structures_entries():
    sentence = "exists=2 x. exists y. inside(x,y)"
    expression = ll.to_sympy(sentence, "barcode", 3, axioms=False)
    for structure, _ in list(labelled_structures(ll.model("barcode"), 3))[::9]:
        entries = {
            sympy.Symbol(f"{end}({x})", real=True): sympy.Integer(structure[end][x])
            for end in ("birth", "death")
            for x in range(3)
        }
        assert bool(expression.xreplace(entries)) == ll.holds(sentence, structure, engine="plain")


def test_axioms_can_be_kept_apart():
    def satisfiable(*parts):
        return z3.Solver().check(*parts) == z3.sat

    axioms = ll.to_z3("true", "edge-order", 4)
    assert not satisfiable(axioms, z3.Not(ll.to_z3("mutual_pair", "edge-order", 4, axioms=False)))
    assert not satisfiable(axioms, z3.Real("d(0,1)") == z3.Real("d(2,3)"))
    with pytest.raises(LimitlawError, match="defined by axioms"):
        ll.to_z3("exists x, y. single_height(x,y) < d(x,y)", "edge-order", 3, axioms=False)


def test_sympy_is_not_given_a_tree_that_it_cannot_walk():
    with pytest.raises(TooLarge, match="to_z3"):
        ll.to_sympy("connected", "graph", 12)
