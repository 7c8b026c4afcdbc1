"""Timeouts, Ctrl-C, rare conditions and the forecast."""

import _thread
import threading

import pytest

import limitlaw as ll
from limitlaw.api.estimate import GivenUp
from limitlaw.errors import Stopped
from tests.timing import with_enough

#: One evaluation of it at n = 3,000 would take years.
ENDLESS = "six_have_a_common_neighbour"


@with_enough(1)
def test_a_timeout_keeps_the_first_samples_in_order(seconds):
    ll.estimate("meets_all", "barcode", 50, samples=1)
    cut = ll.estimate("meets_all", "barcode", 50, samples=10**12, seed=1, timeout=seconds, jobs=2)
    assert cut.stopped == "timeout"
    assert ll.estimate("meets_all", "barcode", 50, cut.rows[0].samples, seed=1).rows == cut.rows


def test_a_size_cut_short_inside_one_evaluation_has_no_probability(cli):
    outcome = cli("estimate", ENDLESS, "-m", "graph", "-n", 3000, "--timeout", 0.5, "--json")
    (row,) = outcome.json["rows"]
    assert (outcome.status, outcome.json["stopped"]) == (3, "timeout")
    assert (row["samples"], row["probability"], row["low"], row["high"]) == (0, None, None, None)


@pytest.mark.parametrize("answer", [True, 1.0])
def test_a_row_cut_inside_a_slow_sample_does_not_give_the_share_of_the_fast_ones(tmp_path, answer):
    release, seen = threading.Event(), []

    def fast_only_if_true(bars):
        seen.append(bars)
        return answer if len(seen) == 1 else release.wait()

    ll.estimate(len, "barcode", 3, 1)  # compiles
    try:
        result = ll.estimate(fast_only_if_true, "barcode", 3, timeout=0.5, out=tmp_path / "run")
    finally:
        release.set()
    (row,) = result.rows
    assert (row.samples, row.value) == (1, None) and row.low < 2 / 3 < row.high
    assert "Only an interval is given at n = 3" in str(result)
    assert ll.load(tmp_path / "run").rows == result.rows


def test_ctrl_c_keeps_what_was_finished():
    seen = []

    def interrupting(bars):
        seen.append(len(bars))
        if len(seen) == 50:
            _thread.interrupt_main()
        return True

    result = ll.estimate(interrupting, "barcode", 3, samples=10**9)
    assert result.stopped == "interrupt"
    assert 0 < result.rows[0].samples <= len(seen)


def test_a_timeout_does_not_wait_for_a_stuck_function():
    release = threading.Event()
    try:
        result = ll.estimate(lambda _: release.wait(), "barcode", 3, timeout=0.2)
    finally:
        release.set()
    assert (result.stopped, result.rows[0].samples) == ("timeout", 0)


def test_a_functions_own_timeout_is_not_taken_for_the_end_of_the_run():
    def impatient(_):
        raise Stopped("timeout")

    with pytest.raises(ll.LimitlawError, match="stopped by its own timeout on draw 1"):
        ll.estimate(impatient, "barcode", 3)


def test_a_condition_that_is_never_met_ends_in_a_message_and_keeps_other_sizes():
    with pytest.raises(GivenUp, match=r"held in 0 of [\d,]+ draws of barcode at n = 40") as raised:
        ll.estimate("meets_all", "barcode", [2, 40], given="no_nesting", patience=0.1)
    assert [row.samples for row in raised.value.finished.rows] == [2000, 0]


def test_sample_gives_up_too(cli):
    outcome = cli("sample", "-m", "barcode", "-n", 40, "--given", "no_nesting", "--patience", 0.1)
    assert (outcome.status, outcome.out) == (2, "")
    assert "--patience" in outcome.err


@pytest.mark.slow
@with_enough(3)
def test_only_a_long_run_is_forecast(cli, seconds):
    asked = ("estimate", "meets_all", "-m", "barcode", "-n", "5,50", "--seed", 7)
    assert cli(*asked).err == ""
    outcome = cli(*asked, "--samples", 10**15, "--timeout", seconds, "--json")
    assert "years more (seed 7)" in outcome.err
    assert all(row["samples"] for row in outcome.json["rows"])
