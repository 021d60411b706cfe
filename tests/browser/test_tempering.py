import csv

import numpy as np
import pytest
from playwright.sync_api import expect


def handles(lab):
    return lab.page.locator("[data-panel=schedule] .handle")


def betas(lab):
    return np.array(lab.traces("schedule")["cube_root_of_beta"]["y"]) ** 3


def test_a_drawn_schedule_changes_the_run_and_survives_in_the_link(open_lab):
    lab = open_lab("tempering").finish()
    before = lab.stats["log Ẑ"]
    assert lab.number("log Ẑ") == pytest.approx(lab.number("exact"), abs=0.3)
    assert "No stage has more" in lab.caption

    with lab.new_run():
        lab.drag("Schedule point 1", 0, -105)
    assert lab.stats["log Ẑ"] != before and betas(lab)[2] > 0.6
    assert "Stage 1 has" in lab.caption and "worst" in lab.traces("variance")

    with lab.new_run():
        lab.page.get_by_label("Schedule point 3").dblclick()
    expect(handles(lab)).to_have_count(4)
    with lab.new_run():
        lab.page.locator("[data-panel=schedule] .field").click(position={"x": 140, "y": 60})
    expect(handles(lab)).to_have_count(5)
    with lab.new_run():
        lab.page.get_by_label("Schedule point 1").press("ArrowDown")

    again = open_lab(lab.page.url).finish()
    assert again.stats["log Ẑ"] == lab.stats["log Ẑ"]
    assert betas(again).tolist() == betas(lab).tolist()

    for _ in range(4):
        lab.press("Undo")
    expect(lab.player.locator("dd").first).to_have_text(before)
    assert "points" not in lab.page.url


def test_modes_can_be_moved_and_reweighted(open_lab):
    lab = open_lab("tempering?schedule=cess").ready()
    with lab.new_run():
        lab.drag("Weight of mode 1", 45, 0)
    with lab.new_run():
        lab.drag("Mode 2", -60, 40)
    traces = lab.finish().traces("check")
    assert traces["exact"]["y"][0] > 0.45
    assert traces["found"]["y"] == pytest.approx(traces["exact"]["y"], abs=0.12)
    cloud = lab.traces("picture")["cloud"]
    assert np.hypot(np.array(cloud["x"]) - 6, np.array(cloud["y"]) - 6).min() > 1

    with lab.new_run():
        lab.page.get_by_text("Freeze and rerun").first.click()
    assert np.ptp(lab.traces("ess")["kept"]["y"][:-1]) > 1e-3
    with lab.new_run():
        lab.view("Inspect")
    assert lab.finish().number("log evidence") == pytest.approx(lab.number("exact"), abs=0.4)


def test_a_race_plots_and_exports_runs_of_different_lengths(open_lab):
    lab = open_lab("tempering?view=race&stages=2&repeats=10&rivals=adaptive,mcmc").finish()
    curves = lab.traces("variance")
    assert len(curves["yours"]["x"]) == 2 < len(curves["adaptive"]["x"])
    assert "One chain gives no Ẑ" in lab.caption
    with lab.page.expect_download() as download:
        lab.page.get_by_role("button", name="Download the stages").click()
    rows = list(csv.DictReader(download.value.path().read_text().splitlines()))
    assert [row["run"] for row in rows if float(row["beta"]) == 1] == ["yours", "adaptive"]


def test_the_ising_model_and_its_maximum_cut(open_lab):
    lab = open_lab("tempering?target=ising&graph_source=petersen&coupling=-1.0").finish()
    assert lab.stats["exact"] == "12.029"
    assert lab.number("log Ẑ") == pytest.approx(12.029, abs=0.2)
    with lab.new_run():
        lab.view("Optimise")
    assert lab.finish().stats["best cut"] == lab.stats["exact maximum"] == "12"
