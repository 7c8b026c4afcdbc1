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
        ll.estimate(size, "barcode", 3, samples, out=tmp_path / "run.json")
    assert len(seen) == 60 + 2  # each run also tries the function once, to recognise it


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


def test_another_function_of_the_same_name_is_refused(tmp_path):
    def model_of(length):
        return lambda n, rng: ll.barcode([[start, start + length] for start in rng.random(n)])

    ll.estimate(**{**RUN, "model": model_of(0.1), "samples": 5}, out=tmp_path / "run.json")
    assert refused(tmp_path / "run.json", "another experiment", model=model_of(0.2))


REACH = 0.01


def is_close(points, reach=0.01):
    return points["d"][0, 1] < reach


def by_closure(reach, _):
    return lambda points: points["d"][0, 1] < reach


def by_partial(reach, _):
    return functools.partial(is_close, reach=reach)


def by_global(reach, monkeypatch):
    monkeypatch.setitem(globals(), "REACH", reach)
    return lambda points: any(length < REACH for length in points["d"][0, 1:2])


@pytest.mark.parametrize("function_of", [by_closure, by_partial, by_global])
def test_a_function_with_another_constant_is_refused(tmp_path, monkeypatch, function_of):
    def run(reach, samples):
        function = function_of(reach, monkeypatch)
        return ll.estimate(function, "points", 2, samples, 1, out=tmp_path / "run.json")

    assert run(0.01, 1).rows[0].successes == 0
    assert run(0.01, 5).rows[0].samples == 5
    with pytest.raises(ll.LimitlawError, match="another experiment"):
        run(0.011, 10)


def test_a_model_that_draws_the_same_first_sample_is_still_told_apart(tmp_path):
    def model_of(p):
        return lambda n, rng: ll.relations({"P": rng.random(n) < p})

    run = functools.partial(ll.estimate, "exists x. P(x)", n=2, seed=1, out=tmp_path / "run.json")
    run(model_of(0.5), samples=5)
    with pytest.raises(ll.LimitlawError, match="another experiment"):
        run(model_of(0.5001), samples=10)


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


def test_a_full_disk_loses_nothing_saved(out, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    assert refused(out, "No space left on device. What it held is intact")
    assert list(out.parent.glob("*.partial")) == []


def test_bad_input_makes_no_file(tmp_path):
    with pytest.raises(ll.LimitlawError):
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
