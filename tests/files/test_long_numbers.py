"""Whole numbers past 2^53 never merge: they are held, kept as text, or refused."""

import numpy as np
import pandas as pd
import pytest

import limitlaw as ll

EDGE = 2**53
MATRIX = [[0, EDGE, EDGE + 1], [EDGE, 0, 5], [EDGE + 1, 5, 0]]
BARS = [[0, 1], [EDGE, EDGE + 1]]
ROUNDED = "9007199254740993, which 64-bit floats would round"


@pytest.mark.parametrize("form", [list, np.array, pd.DataFrame])
def test_a_table_in_python_is_refused(form):
    for make, rows in [(ll.distances, MATRIX), (ll.barcode, BARS), (ll.points, BARS)]:
        with pytest.raises(ll.LimitlawError, match=ROUNDED):
            make(form(rows))


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(",".join(map(str, row)) for row in MATRIX),
        f"{EDGE}\n{EDGE + 1} 5\n7 8 9\n",
        f"a,b,distance\nx,y,{EDGE}\nx,z,{EDGE + 1}.0\ny,z,5\n",
        f"birth,death\n-{EDGE + 1},-{EDGE}\n",
        f"[0,1)\n[{EDGE},{EDGE + 1})\n",
    ],
)
def test_a_file_is_refused(refusal, text):
    assert ROUNDED in refusal(text)


@pytest.mark.parametrize(
    ("rows", "kind"), [(MATRIX, "distances"), (BARS, "barcode"), (BARS, "points")]
)
def test_an_array_file_is_refused(tmp_path, rows, kind):
    np.save(tmp_path / "rows.npy", rows)
    with pytest.raises(ll.LimitlawError, match=ROUNDED):
        ll.read(tmp_path / "rows.npy", kind)


def test_numbers_that_a_float_gives_back_are_read(read):
    assert read(f"birth,death\n{EDGE + 2},{10**23}\n").to_numpy().tolist() == [[EDGE + 2, 1e23]]
    assert ll.barcode([[EDGE + 2, 10**23]]).to_numpy().tolist() == [[EDGE + 2, 1e23]]


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("form", [list, np.array])
def test_a_column_stays_distinct(form, sign):
    data = ll.with_columns(ll.distances([1]), {"t": form([sign * EDGE, sign * (EDGE + 1)])})
    assert not ll.holds('t("0") = t("1")', data, engine="plain")
    assert f"t is text, since 64-bit floats would round {sign * (EDGE + 1)}." in data.notes


def test_a_column_of_large_floats_is_numeric():
    data = ll.with_columns(ll.distances([1]), {"t": [9.1e15, 9.2e15]})
    assert data["t"].tolist() == [9.1e15, 9.2e15]


def test_times_and_digits_are_whole_numbers_too():
    times = pd.Series(np.array([EDGE, EDGE + 1], "datetime64[ns]"))
    for line in (times, [str(EDGE), str(EDGE + 1)]):
        with pytest.raises(ll.LimitlawError, match=ROUNDED):
            ll.points(line)


def test_a_term_of_your_own_is_refused():
    term = ll.term("t", 1, lambda _: np.array([EDGE, EDGE + 1]))
    with pytest.raises(ll.LimitlawError, match=f"The function for t.*{ROUNDED}"):
        ll.holds("exists x, y. t(x) < t(y)", ll.distances([1]), predicates=[term], engine="plain")
