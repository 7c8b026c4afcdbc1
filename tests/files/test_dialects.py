"""However a table was saved, it reads as the clean file does."""

import re
import unicodedata

import pytest

import limitlaw as ll
from limitlaw.errors import TooLarge
from limitlaw.files import source
from limitlaw.files.writers import difference

CLEAN = {
    "matrix": ",Zürich,Åre,Łódź\nZürich,0,1.5,2.25\nÅre,1.5,0,3\nŁódź,2.25,3,0\n",
    "bare matrix": "0,1.5,2.25\n1.5,0,3\n2.25,3,0\n",
    "triangle": "1.5\n2.25,3.5\n4.5,5.5,6.5\n",
    "labelled triangle": "Zürich\nÅre,1.5\nŁódź,2.25,3.5\nBø,4.5,5.5,6.5\n",
    "long list": "a,b,distance\nZürich,Åre,1.5\nZürich,Łódź,2.25\nÅre,Łódź,3\n",
    "points": "name,x,y,site\nZoë,0.5,1.25,gut\nBo,2,-0.5,skin\nÉmile,3.5,4,gut\nAl,1.5,1,gut\n",
    "bare points": "0.5,1.25,7\n2,-0.5,1\n3.5,4,2\n1.5,1,0.5\n",
    "barcode": "birth,death\n0,inf\n0.25,1.5\n0.5,0.75\n",
    "bare barcode": "0,inf\n0.25,1.5\n0.5,0.75\n",
    "edges": "source,target\nZoë,Bo\nBo,Émile\n",
}


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


HABITS = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "tabs and decimal commas": lambda text: text.replace(",", "\t").replace(".", ","),
    "spaces": each_line(lambda line: "  " + line.replace(",", "   ")),
    "a space after each comma": lambda text: text.replace(",", ", "),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "a byte-order mark": lambda text: "\ufeff" + text,
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n") + "  \n,,\n",
    "a title": lambda text: "Results of the survey\n" + text,
    "a title with a year": lambda text: "Results of the 2020 survey\n\n" + text,
    "a padded title": lambda text: "Results,,\n,,\n" + text,
    "comments": lambda text: "# made by hand, twice\n" + text + "# the end\n",
    "a trailing separator": each_line(lambda line: line + ","),
    "quotes": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "exponents": lambda text: re.sub(r"\d\.\d+", lambda x: f"{float(x[0]):E}", text),
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("table", CLEAN)
def test_a_habit_of_saving_changes_nothing(read, table, habit):
    assert difference(read(CLEAN[table]), read(HABITS[habit](CLEAN[table]))) == ""


@pytest.mark.parametrize("habit", ["semicolons and decimal commas", "tabs", "spaces"])
@pytest.mark.parametrize(
    "title", ["Results", "My results", "Results, final", "Run 3 of the survey"]
)
@pytest.mark.parametrize(
    "table", ["matrix", "bare matrix", "points", "bare points", "barcode", "bare barcode"]
)
def test_a_title_changes_nothing_under_any_separator(read, table, title, habit):
    titled = read(f"{title}\n" + HABITS[habit](CLEAN[table]))
    assert difference(read(CLEAN[table]), titled) == ""


def test_skipped_lines_are_reported(read):
    structure = read("Exported,2020-01-01\nRows,4\n" + CLEAN["points"])
    assert structure.size == 4
    assert "Skipped 2 lines above the table: 'Exported,2020-01-01'." in structure.notes


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("x\ty\n1,234\t5\n2,500\t7\n", "may separate thousands"),
        ("x;y\n1.234;5,5\n2;7\n", "Line 2 has '5,5', and line 2 has '1.234'"),
        ("x;y\n1.234,5;1\n2,5;7\n3;4\n", "'1.234,5', which is not a number"),
        ("x,y\n1_0,1\n2,7\n3,3\n", "'1_0', which is not a number"),
        ("name,x\n#1,0.5\nb,2\nc,3\n", "may be a comment, or a row labelled '#1'"),
        ('name,x\n"a,0.5\nb,2\n', "Line 2 cannot be cut into cells"),
        ("x,y\n1,2\n".encode("utf-16"), "Save the file as UTF-8"),
        ("name,x\nZoë,2\n".encode("latin-1"), "Line 2 is not UTF-8"),
        ("[0, 1)\n[0.5, 2)\n", "neither rows of plain numbers"),
        ("", "no rows"),
        ("x,y\n", "no rows"),
    ],
)
def test_doubtful_text_is_refused(refusal, content, words):
    assert words in refusal(content)


def test_errors_name_the_file(refusal):
    assert re.search(r"book\.xlsx: .*Save the sheet as CSV", refusal("PK", name="book.xlsx"))


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(ll.LimitlawError, match="No such file"):
        ll.read(tmp_path / "absent.csv")
    with pytest.raises(ll.LimitlawError, match="folder"):
        ll.read(tmp_path)


def test_a_file_past_the_limit_is_refused_unread(read, monkeypatch):
    monkeypatch.setattr(source, "LARGEST_FILE", 10)
    with pytest.raises(TooLarge, match="larger than the limit"):
        read(CLEAN["matrix"])


def test_one_wide_row_among_many_is_refused_before_the_table_is_padded(read):
    with pytest.raises(TooLarge):
        read("1,2\n" * 100_000 + "1," * 1_000_000)
