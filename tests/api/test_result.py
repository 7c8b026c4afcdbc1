"""Users' text stays text in every format, and saving never loses what was there."""

import csv
import io
import math
from dataclasses import dataclass

import pytest

import limitlaw as ll
from limitlaw.api.result import Report, Result
from limitlaw.files.safe_write import replacing, require_writable
from limitlaw.plots.canvas import literal, plotted

HOSTILE = ["=1+1", "<i>x</i>", "[red]a", "\x1b[2J", r"$\bad$", "a_b & c%"]


@dataclass(frozen=True)
class Listing(Result):
    rows: tuple

    def report(self):
        return Report("listing", {"evidence": "exact"}, ("label", "value"), self.rows)


LISTING = Listing(tuple((label, -1 / 3) for label in HOSTILE))


def test_a_terminal_gets_no_control_characters():
    assert "[red]a" in str(LISTING)
    assert "\x1b" not in str(LISTING)


def test_html_and_latex_are_escaped():
    assert "&lt;i&gt;x" in LISTING._repr_html_()
    assert r"a\_b \& c\%" in LISTING.to_latex()
    assert r"\$\textbackslash{}bad\$" in LISTING.to_latex()


def test_csv_disarms_formulas_and_keeps_every_digit():
    rows = list(csv.reader(io.StringIO(LISTING.to_csv())))
    assert rows[1] == ["'=1+1", repr(-1 / 3)]
    assert LISTING.to_pandas()["label"].tolist() == HOSTILE


def test_json_has_null_for_infinity():
    expected = {"format": 1, "version": ll.__version__, "rows": [["a", None]]}
    assert Listing((("a", math.inf),)).to_dict() == expected


@pytest.mark.parametrize(
    ("suffix", "magic"), [("png", b"\x89PNG"), ("SVG", b"<?xml"), ("pdf", b"%PDF")]
)
def test_plots_are_saved_with_any_label(tmp_path, suffix, magic):
    path = tmp_path / f"plot.{suffix}"
    plotted(lambda ax: ax.set_title(literal(" ".join(HOSTILE))), path=path)
    assert path.read_bytes().startswith(magic)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("old")
    with pytest.raises(ll.LimitlawError, match="No space"), replacing(path) as file:
        file.write(b"new")
        raise OSError(28, "No space left on device")
    assert [(entry.name, entry.read_text()) for entry in tmp_path.iterdir()] == [
        ("kept.txt", "old")
    ]


def test_an_input_is_never_an_output(tmp_path):
    (tmp_path / "data.csv").touch()
    with pytest.raises(ll.LimitlawError, match="is an input"):
        require_writable(tmp_path / "." / "data.csv", tmp_path / "data.csv")
