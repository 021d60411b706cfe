"""How often a `reliable` estimate is within three standard errors of the truth.

Every case runs at its defaults, where it must also be called reliable and state its error to within
a factor of two, and with few particles, where the verdict is what keeps the promise.
"""

import math
from functools import partial
from typing import NamedTuple

import networkx as nx
import numpy as np

import smc_core as smc
from benchmarks import filters, network, permanent, tempering
from benchmarks.harness import report
from smc_core.models.permanent import generators

THESIS = [
    {"method": method, "proposal": proposal}
    for method in ("is", "smc", "dpf", "smc+dpf")
    for proposal in ("thesis", "uniform")
]


class Tally(NamedTuple):
    runs: int
    reliable: int
    right: int
    stated: float  # the mean standard error, over the s.d. of the logs


def tally(task, n_seeds, truth, truth_error=0.0):
    """Exact answers are left out, since they promise nothing about their error."""
    found = [one for seed in range(n_seeds) if not (one := task(seed=1000 + seed)).exact]
    trusted = [one for one in found if one.reliable]
    right = sum(
        abs(one.log_value - truth) <= 3 * math.hypot(one.std_error, truth_error) + 1e-9
        for one in trusted
    )
    spread = np.std([one.log_value for one in trusted], ddof=1) if len(trusted) > 1 else 0
    stated = np.mean([one.std_error for one in trusted]) / spread if spread > 1e-9 else math.nan
    return Tally(len(found), len(trusted), right, stated)


def promise(title, tallies, at_defaults=False):
    runs, reliable, right = np.sum([one[:3] for one in tallies], axis=0)
    text = f"{title}: {reliable:,} of {runs:,} reliable, and {right / max(reliable, 1):.1%} right"
    met = right >= 0.95 * reliable
    if at_defaults:
        stated = [one.stated for one in tallies if not math.isnan(one.stated)]
        text += f"; stated error {min(stated):.2f} to {max(stated):.2f} times the s.d."
        met &= reliable >= 0.95 * runs and 0.5 < np.median(stated) < 2
    report(met, text)


def permanents(shared):
    """The reference matrices, at α = 1 and elsewhere."""
    cases = permanent.reference_cases(shared)

    def tallies(n_seeds, largest=math.inf, **options):
        return [
            tally(partial(smc.permanent, matrix, alpha, **options), n_seeds, truth, error)
            for _, matrix, alpha, truth, error, _ in cases
            if len(matrix) <= largest
        ]

    promise("guided, at its defaults", tallies(10, method="guided"), at_defaults=True)
    for method in ("guided", "is", "smc", "dpf"):
        promise(f"{method}, N = 100", tallies(20, 200, method=method, n_particles=100))


def networks(shared):
    """The reference graphs. Without an exact value, the truth is a default guided run."""
    cases = []
    for case in network.reference_cases(shared):
        task = partial(smc.network_likelihood, case.graph, case.theta)
        best = smc.Estimate(case.listed) if case.is_exact else task()
        n_seeds = 10 if len(case.graph) <= 20 else 2
        cases.append((task, n_seeds, best.log_value, best.std_error))

    def tallies(**options):
        return [tally(partial(task, **options), *rest) for task, *rest in cases]

    promise("guided, N = 100", tallies(method="guided", n_particles=100, effort=0.01))
    promise("guided, N = 3,000", tallies(method="guided", n_particles=3000, effort=0.05))
    for options in [*THESIS, {"method": "dpf", "merge": True}]:
        promise(f"{options}, N = 100", tallies(n_particles=100, **options))


def tempered(shared):
    """Ising models, and the chain on matchings."""
    spins = [
        *((graph, beta) for graph, beta, _ in tempering.reference_cases(shared)),
        (tempering.GRID, 0.44),
        (nx.grid_2d_graph(14, 14), 2),
        (nx.random_regular_graph(3, 80, 0), -3),
    ]
    matrices = [generators.random(15), generators.banded(15), generators.staircase(12)]
    for title, method, tasks in (
        ("Ising", "guided", [partial(smc.ising_partition, *case) for case in spins]),
        ("adaptive SMC", "adaptive", [partial(smc.permanent, matrix) for matrix in matrices]),
        ("annealing", "annealing", [partial(smc.permanent, matrix) for matrix in matrices]),
    ):
        cases = [(partial(task, method=method), task(method="exact").log_value) for task in tasks]
        promise(f"{title}, at its defaults", [tally(task, 10, log) for task, log in cases], True)
        few = [tally(partial(task, n_particles=30), 20, log) for task, log in cases]
        promise(f"{title}, N = 30", few)


def series_and_patterns(shared):
    """Means of 32 filters on the real series, and boson densities of 16 points."""
    cases = [case[1:] for case in filters.reference_cases(shared)]
    for count in (30, 300):
        task = partial(filters.averaged, n_particles=count)
        promise(
            f"filters, N = {count}", [tally(partial(task, *data), 100, log) for *data, log in cases]
        )
    likelihood = smc.BosonLikelihood(np.random.default_rng(0).random((16, 2)), ((0, 1), (0, 1)))
    tasks = [
        partial(smc.boson_density, likelihood.process(alpha, 16, scale), likelihood.points)
        for alpha in (0.2, 1, 5)
        for scale in (0.1, 0.4)
    ]
    guided = {"method": "guided", "n_particles": 100}
    promise("boson, N = 100", [tally(partial(t, **guided), 50, t().log_value) for t in tasks])


PARTS = [permanents, networks, tempered, series_and_patterns]
