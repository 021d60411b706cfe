"""A script for each view of weight collapse. Each takes the arguments of its show."""

import numpy as np

from smc_core.models.collapse import Spectrum
from smc_core.ui import scripts
from smc_core.ui.labs.collapse import one_draw, studies


def watch(n_particles: int, seed: int, data_seed: int) -> str:
    return why(one_draw.MOST_DIMENSIONS, n_particles, seed, data_seed)


def why(dimension: int, n_particles: int, seed: int, data_seed: int) -> str:
    body = f"""
        seeds = {{"seed": smc.child_seed({seed}, 0), "data_seed": {data_seed}}}
        draw = smc.collapse.reveal(dimensions, {n_particles}, **seeds)
        weights = draw.weights[dimensions.index({dimension})]
    """
    results = {"largest weight": "weights.max()", "ESS": "1 / (weights @ weights)"}
    return scripts.write({"dimensions": one_draw.dimensions_with(dimension)}, body, results)


def histograms(dimensions: list[int], n_particles: int, repeats: int, seed: int) -> str:
    body = f"""
        studies = [
            smc.weight_collapse(d, {n_particles}, repeats={repeats}, seed=smc.child_seed({seed}, k))
            for k, d in enumerate(dimensions)
        ]
    """
    results = {
        f"mean at d = {d:,}": f"studies[{k}].max_weight.mean()" for k, d in enumerate(dimensions)
    }
    return scripts.write({"dimensions": dimensions}, body, results)


def phase_map(most_particles: int, repeats: int, colouring: str, seed: int) -> str:
    counts, passes = studies.map_plan(most_particles, repeats)
    body = f"""
        sums, done = np.zeros((len(counts), len(dimensions))), np.zeros((len(counts), 1))
        for number, (rows, repeats) in enumerate(passes):
            done[:rows] += repeats
            for k, d in enumerate(dimensions):
                seed = smc.child_seed({seed}, number, d)
                study = smc.weight_collapse(d, counts[:rows], repeats=repeats, seed=seed)
                sums[:rows, k] += study.max_weight.sum(axis=1)
        mean_largest_weights = sums / done
    """
    inputs = {"dimensions": studies.MAP_DIMENSIONS.tolist(), "counts": counts.tolist()}
    results = {"collapsed": "np.mean(mean_largest_weights > 0.5)"}
    return scripts.write(inputs | {"passes": passes}, body, results)


def cost(n_particles: int, repeats: int, seed: int) -> str:
    body = f"""
        errors = [
            smc.weight_collapse(d, {n_particles}, repeats={repeats}, seed=smc.child_seed({seed}, d))
            .error.mean()
            for d in dimensions
        ]
    """
    dimensions = studies.ERROR_DIMENSIONS
    results = {f"error at d = {dimensions[-1]:,}": "errors[-1]"}
    return scripts.write({"dimensions": dimensions}, body, results)


def shaped(eigenvalues: np.ndarray, seed: int) -> str:
    results = {
        "τ²": "spectrum.tau_squared",
        "effective dimension 2τ²/5": "spectrum.effective_dimension",
    }
    return scripts.write({"spectrum": Spectrum.of(eigenvalues)}, "", results)


def surface(k: int, d: int, curvature: float, growing: bool, n_particles: int, seed: int) -> str:
    body = f"""
        members = smc.collapse.surface_samples({n_particles + 1}, k, d, **shape)
        seed = smc.child_seed({seed}, k, d)
        largest = smc.collapse.ensemble_max_weights(members, noise_sd, seed=seed)
    """
    inputs = {"k": k, "d": d, "noise_sd": (k / d) ** 0.5 if growing else 1}
    shape = {"curvature": curvature, "seed": seed}
    return scripts.write(inputs | {"shape": shape}, body, {"mean largest weight": "largest.mean()"})


def ensemble(members: np.ndarray, noise_sd: float, truth: np.ndarray | None, seed: int) -> str:
    return scripts.write(
        {"members": members},
        f"found = smc.collapse.diagnose(members, noise_sd={noise_sd})",
        {"τ²": "found.tau_squared", "effective dimension": "found.effective_dimension"},
    )
