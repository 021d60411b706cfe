"""The SMC samplers and the chain on matchings, against their reference values and BlackJAX.

python benchmarks/tempering.py [SHARED] [--blackjax PYTHON] [--coverage SEEDS]

SHARED holds reference/values.json. --coverage checks the error bars over many seeds, and is slow.
"""

import argparse
import json
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
from harness import ask_peer, timed

import smc_core as smc
from smc_core.models.permanent import generators

GRAPHS = {"Petersen": nx.petersen_graph(), "4 x 5 grid": nx.grid_2d_graph(4, 5)}
GRID = nx.grid_2d_graph(10, 10)


def report(right, text):
    print(f"{'ok ' if right else 'BAD'} {text}", flush=True)


def reference_values(shared):
    for case in json.loads((shared / "reference/values.json").read_text())["ising_log_partition"]:
        task, listed = (
            partial(smc.ising_partition, GRAPHS[case["graph"]], case["beta"]),
            case["exact"],
        )
        exact, guided = task().log_value, task(method="guided")
        report(
            abs(exact - listed) < 1e-10 and abs(guided.log_value - listed) < 4 * guided.std_error,
            f"{case['graph']} at β = {case['beta']}: listed {listed:.10f}, exact {exact:.10f}, "
            f"guided {guided.log_value:.4f} ± {guided.std_error:.4f}",
        )


def defaults():
    smc.ising_partition(GRAPHS["Petersen"], 1, method="guided")  # loads the kernels
    smc.permanent(np.eye(2), method="adaptive")
    truth = smc.ising_partition(GRID, 0.44).log_value
    for method in ("auto", "guided"):
        seconds, found = timed(partial(smc.ising_partition, GRID, 0.44, method=method))
        report(
            found.std_error <= 0.02 and seconds <= 2 and found.reliable,
            f"10 × 10 grid, {method}: standard error {found.std_error:.4f} (target 0.02), off by "
            f"{found.log_value - truth:+.4f}, in {seconds:.3f} s (target 2)",
        )
    for seed in range(3):
        matrix = generators.random(15, 0.5, seed)
        seconds, found = timed(partial(smc.permanent, matrix, method="adaptive"))
        error = found.value / smc.permanent(matrix).value - 1
        report(
            abs(error) <= 0.1 and seconds <= 2 and found.reliable,
            f"half-full 15 × 15 no. {seed}, adaptive: off by {error:+.1%} (target 10%), standard "
            f"error {found.std_error:.1%}, in {seconds:.2f} s (target 2)",
        )


def bias():
    print("Mean Ẑ / Z for the 8 × 8 derangements, with 60 stages of 8 moves:")
    options = {"schedule": smc.Schedule.linear(60), "n_moves": 8}
    for frozen in (True, False):
        counts, matrix = (1000, 10_000), generators.derangements(8)
        found = smc.matchings.trials(matrix, "adaptive", counts, 32, frozen=frozen, **options)
        for count, trial in zip(counts, found, strict=True):
            report(
                (abs(trial.mean - 1) < 4 * trial.error) == frozen,
                f"{'frozen' if frozen else 'on the fly'}, N = {count:,}: "
                f"{trial.mean:.3g} ± {trial.error:.1g} (target {'1' if frozen else 'below 1'})",
            )


def race(python):
    """Both sides resample at every stage, keep half the ESS, and use one fixed scale."""
    for langevin, scale, n_moves in ((False, 0.14, 50), (True, 0.35, 10)):
        target = smc.tempering.gaussian(100, langevin=langevin)
        sampler = smc.tempering.Sampler(target, smc.Schedule.adaptive(0.5), n_moves, scale)
        runs = [timed(partial(sampler.run, 1000, seed)) for seed in range(6)][1:]
        ours, log_evidence, n_stages = np.median([(t, r.log_evidence, r.step) for t, r in runs], 0)
        print(
            f"Gaussian, d = 100, N = 1,000, {n_moves} {'Langevin' if langevin else 'random-walk'} "
            f"moves: {ours * 1e3:.0f} ms, {n_stages:.0f} stages, log Ẑ {log_evidence:.2f} "
            f"(exact {target.log_partition():.2f})"
        )
        problem = {"n_particles": 1000, "keep": 0.5, "scale": scale, "n_moves": n_moves}
        for bits in (64, 32):
            settings = {**problem, **target._asdict(), "float64": bits == 64, "repeats": 3}
            answers = ask_peer(python, "blackjax_tempering", **settings)
            seconds, log_evidence, n_stages = np.median(answers, axis=0)
            report(
                seconds >= 4 * ours,
                f"BlackJAX in float{bits}: {seconds * 1e3:.0f} ms, {seconds / ours:.1f} times ours "
                f"(target 4), {n_stages:.0f} stages, log Ẑ {log_evidence:.2f}",
            )


def coverage(n_seeds):
    ising, permanent = smc.ising_partition, smc.permanent
    cases = {
        "10 × 10 grid, β = 0.44": (partial(ising, GRID, 0.44), "guided"),
        "14 × 14 grid, β = 2": (partial(ising, nx.grid_2d_graph(14, 14), 2), "guided"),
        "cubic, 80 nodes, β = −3": (
            partial(ising, nx.random_regular_graph(3, 80, 0), -3),
            "guided",
        ),
        "half-full 15 × 15": (partial(permanent, generators.random(15)), "adaptive"),
        "tridiagonal 15 × 15": (partial(permanent, generators.banded(15)), "adaptive"),
        "staircase 12 × 12": (partial(permanent, generators.staircase(12)), "annealing"),
    }
    for name, (task, method) in cases.items():
        truth = task(method="exact").log_value
        found = [task(method=method, seed=seed) for seed in range(n_seeds)]
        errors, bars = np.array([(f.log_value - truth, f.std_error) for f in found if f.reliable]).T
        covered, ratio = np.sum(abs(errors) < 3 * bars), bars.mean() / errors.std(ddof=1)
        report(
            covered >= 0.95 * len(errors) and 0.5 < ratio < 2,
            f"{name}, {method}: {len(errors)} of {n_seeds} reliable, {covered} within three "
            f"standard errors; mean standard error {bars.mean():.4f}, {ratio:.2f} times the s.d.",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, nargs="?")
    parser.add_argument("--blackjax", help="an interpreter that has BlackJAX")
    parser.add_argument("--coverage", type=int, metavar="SEEDS")
    arguments = parser.parse_args()
    if arguments.shared:
        reference_values(arguments.shared)
    defaults()
    bias()
    if arguments.blackjax:
        race(arguments.blackjax)
    if arguments.coverage:
        coverage(arguments.coverage)
