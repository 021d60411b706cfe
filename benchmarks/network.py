"""Check the network likelihood against its reference values, its targets and its promise.

    python benchmarks/network.py SHARED_FOLDER [--only PART ...] [--full] [--seeds N]

The folder holds reference/values.json and samples/graphs. `--full` gives the slowest guided
studies twenty seeds too. `--seeds` is for the promise, and small graphs get ten times as many.
A time is the lesser of the clock's and the processor's, so a busy machine does not inflate it.
Compiling is left out.
"""

import argparse
import json
import math
import resource
import time
from pathlib import Path
from typing import NamedTuple

import networkx as nx
import numpy as np

import smc_core as smc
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
VARIANTS = {
    "guided, 100": {"method": "guided", "n_particles": 100, "effort": 0.01},
    "guided, 3,000": {"method": "guided", "n_particles": 3000, "effort": 0.05},
    **{
        f"{method}, {proposal}": {"method": method, "proposal": proposal, "n_particles": 100}
        for method in ("is", "smc", "dpf", "smc+dpf")
        for proposal in ("thesis", "uniform")
    },
    "dpf, merging": {"method": "dpf", "merge": True, "n_particles": 100},
}


class Case(NamedTuple):
    name: str
    graph: nx.Graph
    theta: list[float]
    listed: float
    is_exact: bool


def timed(function, *arguments, **options):
    wall, processor = time.perf_counter(), time.process_time()
    result = function(*arguments, **options)
    return result, min(time.perf_counter() - wall, time.process_time() - processor)


def report(what, measured, target, met):
    print(f"{'ok    ' if met else 'MISSED'} {what:34} {measured}   (target: {target})", flush=True)


def read_cases(shared):
    rows = json.loads((shared / "reference/values.json").read_text())["network_log_likelihood"]
    return [
        Case(
            Path(row["file"]).stem,
            smc.read_graph(shared / row["file"]),
            row["theta"],
            row.get("exact", row.get("estimate", row.get("at_least_about"))),
            "exact" in row,
        )
        for row in rows
    ]


def check_exact(cases):
    misses = [
        abs(smc.network_likelihood(case.graph, case.theta, method="exact").log_value - case.listed)
        for case in cases
        if case.is_exact
    ]
    report(f"{len(misses)} exact values", f"off by {max(misses):.1e}", "1e-9", max(misses) <= 1e-9)
    # Every set of this graph's nodes can be reached, and it has only one pair of twins.
    graphs = [nx.Graph((i, j) for i in range(1, 20, 2) for j in range(i))]
    for seed in range(10):
        graphs += [
            smc.grow_network(20, (1, 0.9, 0.5, 0), seed=seed),
            nx.gnp_random_graph(20, 0.08, seed),
        ]
    worst = max(timed(smc.network_likelihood, g, LARGE_THETA, method="exact")[1] for g in graphs)
    report(f"exact, {len(graphs)} graphs of 20 nodes", f"{worst:.2f} s at most", "2 s", worst <= 2)


def check_guided(cases, full):
    """Returns the best value for each graph: the exact one, or else the mean of these runs."""
    truths = {}
    for case in cases:
        if case.name not in GUIDED_TARGETS:
            continue
        most_error, most_seconds = GUIDED_TARGETS[case.name]
        n_seeds = 20 if full or most_seconds < 5 else 5 if most_seconds == 5 else 2
        runs = [
            timed(smc.network_likelihood, case.graph, case.theta, method="guided", seed=seed)
            for seed in range(n_seeds)
        ]
        logs, errors = np.array([(run.log_value, run.std_error) for run, _ in runs]).T
        seconds, spread = max(taken for _, taken in runs), logs.std(ddof=1)
        truths[case.name] = smc.Estimate.of_repeats(logs).log_value
        if case.is_exact or case.name == "karate_club":
            truths[case.name] = ExactLikelihood(case.graph).log_likelihood(case.theta)
        error = math.sqrt(np.mean((logs - case.listed) ** 2)) if most_seconds < 5 else spread
        covered = sum(
            r.reliable and abs(r.log_value - truths[case.name]) <= 3 * r.std_error for r, _ in runs
        )
        report(
            f"guided, {case.name}",
            f"{'r.m.s. error' if most_seconds < 5 else 's.d.'} {error:.3f} in {seconds:.1f} s, "
            f"mean {logs.mean():.3f}, stated error {errors.mean():.3f} against s.d. {spread:.3f}, "
            f"reliable {sum(r.reliable for r, _ in runs)} and right {covered} of {n_seeds}",
            f"{most_error} in {most_seconds} s, mean at least {case.listed - 0.5:.1f}",
            error <= most_error and seconds <= most_seconds and logs.mean() >= case.listed - 0.5,
        )
    return truths


def check_large(shared):
    for name, (core, most_seconds) in LARGE_TARGETS.items():
        graph = smc.read_graph(shared / "samples/graphs" / name)
        found = len(Network(graph).core)
        report(f"{len(graph):,} nodes", f"core of {found}", core, found == core)
        for method in ("auto", "smc"):
            estimate, seconds = timed(
                smc.network_likelihood, graph, LARGE_THETA, method=method, n_particles=1000
            )
            verdict = estimate.doubt or "reliable"
            measured = f"{seconds:.1f} s, log {estimate.log_value:.1f}: {verdict}"
            report(
                f"  1,000 particles, {method}",
                measured,
                f"{most_seconds} s",
                seconds <= most_seconds,
            )
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    report("peak memory", f"{megabytes:.0f} MB", "1,024 MB", megabytes < 1024)


def check_promise(cases, truths, n_seeds):
    """Of the runs called reliable, 95% must lie within three standard errors of the truth."""
    tallies = {name: np.zeros(3, int) for name in VARIANTS}
    for number, case in enumerate(cases):
        network = Network(case.graph)
        truth = case.listed if case.is_exact else truths[case.name]
        for name, options in VARIANTS.items():
            for k in range(n_seeds * (10 if len(case.graph) <= 20 else 1)):
                seed = 10_000 * number + k
                estimate = smc.network_likelihood(network, case.theta, seed=seed, **options)
                if not estimate.exact:
                    right = abs(estimate.log_value - truth) <= 3 * estimate.std_error + 1e-9
                    tallies[name] += [1, estimate.reliable, estimate.reliable and right]
    tallies["all methods"] = sum(tallies.values())
    for name, (runs, reliable, right) in tallies.items():
        measured = f"{reliable} of {runs} runs reliable, and {right} of those right"
        report(f"promise: {name}", measured, "95%", right >= 0.95 * reliable)


def main():
    parts = ["large", "exact", "guided", "promise"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    cases = read_cases(options.shared)
    for method in ("exact", "guided", "smc+dpf"):
        smc.network_likelihood(nx.bull_graph(), LARGE_THETA, method=method)
    if "large" in options.only:
        check_large(options.shared)
    if "exact" in options.only:
        check_exact(cases)
    if {"guided", "promise"} & set(options.only):
        truths = check_guided(cases, options.full)
    if "promise" in options.only:
        check_promise(cases, truths, options.seeds)


if __name__ == "__main__":
    main()
