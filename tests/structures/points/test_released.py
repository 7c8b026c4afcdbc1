import json
import shutil

import numpy as np
import pytest

import limitlaw as ll
from limitlaw.structures.models.resampling import Subsample
from tests.test_released_files import RELEASED


@pytest.mark.parametrize(
    ("size", "metric", "digest"),
    [
        (30, "euclidean", "43ed2b66f77d"),
        (30, "manhattan", "b7b23ce64917"),
        (30, "correlation", "8f9a4557d84e"),
        (1500, "euclidean", "a530d8c397da"),
    ],
)
def test_points_have_the_digest_that_release_0_1_0_gave_them(size, metric, digest):
    rows = np.random.default_rng(0).integers(0, 500, (size, 3)) / 10 + 1000
    assert Subsample(ll.points(rows, metric)).digest == digest


def test_the_digest_of_many_points_depends_on_their_metric_and_their_rows():
    rows = np.random.default_rng(0).random((6000, 2))
    clouds = ll.points(rows), ll.points(rows, "manhattan"), ll.points(rows[::-1])
    assert len({Subsample(cloud).digest for cloud in clouds}) == 3


@pytest.mark.slow
def test_a_released_run_on_more_points_resumes_and_its_digest_repeats_it(tmp_path, monkeypatch):
    shutil.copy(RELEASED / "many_points.json", tmp_path)
    monkeypatch.chdir(tmp_path)
    rows = np.random.default_rng(0).integers(0, 500, (5001, 2)) / 10 + 1000
    np.save("many.npy", rows)
    term, model = "count(x, y. d(x,y) < 20)", "subsample(many.npy, as=points)"
    resumed = ll.estimate(term, model, 5, samples=150, out="many_points.json", jobs=1)
    (row,) = json.loads((tmp_path / "many_points.json").read_text())["rows"]
    assert [count for _, count in row["values"]] == [4, 19, 38, 32, 30, 8, 9, 6, 2, 2]
    repeated = ll.estimate(term, row["model"], 5, samples=150, seed=1, jobs=1)
    assert repeated.rows[0].mean == resumed.rows[0].mean
    np.save("many.npy", rows[:40])
    with pytest.raises(ll.LimitlawError, match="is from another experiment"):
        ll.estimate(term, model, 5, samples=150, out="many_points.json", jobs=1)
