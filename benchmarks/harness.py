"""What the benchmarks share: measuring, reporting, and running a peer in its own environment."""

import json
import subprocess
import tempfile
import tracemalloc
import venv
from pathlib import Path
from statistics import median
from time import perf_counter

ROOT = Path(__file__).parents[1]
PAGES = sorted(path.stem for path in (ROOT / "pages").glob("*.py"))
PEERS = {
    "particles": ["particles"],
    "jax": ["jax", "blackjax"],
    "permanents": ["qc-permanent", "thewalrus"],
}
missed = []


def report(met, text):
    """One line of results. `met` is None where there is no target."""
    if met is not None and not met:
        missed.append(text)
    print(f"{'' if met is None else 'ok' if met else 'MISSED':6} {text}", flush=True)


def timed(task, repeats=1):
    """The median seconds that `task()` takes, and its last result."""
    times = []
    for _ in range(repeats):
        started = perf_counter()
        result = task()
        times.append(perf_counter() - started)
    return median(times), result


def peak_megabytes(task):
    """The most that Python, NumPy and numba hold at once for `task()`."""
    tracemalloc.start()
    task()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def references(shared, name):
    return json.loads((shared / "reference/values.json").read_text("utf-8"))[name]


def ask_peer(peer, script, **problem):
    """Run peers/<script>.py, which reads a problem and prints an answer, both as JSON."""
    home = ROOT / ".venv-peers" / peer
    if not (home / "installed").exists():
        venv.create(home, with_pip=True)
        subprocess.run([home / "bin/pip", "install", "-q", *PEERS[peer]], check=True)
        (home / "installed").touch()
    with tempfile.TemporaryDirectory() as folder:
        answer = subprocess.check_output(
            [home / "bin/python", ROOT / "benchmarks/peers" / f"{script}.py"],
            input=json.dumps(problem, default=lambda array: array.tolist()).encode(),
            cwd=folder,
        )
    return json.loads(answer.splitlines()[-1])
