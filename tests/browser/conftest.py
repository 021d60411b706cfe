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


@pytest.fixture
def open_lab(browser, server):
    """open_lab("filters?n=37") is a new session. No visit may leave an error or the machine."""
    visits = []

    def visit(path, **options):
        visits.append(Lab(browser, server, **options))
        return visits[-1].open(path)

    yield visit
    faults = [fault for lab in visits for fault in lab.close()]
    assert not faults
