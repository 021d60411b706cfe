"""Start the app and use it in Chromium, as the browser tests and benchmarks do."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[1]
PATIENCE_MS = 120_000  # a first visit may have to compile
expect.set_options(timeout=PATIENCE_MS)


def find_chromium():
    names = [os.environ.get("SMC_LAB_BROWSER", ""), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    """A browser with a profile on disk, and so a user's caches. A `fresh` visit has none."""
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as profile:
        browser = playwright.chromium.launch_persistent_context(
            profile, executable_path=find_chromium(), args=["--disable-gpu"]
        )
        yield browser
        browser.close()


@contextmanager
def serving(command=(sys.executable, "-m", "streamlit", "run", "app.py"), folder=ROOT, **variables):
    """Run the app on a free port, and give its address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    process = subprocess.Popen(
        [*command, "--server.port", str(port), "--server.headless", "true"],
        cwd=folder,
        env={**os.environ, "SMC_LAB_WARM_UP": "0", **variables},
        stdout=subprocess.DEVNULL,
    )
    try:
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not _listening(port):
            assert process.poll() is None and time.monotonic() < deadline, "the app did not start"
            time.sleep(0.05)
        yield f"http://localhost:{port}"
    finally:
        for member in [*psutil.Process(process.pid).children(recursive=True), process]:
            member.kill()
        process.wait()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Lab:
    """One visitor. Methods about the player mean the first one on the page."""

    def __init__(self, browser, address, size=(1280, 720), dark=False, fresh=False):
        self.address, self.faults = address, []
        self.page = (browser.browser if fresh else browser).new_page()
        self.page.set_viewport_size({"width": size[0], "height": size[1]})
        self.page.emulate_media(color_scheme="dark" if dark else "light")
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("request", self._check_local)
        self.player = self.page.locator(".smc-player").first

    def _check_local(self, request):
        if request.url.startswith("http") and not request.url.startswith(self.address):
            self.faults.append(f"a request left the machine: {request.url}")

    def open(self, path):
        self.page.goto(path if path.startswith("http") else f"{self.address}/{path}")
        return self

    def close(self):
        self.faults += self.page.get_by_test_id("stException").all_inner_texts()
        self.page.close()
        return self.faults

    def _until(self, condition, argument=None):
        """Wait for a condition on the player's `data`, but fail at once on an error message."""
        outcome = self.page.wait_for_function(
            """argument => {
                const data = document.querySelector('.smc-player')?.dataset ?? {};
                const error = document.querySelector(
                    '.smc-status[data-kind=error]:not([hidden]), [data-testid=stException]');
                return (CONDITION) || error?.innerText;
            }""".replace("CONDITION", condition),
            arg=argument,
            polling=20,
        ).json_value()
        assert outcome is True, outcome
        return self

    def ready(self):
        return self._until("data.frame >= 0")

    @contextmanager
    def new_run(self):
        """Wait, after the block, for the first frame of the run that it starts."""
        before = self.ready().player.get_attribute("data-run")
        yield
        self._until("data.run !== argument && data.frame >= 0", before)

    def finish(self):
        """Go to the last frame or, in a run of unknown length, play on until it ends or pauses."""
        scrubber, speed = (
            self.ready().player.get_by_label("Scrub"),
            self.player.get_by_label("Speed"),
        )
        if speed.is_visible() and self.player.get_attribute("data-endless") == "true":
            speed.select_option("4")
        elif speed.is_visible():
            scrubber.fill(scrubber.get_attribute("max"))
        return self._until("data.finished === 'true' || data.held === 'true'")

    @property
    def frame(self):
        return int(self.player.get_attribute("data-frame"))

    @property
    def caption(self):
        return self.player.locator(".smc-caption").inner_text()

    @property
    def stats(self):
        return self.player.evaluate(
            """player => Object.fromEntries([...player.querySelectorAll('.smc-stats div')]
                .map(stat => [stat.firstChild.textContent, stat.lastChild.textContent]))"""
        )

    def number(self, label):
        """The number that a stat begins with."""
        return float(self.stats[label].split()[0].replace(",", "").replace("−", "-").rstrip("%"))

    def plot(self, panel):
        return self.page.locator(f"[data-panel={panel}] .smc-plot")

    def traces(self, panel):
        self.plot(panel).scroll_into_view_if_needed()
        return self.plot(panel).evaluate(
            """async plot => {
                await new Promise(done => setTimeout(() => requestAnimationFrame(done), 100));
                return Object.fromEntries(plot.data.map(({uid, x, y, z}) => [uid, {x, y, z}]));
            }"""
        )

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def view(self, name):
        self.page.get_by_test_id("stButtonGroup").get_by_text(name, exact=True).click()

    def unfold(self, title):
        self.page.locator("summary", has_text=title).click()

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).click()
        self.page.get_by_role("option", name=option).first.click()

    def nudge(self, label, key="ArrowRight"):
        self.page.get_by_role("slider", name=label).press(key)

    def type(self, label, text):
        box = self.page.get_by_label(label, exact=True)
        box.fill(str(text))
        box.blur()

    def drag(self, handle, right=0, down=0):
        """Drag a part of an SVG editor by some pixels."""
        box = self.page.locator(f"[data-handle='{handle}']").bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + right, y + down, steps=3)
        self.page.mouse.up()

    @property
    def card(self):
        return self.page.locator(".st-key-card-side:visible, .st-key-card-top:visible").last

    def take_lesson(self, lesson):
        """Predict the first choice, and watch each run to its end."""
        button = self.card.get_by_test_id("stBaseButton-secondary").first
        for _ in lesson.runs:
            with self.new_run():
                button.click()
            self.finish()
            button = self.card.get_by_role("button", name="Next run")
        expect(self.card).to_contain_text("Try this.")
        return self

    def upload(self, path):
        self.page.locator("input[type=file]").first.set_input_files(path)

    def download(self, button):
        with self.page.expect_download() as download:
            self.press(button)
        return Path(download.value.path())

    def share(self):
        self.page.get_by_role("button", name="Share").click()
        return self.page.get_by_test_id("stPopoverBody")

    def go_to(self, title):
        self.page.get_by_role("button", name="All labs").click()
        self.page.get_by_test_id("stPopoverBody").get_by_role("link", name=title).first.click()
        expect(self.page.locator("h1")).to_have_text("SMC Lab" if title == "Home" else title)
