"""A script that gives the draws at which the chains' view first pauses."""

from typing import Any

from smc_core.ui import scripts
from smc_core.ui.labs.particle_mcmc.problems import Problem


def chains_script(problem: Problem, options: dict[str, Any]) -> str:
    keywords = {**problem.build.keywords, "method": problem.method, **options}
    front = problem.build.func.__name__.replace("_target", "_posterior")
    return scripts.write(
        {"data": problem.build.args, "options": keywords},
        f"posterior = smc.{front}(*data, **options)",
        {"R-hat": "posterior.r_hat", "effective draws": "posterior.ess"},
    )
