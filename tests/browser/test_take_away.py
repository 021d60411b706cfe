"""Links, saved files, scripts, tables and figures."""

import csv

import numpy as np
import pytest
from page_runs import assert_script_prints
from playwright.sync_api import expect

from smc_core.ui.layout import LABS

LINKS = [
    "importance?target=heavy&centre=0.5&n=300&seed=4",
    "resampling?view=rounds&weights=5+1+1+3&rounds=10&seed=4",
    "filters?model=poisson&n=37&seed=5&scheme=residual",
    "forgetting?chain=restless&restless_p=0.6+0.4%3B0.1+0.9&steps=10",
    "collapse?view=why&d=30&seed=2",
    "cures?watch_sites=20&steps=10&coupling=0.3&seed=2",
    "tempering?schedule=drawn&points=0.5_0.1&n=200&seed=2",
    "permanents?matrix_source=banded&method=smc&seed=2",
    "alpha_permanents?method=smc&alpha=2&seed=3",
    "boson?true_count=30&alpha=2&seed=3",
    "networks?graph_source=florentine&seed=3",
    "particle_mcmc?problem=network&nodes=10&seed=3",
]


def test_every_lab_has_a_link_here():
    assert [link.split("?")[0] for link in LINKS] == list(LABS)


@pytest.mark.parametrize("link", LINKS)
def test_the_link_restores_the_run_that_the_script_reproduces(open_lab, link, capsys):
    lab = open_lab(link).ready()
    shared = lab.share().locator("code").inner_text()
    script = lab.download("Python script")
    assert_script_prints(open_lab(shared, fresh=True).finish().stats, script, capsys)


def test_data_too_large_for_a_link_travels_in_a_saved_file(open_lab, tmp_path):
    np.savetxt(tmp_path / "long.txt", np.random.default_rng(0).normal(size=3000))
    lab = open_lab("filters?data=own&n=37")
    with lab.new_run():
        lab.upload(tmp_path / "long.txt")
    stats = lab.finish().stats
    expect(lab.share()).to_contain_text("too large for this link")
    saved = lab.download("Save to a file")

    for elsewhere in ("permanents", "filters?n=50"):
        other = open_lab(elsewhere)
        with other.new_run():
            other.share().locator("input[type=file]").set_input_files(saved)
        assert other.finish().stats == stats


def test_the_numbers_and_the_figures_download(open_lab):
    lab = open_lab("filters").ready()
    rows = list(csv.DictReader(lab.download("CSV").read_text("utf-8-sig").splitlines()))
    ess = [float(row["y"]) for row in rows if (row["panel"], row["trace"]) == ("ess", "ess")]
    assert ess == lab.finish().traces("ess")["ess"]["y"]
    lab.plot("series").hover()
    assert "The filter" in lab.download("Save as SVG").read_text("utf-8")
    assert lab.download("Save as PNG").read_bytes().startswith(b"\x89PNG")


def test_projector_mode_enlarges_the_type_on_every_page(open_lab):
    lab = open_lab("filters").ready()
    lab.page.get_by_role("button", name="All labs").click()
    lab.page.get_by_text("Projector mode").click()
    expect(lab.page.locator("html")).to_have_css("font-size", "20px")
    lab.page.keyboard.press("Escape")
    lab.go_to("Permanents")
    expect(lab.ready().plot("ess").locator(".xtick text").first).to_have_css("font-size", "16px")


def test_a_link_that_is_cut_short_says_so(open_lab):
    lab = open_lab("filters?data=own")
    with lab.new_run():
        lab.type("Or paste it", "3\n1\n4\n1\n5")
    with lab.new_run():
        lab.nudge("Particles")
    shared = lab.share().locator("code").inner_text()
    expect(open_lab(shared[:-6]).page.get_by_test_id("stAlert")).to_contain_text("damaged")
