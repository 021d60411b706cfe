"""A script that reproduces the α-permanent's runs."""

from typing import Any

import numpy as np

from smc_core.ui import scripts

_SAMPLER = "sampler = smc.permanent_sampler(matrix, alpha, method, cycles=True)"


def script(
    matrix: np.ndarray, alpha: float, method: str, options: dict[str, Any], repeats: int
) -> str:
    """One run if there are no `repeats`."""
    inputs: dict[str, Any] = {"matrix": matrix, "alpha": alpha}
    if alpha <= 0 or (matrix < 0).any():
        body = 'found = smc.permanent(matrix, alpha, method="exact")'
        return scripts.write(inputs, body, {"exact value": "found.value"})
    inputs["method"] = method
    if repeats:
        return scripts.of_repeats(
            inputs, options, repeats, "sampler.task(**options)(seed)", {}, _SAMPLER
        )
    return scripts.write(
        inputs | {"options": options},
        f"{_SAMPLER}\nrun = sampler.start(**options).advance()",
        {
            "log value": "sampler.log_estimate(run)",
            "ESS": "run.ess[-1]",
        },
    )
