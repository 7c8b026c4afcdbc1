"""`--out`: resuming, extending, refusing, and `ll.load`."""

import errno
import functools
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import limitlaw as ll
from limitlaw.files.checkpoint import sole_writer
from limitlaw.logic.language.vocabulary import Definition

FIXTURE = Path(__file__).parents[2] / "fixtures" / "estimate_format_1.json"
RUN = {"sentence": "meets_all", "model": "barcode", "n": [3, 6], "samples": 200, "seed": 1}


@pytest.fixture
def out(tmp_path):
    ll.estimate(**RUN, out=tmp_path / "run.json")
    return tmp_path / "run.json"


def refused(path, message, **changes):
    before = path.read_bytes()
    with pytest.raises(ll.LimitlawError, match=message):
        ll.estimate(**{**RUN, "samples": 400, **changes}, out=path)
    return path.read_bytes() == before


@pytest.mark.parametrize("sentence", ["connected", "count(x, y. E(x,y)) / 3"])
@pytest.mark.parametrize("given", [None, "triangle_free"])
def test_more_samples_and_rows_extend_a_run(tmp_path, sentence, given):
    def run(n, samples, values, **options):
        asked = {"given": given, "parameters": {"c": values}, **options}
        return ll.estimate(sentence, "graph(p=c/n)", n, samples, **asked)

    path = tmp_path / "run.json"
    seed = run(5, 37, [2], out=path).seed
    extended = run([4, 5], 500, [1, 2.0], out=path)
    assert extended == run([4, 5], 500, [1, 2], seed=seed)
    assert sorted(map(repr, ll.load(path).rows)) == sorted(map(repr, extended.rows))


def test_asking_for_less_loses_nothing(out):
    fewer = ll.estimate(**{**RUN, "n": 6, "samples": 10}, out=out)
    assert fewer.rows[0].samples == 200
    assert "more samples than were asked for" in str(fewer)
    assert ll.load(out).rows == ll.estimate(**RUN).rows


def test_saved_samples_are_not_taken_again(tmp_path):
    seen = []

    def size(bars):
        seen.append(bars)
        return len(bars)

    for samples in (50, 60):
        ll.estimate(size, "barcode", 3, samples, out=tmp_path / "run.json", name="size")
    assert len(seen) == 60


@pytest.mark.parametrize(
    "change",
    [
        {"sentence": "no_nesting"},
        {"model": "rips"},
        {"seed": 2},
        {"given": "no_nesting"},
        {"where": "x = x"},
        {"predicates": [Definition("meets", ("x", "y"), "x = y", "")]},
        {"predicates": [Definition("meets", ("x", "y"), "x = y", "")], "n": 9},
    ],
)
def test_another_experiment_is_refused(out, change):
    assert refused(out, "another experiment", **change)


def with_own_code(part, reach):
    close = ll.relation("close", 2, lambda points: points["d"] < reach)
    return {
        "sentence": {"sentence": lambda points: points["d"][0, 1] < reach},
        "model": {"model": lambda n, rng: ll.points(reach * rng.random(n))},
        "predicate": {"sentence": "forall x, y. close(x,y)", "predicates": [close]},
        "filter": {"where": "forall y. close(x,y)", "predicates": [close]},
    }[part]


@pytest.mark.parametrize("part", ["sentence", "model", "predicate", "filter"])
def test_a_run_of_python_functions_resumes_only_under_its_name(tmp_path, part):
    def run(reach, samples, **options):
        asked = {"sentence": "n > 1", "model": "points", **with_own_code(part, reach)}
        return ll.estimate(**asked, n=2, samples=samples, seed=1, **options)

    path = tmp_path / "run.json"
    run(0.5, 5, out=path, name="a half")
    with pytest.raises(ll.LimitlawError, match="nothing can tell whether they have changed"):
        run(0.6, 9, out=path)
    with pytest.raises(ll.LimitlawError, match="another experiment: its name"):
        run(0.6, 9, out=path, name="more")
    assert run(0.5, 9, out=path, name="a half") == run(0.5, 9)


def test_a_run_saved_without_a_name_is_resumed_under_its_fingerprint(tmp_path):
    path = tmp_path / "run.json"
    run = functools.partial(ll.estimate, len, "barcode", 3, seed=1)
    run(samples=5, out=path)
    fingerprint = json.loads(path.read_text())["fingerprint"]
    with pytest.raises(ll.LimitlawError, match=f"name='{fingerprint}' if it had none"):
        run(samples=9, out=path)
    for samples in (9, 12):
        assert run(samples=samples, out=path, name=fingerprint) == run(samples=samples)


def test_another_samplers_file_loads_but_does_not_resume(out, monkeypatch):
    monkeypatch.setattr("limitlaw.api.estimate.run.SAMPLER_VERSION", 99)
    assert refused(out, "its sampler version is")
    assert ll.load(out).rows[0].samples == 200


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: text.replace('"drawn": 200', '"drawn": 201'), "damaged"),
        (lambda text: text.replace("checksum", "sum"), "damaged"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "has format 2"),
        (lambda text: '{"rows": []}', "not saved by estimate"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused(out, damage, message):
    out.write_text(damage(out.read_text()))
    assert refused(out, message)


def test_a_reformatted_file_is_not_damaged(out):
    before = ll.load(out)
    out.write_text(json.dumps(json.loads(out.read_text()), indent=2, sort_keys=True))
    assert ll.load(out) == before


def test_a_second_writer_is_refused_under_any_name(out):
    (link := out.with_name("link.json")).symlink_to(out)
    with sole_writer(out):
        assert refused(out, "Another run is writing")
        assert refused(link, "Another run is writing")
        assert ll.load(out).stopped is None


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_run_resumes_where_the_file_system_has_no_locks(out, code, monkeypatch):
    def unsupported(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", unsupported)
    more = {**RUN, "samples": 400}
    # A holder that never lets go is what a killed run leaves.
    with sole_writer(out):
        assert ll.estimate(**more, out=out) == ll.estimate(**more)


def test_a_run_ends_when_another_has_replaced_its_file(out, tmp_path):
    theirs, ours = out.read_bytes(), tmp_path / "ours.json"

    def intruded(_):
        return ours.exists() and ours.write_bytes(theirs) > 0

    with pytest.raises(ll.LimitlawError, match="Another run is writing"):
        ll.estimate(intruded, "barcode", 3, 50, out=ours, jobs=1)
    assert ours.read_bytes() == theirs


def test_a_full_disk_loses_nothing_saved(out, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    assert refused(out, "No space left on device. What it held is intact")
    assert list(out.parent.glob("*.partial")) == []


def test_bad_input_makes_no_file(tmp_path):
    with pytest.raises(ll.LimitlawError, match="the largest size is"):
        ll.estimate("meets_all", "barcode", 10**10, out=tmp_path / "run.json")
    assert not (tmp_path / "run.json").exists()


def test_a_file_of_format_1_loads_and_extends(tmp_path):
    loaded = ll.load(FIXTURE)
    assert loaded.to_pandas()[["n", "c", "samples"]].values.tolist() == [[6, 1, 100], [6, 2, 100]]
    assert loaded.to_csv().startswith("n,c,drawn,samples,successes,probability,low,high\n")
    asked = {"given": "exists x, y. E(x,y)", "parameters": {"c": [1, 2]}}
    arguments = ("triangle_free", "graph(p=c/n)", 6, 300)
    extended = ll.estimate(*arguments, **asked, out=shutil.copy(FIXTURE, tmp_path))
    assert extended == ll.estimate(*arguments, **asked, seed=loaded.seed)


@pytest.mark.slow
def test_the_same_command_resumes_after_a_kill(tmp_path, cli):
    path = tmp_path / "run.json"
    command = ["estimate", "meets_all", "-m", "barcode", "-n", "300", "--given", "not no_nesting"]
    command += ["--samples", "2000000", "--jobs", "1", "--json"]
    with subprocess.Popen([sys.executable, "-m", "limitlaw", *command, "--out", path]) as process:
        while process.poll() is None and not (path.exists() and ll.load(path).rows[0].samples):
            time.sleep(0.1)
        process.kill()
    killed = ll.load(path)
    assert killed.stopped == "unfinished"
    assert cli(*command, "--out", path).json == cli(*command, "--seed", killed.seed).json
