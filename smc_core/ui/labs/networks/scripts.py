"""Scripts that reproduce the Networks lab's runs."""

from typing import Any

from smc_core.ui import scripts
from smc_core.ui.labs.networks.curves import CURVE
from smc_core.ui.labs.networks.problem import EFFORT, PILOT_SEED, SYMBOLS, Problem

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


def curve_script(
    problem: Problem, along: str, across: str, driving: float, n_particles: int, seed: int
) -> str:
    guided = f'"guided", n_particles={n_particles}, seed=smc.child_seed({seed}, 0), effort={EFFORT}'
    method = '"exact"' if problem.exact else guided
    body = f"""
        values = np.linspace(0, 1, {len(CURVE)})
        thetas = [list((theta | {{{along!r}: value}}).values()) for value in values]
        curve = smc.network_curve(graph, thetas, method={method})
        logs = [estimate.log_value for estimate in curve]
    """
    results = {
        f"best {SYMBOLS[along]}": "values[np.argmax(logs)]",
        "log likelihood there": "max(logs)",
    }
    return scripts.write({"graph": problem.graph, "theta": problem.theta._asdict()}, body, results)
