import io
import sys

import pytest

from limitlaw.cli.app import main


@pytest.mark.parametrize(
    ("encoding", "form", "expected"),
    [
        ("ascii", [], rb"\u0141\xf3d\u017a"),
        ("cp1252", [], b"\\u0141\xf3d\\u017a"),
        ("ascii", ["--json"], rb"\u0141\u00f3d\u017a"),
        ("cp1252", ["--csv"], "Łódź".encode()),
    ],
)
def test_any_label_prints_in_any_encoding(encoding, form, expected, tmp_path, monkeypatch):
    (towns := tmp_path / "towns.csv").write_text("name,x\nŁódź,0\nYork,1\n", "utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
    assert main(["query", "x = x", str(towns), "--engine", "plain", *form]) == 0
    assert expected in sys.stdout.buffer.getvalue()
