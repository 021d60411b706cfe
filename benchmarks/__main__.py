"""Time everything, and check each answer and each target.

    python -m benchmarks SHARED [--only NAME ...]

SHARED holds reference/values.json with its graphs, and samples/. A NAME is a group, such as
`filters`, or one of its parts, such as `filters.race`. Each part runs in a process of its own, so
that its peak memory can be read. Peers are installed in .venv-peers on first use.
"""

import argparse
import multiprocessing
import resource
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

from benchmarks import harness

GROUPS = (
    *("functions", "readers", "filters", "permanent", "boson", "collapse", "tempering"),
    *("network", "particle_mcmc", "calibration", "labs", "classroom"),
)


def run(part, shared):
    seconds = harness.timed(lambda: part(shared))[0]
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"       ({seconds:.0f} s, peak memory {megabytes:,.0f} MB)", flush=True)
    return harness.missed


def main():
    parts = {
        f"{group}.{part.__name__}": part
        for group in GROUPS
        for part in import_module(f"benchmarks.{group}").PARTS
    }
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path)
    parser.add_argument("--only", nargs="+", choices=[*GROUPS, *parts], default=GROUPS)
    options = parser.parse_args()
    subprocess.run([sys.executable, "-m", "smc_core.ui.warm_up"], check=True, cwd=harness.ROOT)
    missed = []
    for name, part in parts.items():
        if {name, name.split(".")[0]} & set(options.only):
            print(f"\n{name}: {part.__doc__.splitlines()[0]}", flush=True)
            with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
                missed += process.submit(run, part, options.shared.absolute()).result()
    print(f"\n{len(missed)} missed", *missed, sep="\n")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
