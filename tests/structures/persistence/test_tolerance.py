import pytest

import limitlaw as ll

#: A rectangle with sides 0.3 and 0.4, which floating point cannot hold so far from the origin.
RECTANGLE = [[x, y] for x in (1000.1, 1000.4) for y in (20.3, 20.7)]


@pytest.mark.parametrize("route", ["save", "to_csv", "to_pandas"])
def test_exported_bars_of_points_give_the_same_answers(tmp_path, route):
    result, path = ll.persistence(ll.points(RECTANGLE)), tmp_path / "bars.csv"
    if route == "to_pandas":
        components, loops = (ll.barcode(result.to_pandas(), dim=dim) for dim in (0, 1))
    else:
        getattr(result, route)(path)
        components, loops = (ll.read(path, dim=dim) for dim in (0, 1))
    assert ll.holds("exists=2 x. death(x) = 0.3", components)
    assert ll.holds("exists x. death(x) - birth(x) = 0.1", loops)
    assert not ll.holds("exists x. death(x) - birth(x) = 0.100000001", loops)
    assert loops.signature == result.structure(1).signature
    assert loops.to_numpy().tolist() == result.structure(1).to_numpy().tolist()


def test_a_saved_dimension_without_bars_needs_no_error_bounds(tmp_path):
    ll.persistence(ll.points([0.1, 0.4])).save(tmp_path / "bars.csv", 1)
    assert ll.read(tmp_path / "bars.csv").size == 0


@pytest.mark.parametrize("row", ["0,1,0,-1e-16", "0,1,0,inf", "-1,1,0,0", "0,1,0,"])
def test_a_bad_slack_names_its_row(tmp_path, row):
    (tmp_path / "bars.csv").write_text(f"birth,death,birth_slack,death_slack\n0,2,0,0\n{row}\n")
    with pytest.raises(ll.LimitlawError, match="row 2"):
        ll.read(tmp_path / "bars.csv")
