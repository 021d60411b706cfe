import pytest
from playwright.sync_api import expect

DERANGEMENTS = "permanents?matrix_source=derangements&size=8"


def test_one_switch_shows_the_bias_of_adapting_on_the_fly(open_lab):
    lab = open_lab(f"{DERANGEMENTS}&method=adaptive").finish()
    assert lab.number("this run") == pytest.approx(14833, rel=0.25)
    assert lab.number("hole weights off by") < 20
    assert len(lab.traces("matching")["holes"]["x"]) in (0, 2)
    with lab.new_run():
        lab.page.get_by_text("Adapt on the fly (biased)").click()
    assert lab.number("this run") < 14833 / 4 and "biased" in lab.caption


def test_the_accelerating_schedule_can_be_redrawn(open_lab):
    lab = open_lab(f"{DERANGEMENTS}&method=annealing&n=300").ready()
    before, length = lab.stats["this run"], len(lab.traces("schedule")["cube_root_of_beta"]["y"])
    with lab.new_run():
        lab.drag("Schedule point 3", 0, -25)
    assert lab.stats["this run"] != before and "schedule=drawn" in lab.page.url
    assert len(lab.traces("schedule")["cube_root_of_beta"]["y"]) == length
    assert lab.number("this run") == pytest.approx(14833, rel=0.25)


def test_a_matrix_that_is_not_zero_one_is_refused(open_lab):
    lab = open_lab("permanents?matrix_source=k100&method=adaptive")
    expect(lab.page.get_by_test_id("stAlert")).to_contain_text('Method "guided" takes this matrix')


def test_the_studies(open_lab):
    lab = open_lab("permanents?view=compare&repeats=10").finish()
    assert all(min(curve["y"]) > 1e-9 for curve in lab.traces("toy").values())
    large = lab.traces("large")
    assert large["guided"]["y"][1] < large["adaptive"]["y"][2]  # both at N = 1,000
    with lab.new_run():
        lab.view("Bias")
    means = lab.finish().traces("bias_size")
    assert means["frozen"]["y"] == pytest.approx([1] * 6, abs=0.06)
    assert means["fly"]["y"][-1] < 0.3 < means["fly"]["y"][0]
