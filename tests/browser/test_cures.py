from playwright.sync_api import expect


def ratios(lab):
    return {label.split(",")[0]: float(text.split("×")[0]) for label, text in lab.stats.items()}


def test_the_cures_match_kalman_where_the_bootstrap_filter_has_collapsed(open_lab):
    lab = open_lab("cures?n=500&equal=0&steps=20").finish()
    found = ratios(lab)
    assert max(found["Tempering"], found["Block filter"]) < 1.25 < 3 < found["Bootstrap"]


def test_the_race_on_lorenz_96(open_lab):
    lab = open_lab("cures?view=race&model=lorenz&race_sites=64&steps=30").finish()
    errors = lab.traces("error")
    assert errors["bootstrap"]["x"] == [4, 8, 16, 32, 64]
    assert errors["bootstrap"]["y"][-1] > 3 * errors["block"]["y"][-1]
    assert "reference run" in lab.caption


def test_block_edges_show_only_when_sites_are_coupled(open_lab):
    lab = open_lab("cures?view=map&repeats=20&coupling=0.2").finish()
    assert lab.number("Block filter, edges") > 2 * lab.number("Block filter, inside")
    lab.unfold("The field")
    with lab.new_run():
        lab.nudge("Coupling", "Home")
    assert lab.finish().number("Block filter, edges") < 1.3 * lab.number("Block filter, inside")


def test_too_many_particles_are_refused_with_the_limit(open_lab):
    lab = open_lab("cures?watch_sites=1000&n=100000")
    expect(lab.page.get_by_test_id("stAlertContentError")).to_contain_text("limit of 1,024 MB")
