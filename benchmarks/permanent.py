"""Permanents and α-permanents against their reference values, their targets and their peers.

    python benchmarks/permanent.py SHARED [--peers PYTHON] [--only PART ...]

SHARED holds reference/values.json and samples/. PYTHON is an interpreter that has qc-permanent and
thewalrus. The parts "coverage" and "sizes" are longer, and run only when named.
"""

import argparse
import json
import math
import tracemalloc
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import ask_peer, timed

import smc_core as smc
from smc_core.models.permanent import generators, prepare

NAMED = {
    "K100": generators.k100,
    "K100, tridiagonal part": lambda: generators.tridiagonal_part(generators.k100()),
    "ones minus identity, n = 25": partial(generators.derangements, 25),
    "1 where column <= row + 1, n = 100": partial(generators.staircase, 100),
    **{
        f"black-to-white adjacency of a {side} x {side} board": partial(
            generators.board, side, side
        )
        for side in (8, 16, 30)
    },
}


def reference_cases(shared: Path) -> list[tuple[str, np.ndarray, float, float, float, Any]]:
    """Name, matrix, α, the log of the truth, that log's error, and the exact value if given."""
    cases = []
    for row in json.loads((shared / "reference/values.json").read_text())["permanent"]:
        name = row.get("matrix") or Path(row["file"]).stem
        matrix = NAMED[name]() if name in NAMED else smc.read_matrix(shared / row["file"])
        log_truth = row.get("log_exact") or row.get("log_estimate") or math.log(row["exact"])
        error = row.get("std_error", 0)
        cases.append((name, matrix, row["alpha"], log_truth, error, row.get("exact")))
    return cases


def values(arguments: argparse.Namespace) -> None:
    print("Reference values, by the default method")
    for name, matrix, alpha, log_truth, error, exact in reference_cases(arguments.shared):
        seconds, found = timed(partial(smc.permanent, matrix, alpha))
        allowed = 3 * math.hypot(found.std_error, error) + 1e-9
        right = found.reliable and abs(found.log_value - log_truth) <= allowed
        right &= found.value == exact or not isinstance(exact, int)
        print(f"  {'ok ' if right else 'BAD'} {name}, α = {alpha}: {found}, {seconds:.3f} s")


def race(arguments: argparse.Namespace, sizes: tuple[int, ...] = (24, 26, 28)) -> None:
    print("Dense real matrices (target at n = 24 to 28: 15 times the fastest peer)")
    if not arguments.peers:
        print("  skipped: no --peers")
        return
    fastest: list[str] = []
    for n in sizes:
        for kind in ("uniform", "normal"):
            matrix = getattr(np.random.default_rng(n), kind)(size=(n, n))
            only = fastest if n > 24 else []
            peers = ask_peer(arguments.peers, "permanents", matrix=matrix, only=only)
            fastest = [min(peers, key=peers.get)]
            theirs, value = peers[fastest[0]]
            ours, found = timed(partial(smc.permanent, matrix, method="exact"), 5)
            print(
                f"  n = {n}, {kind}: {ours * 1e3:.2f} ms against {theirs * 1e3:.4g} ms for "
                f"{fastest[0]}: {theirs / ours:.3g} times; they differ by "
                f"{abs(value / found.value - 1):.0e}"
            )


def exact(arguments: argparse.Namespace) -> None:
    print("Exact at α = ½")
    for n, target in ((20, "0.2 s"), (24, "5 s and 3 GB")):
        task = partial(smc.permanent, np.random.default_rng(n).random((n, n)), 0.5, method="exact")
        seconds = timed(task, 3)[0]
        tracemalloc.start()
        task()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"  n = {n}: {seconds:.3f} s and {peak / 2**20:.0f} MB (target {target})")


def guided(arguments: argparse.Namespace) -> None:
    print("The default guided estimate")
    rng = np.random.default_rng(0)
    will57 = smc.read_matrix(arguments.shared / "samples/matrices/will57.mtx")
    for name, matrix, alpha, target in [
        ("K100", generators.k100(), 1, "1% in 2 s"),
        ("will57", will57, 1, "1% in 2 s"),
        ("16 × 16 board", generators.board(16, 16), 1, "1% in 2 s"),
        ("K100", generators.k100(), 0.5, "0.5% in 2 s"),
        ("K100's tridiagonal part", NAMED["K100, tridiagonal part"](), 0.5, "0.5% in 2 s"),
        *[
            (f"500 points {where}", generators.gaussian_kernel(points), 0.5, "5% in 10 s")
            for where, points in {
                "drawn like K100's": rng.normal(0, generators.k100_points().std(), 500),
                "on [0, 100]": rng.uniform(0, 100, 500),
                "on [0, 15]²": rng.uniform(0, 15, (500, 2)),
            }.items()
        ],
    ]:
        seconds, found = timed(partial(smc.permanent, matrix, alpha, method="guided"))
        note = "" if found.reliable else ", NOT reliable"
        print(f"  {name}, α = {alpha}: {found.std_error:.2%} in {seconds:.2f} s{note} ({target})")


def efficiency(arguments: argparse.Namespace) -> None:
    print("Relative variance × seconds at α = ½, over 100 runs of 2,000 particles")
    gains = []
    for name, matrix, alpha, log_truth, *_ in reference_cases(arguments.shared):
        if alpha != 0.5:
            continue
        costs = []
        for method in ("is", "guided"):
            sampler = prepare(matrix, alpha, method, keep_columns=False)
            seconds, logs = timed(partial(log_estimates, sampler))
            costs.append(np.mean(np.expm1(logs - log_truth) ** 2) * seconds / len(logs))
        gains.append(costs[0] / costs[1])
        print(
            f"  {name}: Kou-McCullagh {costs[0]:.2g}, guided {costs[1]:.2g}: {gains[-1]:.3g} times"
        )
    print(f"  geometric mean: {np.exp(np.log(gains).mean()):.3g} times (target 10)")


def log_estimates(sampler: Any) -> np.ndarray:
    return np.array([sampler.log_estimate(sampler.start(2000, s).advance()) for s in range(100)])


def coverage(arguments: argparse.Namespace) -> None:
    print("Over 20 seeds: reliable, of those within 3 s.e., and s.e. / s.d. (target 0.5 to 2)")
    for name, matrix, alpha, log_truth, error, _ in reference_cases(arguments.shared):
        sampler = prepare(matrix, alpha, keep_columns=False)
        found = [sampler.estimate(seed=seed) for seed in range(20)]
        trusted = [f for f in found if f.reliable]
        near = [abs(f.log_value - log_truth) <= 3 * math.hypot(f.std_error, error) for f in trusted]
        spread = np.std([f.log_value for f in found], ddof=1)
        ratio = f"{np.mean([f.std_error for f in found]) / spread:.2f}" if spread > 1e-9 else "none"
        print(f"  {name}, α = {alpha}: {len(trusted)}, {sum(near)}, {ratio}", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (values, exact, guided, efficiency, race)}
    longer = {"coverage": coverage, "sizes": partial(race, sizes=(4, 8, 12, 16, 20))}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--peers")
    parser.add_argument("--only", nargs="+", choices=[*parts, *longer], default=list(parts))
    arguments = parser.parse_args()
    for alpha in (1, 0.5):  # compile, or load from the cache
        for matrix in (generators.banded(40), generators.derangements(12)):
            for method in ("exact", "guided", "is"):
                smc.permanent(matrix, alpha, method=method, n_particles=10)
                smc.permanent(matrix / 2, alpha, method=method, n_particles=10)
    for name in arguments.only:
        (parts | longer)[name](arguments)


if __name__ == "__main__":
    main()
