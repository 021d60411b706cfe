"""Imports run one way, and the library stands alone."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
APP = ("smc_core.ui", "streamlit", "plotly", "pages")
FORBIDDEN = {
    "smc_core/engine": ("smc_core.models", "smc_core.files", *APP),
    "smc_core/models": APP,
    "smc_core/files": ("smc_core.models", *APP),
    "smc_core": ("pages", "pickle"),
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_imports_run_one_way(folder):
    found = [(path.name, name) for path in (ROOT / folder).rglob("*.py") for name in imports(path)]
    assert found
    assert not [pair for pair in found if pair[1].startswith(FORBIDDEN[folder])]


def test_the_library_loads_no_part_of_the_app():
    script = "import sys, smc_core; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert "smc_core" in loaded and not [name for name in loaded if name.startswith(APP)]
