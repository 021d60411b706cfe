"""The player, the settings and the inspector, through the Particle filters lab."""

import numpy as np
from playwright.sync_api import expect

import smc_core as smc


def at_frame(lab, index):
    expect(lab.player).to_have_attribute("data-frame", str(index))


def test_step_scrub_and_restart(open_lab):
    lab = open_lab("filters").ready()
    lab.player.get_by_label("Scrub").fill("40")
    at_frame(lab, 40)
    at_forty = lab.stats
    lab.press("Step forward")
    at_frame(lab, 41)
    assert lab.stats != at_forty
    lab.page.keyboard.press("ArrowLeft")
    at_frame(lab, 40)
    assert lab.stats == at_forty
    assert lab.traces("ess")["ess"]["x"] == list(range(1, 42))
    lab.player.get_by_label("Speed").select_option("0.1")
    lab.press("Restart")
    lab.press("Pause")
    assert lab.frame < 40


def test_the_app_and_a_script_agree_and_a_new_seed_differs(open_lab):
    model = smc.LocalLevel(1, 4, 0, 10)
    y = model.simulate(100, seed=1)[1]
    lab = open_lab("filters?n=37&seed=7").finish()
    assert np.allclose(
        lab.traces("ess")["ess"]["y"],
        smc.particle_filter(model, y, n_particles=37, seed=7).ess / 37,
    )
    with lab.new_run():
        lab.press("New seed")
    expected = smc.particle_filter(model, y, n_particles=37, seed=8).log_evidence
    assert lab.finish().number("log likelihood") == round(expected, 3)
    assert "seed=8" in lab.page.url


def test_settings_survive_a_change_of_page_and_a_fresh_visit(open_lab):
    lab = open_lab("filters?n=37").ready()
    with lab.new_run():
        lab.choose("Method", "Optimal proposal")
    lab.go_to("Home")
    lab.go_to("Particle filters")
    lab.page.wait_for_url("**/filters?*n=37*")
    stats = lab.finish().stats
    assert stats["ESS"].endswith("of 37") and "method=optimal" in lab.page.url
    assert open_lab(lab.page.url).finish().stats == stats


def test_a_link_passes_the_widgets_checks(open_lab):
    lab = open_lab("filters?n=99999999999&threshold=nan&model=**x**").ready()
    assert lab.stats["ESS"].endswith("of 200")
    expect(lab.page.get_by_test_id("stSidebar")).to_contain_text("cannot be “**x**”")


def test_pin_lays_the_next_run_over_this_one(open_lab):
    lab = open_lab("filters").finish()
    first = lab.traces("estimate")["estimate"]["y"]
    lab.press("Pin")
    with lab.new_run():
        lab.nudge("Particles")
    traces = lab.finish().traces("estimate")
    assert traces["pinned-estimate"]["y"] == first != traces["estimate"]["y"]


def test_zoom_and_hover_survive_playback_and_timelines_zoom_together(open_lab):
    lab = open_lab("filters").ready()
    lab.player.get_by_label("Scrub").fill("5")
    at_frame(lab, 5)
    box, mouse = lab.plot("series").bounding_box(), lab.page.mouse
    mouse.move(box["x"] + 150, box["y"] + 100)
    mouse.down()
    mouse.move(box["x"] + 400, box["y"] + 101, steps=5)
    mouse.up()
    x_range = "plot => plot.layout.xaxis.range"
    lab.page.wait_for_function(
        "document.querySelector('[data-panel=ess] .smc-plot').layout.xaxis.range[0] > 5"
    )
    zoomed = lab.plot("series").evaluate(x_range)
    lab.press("Play")
    lab.plot("series").locator(".trace").nth(1).locator(".point").nth(40).hover(force=True)
    label = lab.plot("series").locator(".hovertext")
    expect(label).to_be_visible()
    at_frame(lab, 99)
    assert label.is_visible()
    assert lab.plot("series").evaluate(x_range) == zoomed == lab.plot("ess").evaluate(x_range)


def test_long_work_shows_progress_and_can_be_cancelled(open_lab):
    lab = open_lab("filters?view=repeat&n=100000&steps=100000&repeats=10000")
    expect(lab.player.locator("progress")).to_be_visible()
    lab.press("Cancel")
    expect(lab.player.get_by_role("button", name="Resume")).to_be_visible()
    lab.open("filters?view=repeat").finish()
    assert abs(lab.number("mean Ẑ / Z") - 1) < 0.3


def test_a_change_that_coincides_with_a_request_for_frames_is_not_lost(open_lab):
    lab = open_lab("filters?steps=2000").ready()
    lab.press("Pause")
    with lab.new_run():
        lab.page.evaluate(
            """async () => {
                await new Promise(done => setTimeout(done, 500));
                const scrubber = document.querySelector('[aria-label=Scrub]');
                scrubber.value = scrubber.max;
                scrubber.dispatchEvent(new Event('input'));
                const repeat = [...document.querySelectorAll('button')]
                    .find(button => button.innerText === 'Repeat');
                requestAnimationFrame(() => repeat.click());
            }"""
        )
    assert "relative variance" in lab.stats


def test_a_second_visit_takes_plotly_from_the_cache(open_lab):
    open_lab("resampling").ready()
    fetched = "performance.getEntriesByType('resource').find(r => /plotly.min/.test(r.name))"
    assert open_lab("resampling").ready().page.evaluate(f"{fetched}.transferSize") == 0
