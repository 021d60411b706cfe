"""Every lab in Chromium: its first picture, slider to frame, and frames a second."""

import tempfile
from statistics import median
from time import perf_counter

from driving import Lab, chromium, expect, serving

from benchmarks.harness import PAGES, report, timed

LARGE = [
    "importance?n=100000",
    "filters?n=20000&steps=1000",
    "forgetting?steps=500",
    "collapse?n=50000",
    "cures?watch_sites=1000",
    "tempering?n=10000",
    "permanents?size=60&n=2000",
    "alpha_permanents?matrix_source=k100",
    "boson?true_count=300",
    "networks?nodes=200",
    "particle_mcmc?steps=1000",
]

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

# Plays for three seconds at a speed that asks for 30 frames a second, and counts those drawn.
COUNT_FRAMES = """async player => {
    const started = performance.now();
    let [last, drawn, blank] = [null, 0, 0];
    const restart = player.querySelector('[aria-label=Restart]');
    const speed = player.querySelector('[aria-label=Speed]');
    speed.add(new Option('', 30 / player.dataset.rate, true, true), 0);
    restart.click();
    while (performance.now() - started < 3000) {
        await new Promise(requestAnimationFrame);
        drawn += player.dataset.frame !== last;
        last = player.dataset.frame;
        blank += !!player.querySelector(".smc-plot:not(:has(.main-svg))");
        if ([player.dataset.finished, player.dataset.held].includes('true')) restart.click();
    }
    speed.remove(0);
    speed.value = 1;
    return [1000 * drawn / (performance.now() - started), blank];
}"""


def slider_to_frame(lab):
    """Of the sidebar's first slider, unfolded if need be, while the last run is still playing."""
    sidebar = lab.page.get_by_test_id("stSidebar")
    sliders = sidebar.get_by_role("slider")
    if not sliders.count():
        sidebar.locator("summary").first.click()
    times = []
    for key in ["ArrowLeft", "ArrowRight"] * 3:
        lab.page.wait_for_timeout(500)
        lab.page.evaluate(WATCH_SLIDER)
        sliders.first.press(key)
        times.append(lab.page.evaluate("window.answered"))
    return median(times)


def playback(lab):
    """Frames a second and blank frames, for a picture that plays."""
    if not lab.player.get_by_label("Speed").is_visible():
        return None, 0
    return lab.player.evaluate(COUNT_FRAMES)


def visit(links, judged):
    with chromium() as browser, serving() as address:
        Lab(browser, address).open("").ready().close()  # Chromium keeps code after two visits
        for link in links:
            Lab(browser, address).open(link).ready().close()  # loads this lab's kernels
            stranger, lab = Lab(browser, address, fresh=True), Lab(browser, address)
            uncached = timed(lambda lab=stranger, link=link: lab.open(link).ready())[0]
            stranger.close()
            first = timed(lambda lab=lab, link=link: lab.open(link).ready())[0]
            (rate, blank), answer = playback(lab), slider_to_frame(lab)
            played = f"{rate:.0f} frames a second, {blank} blank" if rate else "a still picture"
            met = first <= 1.5 and answer <= 300 and (rate or 15) >= 15 and not blank
            report(
                met if judged else None,
                f"{link or 'home'}: first picture {first:.2f} s ({uncached:.2f} s with an empty "
                f"browser cache), slider {answer:.0f} ms, {played}",
            )
            lab.close()


def warm(shared):
    """A new session on a running server. The targets are 1.5 s, 300 ms and 15 frames a second."""
    visit(["", *PAGES], judged=True)


def large(shared):
    """The same with large settings, which have no target."""
    visit(LARGE, judged=False)


def from_command(browser, link, **variables):
    """Seconds from the command to the page's title, and to its first picture."""
    started = perf_counter()
    with serving(**variables) as address:
        lab = Lab(browser, address, fresh=True).open(link)
        lab.page.locator("h1").wait_for()
        page = perf_counter() - started
        lab.ready()
        picture = perf_counter() - started
        lab.close()
    return page, picture


def starts(shared):
    """From the command: the first start, with an empty kernel cache, and a later one."""
    with chromium() as browser:
        for link in ["", *PAGES]:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
                page, first = from_command(
                    browser, link, NUMBA_CACHE_DIR=empty, SMC_LAB_WARM_UP="1"
                )
            later = from_command(browser, link)[1]
            report(
                page <= 5 and first <= 15 and later <= 5,
                f"{link or 'home'}: first start, page {page:.1f} s and picture {first:.1f} s "
                f"(targets 5 and 15); later, picture {later:.1f} s (target 5)",
            )


def uploads(shared):
    """Published files through the browser, from the upload to the run's last frame."""
    nile = "level_variance=1469.1&noise_variance=15099&start_mean=1000&start_variance=100000"
    with chromium() as browser, serving() as address:
        for link, name, stat, right in (
            (
                "permanents?matrix_source=own",
                "matrices/will57.mtx",
                "exact permanent",
                f"{1070536592880585216:,}",
            ),
            (f"filters?data=own&{nile}", "series/Nile.csv", "exact", "−639.301"),
            ("boson?points_source=own", "points/redwood.csv", "points", "62"),
            (
                "networks?graph_source=own&view=ages",
                "graphs/out.moreno_propro_propro.txt",
                "core",
                "434",
            ),
        ):
            lab = Lab(browser, address).open(link).ready()
            started = perf_counter()
            lab.upload(shared / "samples" / name)
            expect(lab.page.get_by_test_id("stSidebar")).to_contain_text("Read ")
            while lab.finish().stats.get(stat) != right and perf_counter() - started < 60:
                lab.page.wait_for_timeout(50)
            seconds = perf_counter() - started
            report(lab.stats.get(stat) == right, f"{name}, {seconds:.1f} s: {lab.stats}")
            lab.close()


PARTS = [warm, large, starts, uploads]
