"""Photograph the labs for the home page's gallery and for the README: `python docs/pictures.py`."""

import io
import sys
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[1]
sys.path += [str(ROOT), str(ROOT / "tests")]

from driving import Lab, chromium, serving  # noqa: E402

# Each lab's settings, and the panel that stands for it.
GALLERY = {
    "importance": ("", "cloud"),
    "resampling": ("", "strip"),
    "filters": ("n=50&steps=30", "series"),
    "forgetting": ("view=long", "error"),
    "collapse": ("view=map", "map"),
    "cures": ("view=map", "left"),
    "tempering": ("view=inspect", "picture"),
    "permanents": ("", "matching"),
    "alpha_permanents": ("", "particle"),
    "boson": ("", "intensity"),
    "networks": ("view=ages", "graph"),
    "particle_mcmc": ("", "trace0"),
}


def photograph(part, **options):
    return Image.open(io.BytesIO(part.screenshot(**options)))


with chromium() as browser, serving() as address:
    lab = Lab(browser, address)
    lab.open("filters").finish().page.locator("h1").click()
    photograph(lab.page).save(ROOT / "assets/screenshot.webp", quality=90)
    for name, (query, panel) in GALLERY.items():
        plot = lab.open(f"{name}?{query}").finish().plot(panel)
        lab.page.wait_for_timeout(500)
        picture = photograph(plot.locator(".main-svg").first)
        picture.thumbnail((530, 260))
        picture.save(ROOT / "assets/gallery" / f"{name}.webp", quality=85)
