"""Scripts that reproduce the noise of each scheme, and what is left of the families."""

import numpy as np

from smc_core.engine.resampling import SCHEMES
from smc_core.models.offspring import METHODS
from smc_core.ui import scripts
from smc_core.ui.labs.resampling.families import STEPPED_ROUNDS, families
from smc_core.ui.labs.resampling.schemes import ROUNDS

_RUN = """
    def run(scheme):
        count = len(model.founders)
        return smc.Run(model, count, seed={seed}, scheme=scheme, threshold=1).advance()

    def colours(run):
        return len(set(run.particles[:, smc.offspring.FOUNDER]))
"""


def noise_script(weights: np.ndarray, n_children: int, seed: int) -> str:
    body = f"""
        def noise(method):
            seed = smc.child_seed({seed}, smc.offspring.METHODS.index(method))
            return smc.offspring.measured_variances(weights, method, children, rounds, seed)
    """
    results = {method: f"noise({method!r}).sum()" for method in METHODS}
    return scripts.write(
        {"weights": weights, "children": n_children, "rounds": ROUNDS[-1]}, body, results
    )


def rounds_script(weights: np.ndarray, precision: float, n_rounds: int, seed: int) -> str:
    results = {scheme: f"colours(run({scheme!r}))" for scheme in SCHEMES}
    model = families(weights, precision, n_rounds)
    return scripts.write({"model": model}, _RUN.format(seed=seed), results)


def steps_script(weights: np.ndarray, precision: float, scheme: str, seed: int) -> str:
    results = {"ESS": f"run({scheme!r}).ess[-1]", "colours": f"colours(run({scheme!r}))"}
    model = families(weights, precision, STEPPED_ROUNDS)
    return scripts.write({"model": model}, _RUN.format(seed=seed), results)
