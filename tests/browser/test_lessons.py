"""Lessons from cold links, and the home page that leads to them."""

import pytest
from page_runs import COURSE
from playwright.sync_api import expect

from smc_core.ui.layout import LABS


@pytest.mark.parametrize("name", COURSE.lessons)
def test_a_cold_link_opens_the_lesson_with_its_answer_hidden(open_lab, name):
    lesson = COURSE.lessons[name]
    lab = open_lab(f"{lesson.lab}?lesson={name}").ready()
    expect(lab.card.get_by_test_id("stBaseButton-secondary")).to_have_count(len(lesson.choices))
    assert "Make your prediction" in lab.caption and not lab.stats
    assert not lab.page.get_by_test_id("stAlert").count()


def test_the_home_page_leads_through_a_lesson_to_the_next(open_lab):
    lesson, lab = COURSE.lessons["resampling-rescues-sis"], open_lab("").ready()
    expect(lab.page.locator(".st-key-gallery img")).to_have_count(len(LABS))
    lab.page.get_by_role("link", name=lesson.title).click()
    expect(lab.card).to_contain_text("how many particles are they worth")
    expect(lab.page.locator(".st-key-card-top")).to_be_hidden()
    expect(lab.player).to_contain_text("Make your prediction")
    lab.take_lesson(lesson)
    expect(lab.card).to_contain_text("The answer: One or two")
    expect(lab.card).to_contain_text(lab.stats["ESS"])
    assert "pinned-ess" in lab.traces("ess")
    lab.press("Next lesson")
    expect(lab.card).to_contain_text(COURSE.lessons["one-ancestor"].title)


def test_a_phone_shows_the_card_above_the_lab(open_lab):
    lab = open_lab("resampling?lesson=resampling-is-noise", size=(390, 800))
    expect(lab.page.locator(".st-key-card-top")).to_be_in_viewport()
