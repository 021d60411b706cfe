"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
from pathlib import Path

import pytest
from page_runs import outcomes

import smc_core
from smc_core.ui.layout import LABS
from smc_core.ui.lessons.catalogue import parse

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
EXAMPLES = {
    name: "\n".join(blocks)
    for name, path in PAGES.items()
    if (blocks := re.findall(r"^```python\n(.*?)^```", path.read_text("utf-8"), re.M | re.S))
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "example.py").write_text(EXAMPLES[name], "utf-8")
    assert runpy.run_path("example.py")


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_files(name):
    targets = re.findall(
        r"\]\((?!http)([\w./-]+\.\w+)(?:#[\w-]+)?\)", PAGES[name].read_text("utf-8")
    )
    assert not [target for target in targets if not (PAGES[name].parent / target).exists()]


def test_the_api_page_lists_every_public_name():
    text = PAGES["api.md"].read_text("utf-8")
    assert not [name for name in smc_core.__all__ if f"`{name}`" not in text]


def test_the_example_lesson_holds():
    text = re.search(r"```toml\n(.*?)```", PAGES["teaching.md"].read_text("utf-8"), re.S)[1]
    lesson = parse("example", text, tuple(LABS))
    assert lesson.claims[0].holds(outcomes(lesson, 0))
