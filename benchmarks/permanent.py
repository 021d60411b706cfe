"""Permanents and α-permanents against their reference values, their targets and their peers."""

import math
from functools import partial
from pathlib import Path

import numpy as np

import smc_core as smc
from benchmarks.harness import ask_peer, peak_megabytes, references, report, timed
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


def reference_cases(shared):
    """Name, matrix, α, the log of the truth, that log's error, and the exact value if given."""
    cases = []
    for row in references(shared, "permanent"):
        name = row.get("matrix") or Path(row["file"]).stem
        matrix = NAMED[name]() if name in NAMED else smc.read_matrix(shared / row["file"])
        log_truth = row.get("log_exact") or row.get("log_estimate") or math.log(row["exact"])
        error = row.get("std_error", 0)
        cases.append((name, matrix, row["alpha"], log_truth, error, row.get("exact")))
    return cases


def values(shared):
    """The reference values, by the default method."""
    for name, matrix, alpha, log_truth, error, exact in reference_cases(shared):
        seconds, found = timed(partial(smc.permanent, matrix, alpha))
        allowed = 3 * math.hypot(found.std_error, error) + 1e-9
        right = found.reliable and abs(found.log_value - log_truth) <= allowed
        right &= found.value == exact or not isinstance(exact, int)
        report(right, f"{name}, α = {alpha}: {found}, {seconds:.3f} s")


def race(shared):
    """Dense real matrices. Past n = 24, only the peer that was fastest there is run."""
    fastest = []
    for n in (8, 12, 16, 20, 24, 26, 28):
        matrix = np.random.default_rng(n).normal(size=(n, n))
        peers = ask_peer("permanents", "permanents", matrix=matrix, only=fastest * (n > 24))
        fastest = [min(peers, key=peers.get)]
        theirs, value = peers[fastest[0]]
        ours, found = timed(partial(smc.permanent, matrix, method="exact"), 5)
        gap, target = abs(value / found.value - 1), 15 if n >= 24 else 2
        report(
            theirs >= target * ours and gap < 1e-6,
            f"n = {n}: {ours * 1e3:.3g} ms against {theirs * 1e3:.4g} ms for {fastest[0]}: "
            f"{theirs / ours:.3g} times (target {target}); they differ by {gap:.0e}",
        )


def exact(shared):
    """Exact values of dense matrices at α = ½."""
    for n, target in ((20, 0.2), (24, 5)):
        task = partial(smc.permanent, np.random.default_rng(n).random((n, n)), 0.5, method="exact")
        megabytes, seconds = peak_megabytes(task), timed(task, 3)[0]
        report(
            seconds <= target and megabytes < 3072,
            f"n = {n}: {seconds:.3f} s and {megabytes:.0f} MB (target {target} s and 3 GB)",
        )


def guided(shared):
    """The standard error of the default guided estimate."""
    rng = np.random.default_rng(0)
    will57 = smc.read_matrix(shared / "samples/matrices/will57.mtx")
    for name, matrix, alpha, most_error, most_seconds in [
        ("K100", generators.k100(), 1, 0.01, 2),
        ("will57", will57, 1, 0.01, 2),
        ("16 × 16 board", generators.board(16, 16), 1, 0.01, 2),
        ("K100", generators.k100(), 0.5, 0.005, 2),
        ("K100's tridiagonal part", NAMED["K100, tridiagonal part"](), 0.5, 0.005, 2),
        *[
            (f"500 points {where}", generators.gaussian_kernel(points), 0.5, 0.05, 10)
            for where, points in {
                "drawn like K100's": rng.normal(0, generators.k100_points().std(), 500),
                "on [0, 100]": rng.uniform(0, 100, 500),
                "on [0, 15]²": rng.uniform(0, 15, (500, 2)),
            }.items()
        ],
    ]:
        task = partial(smc.permanent, matrix, alpha, method="guided")
        task(n_particles=2)  # loads the kernels
        seconds, found = timed(task)
        report(
            found.reliable and found.std_error <= most_error and seconds <= most_seconds,
            f"{name}, α = {alpha}: {found.std_error:.2%} in {seconds:.2f} s "
            f"(target {most_error:.1%} in {most_seconds} s) {found.doubt}",
        )


def efficiency(shared):
    """Relative variance × seconds at α = ½, over 100 runs of 2,000 particles."""

    def cost(sampler, log_truth):
        task = sampler.task(n_particles=2000)
        task(100)  # loads the kernels
        seconds, logs = timed(lambda: np.array([task(seed) for seed in range(100)]))
        return np.mean(np.expm1(logs - log_truth) ** 2) * seconds / len(logs)

    gains = []
    for name, matrix, alpha, log_truth, *_ in reference_cases(shared):
        if alpha == 0.5:
            theirs, ours = (
                cost(prepare(matrix, alpha, method, keep_columns=False), log_truth)
                for method in ("is", "guided")
            )
            gains.append(theirs / ours)
            report(None, f"{name}: Kou-McCullagh {theirs:.2g}, guided {ours:.2g}")
    mean = np.exp(np.log(gains).mean())
    report(mean >= 10, f"the geometric mean of the gains is {mean:.3g} (target 10)")


PARTS = [values, exact, guided, efficiency, race]
