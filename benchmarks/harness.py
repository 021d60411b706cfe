"""What the benchmarks share: a timer, and a way to run a peer in its own environment."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

ROOT = Path(__file__).parents[1]
sys.path += [str(ROOT), str(ROOT / "tests")]


def timed(task, repeats=1):
    """The median seconds that `task()` takes, and its last result."""
    times = []
    for _ in range(repeats):
        started = perf_counter()
        result = task()
        times.append(perf_counter() - started)
    return median(times), result


def ask_peer(python, script, **problem):
    """Run benchmarks/peers/<script>.py, which reads a problem and prints an answer, both JSON."""
    with tempfile.TemporaryDirectory() as folder:
        answer = subprocess.check_output(
            [Path(python).absolute(), Path(__file__).parent / "peers" / f"{script}.py"],
            input=json.dumps(problem, default=lambda array: array.tolist()).encode(),
            cwd=folder,
        )
    return json.loads(answer.splitlines()[-1])
