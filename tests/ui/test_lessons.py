"""Every lesson's claims over many seeds, and what a lecturer's mistakes get in reply."""

import os
import re

import pytest
from page_runs import COURSE, outcomes

from smc_core import InputError
from smc_core.ui.layout import LABS
from smc_core.ui.lessons.catalogue import catalogue
from smc_core.ui.lessons.quoting import Claim, filled

GOOD = """
title = "Mine"
lab = "filters"
question = "How many?"
choices = ["Few", "Many"]
answer = 1
explanation = "It was {{ESS}}."
try = "More."
"""
RUN = '[[runs]]\nname = "a"\nlabel = "A"\n'


def test_every_lesson_file_can_be_used():
    assert COURSE.lessons and not COURSE.faults


@pytest.mark.parametrize("name", COURSE.lessons)
def test_the_claims_hold_for_every_seed(name):
    lesson, broken = COURSE.lessons[name], []
    assert lesson.claims
    texts = [lesson.explanation, lesson.exercise, *(run.note for run in lesson.runs)]
    for seed in range(lesson.seeds * int(os.environ.get("SMC_LAB_MORE_SEEDS", 1))):
        stats = outcomes(lesson, seed)
        assert "{{" not in filled(" ".join(texts), stats)
        broken += [(seed, filled(c.text, stats)) for c in lesson.claims if not c.holds(stats)]
    assert not broken


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("1200 < {{ESS}} < 1300", True),
        ("1200 < {{ESS}} < 1230", False),
        ("{{mean at d = 10}} = -0.5", True),
        ("-2 * {{mean at d = 10}} + 39 = {{share}}", True),
        ("{{tiny}} < 1e-4", True),
        ("{{dead}} < -1e300", True),
        ("{{Block}} > 1e21", True),
        ("{{k}} < 1", False),
        ("{{k}} > 1", False),
    ],
)
def test_claims_read_numbers_as_they_are_shown(text, holds):
    stats = {"ESS": "1,234.5 of 2,000", "mean at d = 10": "−0.5 ± 0.1", "share": "40%"}
    stats |= {"tiny": "3.1e−05", "dead": "−∞", "Block, N = 7": "about 10^21.5", "k": "none"}
    assert Claim(text).holds({"": stats}) is holds


def test_an_unknown_stat_lists_those_there_are():
    with pytest.raises(InputError, match=r"“EES”.*“ESS”"):
        filled("{{EES}}", {"": {"ESS": "1"}})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title = ", "line 1|end of document"),
        ("\udcff", "utf-8"),
        (GOOD.replace("question", "qestion"), "“qestion” means nothing"),
        (GOOD.replace('try = "More."', ""), "“try” is missing"),
        (GOOD.replace("filters", "../app"), "no lab"),
        (GOOD.replace("answer = 1", "answer = 3"), "answer's place"),
        (GOOD.replace("answer = 1", 'answer = "Few"'), "a whole number"),
        (GOOD.replace('"Few"', "1"), "must be text"),
        (GOOD.replace("{{ESS}}", "{{b: ESS}}"), "the run “b”"),
        (GOOD.replace("How many?", "{{ESS}}?"), "ended by then: none"),
        (GOOD + RUN, "no named run"),
        (GOOD + RUN + RUN, "name of its own"),
        (GOOD + 'claims = ["{{ESS}}"]', "must compare"),
        (GOOD + 'claims = ["{{ESS}} < len(x)"]', "should be like"),
    ],
)
def test_a_broken_file_is_named_and_spares_the_others(text, message, tmp_path, monkeypatch):
    (tmp_path / "015-broken.toml").write_bytes(text.encode(errors="surrogateescape"))
    (tmp_path / "000-mine.toml").write_text(GOOD, "utf-8-sig")
    monkeypatch.setenv("SMC_LAB_LESSONS", str(tmp_path))
    course = catalogue(LABS)
    assert list(course.lessons) == ["mine", *COURSE.lessons]
    assert re.search(rf"015-broken\.toml.*({message})", course.faults["broken"])
