from math import inf

import pytest

from limitlaw.api.read import read_diagrams

BARS = [[0, 2.5], [0.5, 1], [0.5, 1]]
RIPSER = """value range: [0.5,2]
persistence intervals in dim 0:
 [0,0.5)
 [0, )
persistence intervals in dim 1:
persistence intervals in dim 2:
 [1,2e+00)
        1.17 real
"""


@pytest.mark.parametrize(
    "text",
    [
        "birth death\n0 2.5\n0.5 1\n0.5 1\n",
        "# birth death\n0 2.5\n0.5 1\n0.5 1\n",
        "death,birth\n2.5,0\n1,0.5\n1,0.5\n",
        "dim,birth,death\n1,0,2.5\n1,0.5,1\n1,0.5,1\n",
        '"","dimension","Birth","Death"\n"1",1,0,2.5\n"2",1,0.5,1\n"3",1,0.5,1\n',
        "birth,death,homology,persistence\n0,2.5,H1,2.5\n0.5,1,H1,0.5\n0.5,1,H1,0.5\n",
        "Birth time;Death time\n0;2,5\n0,5;1\n0,5;1\n",
    ],
)
def test_a_header_says_that_it_is_a_barcode(read, text):
    assert read(text).to_numpy().tolist() == BARS


@pytest.mark.parametrize("before", ["", "1 ", "11 1 "])
def test_gudhi_files_may_give_a_field_and_a_dimension(read, before):
    text = "".join(f"{before}{birth} {death}\n" for birth, death in BARS)
    assert read(text, name="run.pers").to_numpy().tolist() == BARS


def test_several_dimensions_need_a_choice(read, refusal):
    text = "0 0 inf\n0 0 1\n2 0.5 0.75\n"
    assert "dimensions 0 (2 bars), 2 (1 bar). Choose one with --dim" in refusal(text)
    assert read(text, dim=0).to_numpy().tolist() == [[0, inf], [0, 1]]
    assert (read(text, dim=1).kind, read(text, dim=1).size) == ("barcode", 0)
    assert "There are no bars of dimension 1" in " ".join(read(text, dim=1).notes)


def test_a_comment_can_list_dimensions_that_have_no_bars(read, refusal):
    text = "# dimensions: 0 1\ndim,birth,death\n0,0,inf\n"
    assert "--dim" in refusal(text)
    assert read(text, dim=1).size == 0
    assert "Dimension 2 was not computed" in refusal(text, dim=2)
    assert "Dimension 3 was not computed" in refusal(RIPSER, dim=3)


def test_ripser_output_keeps_its_empty_dimensions(file):
    found = {dim: bars.tolist() for dim, bars in read_diagrams(file(RIPSER)).items()}
    assert found == {0: [[0, 0.5], [0, inf]], 1: [], 2: [[1, 2]]}


def test_diagrams_without_dimensions_are_under_none(file):
    assert read_diagrams(file("0 1\n2 3\n"))[None].tolist() == [[0, 1], [2, 3]]


def test_bars_of_length_zero_are_left_out_and_the_rest_keep_their_labels(read):
    structure = read("name,birth,death\na,1,1\nb,0,2\n")
    assert structure.labels == ("b",)
    assert "Left out 1 bar of length zero." in structure.notes


def test_an_empty_file_is_a_barcode_only_when_said_to_be(read, refusal):
    assert read("", "barcode").size == read("birth,death\n").size == 0
    assert "no rows" in refusal("")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("birth,death\n0,1\n3,2\n", "row 2 (line 3), [3, 2), dies before its birth"),
        ("0 inf\n3 2\n", "row 2 (line 2), [3, 2), dies before its birth"),
        ("birth,death\n0,1\n3,\n", "row 2 (line 3) under death is missing"),
        ("0 inf\n1 2\n3\n4 5\n", "ragged: row 3 (line 3)"),
        ("dim,birth,death\n0.5,0,1\n", "dimension in row 1 is 0.5"),
        ("dim,birth,death\n1,0.5,>1.2\n", "cut off"),
        (RIPSER.replace("2e+00)", "2"), "Line 7"),
        (RIPSER + RIPSER, "Line 9"),
    ],
)
def test_a_faulty_barcode_is_refused_with_the_place_of_the_fault(refusal, text, words):
    assert words in refusal(text)
