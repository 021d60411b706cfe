"""The particle filters against their reference values and their peers."""

from functools import partial

import numpy as np

import smc_core as smc
from benchmarks.harness import ask_peer, references, report, timed

MODELS = {
    "local level": smc.LocalLevel,
    "Poisson HMM": smc.PoissonHMM,
    "stochastic volatility": smc.StochasticVolatility,
}
PARAMETERS = {"mu": -0.9, "rho": 0.97, "sigma": 0.17}
TARGETS = {"particles": {100: 40, 1000: 10, 100_000: 5}, "jax": {100: 2, 1000: 2, 100_000: 2}}


def reference_cases(shared):
    for case in references(shared, "series_log_likelihood"):
        name, listed = case.pop("file"), case.pop("exact")
        yield name, MODELS[case.pop("model")](**case), smc.read_series(shared / name), listed


def averaged(model, y, n_particles, seed=0):
    def one_run(seed):
        return smc.particle_filter(model, y, n_particles=n_particles, seed=seed).log_evidence

    return smc.Estimate.of_repeats(smc.repeat(one_run, 32, seed))


def values(shared):
    """Log likelihoods of real series, exactly and from 32 runs."""
    for name, model, y, listed in reference_cases(shared):
        exact, mean = smc.exact_filter(model, y).log_evidence, averaged(model, y, 5000)
        report(
            abs(exact - listed) < 1e-8 and abs(mean.log_value - listed) < 4 * mean.std_error,
            f"{name}: listed {listed:.6f}, exact filter {exact:.6f}, "
            f"particles {mean.log_value:.3f} ± {mean.std_error:.3f}",
        )


def race(shared):
    """Stochastic volatility over 1,000 steps, by median times."""
    model = smc.StochasticVolatility(**PARAMETERS)
    y = model.simulate(1000, seed=2024)[1]
    for count, repeats in ((100, 21), (1000, 21), (100_000, 3)):
        task = partial(smc.particle_filter, model, y, n_particles=count)
        runs = [timed(partial(task, seed=seed)) for seed in range(repeats)]
        ours = np.median([seconds for seconds, _ in runs])
        mean = np.mean([run.log_evidence for _, run in runs])
        each = ours / count / len(y) * 1e9
        report(None, f"N = {count:,}: {ours * 1e3:.3g} ms, {each:.2g} ns a step, log Ẑ {mean:.2f}")
        for peer, targets in TARGETS.items():
            problem = {"y": y, "parameters": PARAMETERS, "n_particles": count, "repeats": repeats}
            seconds, logs = np.array(ask_peer(peer, f"{peer}_filter", **problem)).T
            theirs = np.median(seconds)
            allowed = 4 * np.sqrt(2 / repeats) * max(logs.std(ddof=1), 0.03)
            report(
                theirs >= targets[count] * ours and abs(logs.mean() - mean) < allowed,
                f"{peer}, N = {count:,}: {theirs * 1e3:.4g} ms, {theirs / ours:.3g} times ours "
                f"(target {targets[count]}), log Ẑ {logs.mean():.2f}",
            )


PARTS = [values, race]
