import numpy as np
import pytest
from playwright.sync_api import expect

from smc_core.models.collapse import diagnose


def test_one_particle_swallows_the_weight_and_one_click_gives_bickels_figure(open_lab):
    lab = open_lab("collapse?n=500").finish()
    drawn = lab.traces("top")["draw"]
    assert drawn["x"][-1] == lab.number("dimension") == 1_000_000
    assert drawn["y"][0] < 0.1 < 0.9 < np.median(drawn["y"][-10:])

    with lab.new_run():
        lab.view("Why")
    nearest = lab.traces("nearest")
    assert nearest["first"]["x"][0] < min(nearest["rest"]["x"])
    assert nearest["first"]["y"][0] == pytest.approx(drawn["y"][drawn["x"].index(100)])
    with lab.new_run():
        lab.nudge("Dimension d")
    assert lab.number("dimension") == 200

    with lab.new_run():
        lab.view("Bickel's figure")
    for dimension, mean in [(10, 0.1975), (30, 0.6012), (100, 0.8213)]:
        assert lab.number(f"mean at d = {dimension}") == pytest.approx(mean, abs=0.03)


def test_the_phase_map_has_both_regimes_and_the_cost_is_labelled(open_lab):
    lab = open_lab("collapse?view=map&repeats=20").finish()
    cells = np.array(lab.traces("map")["cells"]["z"])
    assert cells.shape == (20, 20)
    assert cells[-1, 0] < 0.01 < 0.8 < cells[0, -1]
    assert {"bickel", "refined"} < set(lab.traces("rate"))

    with lab.new_run():
        lab.view("Error and cost")
    errors, needed = lab.finish().traces("error")["estimate"]["y"], lab.traces("needed")
    assert errors[0] < 0.55 < 1.9 < errors[-1]
    assert max(needed["measured"]["y"]) < 6 < 19 < max(needed["extrapolated"]["y"])


def test_collapse_follows_the_effective_dimension(open_lab):
    lab = open_lab("collapse?view=spectrum&shape=few&largest=1&faint=1e-06&k=3&space=200").finish()
    assert lab.number("effective dimension 2τ²/5") == 10
    with lab.new_run():
        lab.view("Curved surface")
    assert lab.finish().number("mean largest weight") < 0.1 < lab.number("prototype in d = 200")


def test_an_uploaded_ensemble(open_lab, tmp_path):
    members = np.random.default_rng(0).normal(280, 2, (20, 300))
    header = ",".join(f"site{number}" for number in range(300))
    np.savetxt(tmp_path / "members.csv", members, delimiter=",", header=header, comments="")
    lab = open_lab("collapse?view=ensemble&noise=2")
    with lab.new_run():
        lab.upload(tmp_path / "members.csv")
    assert lab.stats["members × variables"] == "20 × 300"
    assert lab.number("τ²") == round(diagnose(members, 2).tau_squared)
    assert "extrapolated" in lab.stats["particles needed"]

    lab.type("Or paste it", "1.5 2.5 3.5\n4.5 5.5 6.5")
    expect(lab.player).to_contain_text("at least 5 members")
