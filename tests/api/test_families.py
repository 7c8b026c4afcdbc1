"""Several named sentences in one `check`, and their adjusted p-values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import binomtest

import limitlaw as ll
from limitlaw.logic.sampling.significance import Observed, step_down
from tests.api.test_nulls import AGREEING, SAMPLES, TOWNS

FAMILY = {
    "mutual": "count(x, y. nearest(x,y) and nearest(y,x))",
    "outlier": "has_average_outlier",
    "agreeing": AGREEING,
}
CLOUD = ll.with_columns(
    ll.points(np.random.default_rng(0).normal(size=(12, 2))), {"site": list("ab" * 6)}
)


def by_the_book(rows, tails):
    """Westfall and Young's free step-down method, by loops. The first row is the data's."""

    def p(row, k):
        upper = sum(other[k] >= row[k] for other in rows) / len(rows)
        lower = sum(other[k] <= row[k] for other in rows) / len(rows)
        same = sum(other[k] == row[k] for other in rows) / len(rows)
        return {"upper": upper, "lower": lower, None: same}.get(
            tails[k], min(1, 2 * upper, 2 * lower)
        )

    left, adjusted, floor = sorted(range(len(tails)), key=lambda k: p(rows[0], k)), {}, 0
    while left:
        raw = p(rows[0], left[0])
        share = sum(min(p(row, k) for k in left) <= raw for row in rows) / len(rows)
        adjusted[left.pop(0)] = floor = max(floor, raw, share)
    return [adjusted[k] for k in range(len(tails))]


@given(
    arrays(float, st.tuples(st.integers(2, 12), st.just(3)), elements=st.integers(0, 5)),
    st.lists(st.sampled_from(["upper", "lower", "two-sided", None]), min_size=3, max_size=3),
)
def test_step_down_follows_its_definition(rows, tails):
    observed = [Observed(answer, tail) for answer, tail in zip(rows[0], tails, strict=True)]
    assert step_down(observed, rows[1:], False) == pytest.approx(by_the_book(rows, tails))


def test_the_chance_of_any_false_positive_is_the_level():
    rng, trials, raw, adjusted = np.random.default_rng(0), 1000, 0, 0
    for _ in range(trials):
        rows = rng.normal(size=(200, 6)) + rng.normal(size=(200, 1))
        observed = [Observed(answer, "upper") for answer in rows[0]]
        raw += (rows >= rows[0]).mean(axis=0).min() <= 0.1
        adjusted += min(step_down(observed, rows[1:], False)) <= 0.1
    assert raw > 250 and binomtest(adjusted, trials, 0.1).pvalue > 0.005


@pytest.mark.parametrize("against", ["gaussian", "shuffle(site)", "subsample"])
def test_each_question_sees_the_samples_that_it_would_see_alone(against):
    options = {"against": against, "samples": 49, "seed": 1}
    if against == "subsample":
        options["where"] = 'site(x) = "a" or d(x, "0") < 1'
    together = ll.check(FAMILY, CLOUD, jobs=2, **options)
    assert [row.name for row in together.rows] == list(FAMILY)
    for row in together.rows:
        alone = ll.check(FAMILY[row.name], CLOUD, **options)
        assert (row.p_value, row.against.values) == (alone.p_value, alone.against.values)
        assert row.p_value <= row.adjusted_p_value <= 1


def test_copies_of_one_question_cost_nothing():
    result = ll.check(dict.fromkeys("abc", AGREEING), CLOUD, against="shuffle(site)", samples=99)
    assert all(row.adjusted_p_value == row.p_value for row in result.rows)


def test_a_file_names_its_sentences_and_shares_its_definitions(cli, tmp_path):
    (file := tmp_path / "family.txt").write_text(
        "# note: three questions\nlet same(x,y) := site(x) = site(y);\n"
        "by site: count(x, y. nearest(x,y)\n  and same(x,y))\npair: mutual_pair\nsize: n\n"
    )
    asked = ("check", f"@{file}", *SAMPLES, "--against", "shuffle(site)", "--samples", 99)
    rows = cli(*asked, "--seed", 1, "--json").json["rows"]
    assert [(row["name"], row["value"], row["holds"]) for row in rows] == [
        ("by site", 11, None),
        ("pair", None, True),
        ("size", 12, None),
    ]
    assert [row["adjusted_p_value"] for row in rows] == [0.01, 1, 1]
    assert "p_value  adjusted_p_value" in cli(*asked).out


def test_many_structures_get_a_row_for_each_name():
    result = ll.check({"size": "n", "pair": "mutual_pair"}, [CLOUD, TOWNS, "missing.csv"])
    assert [row.value for row in result.rows[::2]] == [12, 8, None]
    assert "missing.csv" in result.to_csv() and result.rows[-1].error


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: n\na: true", "Two sentences are named a"),
        ("a: n\nb: nearst(x,y)", "In b: line 2, column 4"),
        ("a: n\nb: 1/(n - n)", "In b: .*division by zero"),
    ],
)
def test_a_bad_entry_is_named(tmp_path, text, message):
    (file := tmp_path / "family.txt").write_text(text)
    with pytest.raises(ll.LimitlawError, match=message):
        ll.check(f"@{file}", TOWNS)


def test_a_timeout_keeps_the_samples_that_every_question_has():
    ll.check(FAMILY, CLOUD, against="gaussian", samples=1)
    result = ll.check(FAMILY, CLOUD, against="gaussian", samples=5_000_000, timeout=0.5)
    assert result.stopped == "timeout"
    assert len({row.against.samples for row in result.rows}) == 1
