"""Files that release 0.1.0 stored, beside what that release made of them. Never regenerate them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import limitlaw as ll

RELEASED = Path(__file__).parent / "fixtures" / "released"
STRUCTURES = json.loads((RELEASED / "structures.json").read_text())
RUNS = json.loads((RELEASED / "runs.json").read_text())
SAVED_SAMPLES, RESUMED_SAMPLES = 60, 150


@pytest.mark.parametrize(
    ("name", "file"), [(name, file) for name in STRUCTURES for file in STRUCTURES[name]["files"]]
)
def test_a_saved_structure_opens_unchanged(name, file):
    structure, expected = ll.read(RELEASED / "structures" / file), STRUCTURES[name]
    assert (structure.kind, structure.metric) == (expected["kind"], expected["metric"])
    assert list(structure.labels) == expected["labels"]
    np.testing.assert_array_equal(structure.coordinates, expected["coordinates"])
    assert list(structure.signature.names) == list(expected["tables"])
    for symbol, (sort, entries) in expected["tables"].items():
        assert structure.signature[symbol].sort.name.lower() == sort
        if sort == "value":  # computed distances may move in their last bits
            np.testing.assert_allclose(structure[symbol], entries, rtol=1e-12)
        else:
            assert structure[symbol].tolist() == entries


@pytest.mark.parametrize("file", ["points.json", "points.csv", "points-manhattan.json"])
def test_saved_points_keep_the_ties_that_rounding_would_break(file):
    ties = "count(x, y. d(x,y) = 0.1) = 4"
    assert ll.holds(ties, RELEASED / "structures" / file)


@pytest.mark.parametrize("name", RUNS)
def test_a_saved_run_loads(name):
    rows = ll.load(RELEASED / "runs" / f"{name}.json").rows
    assert [row.samples for row in rows] == [SAVED_SAMPLES] * len(RUNS[name]["totals"])


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNS)
def test_a_saved_run_resumes_to_the_same_totals(name, tmp_path, monkeypatch):
    for file in (f"{name}.json", "plants.csv"):
        shutil.copy(RELEASED / "runs" / file, tmp_path)
    monkeypatch.chdir(tmp_path)
    ll.estimate(**RUNS[name]["arguments"], samples=RESUMED_SAMPLES, out=f"{name}.json", jobs=1)
    rows = json.loads((tmp_path / f"{name}.json").read_text())["rows"]
    assert [[row["drawn"], row["values"]] for row in rows] == RUNS[name]["totals"]
