import pytest
from playwright.sync_api import expect

import smc_core as smc


@pytest.mark.parametrize(
    "link",
    [
        "model=volatility",
        "model=categorical&method=optimal",
        "model=poisson",
        "model=change",
        "data=nile",
    ],
)
def test_each_model_lands_near_its_exact_answer(open_lab, link):
    lab = open_lab(f"filters?n=20000&{link}").finish()
    assert lab.number("log likelihood") == pytest.approx(lab.number("exact"), abs=0.5)


def test_the_dpf_is_exact_when_everything_fits(open_lab):
    lab = open_lab("filters?model=change&method=dpf&n=100").finish()
    assert lab.stats["log likelihood"] == lab.stats["exact"]
    assert "exact" in lab.caption


def test_an_uploaded_series_with_a_gap(open_lab, tmp_path):
    path = tmp_path / "river.csv"
    path.write_text("year;flow\n2001;3,5\n2002;NA\n2003;4,25\n2004;6\n")
    exact = smc.exact_filter(smc.LocalLevel(1, 2, 3, 4), [3.5, float("nan"), 4.25, 6]).log_evidence
    lab = open_lab(
        "filters?data=own&level_variance=1&noise_variance=2&start_mean=3&start_variance=4"
    )
    with lab.new_run():
        lab.upload(path)
    assert lab.finish().number("exact") == round(exact, 3)
    assert open_lab(lab.page.url).finish().stats == lab.stats

    lab.type("Or paste it", "no numbers here")
    expect(lab.page.get_by_test_id("stAlertContentError")).to_be_visible()
    assert lab.number("exact") == round(exact, 3)


def test_data_that_the_model_cannot_emit_gets_a_message(open_lab):
    lab = open_lab("filters?model=categorical&data=nile")
    expect(lab.player).to_contain_text("observation 1 is 1120")
