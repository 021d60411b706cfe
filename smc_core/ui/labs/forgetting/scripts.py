"""Scripts that reproduce the mixing coefficients and the long runs."""

from typing import Any

from smc_core import CategoricalHMM
from smc_core.ui import scripts
from smc_core.ui.labs.forgetting.shows import STRETCHES


def starts_script(model: CategoricalHMM, n_steps: int, data_seed: int) -> str:
    body = f"""
        states, y = model.simulate({STRETCHES * n_steps}, seed={data_seed})
        gamma, rho, bound = smc.forgetting.mixing(model, y, n_lags={n_steps})
    """
    results = {"Γ(t)": "gamma[-1]", "ρ(t)": "rho[-1]", "bound": "bound[-1]"}
    return scripts.write({"model": model}, body, results)


def long_script(
    model: CategoricalHMM, n_steps: int, data_seed: int, repeats: int, options: dict[str, Any]
) -> str:
    body = f"""
        states, y = model.simulate({n_steps}, smc.child_seed({data_seed}, 0))

        def late_error(**changes):
            runs = smc.forgetting.long_run(model, y, repeats={repeats}, **options | changes)
            return runs.errors[:, {n_steps // 2} :].mean()
    """
    results = {"error, last half": "late_error()", "without resampling": "late_error(threshold=0)"}
    return scripts.write({"model": model, "options": options}, body, results)
