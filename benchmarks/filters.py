"""The particle filters against their reference values and their peers.

python benchmarks/filters.py SHARED [--particles PYTHON] [--jax PYTHON]
"""

import argparse
import json
from functools import partial
from pathlib import Path

import numpy as np
from harness import ask_peer, timed

import smc_core as smc

MODELS = {
    "local level": smc.LocalLevel,
    "Poisson HMM": smc.PoissonHMM,
    "stochastic volatility": smc.StochasticVolatility,
}
PARAMETERS = {"mu": -0.9, "rho": 0.97, "sigma": 0.17}
TARGETS = {"particles": {100: 40, 1000: 10, 100_000: 5}, "jax": {100: 2, 1000: 2, 100_000: 2}}


def reference_values(shared):
    for case in json.loads((shared / "reference/values.json").read_text())["series_log_likelihood"]:
        name, listed = case.pop("file"), case.pop("exact")
        y, model = smc.read_series(shared / name), MODELS[case.pop("model")](**case)
        exact = smc.exact_filter(model, y).log_evidence
        runs = [smc.particle_filter(model, y, n_particles=5000, seed=k) for k in range(32)]
        mean = smc.Estimate.of_repeats([run.log_evidence for run in runs])
        right = abs(exact - listed) < 1e-8 and abs(mean.log_value - listed) < 4 * mean.std_error
        print(
            f"{'ok ' if right else 'BAD'} {name}: listed {listed:.6f}, exact filter {exact:.6f}, "
            f"particles {mean.log_value:.3f} ± {mean.std_error:.3f}"
        )


def race(peers):
    model = smc.StochasticVolatility(**PARAMETERS)
    y = model.simulate(1000, seed=2024)[1]
    exact = smc.exact_filter(model, y).log_evidence
    print(f"Stochastic volatility, 1,000 steps, median times; the exact log Z is {exact:.2f}")
    for count, repeats in ((100, 21), (1000, 21), (100_000, 3)):
        task = partial(smc.particle_filter, model, y, n_particles=count)
        runs = [timed(partial(task, seed=seed)) for seed in range(repeats)]
        ours = np.median([seconds for seconds, _ in runs])
        mean = np.mean([run.log_evidence for _, run in runs])
        each = ours / count / len(y) * 1e9
        print(f"N = {count:,}: {ours * 1e3:.3g} ms, {each:.2g} ns a step, log Ẑ {mean:.2f}")
        for name, python in peers.items():
            problem = {"y": y, "parameters": PARAMETERS, "n_particles": count, "repeats": repeats}
            seconds, logs = np.array(ask_peer(python, f"{name}_filter", **problem)).T
            theirs = np.median(seconds)
            allowed = 4 * np.sqrt(2 / repeats) * max(logs.std(ddof=1), 0.03)
            print(
                f"  {name}: {theirs * 1e3:.4g} ms, {theirs / ours:.3g} times "
                f"ours (target {TARGETS[name][count]}), log Ẑ {logs.mean():.2f}, "
                f"{'the same' if abs(logs.mean() - mean) < allowed else 'BAD: another'} answer"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--particles", help="an interpreter that has the particles package")
    parser.add_argument("--jax", help="an interpreter that has JAX")
    arguments = parser.parse_args()
    reference_values(arguments.shared)
    race({name: python for name in TARGETS if (python := getattr(arguments, name))})
