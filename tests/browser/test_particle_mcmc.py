"""The Particle MCMC lab, and the labs that link to it."""

import re

import pytest
import xarray
from playwright.sync_api import expect


def means(lab):
    """The chains' mean and the exact one, from the caption."""
    found = re.search(r"is ([\d.]+) \(exact: ([\d.]+)\)", lab.caption.replace(",", ""))
    return map(float, found.groups())


def test_the_nile_converges_on_the_exact_posterior_and_exports(open_lab):
    lab = open_lab("filters?data=nile").ready()
    lab.press("Infer the parameters")
    expect(lab.page.locator("h1")).to_have_text("Particle MCMC")
    expect(lab.player).to_contain_text("R-hat")
    assert lab.finish().stats["verdict"] == "converged"
    found, exact = means(lab)
    assert found == pytest.approx(exact, rel=0.2) and 500 < exact < 5000
    chains = xarray.open_datatree(lab.download("Chains for ArviZ"), engine="h5netcdf")
    assert chains["posterior"]["level_variance"].sizes["chain"] == 4


@pytest.mark.parametrize(
    ("link", "kept"),
    [
        ("networks?nodes=12&pi=0.9", "nodes=12"),
        ("boson?true_count=10&true_alpha=2", "true_count=10"),
    ],
)
def test_a_lab_hands_over_its_data(open_lab, link, kept):
    lab = open_lab(link).ready()
    lab.press("Infer the parameters")
    expect(lab.player).to_contain_text("R-hat")
    assert kept in lab.page.url and not lab.page.get_by_test_id("stAlert").count()


def test_a_stuck_chain_says_so_and_the_tuner_mends_it(open_lab):
    lab = open_lab("particle_mcmc?n=1&steps=50").ready()
    lab.player.get_by_label("Speed").select_option("4")
    expect(lab.player).to_contain_text("These draws are not a posterior")
    with lab.new_run():
        lab.view("Tuner")
    recommended = lab.finish().stats["recommended N"]
    with lab.new_run():
        lab.press("Run the chains with the recommended N")
    assert (lab.finish().stats["particles"], lab.stats["verdict"]) == (recommended, "converged")


def test_the_comparisons(open_lab):
    lab = open_lab("particle_mcmc?view=ancestors&draws=500&steps=50").finish()
    without, kept = map(int, re.findall(r"(\d+)%", lab.caption))
    assert without < 10 < kept
    with lab.new_run():
        lab.view("Bernstein-von Mises")
    assert lab.finish().number("distance") < 0.05
