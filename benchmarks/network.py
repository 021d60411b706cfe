"""The network likelihood against its reference values and its targets."""

import math
from functools import partial
from pathlib import Path
from typing import NamedTuple

import networkx as nx
import numpy as np

import smc_core as smc
from benchmarks.harness import references, report, timed
from smc_core.models.network import ExactLikelihood, Network

# The most error of the log, and the most seconds.
GUIDED_TARGETS = {
    "karate_club": (0.05, 2),
    "grown50": (0.05, 2),
    "hubs77": (0.05, 2),
    "split76": (0.05, 2),
    "grown100_sparse": (0.15, 5),
    "grown100_dense": (0.5, 15),
    "herpesvirus": (0.5, 15),
    "galFiltered": (0.5, 15),
}
# The size of the core, and the most seconds for 1,000 particles.
LARGE_TARGETS = {"out.moreno_propro_propro.txt": (434, 5), "G-c-elegans.txt": (1309, 15)}
LARGE_THETA = (0.8, 0.4, 0.6, 0.9)


class Case(NamedTuple):
    name: str
    graph: nx.Graph
    theta: list[float]
    listed: float
    is_exact: bool


def reference_cases(shared):
    return [
        Case(
            Path(row["file"]).stem,
            smc.read_graph(shared / row["file"]),
            row["theta"],
            row.get("exact", row.get("estimate", row.get("at_least_about"))),
            "exact" in row,
        )
        for row in references(shared, "network_log_likelihood")
    ]


def load_kernels():
    for method in ("exact", "guided", "smc"):
        smc.network_likelihood(nx.bull_graph(), LARGE_THETA, method=method)


def exact(shared):
    """The exact values, and the hardest graphs of 20 nodes that we know."""
    task = partial(smc.network_likelihood, method="exact")
    cases = [case for case in reference_cases(shared) if case.is_exact]
    miss = max(abs(task(case.graph, case.theta).log_value - case.listed) for case in cases)
    report(miss <= 1e-9, f"{len(cases)} exact values are off by {miss:.1e} at most (target 1e-9)")
    # Every set of this graph's nodes can be reached, and it has only one pair of twins.
    graphs = [nx.Graph((i, j) for i in range(1, 20, 2) for j in range(i))]
    graphs += [smc.grow_network(20, (1, 0.9, 0.5, 0), seed=seed) for seed in range(10)]
    graphs += [nx.gnp_random_graph(20, 0.08, seed) for seed in range(10)]
    worst = max(timed(partial(task, graph, LARGE_THETA))[0] for graph in graphs)
    report(worst <= 2, f"{len(graphs)} graphs of 20 nodes take {worst:.2f} s at most (target 2)")


def guided(shared):
    """The defaults, tuning included, over 20 seeds. Their mean stands in for a missing truth."""
    load_kernels()
    for case in [case for case in reference_cases(shared) if case.name in GUIDED_TARGETS]:
        most_error, most_seconds = GUIDED_TARGETS[case.name]
        task = partial(smc.network_likelihood, case.graph, case.theta, method="guided")
        times, runs = zip(
            *(timed(partial(task, seed=seed)) for seed in range(100, 120)), strict=True
        )
        logs, errors = np.array([(run.log_value, run.std_error) for run in runs]).T
        spread, truth = logs.std(ddof=1), smc.Estimate.of_repeats(logs).log_value
        trusted = [run.reliable for run in runs]
        if case.is_exact or case.name == "karate_club":
            truth = ExactLikelihood(case.graph).log_likelihood(case.theta)
        error = math.sqrt(np.mean((logs - case.listed) ** 2)) if most_seconds < 5 else spread
        right = sum(
            run.reliable and abs(run.log_value - truth) <= 3 * run.std_error for run in runs
        )
        report(
            error <= most_error
            and max(times) <= most_seconds
            and logs.mean() >= case.listed - 0.5
            and right >= 0.9 * sum(trusted),
            f"{case.name}: {'r.m.s. error' if most_seconds < 5 else 's.d.'} {error:.3f} in at most "
            f"{max(times):.1f} s (target {most_error} in {most_seconds} s), mean {logs.mean():.3f} "
            f"(listed {case.listed:.3f}), stated error {errors[trusted].mean():.3f} against s.d. "
            f"{logs[trusted].std(ddof=1):.3f} in the {sum(trusted)} reliable and {right} right",
        )


def large(shared):
    """1,000 particles on protein networks, in under 1 GB."""
    load_kernels()
    for name, (core, most_seconds) in LARGE_TARGETS.items():
        graph = smc.read_graph(shared / "samples/graphs" / name)
        found = len(Network(graph).core)
        report(found == core, f"{len(graph):,} nodes have a core of {found} (listed {core})")
        for method in ("auto", "smc"):
            task = partial(smc.network_likelihood, graph, LARGE_THETA, method=method)
            seconds, estimate = timed(partial(task, n_particles=1000))
            report(
                seconds <= most_seconds if method == "auto" else None,
                f"{method}: {seconds:.1f} s (target {most_seconds}), log {estimate.log_value:.1f}: "
                f"{estimate.doubt or 'reliable'}",
            )


PARTS = [exact, guided, large]
