import json
import shutil
from pathlib import Path

import pytest

from limitlaw.cli.app import COMMANDS

EXAMPLES = Path(__file__).parents[2] / "examples"
ESTIMATE = ["estimate", "meets_all", "-m", "barcode", "-n", "3,5", "--samples", 50]
CASES = {
    "estimate": ["triangle_free", "-m", "graph(p=c/n)", "-n", 5, "--set", "c=1,2", "--out", "run"],
    "sample": ["-m", "barcode", "-n", 4, "--save", "out.csv"],
    "check": ["@questions.txt", "plants.csv", "--metric", "manhattan", "--against", "gaussian"],
    "query": ['site(x) = "gut"', "distances.tsv", "--with", "samples.tsv"],
    "count": ["-m", "graph", "-n", 3, "--jobs", 1, "--", "-count(x, y. E(x,y))"],
    "enumerate": ["-m", "graph", "-n", 3, "--list", 2],
    "verify": ["meets_all", "-m", "barcode", "-n", 2, "--smt2", "out.smt2", "--ties"],
    "realise": ["towns.csv", "--in", "metric"],
    "limit": ["meets_all", "-m", "barcode", "--timeout", 2],
    "discover": ["-m", "barcode", "--most", 1, "--atoms", 1, "--variables", 2, "--timeout", 4],
    "cluster": ["plants.csv", "--method", "kmeans", "-k", 2],
    "outliers": ["plants.csv", "--method", "average", "--samples", 50],
    "barcode": ["towns.csv", "--betti", "--save", "out.csv", "--dim", 0],
    "distance": ["bars.txt", "other_bars.txt", "--out", "out.csv", "--bound", "low"],
    "separate": ["bars.txt", "other_bars.txt"],
    "catalogue": ["nearest"],
}


@pytest.fixture
def saved(cli, tmp_path, monkeypatch):
    """Runs a command among the examples, and saves its JSON after an optional change."""
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "work"))

    def run(command, *arguments, change=lambda content: None):
        content = cli(command, "--json", *arguments).json
        change(content)
        Path("result.json").write_text(json.dumps(content))
        return "result.json"

    return run


@pytest.mark.slow
@pytest.mark.parametrize("command", [name for name in COMMANDS if name != "rerun"])
def test_every_command_is_repeated_without_writing(cli, saved, command):
    result = saved(command, *CASES[command])
    for output in ("run", "out.csv", "out.smt2"):
        Path(output).unlink(missing_ok=True)
    before = sorted(Path().iterdir())
    outcome = cli("rerun", result, "--json")
    assert outcome.json["differences"] == []
    assert outcome.json["agrees"] or command == "discover"  # its budget may end sooner
    assert sorted(Path().iterdir()) == before


def test_a_drawn_seed_is_recorded(cli, saved):
    outcome = cli("rerun", saved(*ESTIMATE))
    assert outcome.status == 0 and "result: agrees" in outcome.out and "--seed" in outcome.out


def test_a_changed_answer_is_found(cli, saved):
    result = saved(*ESTIMATE, change=lambda content: content["rows"][1].update(successes=51))
    outcome = cli("rerun", result)
    assert outcome.status == 1 and "rows[1].successes  51" in outcome.out


def test_a_changed_input_is_named_even_if_the_answer_stands(cli, saved):
    result = saved("check", "n", "bars.txt")
    Path("bars.txt").write_text(Path("bars.txt").read_text() + "\n")
    assert [d["key"] for d in cli("rerun", result, "--json").json["differences"]] == [
        "command.files.bars.txt"
    ]


def test_inputs_are_found_beside_the_result(cli, saved, monkeypatch):
    result = Path(saved("check", "n", "bars.txt")).resolve()
    monkeypatch.chdir("..")
    assert cli("rerun", result).status == 0


@pytest.mark.parametrize(("share", "status"), [(None, 0), (0.5, 1)])
def test_a_run_that_was_cut_short_is_compared_within_sampling_error(cli, saved, share, status):
    def change(content):
        if share is not None:
            row = content["rows"][0]
            row.update(successes=int(share * row["samples"]), probability=share)

    cli(*ESTIMATE)  # compiles
    endless = [*ESTIMATE, "-n", 5, "--samples", 10**12, "--seed", 1, "--timeout", 0.3]
    outcome = cli("rerun", saved(*endless, change=change))
    assert outcome.status == status and "within sampling error" in outcome.out


@pytest.mark.slow
def test_a_comparison_that_was_cut_short_agrees(cli, saved):
    asked = ["check", "count(x, y. nearest(x,y) and nearest(y,x))", "plants.csv"]
    asked += ["--against", "gaussian", "--seed", 1]
    cli(*asked, "--samples", 1)  # compiles
    outcome = cli("rerun", saved(*asked, "--samples", 10**12, "--timeout", 0.5), "--json")
    assert outcome.json["differences"] == []


def test_what_a_timeout_does_not_reach_is_not_confirmed(cli, saved):
    outcome = cli("rerun", saved(*ESTIMATE), "--timeout", 1e-9)
    assert outcome.status == 3 and "result: unknown" in outcome.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*ESTIMATE, "--out", "written"], "has --out, which limitlaw never records"),
        ([*ESTIMATE, "--plot=written.png"], "has --plot"),
        (["rerun", "result.json"], "which rerun does not run"),
        (["echo", "hello"], "which rerun does not run"),
        ([*ESTIMATE, "--help"], "not one that this release can run"),
        ([*ESTIMATE, "--unheard-of"], "not one that this release can run"),
        ([], "no recorded command"),
    ],
)
def test_only_a_command_that_could_have_been_recorded_is_run(cli, saved, arguments, message):
    command = {"arguments": list(map(str, arguments)), "files": {}}
    Path("result.json").write_text(json.dumps({"command": command}))
    outcome = cli("rerun", "result.json")
    assert (outcome.status, outcome.out) == (2, "") and message in outcome.err
    assert not list(Path().glob("*written*"))


def test_a_file_that_is_not_json_is_refused(cli):
    assert "towns.csv: This is not JSON" in cli("rerun", EXAMPLES / "towns.csv").err
