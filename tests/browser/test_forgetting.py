from playwright.sync_api import expect


def test_opposite_starts_merge_until_the_matrix_is_edited(open_lab):
    lab = open_lab("forgetting?chain=restless").finish()
    assert lab.number("distance") < 1e-6
    assert 0 < lab.number("ρ(t)") <= lab.number("Γ(t)") <= lab.number("bound")
    assert "forgotten" in lab.caption

    with lab.new_run():
        lab.type("Transition matrix", "0 1\n1 0")
    assert lab.finish().number("distance") == lab.number("Γ(t)") == 1
    assert "does not forget" in lab.caption

    lab.type("Transition matrix", "0.5 0.4\n0 1")
    expect(lab.page.get_by_test_id("stAlertContentError")).to_contain_text("Row 1")


def test_the_error_stays_level_only_if_the_chain_forgets(open_lab):
    lab = open_lab("forgetting?view=long&repeats=30").finish()
    assert lab.number("error, last half") < 1.5 * lab.number("error, first 20 steps")
    assert 0.8 < lab.number("without resampling") / lab.number("one particle") < 1

    with lab.new_run():
        lab.choose("Chain", "Twins")
    assert lab.finish().number("error, last half") > 3 * lab.number("error, first 20 steps")
    assert "grows" in lab.caption
