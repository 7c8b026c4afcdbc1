"""The kind is taken from a file only when one reading fits."""

import io
from pathlib import Path

import numpy as np
import pytest

import limitlaw as ll
from limitlaw.api.read import as_structure
from limitlaw.files.reading import Reading

EXAMPLES = Path(__file__).parents[2] / "examples"


def kind_of(structure):
    return structure.kind if structure.coordinates is None else "points"


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("0.5 0.1\n0.2 0.9\n0.7 0.3\n", "points"),
        ("x,y\n0.1,0.5\n0.2,0.9\n0.3,0.7\n", "points"),
        ("height,weight\n1.6,60\n1.8,75\n1.7,68\n", "points"),
        ("x,y,z\n1,2,3\n4,5,7\n2,2,9\n", "points"),
        ("sample,site,age\na,gut,30\nb,skin,41\nc,gut,25\n", "points"),
        ("0 inf\n0.5 1\n", "barcode"),
        ("0,1\n1,0\n", "distances"),
        ("0,1,0\n1,0,1\n0,1,0\n", "distances"),
        (npy(np.array([[0, 2], [2, 0]])), "distances"),
        (npy(np.array([[0, np.inf], [2, 3], [1, 4]])), "barcode"),
        (npy(np.array([[0.5, 0.1], [0.2, 0.9], [0.7, 0.3]], np.float32)), "points"),
    ],
)
def test_one_reading_fits(read, content, kind):
    assert kind_of(read(content)) == kind


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("0.1 0.5\n0.2 0.9\n0.3 0.7\n", "--as points or --as barcode"),
        ("0.1 0.5\n0.9 0.2\n0.3 0.7\n0.1 0.4\n", "--as points or --as barcode"),
        ("My bars\n0.1 0.5\n0.2 0.9\n0.3 0.7\n", "--as points or --as barcode"),
        ("V1,V2\n0.1,0.5\n0.2,0.9\n0.3,0.7\n", "--as points or --as barcode"),
        ("1 0.1 0.5\n0 0 0.9\n1 0.3 0.7\n0 0 1\n", "--as points or --as barcode"),
        ("land,births,deaths,area\na,1,2,9\nb,3,4,5\n", "--as points or --as barcode"),
        ("0 1\n1 2\n0 2\n", "--as points or --as barcode or --as graph"),
        ("1.5,2,3\n4,5,7\n2,1,9.5\n", "--as distances or --as points"),
        ("a b 0.5\nb c 2\n", "--as distances or --as graph"),
        ("source,target,weight\na,b,1\nb,c,2\na,c,3\n", "--as distances or --as graph"),
        (npy(np.array([3.0, 4, 5])), "--as distances or --as points"),
    ],
)
def test_several_readings_are_listed(read, refusal, content, options):
    assert refusal(content).endswith(f"Say which: {options}.")
    for kind in options.replace("--as ", "").split(" or ")[1:]:
        if kind != "barcode":
            assert kind_of(read(content, kind)) == kind


def test_an_option_can_settle_the_kind(read):
    text = "1 0.1 0.5\n0 0 0.9\n1 0.3 0.7\n0 0 1\n"
    assert (kind_of(read(text, dim=1)), kind_of(read(text, metric="manhattan"))) == (
        "barcode",
        "points",
    )


@pytest.mark.parametrize(("text", "size"), [("", 0), ("0 2\n0 4\n", 2), ("0 1\n1 2\n", 2)])
def test_the_kinds_that_a_command_can_use_settle_the_kind(file, text, size):
    structure = as_structure(file(text), Reading(among=["barcode"]))
    assert (structure.kind, structure.size) == ("barcode", size)


def test_a_matrix_stays_a_matrix_whatever_a_command_can_use(file):
    assert (
        as_structure(file("0 1 2\n1 0 3\n2 3 0\n"), Reading(among=["barcode"])).kind == "distances"
    )


def test_an_option_that_does_not_apply_is_refused(refusal):
    assert "--metric measures points" in refusal("0,1\n1,0\n", metric="manhattan")
    assert "--dim chooses among bars" in refusal("0,1\n1,0\n", dim=1)
    assert "Did you mean points?" in refusal("0,1\n1,0\n", "point")


def test_a_condensed_vector_is_in_scipys_order(read):
    assert read(npy(np.arange(1.0, 7)), "distances")["d"][0].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "content",
    [
        npy(np.array([{}], dtype=object)),
        npy(np.zeros((2, 2), complex)),
        npy(np.zeros((2, 2)))[:-8],
        npy(np.zeros((2, 2))).replace(b"(2, 2), }      ", b"(2,9999999999)}"),
    ],
)
def test_npy_files_hold_real_numbers_and_are_never_unpickled(refusal, content):
    assert "not a whole .npy file of real numbers" in refusal(content)


def test_a_structure_passes_through_or_is_measured_afresh():
    plants = ll.read(EXAMPLES / "plants.csv")
    assert as_structure(plants, Reading("points")) is plants
    measured = as_structure(plants, Reading(metric="manhattan"))
    assert np.array_equal(measured["d"], ll.read(EXAMPLES / "plants.csv", metric="manhattan")["d"])
    assert measured["species"][0] == "fern"
    with pytest.raises(ll.LimitlawError, match="cannot be read as barcode"):
        as_structure(plants, Reading("barcode"))
    with pytest.raises(ll.LimitlawError, match=r"ll\.distances"):
        ll.read(np.zeros((2, 2)))


@pytest.mark.parametrize(
    ("name", "kind", "size"),
    [
        ("towns.csv", "distances", 8),
        ("distances.tsv", "distances", 12),
        ("plants.csv", "points", 15),
        ("circle.csv", "points", 40),
        ("bars.txt", "barcode", 6),
        ("other_bars.txt", "barcode", 5),
        ("friends.txt", "graph", 7),
    ],
)
def test_the_examples_need_no_option(name, kind, size):
    structure = ll.read(EXAMPLES / name)
    assert (kind_of(structure), structure.size) == (kind, size)


@pytest.mark.parametrize(
    ("name", "size", "label", "distance"),
    [
        ("european_city_distances.csv", 24, "Belgrade", 1528.13),
        ("moving_pictures_dm.tsv", 33, "L1S140", 0.5390370298457626),
        ("phylip_dm_valid_sq.dist", 5, "Beta", 1),
        ("phylip_dm_valid_lt.dist", 14, "Bovine", 1.7043),
        ("projective_plane.lower_distance_matrix", 13, "1", 1),
        ("full_square_distance_matrix.csv", 7, "1", 6.0827625303),
        ("lower_triangular_distance_matrix.csv", 5, "1", 1),
    ],
)
def test_published_matrices_need_no_option(shared_data, name, size, label, distance):
    structure = ll.read(shared_data / name)
    assert (structure.size, structure.label(1), structure["d"][0, 1]) == (size, label, distance)


def test_published_points_and_barcodes_need_no_kind(shared_data):
    sphere = shared_data / "sphere_3_192_points.dat"
    assert np.array_equal(ll.read(sphere).coordinates, np.loadtxt(sphere))
    assert ll.read(shared_data / "first.pers")["death"].tolist() == [3.7, 14, 34.974, np.inf]
    for name, sizes in [
        ("ripser.dim_2.out.txt", [192, 53, 1]),
        ("rips_on_tore3D_1307.pers", [1307, 736, 1]),
    ]:
        assert [ll.read(shared_data / name, dim=dim).size for dim in range(3)] == sizes
        assert ll.read(shared_data / name, dim="all").size == sum(sizes)
