"""The wheel holds the whole app, and starts it from any folder with safe defaults."""

import subprocess
import sys
import zipfile

import psutil
from driving import ROOT, Lab, serving
from playwright.sync_api import expect


def test_the_wheels_command_serves_this_machine_only(browser, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    entry_point = next(site.glob("*.dist-info/entry_points.txt")).read_text().split("smc-lab = ")[1]
    module, function = entry_point.strip().split(":")
    script = f"import {module} as m; assert {str(site)!r} in m.__file__; m.{function}()"
    variables = {"PYTHONPATH": str(site), "NUMBA_CACHE_DIR": str(tmp_path), "SMC_LAB_WARM_UP": "1"}

    with serving([sys.executable, "-c", script], tmp_path, **variables) as address:
        lab = Lab(browser, address).open("filters?data=nile")
        expect(lab.page.get_by_text("in the background")).to_be_visible()
        assert lab.finish().number("exact") < -600
        listening = {
            connection.laddr.ip
            for child in psutil.Process().children()
            if script in child.cmdline()
            for connection in child.net_connections()
            if connection.status == "LISTEN"
        }
        assert listening and listening <= {"127.0.0.1", "::1"}
        assert not lab.close()  # this includes any request that left the machine
