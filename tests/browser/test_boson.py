import numpy as np
import pytest
from playwright.sync_api import expect

import smc_core as smc


def expect_points(lab, count):
    expect(lab.player.locator("dt:text-is('points') + dd")).to_have_text(str(count))


def test_the_intensity_on_a_line_matches_the_exact_one(open_lab):
    lab = open_lab("boson?points_source=line&n=2000").finish()
    assert lab.number("largest gap from exact") < 1
    assert len(lab.traces("intensity")["truth"]["y"]) == 400


def test_clicks_add_and_remove_points(open_lab):
    lab = open_lab("boson?true_count=10").finish()
    before = int(lab.number("points"))
    assert np.shape(lab.traces("truth")["cells"]["z"]) == (50, 50)
    lab.unfold("Edit the points")
    editor = lab.page.locator(".smc-points")
    editor.locator("circle").last.click()
    expect_points(lab, before - 1)
    lab.press("Start afresh")
    editor.click(position={"x": 30, "y": 30})
    editor.click(position={"x": 45, "y": 30})
    expect_points(lab, 3)
    assert lab.number("largest gap from exact") < 2
    assert open_lab(lab.page.url).finish().stats == lab.stats


def test_a_file_with_a_tie_gets_its_exact_likelihood_in_the_chosen_window(open_lab, tmp_path):
    years = [1901, 1903.5, 1903.5, 1904, 1931, 1933, 1948]
    (tmp_path / "events.csv").write_text("\n".join(["year", *map(str, years)]))
    lab = open_lab("boson?points_source=own&view=likelihood&n=100")
    with lab.new_run():
        lab.upload(tmp_path / "events.csv")
    exact = smc.BosonLikelihood(years, (1900, 1950), "exponential").log_exact(1, 7 / 50, 5)
    assert lab.finish().number("exact") == round(exact, 3)
    assert lab.number("log density") == pytest.approx(exact, abs=0.1)

    lab.unfold("Window, kernel and seed")
    with lab.new_run():
        lab.type("x to", 1940)
    expect(lab.page.get_by_text("outside the window: 1")).to_be_visible()
    lab.view("Clustering")
    expect_points(lab, 6)


def test_a_simulated_pattern_is_seen_to_cluster(open_lab):
    lab = open_lab("boson?view=clustering&true_alpha=0.5&true_count=300").finish()
    assert "more than chance explains" in lab.caption
