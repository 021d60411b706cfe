import re

from playwright.sync_api import expect


def test_dragged_weights_survive_in_the_link(open_lab):
    lab = open_lab("resampling?weights=1+1+1+1&children=4").finish()
    assert lab.stats["systematic"] == "0.00" and 2.8 < lab.number("multinomial") < 3.2
    with lab.new_run():
        lab.drag("border 1", right=400)
    expect(lab.page).to_have_url(re.compile(r"weights=50(\+|%20)0(\+|%20)25(\+|%20)25"))
    with lab.new_run():
        lab.drag("bar D", down=-50)
    assert "D is owed 2.40" in lab.finish().caption
    assert open_lab(lab.page.url).finish().stats == lab.stats


def test_rounds_and_steps(open_lab):
    lab = open_lab("resampling?view=rounds&rounds=200").finish()
    assert lab.stats["multinomial"] == "1 colour"
    with lab.new_run():
        lab.view("Step by step")
    lab.player.get_by_label("Scrub").fill("0")
    for phase in ("Resample.", "Move.", "Weight."):
        lab.press("Step forward")
        expect(lab.player.locator(".smc-caption")).to_contain_text(phase)
    lab.type("Weights", "1 -1")
    expect(lab.page.get_by_role("alert")).to_contain_text("none below zero")
