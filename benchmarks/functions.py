"""Every public function, on a small and a large input that no default was tuned on."""

import inspect
import warnings
from functools import partial

import networkx as nx
import numpy as np

import smc_core as smc
from benchmarks.harness import peak_megabytes, report, timed

THETA = (0.9, 0.45, 0.5, 0.6)
LEVEL, VOLATILITY = smc.LocalLevel(0.5, 2, 0, 5), smc.StochasticVolatility(-0.5, 0.93, 0.25)
MOVES = np.full((4, 4), 0.05) + 0.8 * np.eye(4)
SERIES = {
    "local level": LEVEL,
    "volatility": VOLATILITY,
    "Poisson HMM": smc.PoissonHMM(MOVES[0], MOVES, [1, 4, 9, 20]),
    "categorical HMM": smc.CategoricalHMM(MOVES[0], MOVES, MOVES),
    "change points": smc.ChangePoint(0.02, 0, 4, 1),
}
SQUARE = ((0, 1), (0, 1))
TIMED_ELSEWHERE = {"read_graph", "read_matrix", "read_points", "read_series"}


def random(*shape):
    return np.random.default_rng(shape).random(shape)


def grown(n):
    return smc.grow_network(n, THETA, seed=n)


def observed(model, n):
    return model, model.simulate(n, seed=n)[1]


def pattern(n):
    return smc.BosonLikelihood(random(n, 2), SQUARE).process(1.5, n, 0.08), random(n, 2)


def intensity(n):
    process, points = pattern(n)
    return partial(smc.boson_intensity, process, points, process.grid(40))


def curve(n):
    grid = [(0.9, p, 0.5, 0.6) for p in np.linspace(0.05, 0.95, 19)]
    return partial(smc.network_curve, grown(n), grid)


def ring(n):
    field = smc.ring.LinearRing(n)
    return partial(smc.ring.ring_filter, field, field.simulate(50)[1], n_particles=500)


def sample(n):
    target = smc.importance.TARGETS["modes"]
    problem = smc.importance.Problem(target, smc.importance.student(0, 2))
    return partial(smc.importance.importance_sample, problem, n)


def call(function, make, **options):
    """For a size, the call with its input already made."""
    return lambda n: partial(function, *make(n), **options)


# What is varied, its small and large values, and the task for each.
CASES = [
    *[
        (f"steps, {name}", sizes, call(function, partial(observed, model)))
        for function, sizes in (
            (smc.particle_filter, (100, 100_000)),
            (smc.exact_filter, (100, 10_000)),
        )
        for name, model in SERIES.items()
    ],
    ("steps, local level", (50, 500), call(smc.series_posterior, partial(observed, LEVEL))),
    (
        "lags, 1,000 steps",
        (5, 200),
        call(smc.forgetting.mixing, lambda n: (*observed(SERIES["Poisson HMM"], 1000), n)),
    ),
    ("rows, exact", (8, 30), call(smc.permanent, lambda n: [random(n, n)], method="exact")),
    ("rows", (40, 400), call(smc.permanent, lambda n: [random(n, n)])),
    ("rows, α = 0.7", (12, 200), call(smc.permanent, lambda n: (random(n, n), 0.7))),
    ("rows", (20, 1000), call(smc.permanent_sampler, lambda n: [random(n, n)])),
    ("rows", (8, 20), call(smc.alpha_polynomial, lambda n: [random(n, n)])),
    ("points", (12, 300), call(smc.boson_density, pattern)),
    ("points, 1,600 places", (12, 300), intensity),
    ("points", (8, 30), call(smc.boson_posterior, lambda n: (random(n, 2), SQUARE))),
    ("nodes", (20, 20_000), call(smc.grow_network, lambda n: (n, THETA))),
    ("nodes", (15, 150), call(smc.network_likelihood, lambda n: (grown(n), THETA))),
    ("nodes", (15, 150), call(smc.network_sampler, lambda n: (grown(n), THETA), method="guided")),
    ("nodes, 19 values", (15, 80), curve),
    (
        "nodes",
        (15, 45),
        call(smc.network_posterior, lambda n: [smc.grow_network(n, (1, 0.5, 0.33, 0), seed=n)]),
    ),
    (
        "nodes, cubic",
        (20, 500),
        call(smc.ising_partition, lambda n: (nx.random_regular_graph(3, n, n), 0.6)),
    ),
    ("particles, d = 1,000", (100, 100_000), call(smc.weight_collapse, lambda n: (1000, n))),
    (
        "variables, 50 members",
        (100, 100_000),
        call(smc.collapse.diagnose, lambda n: (random(50, n), 1)),
    ),
    ("sites, 50 steps", (20, 2000), ring),
    ("draws", (1000, 1_000_000), sample),
    (
        "children, 100 rounds",
        (10, 100_000),
        call(smc.offspring.measured_variances, lambda n: (random(n), "stratified", n, 100)),
    ),
    ("empty tasks", (10, 10_000), call(smc.repeat, lambda n: (id, n))),
    ("levels", (1, 10), call(smc.child_seed, lambda n: range(n + 1))),
]


def everything(shared):
    """Seconds and peak memory, at the defaults."""
    warnings.simplefilter("ignore", smc.mcmc.ConvergenceWarning)
    untimed = {name for name in smc.__all__ if inspect.isfunction(getattr(smc, name))}
    names = {getattr(smc, name): name for name in untimed}
    for what, sizes, make in CASES:
        results = []
        for size in sizes:
            task = make(size)
            megabytes = peak_megabytes(task)  # which also loads its kernels
            seconds, found = timed(task)
            doubt = "" if getattr(found, "reliable", True) else ", doubted"
            results.append(f"{size:,}: {1e3 * seconds:,.1f} ms, {megabytes:,.0f} MB{doubt}")
        name = names.get(task.func, task.func.__name__)
        untimed.discard(name)
        report(None, f"{name} | {what} | {' | '.join(results)}")
    report(untimed == TIMED_ELSEWHERE, f"left to the readers' benchmark: {sorted(untimed)}")


PARTS = [everything]
