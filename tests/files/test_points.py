import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import limitlaw as ll

POINTS = [[0.5, 2], [4, 1.5], [3, 7], [1, 1]]


def table(header, ids, after=""):
    rows = [f"{name},{x},{y}{after}" for name, (x, y) in zip(ids, POINTS, strict=True)]
    return "\n".join([header, *rows])


@pytest.mark.parametrize(
    ("header", "ids"),
    [
        ("name,x,y", "abcd"),
        ("plant,height,width", "abcd"),
        ("", "abcd"),
        (",x,y", "0123"),
        (",0,1", "0123"),
        (",x,y", "9274"),
        ('"","x","y"', "1234"),
        ("x,y", "1234"),
        ("Unnamed: 0,x,y", "0123"),
        ("id,x,y", "9274"),
        ("SampleID,x,y", "9274"),
        ("patient_id,x,y", "9274"),
        ("No.,x,y", "9274"),
        ("Lfd. Nr.,x,y", "9274"),
        ("Probennummer,x,y", "9274"),
        ("accession,x,y", "9274"),
        ("...1,x,y", "9274"),
        ("#,x,y", "1234"),
        ("# id,x,y", "9274"),
        ("sample,x,y", ["2.1", "2.10", "1.0", "007"]),
        ("name,x,y", ["1_2", "NA", "inf", "1e5"]),
    ],
)
def test_an_id_column_labels_the_points_and_is_no_coordinate(read, header, ids):
    structure = read(table(header, ids), "points")
    assert (structure.coordinates.tolist(), structure.labels) == (POINTS, tuple(ids))


@pytest.mark.parametrize(
    ("header", "ids", "key", "cause"),
    [
        ("X,height,width", "1234", "X", "holds exactly the row numbers"),
        ("plant,height,width", "0123", "plant", "holds exactly the row numbers"),
        ("", "1234", "1", "holds exactly the row numbers"),
        ("tree,height,width", ["007", "120", "031", "004"], "tree", "has leading zeros"),
        ("OBJECTID,lon,lat", "9274", "OBJECTID", "stands unexplained beside lon, lat"),
        ("depth,x (m),y (m)", ["1.5", "2", "9", "3"], "depth", "stands unexplained beside"),
        ("NO,CO,O3", ["1.5", "2", "9", "3"], "NO", "is named as an id, and has fractions"),
    ],
)
def test_values_only_raise_a_question_which_an_option_settles(
    read, refusal, header, ids, key, cause
):
    text = table(header, ids)
    assert f"The column {key} {cause}" in (message := refusal(text, "points"))
    assert f"--id {key} " in message and "--coordinates" in message
    labelled = read(text, "points", id=key)
    assert (labelled.coordinates.tolist(), labelled.labels) == (POINTS, tuple(ids))
    assert read(text, coordinates="1..3").coordinates[:, 0].tolist() == list(map(float, ids))
    assert read(text, coordinates="2,3").coordinates.tolist() == POINTS


@given(st.lists(st.integers(2, 9999), min_size=4, max_size=4))
def test_values_never_change_a_role(tmp_path_factory, ages):
    path = tmp_path_factory.getbasetemp() / "ages.csv"
    path.write_text(table("age,height,width", ages))
    for structure in (ll.read(path, "points"), ll.points(pd.read_csv(path))):
        assert structure.coordinates[:, 0].tolist() == ages


def test_columns_that_are_no_coordinates_come_along(read):
    structure = read("0.5,7,2,9\n4,8,1.5,9\n", columns="x,age,y,_", coordinates=["x", "y"])
    assert (structure.coordinates.tolist(), structure["age"].tolist()) == (POINTS[:2], [7, 8])
    assert "Columns left out: column 4." in structure.notes


def test_a_class_stays_a_column_when_its_values_all_differ(read):
    assert read(table("species,x,y", "abcd"))["species"].tolist() == list("abcd")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"id": "nmae"}, "no single column 'nmae'; they are name, x, y. Did you mean name?"),
        ({"coordinates": "x,x"}, "repeats a column"),
        ({"coordinates": "name..y"}, "'a', which is not a number"),
        ({"columns": "x,y"}, "--columns has 2 names, and the table has 3 columns"),
        ({"skip": -1}, "skip is -1"),
        ({"skip": 99}, "no rows"),
        ({"colums": "x"}, "There is no option colums. Did you mean columns?"),
    ],
)
def test_a_faulty_option_is_refused(refusal, options, words):
    assert words in refusal(table("name,x,y", "abcd"), **options)


def test_rankings_are_coordinates(read):
    rows = "".join(f"wine{k},{k * 3 % 8 + 1},{k * 5 % 8 + 1}\n" for k in range(8))
    assert read("wine,taste,smell\n" + rows).coordinates.shape == (8, 2)


def test_a_named_coordinate_may_count_upwards(read):
    assert read("x,y\n0,5\n1,7\n2,2\n").coordinates[:, 0].tolist() == [0, 1, 2]


def test_row_numbers_yield_to_names(read):
    structure = read(",name,x\n0,a,0.5\n1,b,2\n2,c,9\n")
    assert (structure.labels, structure.coordinates.shape) == (("a", "b", "c"), (3, 1))


def test_text_and_class_columns_come_along(read):
    structure = read("site,x,cluster,y,spare\ngut,0,1,0,\nskin,3,1,4,\ngut,1,2,1,\nskin,5,2,5,\n")
    assert structure.labels == ("0", "1", "2", "3")
    assert structure["d"][0, 1] == 5
    assert structure["site"].tolist() == ["gut", "skin", "gut", "skin"]
    assert structure["cluster"].tolist() == [1, 1, 2, 2]
    assert structure.notes == (
        "Coordinates: x, y.",
        "Kept as columns, not coordinates: site, cluster.",
        "Columns left out: spare.",
    )


def test_years_can_head_the_coordinates(read):
    structure = read("country,2001,2002,2003\nA,1,5,2\nB,7,3,4\n")
    assert (structure.labels, structure.coordinates.shape) == (("A", "B"), (2, 3))


def test_the_metric_is_the_users_choice(read):
    assert read("x,y\n0,0\n3,4\n", metric="manhattan")["d"][0, 1] == 7


def test_one_column_is_points_on_a_line(read):
    structure = read("1000.1\n1000.2\n1000.3\n")
    assert structure["d"][0, 1] == structure["d"][1, 2]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (table("name,x,y", "abca"), "'a' is repeated under name"),
        (table("plant,x,y", "abca"), "give --id or --coordinates"),
        (table("id,x,y", "1231"), "'1' is repeated"),
        (table("name,x,y", ["a", "", "c", "d"]), "no label in row 2 (line 3)"),
        (table("name,x,y", "abcd").replace("3,7", "3,"), "row 3 (line 4, 'c') under y is missing"),
        (table("name,x,y", "abcd").replace("3,7", "3"), "ragged: row 3 (line 4, 'c')"),
        (table("name,x,y", "abcd").replace("3,7", "3,7,8"), "ragged: row 3 (line 4, 'c')"),
        (table("name,x,y", "abcd").replace("3,7", "3,<7"), "'<7', which is not a number"),
        (table("", "abcd").replace("0.5", "half"), "'half', which is not a number"),
        (table("name,x,y", ["a", "b", "c", "Total"]), "summary"),
        ("name,x,y\nunits,cm,cm\na,1,2\nb,3,4\n", "'cm', which is not a number"),
        ("x\n1,5\n2,5\n3,25\n", "2 cells, and the header has 1"),
        ("x,y\n1,5,2,5\n2,1,3,5\n", "4 cells, and the header has 2"),
        ("name,x,y\na,1 cm,2\nb,3 cm,4\n", "'1 cm', which is not a number"),
        ('name,cost,age\na,"1,234.5",2\nb,"3,000.1",4\n', "'1,234.5', which is not a number"),
        ("name,lead,tin\na,1,n.d.\nb,3,n.d.\nc,5,0.4\n", "'n.d.', which is not a number"),
        ("1,5,3\n2,1,4\n3,9,9\n4,2,0\n", "exactly the row numbers"),
    ],
)
def test_a_faulty_point_table_is_refused_with_the_place_of_the_fault(refusal, text, words):
    assert words in refusal(text, "points")


def test_columns_of_counts_raise_no_doubt(read):
    structure = read("oak,ash,elm,area\n1200,3400,2100,0.5\n1500,1100,4000,2.5\n")
    assert structure.notes == ("Coordinates: oak, ash, elm, area.",)


def test_the_column_numbers_of_pandas_are_no_point(read):
    assert read("0,1,2\n0.5,9.5,2.5\n4.0,1.5,7.5\n", "points").size == 2


@pytest.mark.parametrize("text", ["0,1,2\n5,9,2\n4,1,7\n8,8,3\n", "3 2\n0.5 1\n2 1\n4 7\n"])
def test_a_first_row_of_column_numbers_or_counts_is_a_question(read, refusal, text):
    assert "Use --skip 1 to leave it out, or --skip 0 to keep it" in refusal(text, "points")
    assert [read(text, "points", skip=skip).size for skip in (0, 1)] == [4, 3]


@pytest.mark.parametrize("opening", ["OFF\n2 0 0", "nOFF\n3 2 0 0"])
def test_the_counts_of_an_off_file_are_no_point(refusal, opening):
    assert "OFF files cannot be read" in refusal(f"{opening}\n0.5 1 2\n3 4 5.5\n", "points")


def test_a_truth_table_is_not_taken_for_a_melted_matrix(refusal):
    assert "--as points" in refusal("p,q,xor\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")


def test_a_header_alone_is_said_to_have_no_rows(refusal):
    assert "no rows of data" in refusal("plant,height,width,species\n")


def test_a_measurement_below_a_bound_does_not_make_its_column_text(refusal):
    assert "'<5', which is not a number" in refusal("zinc,lead\n1.5,<5\n3,15\n5,<5\n8,<5\n")


def test_every_row_may_start_as_a_comment_does(read):
    assert read("id,x,y\n#1,2,0\n#2,0,2\n# 3,0,0\n").labels == ("#1", "#2", "# 3")


def test_a_long_integer_leaves_the_labels_in_place(read):
    structure = read(f"name,x,y\na,{2**60},0\nb,0,1\nc,0,3\n")
    assert structure.labels == ("a", "b", "c")
    assert "Labels: name." in structure.notes


@pytest.mark.parametrize(
    "text",
    [
        "gene,0,30,60\ng1,.1,.2,.3\ng2,.2,.2,.1\n",
        "400,450,520,700\n.1,.2,.3,.1\n.2,.2,.1,.5\n",
        "9.5;8.5;7;6;5;4\n3;1;4;1;5;9\n2;6;5;3;5;8\n",
    ],
)
def test_a_first_row_that_may_be_a_scale_is_a_question(read, refusal, text):
    assert "Line 1 may be a header of times or other numbers" in refusal(text, "points")
    assert [read(text, "points", skip=skip).size for skip in (0, 1)] == [3, 2]
