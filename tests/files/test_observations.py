import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from smc_core import InputError, read_points, read_series
from smc_core.files import load_points, load_series


@pytest.mark.parametrize(
    "text",
    [
        "1.5\n-2.25\n30.5\n4.5",
        "1,5\n-2,25\n30,5\n4,5",
        "flow\n1,5\n-2,25\n30,5\n4,5\n\n\n",
        "1.5\n\n-2.25\n\n30.5\n\n4.5\n",
        "1.5\n# a new gauge\n-2.25\n30.5\n4.5",
        "1.5 -2.25 30.5 4.5",
        "1.5, -2.25, 30.5, 4.5",
        "1,5 -2,25 30,5 4,5",
        "[1.5, -2.25, 30.5, 4.5]",
        ",0\n0,1.5\n1,-2.25\n2,30.5\n3,4.5",
        "1990,1.5\n1995,-2.25\n2000,30.5\n2005,4.5",
        "rownames,time,flow\n1,1871,1.5\n2,1872,-2.25\n3,1873,30.5\n4,1874,4.5",
        "flow,year\n1.5,2001\n-2.25,2002\n30.5,2003\n4.5,2004",
        "Tag;Wert\n01.02.2020;1,5\n02.02.2020;-2,25\n\n03.02.2020;30,5\n04.02.2020;4,5",
        "2020-01-01 1,5\n2020-01-02 -2,25\n2020-01-03 30,5\n2020-01-04 4,5",
        "2020-01-01 09:00,1.5\n2020-01-01 10:00,-2.25\n2020-01-02 09:00,30.5\n2020-01-03 09:00,4.5",
        "Our river\nday wd m\n7 Mo 1.5\n8 Tu -2.25\n10 Th 30.5\n11 Fr 4.5\n(C) 2020 by us",
        "month,flow\nJan,1.5\nFeb,-2.25\nMar,30.5\nApr,4.5\nTotal,34.25",
    ],
)
def test_every_spelling_gives_the_same_series(text):
    reading = load_series(text.encode())
    assert reading.value.tolist() == [1.5, -2.25, 30.5, 4.5]
    assert not reading.guessed


@pytest.mark.parametrize(
    "text",
    [
        "NA\n1\nnan\n3\n#N/A",
        'y\n""\n1\n""\n3\n""',
        "t,y\n1,\n2,1\n3,\n4,3\n5,",
        "date\tflow\nJan\t\nFeb\t1\nMar\t-\nApr\t3\nMay\t",
        "NA,1,,3,NA",
    ],
)
def test_a_missing_observation_keeps_its_place(text):
    assert_array_equal(load_series(text.encode()).value, [nan, 1, nan, 3, nan])


def test_a_workbook_keeps_gaps_too(workbook):
    data = workbook([["year", "flow"], [2001, 1.5], [2002, None], [2003, 3]])
    assert_array_equal(load_series(data).value, [1.5, nan, 3])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,120\n963\n1,210", [1120, 963, 1210]),
        ("1,7\n2,3\n3,9\n4,1\n5,6", [7, 3, 9, 1, 6]),
        ("1,07\n2,3\n3,9\n4,1\n5,6", [1.07, 2.3, 3.9, 4.1, 5.6]),
        ("t,y\n1,5\n2,5", [5, 5]),
        ("value\n1,5\n2,5", [1.5, 2.5]),
        ("site,y\nSite 1,5\nSite 2,7", [5, 7]),
    ],
)
def test_a_lone_comma_is_read_by_its_context(text, expected):
    assert load_series(text.encode()).value.tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n\n2\n3", "Line 2 is blank"),
        ("1,5\n2,5\n3,5", "one number or two"),
        ("May 2020,5\nJune 2020,7", "one number or two"),
        ("1O5\n2\n3", "Line 1"),
        ("flow\nabout 1\n2\n3\n4", "Line 2"),
        ("1\n2\n3\noops", "Line 4"),
        ("date,flow\n2020-01-01,#DIV/0!\n2020-01-02,1\n2020-01-03,2", "Line 2"),
        ("date,flow\n2020-01-01,dry\n2020-01-02,1\n2020-01-03,2", "Line 2"),
        ("year,flow\n2001,1,5\n2002,2,5\n2003,7,5", "Line 1 has 2 cells"),
        ("t,y\n1,NA\n2,NA", "missing"),
        ("flow\n", "no plain numbers"),
        ("<graphml/>", "not a table"),
    ],
)
def test_a_fault_is_named(text, message):
    with pytest.raises(InputError, match=message):
        load_series(text.encode())


def test_the_app_gets_a_guess_and_a_script_must_choose(tmp_path):
    path = tmp_path / "s.csv"
    path.write_text("year,rain,sun\n2001,5,7\n2002,3,1\n")
    reading = load_series(path.read_bytes())
    assert (reading.columns, reading.chosen) == (("year", "rain", "sun"), ("rain",))
    with pytest.raises(InputError, match="“rain”, “sun”"):
        read_series(path)
    assert read_series(path, "sun").tolist() == read_series(path, 2).tolist() == [7, 1]
    with pytest.raises(InputError, match="no column “snow”"):
        read_series(path, "snow")
    assert read_points(path, ["sun", "rain"]).tolist() == [[7, 5], [1, 3]]


@pytest.mark.parametrize(
    "text",
    [
        "1,7\n5,2\n3,4",
        "1 7\n5 2\n3 4",
        "mark,Y,X\n9,7,1\n9,2,5\n8,4,3",
        "lat;lon\n7,0;1,0\n2,0;5,0\n4,0;3,0",
        "1 1 7\n2 5 2\n3 3 4",
        "[(1, 7), (5, 2), (3, 4)]",
    ],
)
def test_points_in_the_plane(text):
    reading = load_points(text.encode())
    assert reading.value.tolist() == [[1, 7], [5, 2], [3, 4]]
    assert not reading.guessed


@pytest.mark.parametrize("text", ["rownames,date\n1,1.5\n2,2\n3,2", "1.5 2 2", "1,5\n2\n2"])
def test_points_on_a_line_keep_their_ties(text):
    assert_array_equal(load_points(text.encode()).value, np.array([[1.5], [2], [2]]), strict=True)


def test_a_point_needs_every_coordinate():
    with pytest.raises(InputError, match="Line 3, column 2"):
        load_points(b"x,y\n1,2\n3,\n5,6")


def test_fractions_with_decimal_commas_are_not_pairs():
    assert load_points(b"0,36\n0,44\n0,5").value.tolist() == [[0.36], [0.44], [0.5]]
