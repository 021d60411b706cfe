"""The SMC samplers and the chain on matchings, against their reference values and BlackJAX."""

from functools import partial

import networkx as nx
import numpy as np

import smc_core as smc
from benchmarks.harness import ask_peer, references, report, timed
from smc_core.models.permanent import generators

GRAPHS = {"Petersen": nx.petersen_graph(), "4 x 5 grid": nx.grid_2d_graph(4, 5)}
GRID = nx.grid_2d_graph(10, 10)


def reference_cases(shared):
    rows = references(shared, "ising_log_partition")
    return [(GRAPHS[row["graph"]], row["beta"], row["exact"]) for row in rows]


def values(shared):
    """Ising partition functions, exactly and by the guided estimator."""
    for graph, beta, listed in reference_cases(shared):
        task = partial(smc.ising_partition, graph, beta)
        exact, guided = task().log_value, task(method="guided")
        report(
            abs(exact - listed) < 1e-10 and abs(guided.log_value - listed) < 4 * guided.std_error,
            f"{len(graph)} nodes at β = {beta}: listed {listed:.10f}, exact {exact:.10f}, "
            f"guided {guided.log_value:.4f} ± {guided.std_error:.4f}",
        )


def defaults(shared):
    """The default Ising estimate, and adaptive SMC."""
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


def bias(shared):
    """Mean Ẑ / Z for the 8 × 8 derangements, with 60 stages of 8 moves."""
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


def race(shared):
    """The Gaussian at d = 100 and N = 1,000. Both keep half the ESS, and use one fixed scale."""
    for langevin, scale, n_moves in ((False, 0.14, 50), (True, 0.35, 10)):
        target = smc.tempering.gaussian(100, langevin=langevin)
        sampler = smc.tempering.Sampler(target, smc.Schedule.adaptive(0.5), n_moves, scale)
        runs = [timed(partial(sampler.run, 1000, seed)) for seed in range(11)][1:]
        ours, log_evidence, n_stages = np.median([(t, r.log_evidence, r.step) for t, r in runs], 0)
        spread = np.std([run.log_evidence for _, run in runs], ddof=1)
        report(
            None,
            f"{n_moves} {'Langevin' if langevin else 'random-walk'} moves: {ours * 1e3:.0f} ms, "
            f"{n_stages:.0f} stages, log Ẑ {log_evidence:.2f} with s.d. {spread:.2f} "
            f"(exact {target.log_partition():.2f})",
        )
        problem = {"n_particles": 1000, "keep": 0.5, "scale": scale, "n_moves": n_moves}
        for bits in (64, 32):
            settings = {**problem, **target._asdict(), "float64": bits == 64, "repeats": 3}
            answers = ask_peer("jax", "blackjax_tempering", **settings)
            seconds, their_log, n_stages = np.median(answers, axis=0)
            report(
                seconds >= 4 * ours and abs(their_log - log_evidence) < 3 * spread,
                f"BlackJAX in float{bits}: {seconds * 1e3:.0f} ms, {seconds / ours:.1f} times ours "
                f"(target 4), {n_stages:.0f} stages, log Ẑ {their_log:.2f}",
            )


PARTS = [values, defaults, bias, race]
