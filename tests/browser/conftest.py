"""One server and one Chromium for all the browser tests."""

import os

import pytest
from driving import Lab, chromium, find_chromium, serving


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        if os.environ.get("CI"):
            pytest.fail("CI must run the browser tests, but there is no Chromium on the PATH.")
        pytest.skip("No Chromium or Chrome on the PATH, and SMC_LAB_BROWSER names none.")
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def server(browser):
    with serving() as address:
        yield address


@pytest.fixture(scope="session")
def used_browser(browser):
    """Its cached scripts save a second on every visit."""
    return browser.new_context()


@pytest.fixture
def open_lab(browser, used_browser, server):
    """open_lab("filters?n=37") is a new session. No visit may leave an error or the machine."""
    visits = []

    def visit(path, fresh=False, **options):
        visits.append(Lab(browser if fresh else used_browser, server, **options))
        return visits[-1].open(path)

    yield visit
    faults = [fault for lab in visits for fault in lab.close()]
    assert not faults
