"""The page that ends docs/adding-a-model.md works as printed."""

import math
import re
import sys

import pytest
from driving import ROOT, Lab, serving


def test_the_page_counts_walks(browser, tmp_path):
    text = (ROOT / "docs" / "adding-a-model.md").read_text("utf-8")
    script = tmp_path / "walks.py"
    script.write_text(re.search(r'```python title="walks.py"\n(.*?)```', text, re.S)[1], "utf-8")
    with serving((sys.executable, "-m", "streamlit", "run", str(script))) as address:
        lab = Lab(browser, address).open("?n=50000").finish()
        assert lab.number("exact") == pytest.approx(math.log(44_100), abs=5e-4)
        assert lab.number("log count") == pytest.approx(math.log(44_100), abs=0.02)
        assert lab.traces("estimate")["estimate"]["y"][0] == pytest.approx(math.log(4), abs=1e-3)

        with lab.new_run():
            lab.page.get_by_text("DPF", exact=True).click()
        assert "44,100 particles, so the DPF is exact" in lab.finish().caption
        assert lab.stats["log count"] == lab.stats["exact"]
        assert "dpf=1" in lab.page.url
        assert not lab.close()
