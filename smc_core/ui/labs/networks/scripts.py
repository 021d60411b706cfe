"""Scripts that reproduce the Networks lab's runs."""

from typing import Any

from smc_core.ui import scripts
from smc_core.ui.labs.networks.problem import EFFORT, PILOT_SEED, Problem

_SAMPLER = "sampler = smc.network_sampler(graph, theta, **method)"


def _inputs(problem: Problem, method: str, options: dict[str, Any]) -> dict[str, Any]:
    pilot = {"seed": PILOT_SEED, "effort": EFFORT} if method == "guided" else {}
    return {
        "graph": problem.graph,
        "theta": tuple(problem.theta),
        "method": {"method": method, **options, **pilot},
    }


def run_script(problem: Problem, method: str, options: dict[str, Any], run: dict[str, Any]) -> str:
    return scripts.write(
        {**_inputs(problem, method, options), "options": run},
        f"{_SAMPLER}\nrun = sampler.start(theta, **options).advance()",
        {"log likelihood": "run.log_evidence"},
    )


def repeat_script(
    problem: Problem, method: str, options: dict[str, Any], run: dict[str, Any], repeats: int
) -> str:
    one_run = "sampler.start(theta, **options, seed=seed).advance().log_evidence"
    return scripts.of_repeats(
        _inputs(problem, method, options), run, repeats, one_run, {}, _SAMPLER
    )
