import gzip
import io

import numpy as np
import pytest

from smc_core import InputError, read_matrix
from smc_core.files import load_matrix

MATRIX = [[1.5, 2, 3], [4, 5000.25, 6], [7, -8, 9]]
BANNER = "%%MatrixMarket matrix "


def matrix(text, **options):
    return load_matrix(text.encode(), **options).value


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2,3\n4,5000.25,6\n7,-8,9",
        "1.5\t2\t3\r\n4\t5000.25\t6\r\n7\t−8\t9\r\n",
        "  1.5     2  3\r  4 5000.25  6\r  7    -8  9\r",
        "1,5;2;3\n4;5.000,25;6\n7;-8;9",
        "1,5 2 3\n4 5000,25 6\n7 -8 9",
        "1,5\t2\t3\n4\t5\xa0000,25\t6\n7\t-8\t9",
        '1.5,2,3\n4,"5,000.25",6\n7,-8,9',
        "1.5, 2, 3,\n\n4, 5000.25, 6,\n,,,\n7, -8, 9,\n",
        "sep=;\n1.5;2;3\n4;5000.25;6\n7;-8;9",
        "Costs for 2020,,,\n,,,\n,a,b,c\nx,1.5,2,3\ny,4,5000.25,6\nz,7,-8,9\nSource: us,,,",
        "a,b,c\n-,(m),[kg]\n1.5,2,3\n4,5000.25,6\n7,-8,9",
        "name,a,b,c,remark\nx,1.5,2,3,ok\ny,4,5000.25,6,ok\nz,7,-8,9,ok\nTotal,12.5,4994.25,18,",
        '"V1" "V2" "V3"\n"1" 1.5 2 3\n"2" 4 5000.25 6\n"3" 7 -8 9',
        '"","V1","V2","V3"\n"1",1.5,2,3\n"2",4,5000.25,6\n"3",7,-8,9',
        ",0,1,2\n0,1.5,2,3\n1,4,5000.25,6\n2,7,-8,9",
        ",c,b,a\na,3,2,1.5\nb,6,5000.25,4\nc,9,-8,7",
        "0,1,2\n1.5,2.0,3.0\n4.0,5000.25,6.0\n7.0,-8.0,9.0",
        "     [,1] [,2] [,3]\n[1,] 1.5 2 3\n[2,] 4 5000.25 6\n[3,] 7 -8 9",
        "# made by a script\n1.5D0 2 3 # first\n4 5.00025e3 6\n7 -8 +9",
        "| a | b | c |\n|---|---|---|\n| 1.5 | 2 | 3 |\n| 4 | 5000.25 | 6 |\n| 7 | -8 | 9 |",
        "[[1.5, 2, 3],\n [4, 5000.25, 6],\n [7, -8, 9]]",
        "```\n[1.5 2 3; 4 5000.25 6; 7 -8 9]\n```",
        BANNER + "array real general\n% note\n3 3\n1.5\n4\n7\n2\n5000.25\n-8\n3\n6\n+9",
    ],
)
def test_every_spelling_gives_the_same_matrix(text):
    assert matrix(text).tolist() == MATRIX


def test_binary_files_give_the_same_matrix(workbook):
    npy = io.BytesIO()
    np.save(npy, np.asfortranarray(MATRIX))
    offset = [["A title"], [], *([None, *row] for row in MATRIX)]
    for data in [npy.getvalue(), workbook(offset), workbook([["A cover page"]], MATRIX)]:
        assert load_matrix(data).value.tolist() == MATRIX
        assert load_matrix(gzip.compress(data)).value.tolist() == MATRIX


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("7", [[7]]),
        ("1,2\n3,4", [[1, 2], [3, 4]]),
        ("1,200\n3,400", [[1, 200], [3, 400]]),
        ("0,1,2\n3,4,5\n6,7,8\n9,10,11", np.arange(12).reshape(4, 3).tolist()),
        ("My data\n1 2 3\n2 5 6\n3 8 9", [[1, 2, 3], [2, 5, 6], [3, 8, 9]]),
        ("a,1,2\nb,3,4", [[1, 2], [3, 4]]),
        ("V1,V2\n1,2\n3,4", [[1, 2], [3, 4]]),
        ("TRUE,FALSE\nFALSE,TRUE", [[1, 0], [0, 1]]),
        ("1.000e+00 2.000e+00", [[1, 2]]),
        ("9007199254740993,1\n0,-9223372036854775808", [[2**53 + 1, 1], [0, -(2**63)]]),
        (BANNER + "coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n", [[1, 1], [1, 0]]),
        (BANNER + "coordinate integer general\n1 1 1\n1 1 9007199254740993", [[2**53 + 1]]),
    ],
)
def test_integers_stay_exact(text, expected):
    assert matrix(text).dtype == np.int64
    assert matrix(text).tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("1,2\n3", "Line 2 has 1 cell"),
        ("1 2\n3 4 5\n6 7 8", "Line 1 has 2 cells"),
        ("1,x,3\n4,5,6\n7,8,9", "Line 1, column 2: “x”"),
        ("1,2,3\n4,5,6\n7,8,x", "Line 3, column 3: “x”"),
        ("1,2\n,4", "Line 2, column 1: a number is missing"),
        ("1 2\n3 inf", "Line 2, column 2.*finite"),
        ("5%,6%\n7%,8%", "Line 1, column 1"),
        ("1/2 0\n1/2 1", "Line 1, column 1: “1/2”"),
        ("1/2 1/2\n1/2 1/2", "no plain numbers"),
        ("1\t5,000\n2\t3", "Line 1, column 2.*thousands"),
        ("1;5.000\n2;3", "Line 1, column 2.*thousands"),
        ("1,5;2.5\n2;3", "Line 1, column 2.*decimal mark"),
        ("1 99999999999999999999", "Line 1, column 2.*exactly"),
        ("0.5 9007199254740993", "Line 1, column 2.*exactly"),
        ('1,2\n"3,4\n5,6', "Line 2 opens a quotation mark"),
        (BANNER + "coordinate real general\n2 2 1\n1 1 1,5", "Line 3"),
        (BANNER + "coordinate integer general\n2 2 1\n1 1 1.5", "Line 3"),
        (BANNER + "coordinate real general\n%\n2 2 1\n3 1 1", "Line 4"),
        (BANNER + "coordinate real general\n2 2 2\n1 1 1", "Truncated"),
        (BANNER + "coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1", "more than once"),
        (BANNER + "coordinate complex general\n1 1 1\n1 1 1 1", "Line 1"),
        ("3 3 5\n1 1\n2 1\n2 2\n3 2\n3 3\n", "banner is missing"),
    ],
)
def test_a_fault_is_named(text, message):
    with pytest.raises(InputError, match=message):
        matrix(text)


def test_entries_on_both_sides_need_no_banner():
    assert matrix("3 3 5\n1 1\n2 1\n1 3\n3 2\n3 3\n").tolist() == [[1, 0, 1], [1, 0, 0], [0, 1, 1]]


def test_a_graph_gives_its_adjacency_matrix():
    path = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    assert matrix("a b\nb c").tolist() == path
    assert matrix("10 2\n2 1\n1 2", name="g.edges").tolist() == path
    assert matrix("10 2\n2 1\n1 2", square=True).tolist() == path
    assert matrix("10 2\n2 1\n1 2").shape == (3, 2)


def test_square_refuses_other_shapes():
    with pytest.raises(InputError, match="2 × 3"):
        matrix("1 2 3\n4 5 6", square=True)


def test_an_ensemble_may_be_wider_than_a_square_matrix():
    assert matrix(("0.5," * 4999 + "1\n") * 4).shape == (4, 5000)


def test_notes_account_for_every_line_left_out():
    notes = load_matrix(b"Our costs\n,a,b\nx,1,2\ny,3,4\nSource: us").notes
    assert notes == (
        "Skipped 1 title line, from line 1: “Our costs”.",
        "Took line 2 as the header.",
        "Skipped 1 footer line, from line 5: “Source: us”.",
        "Took “column 1” as row labels.",
    )


def test_reading_from_a_path(tmp_path):
    (tmp_path / "m.csv").write_text("a,b,c\n1,2,3\n4,5,6")
    assert read_matrix(tmp_path / "m.csv", ["c", "a"]).tolist() == [[3, 1], [6, 4]]
    with pytest.raises(InputError, match="Cannot open"):
        read_matrix(tmp_path / "absent.csv")
