"""Every lab in Chromium: its first picture, slider to frame, and frames a second.

python benchmarks/labs.py [LINK ...] [--shared SHARED] [--cold]

SHARED adds uploads of its sample files. --cold times a first start, with an empty kernel cache.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import harness
from driving import Lab, chromium, expect, serving

PAGES = sorted(path.stem for path in (harness.ROOT / "pages").glob("*.py"))

# From the release of the key to the paint after the new run's first frame.
WATCH_SLIDER = """() => {
    const data = document.querySelector('.smc-player').dataset, before = data.run;
    let pressed;
    addEventListener('keydown', event => pressed = event.timeStamp, {once: true, capture: true});
    window.answered = new Promise(function check(done) {
        const shown = data.run !== before && data.frame >= 0;
        requestAnimationFrame(() => shown ? done(performance.now() - pressed) : check(done));
    });
}"""

# Plays at top speed for three seconds, starting again at the end, and counts the frames drawn.
COUNT_FRAMES = """async player => {
    const started = performance.now();
    let [last, drawn, blank] = [null, 0, 0];
    const restart = player.querySelector('[aria-label=Restart]');
    restart.click();
    while (performance.now() - started < 3000) {
        await new Promise(requestAnimationFrame);
        drawn += player.dataset.frame !== last;
        last = player.dataset.frame;
        blank += !!player.querySelector(".smc-plot:not(:has(.main-svg))");
        if (player.dataset.finished === 'true') restart.click();
    }
    return [1000 * drawn / (performance.now() - started), blank];
}"""


def slider_to_frame(lab):
    sliders = lab.page.get_by_test_id("stSidebar").get_by_role("slider")
    times = []
    for key in ["ArrowLeft", "ArrowRight"] * 3 if sliders.count() else []:
        lab.page.wait_for_timeout(500)
        lab.page.evaluate(WATCH_SLIDER)
        sliders.first.press(key)
        times.append(lab.page.evaluate("window.answered"))
    return f"{median(times):.0f} ms" if times else "–"


def playback(lab):
    speed = lab.player.get_by_label("Speed")
    if not speed.is_visible():
        return "–"
    speed.select_option(index=speed.locator("option").count() - 1)
    rate, blank = lab.player.evaluate(COUNT_FRAMES)
    return f"{rate:.0f} a second, {blank} blank"


def warm(browser, links):
    print("| link | first picture | slider to frame | playback |\n|---|---|---|---|")
    with serving() as address:
        for link in links:
            Lab(browser, address).open(link).ready().close()  # loads this lab's kernels
            lab = Lab(browser, address)
            first = harness.timed(lambda lab=lab, link=link: lab.open(link).ready())[0]
            print(
                f"| {link} | {first:.2f} s | {slider_to_frame(lab)} | {playback(lab)} |", flush=True
            )
            lab.close()


def from_command(browser, link, **variables):
    """Seconds from the command to the page's title, and to its first picture."""
    started = perf_counter()
    with serving(**variables) as address:
        lab = Lab(browser, address).open(link)
        lab.page.locator("h1").wait_for()
        page = perf_counter() - started
        lab.ready().close()
        return f"page {page:.1f} s, first picture {perf_counter() - started:.1f} s"


def uploads(browser, shared):
    nile = "level_variance=1469.1&noise_variance=15099&start_mean=1000&start_variance=100000"
    with serving() as address:
        for link, name, stat, right in (
            (
                "permanents?matrix_source=own",
                "matrices/will57.mtx",
                "exact permanent",
                f"{1070536592880585216:,}",
            ),
            (f"filters?data=own&n=20000&{nile}", "series/Nile.csv", "exact", "−639.301"),
        ):
            lab = Lab(browser, address).open(link).ready()
            lab.upload(shared / "samples" / name)
            expect(lab.page.get_by_test_id("stSidebar")).to_contain_text("Read ")
            lab.page.wait_for_timeout(3000)
            print("ok " if lab.finish().stats[stat] == right else "BAD", name, lab.stats)
            lab.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("links", nargs="*", default=PAGES)
    parser.add_argument("--shared", type=Path)
    parser.add_argument("--cold", action="store_true")
    arguments = parser.parse_args()
    with chromium() as browser:
        if arguments.cold:
            for link in ["", *arguments.links]:
                with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
                    times = from_command(browser, link, NUMBA_CACHE_DIR=empty, SMC_LAB_WARM_UP="1")
                print(f"first start, {link or 'home'}: {times}", flush=True)
        else:
            warm(browser, arguments.links)
            print("later starts, home:", from_command(browser, ""))
        if arguments.shared:
            uploads(browser, arguments.shared)
