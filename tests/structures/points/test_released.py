import numpy as np
import pytest

import limitlaw as ll
from limitlaw.structures.models.resampling import Subsample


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
