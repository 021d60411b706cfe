import re

import pytest
from playwright.sync_api import expect


def test_a_dragged_proposal_survives_in_the_link(open_lab):
    lab = open_lab("importance").ready()
    with lab.new_run():
        lab.drag("centre", right=75)
    with lab.new_run():
        lab.drag("left", right=40)
    expect(lab.page).to_have_url(re.compile(r"(?=.*centre=1\.0)(?=.*width=1\.[45])"))
    assert open_lab(lab.page.url).finish().stats == lab.finish().stats
    lab.press("Undo")
    expect(lab.page).not_to_have_url(re.compile("width"))


def test_the_examples_and_views(open_lab):
    lab = open_lab("importance?n=3000").ready()
    with lab.new_run():
        lab.press("Rare event")
    assert lab.finish().stats["exact"] == "3.167e−05"
    assert lab.number("plain estimate") == pytest.approx(3.167e-5, rel=0.2)
    with lab.new_run():
        lab.press("Thin tails")
    assert "infinite variance" in lab.caption
    with lab.new_run():
        lab.press("Weighted")
    with lab.new_run():
        lab.view("Repeat")
    assert lab.finish().number("slope") == pytest.approx(-0.5, abs=0.06)
    with lab.new_run():
        lab.view("Step after step")
    assert lab.finish().number("ESS") < 100
