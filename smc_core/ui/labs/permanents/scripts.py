"""Scripts that reproduce the permanent's runs."""

from typing import Any

import numpy as np

from smc_core.ui import scripts

_SAMPLER = "sampler = smc.permanent_sampler(matrix, method=method)"


def run_script(matrix: np.ndarray, method: str, options: dict[str, Any]) -> str:
    return _exact_script(matrix) or scripts.write(
        {"matrix": matrix, "method": method, "options": options},
        f"{_SAMPLER}\nrun = sampler.start(**options).advance()",
        {"log permanent": "sampler.log_estimate(run)", "ESS": "run.ess[-1]"},
    )


def repeat_script(matrix: np.ndarray, method: str, options: dict[str, Any], repeats: int) -> str:
    inputs = {"matrix": matrix, "method": method}
    one_run = "sampler.log_estimate(sampler.start(**options, seed=seed).advance())"
    return _exact_script(matrix) or scripts.of_repeats(
        inputs, options, repeats, one_run, {}, _SAMPLER
    )


def _exact_script(matrix: np.ndarray) -> str:
    if (matrix >= 0).all():
        return ""
    body = 'found = smc.permanent(matrix, method="exact")'
    return scripts.write({"matrix": matrix}, body, {"exact permanent": "found.value"})
