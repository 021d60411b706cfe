"""Compile every lab's kernels in a background process, once per install.

A process, because numba's compiler holds one lock and mostly the GIL. A lab that is opened before
its turn compiles what it needs by itself.
"""

import os
import pkgutil
import subprocess
import sys
from functools import cache
from importlib import import_module
from pathlib import Path

from smc_core.engine.compiling import CACHE_FOLDER
from smc_core.ui import labs

_DONE = CACHE_FOLDER / "warm"


@cache
def _process() -> subprocess.Popen[bytes] | None:
    if _DONE.exists() or os.environ.get("SMC_LAB_WARM_UP") == "0":
        return None
    return subprocess.Popen([sys.executable, "-m", __name__], cwd=Path(__file__).parents[2])


def warming_up() -> bool:
    """Start the compilation if it is needed, and say whether it is still going."""
    process = _process()
    return process is not None and process.poll() is None


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(15)
    server = os.getppid()
    for lab in pkgutil.iter_modules(labs.__path__, f"{labs.__name__}."):
        if os.getppid() != server:
            return
        import_module(lab.name).warm_up()
    _DONE.parent.mkdir(parents=True, exist_ok=True)
    _DONE.touch()


if __name__ == "__main__":
    main()
