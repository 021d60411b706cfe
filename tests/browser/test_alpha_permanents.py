import math

import numpy as np
import pytest

import smc_core as smc
from smc_core.models.permanent import generators


def test_the_slider_passes_through_the_determinant_and_the_permanent(open_lab):
    lab = open_lab("alpha_permanents?matrix_source=derangements&size=6&alpha=-1.05")
    with lab.new_run():
        lab.nudge("α")
    assert lab.stats["exact value"] == "-5"
    assert "determinant" in lab.caption

    lab.open(
        "alpha_permanents?matrix_source=derangements&size=6&alpha=1&method=smc&n=5000"
    ).finish()
    assert lab.stats["exact value"] == "265"
    assert lab.number("this run") == pytest.approx(265, rel=0.1)
    drawn = lab.traces("particle")
    assert not drawn["open"]["x"]
    assert len(drawn["arrows"]["x"]) == 6


def test_the_tridiagonal_preset_is_exact(open_lab):
    lab = open_lab("alpha_permanents?matrix_source=tridiagonal&n=2000").finish()
    assert lab.stats["exact value"] == "1.910869041e-16"
    assert lab.number("log value") == pytest.approx(lab.number("exact"), abs=0.1)


def test_a_kernel_from_pasted_points(open_lab):
    lab = open_lab("alpha_permanents?matrix_source=points&scale=1&alpha=2")
    with lab.new_run():
        lab.type("Or paste it", "x y\n0 0\n1 0\n0 1")
    truth = smc.permanent(generators.gaussian_kernel([[0, 0], [1, 0], [0, 1]]), 2)
    assert lab.stats["exact value"] == truth.digits()


def test_one_click_compares_the_methods(open_lab):
    lab = open_lab("alpha_permanents?matrix_source=banded&size=12&width=11&repeats=10")
    with lab.new_run():
        lab.view("Compare methods")
    truth = math.lgamma(12.5) - math.lgamma(0.5)
    assert lab.finish().number("guided") == pytest.approx(truth, abs=0.05)
    assert lab.number("Kou-McCullagh") == pytest.approx(truth, abs=0.1)
    assert np.greater(lab.traces("n-time")["dpf"]["y"], 0).sum() == 5
    assert lab.traces("threshold-estimate")["smc"]["x"] == [0, 0.25, 0.5, 0.75, 1]
