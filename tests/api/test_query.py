import pytest

import limitlaw as ll
from limitlaw.api.estimate.experiment import sweep_of

LINE = ll.points([0, 1, 3], labels="abc")


@pytest.mark.parametrize("engine", ["native", "plain"])
def test_a_term_has_a_row_for_each_tuple(engine):
    result = ll.query("sum(y. d(x,y))", LINE, engine=engine)
    assert result.rows == (("a", 4), ("b", 3), ("c", 5))
    assert result.to_csv().splitlines()[0] == "x,value"
    assert result.to_dict()["rows"][0] == ["a", 4]


def test_top_gives_the_greatest_with_ties_in_the_datas_order():
    assert ll.query("d(x,y)", LINE, top=3).rows == (("a", "c", 3), ("c", "a", 3), ("b", "c", 2))
    assert len(ll.query("d(x,y)", LINE, top=100).rows) == 9
    assert ll.query("d(x,y)", LINE, top=1, where="x != x").rows == ()


def test_the_top_rows_are_marked_in_a_plot():
    assert "1 row" in ll.query("d(x,y)", LINE, top=1).plot().get_title()


def test_top_needs_a_term(cli):
    outcome = cli("query", "nearest(x,y)", "examples/towns.csv", "--top", 2)
    assert "--top ranks the values of a term" in outcome.err


def test_a_range_is_spread_exactly():
    assert sweep_of({"c": "0.5..3:11"})["c"] == tuple(k / 4 for k in range(2, 13))
    assert sweep_of({"c": ["0..0.3:4", "-1..1"]})["c"] == (0, 0.1, 0.2, 0.3, -1, 1)
    rows = ll.count("exists x, y. E(x,y)", "graph(p=c)", 2, parameters={"c": "1..0:4"}).rows
    assert [str(row.probability) for row in rows] == ["1", "2/3", "1/3", "0"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0.5..3", "Write c=0.5..3:11 for 11"),
        ("0:1:5", "Cannot read the range"),
        ("0..1:1", "at least 2 values"),
        ("0..pi:3", "decimals or fractions"),
        ("1..1e9", "the limit is 10,000"),
    ],
)
def test_a_bad_range_is_explained(text, message):
    with pytest.raises(ll.LimitlawError, match=message):
        sweep_of({"c": text})
