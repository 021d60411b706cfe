"""Scripts that reproduce the tempered runs."""

from typing import Any

from smc_core.ui import scripts
from smc_core.ui.labs.tempering.inputs import Setup

_TARGETS = {
    "mixture": "mixture(modes)",
    "ising": "ising(graph, {0.coupling})",
    "gaussian": "gaussian({0.dimension}, {0.noise}, langevin={0.langevin})",
}
_SETTINGS = ("schedule", "n_moves", "scale", "threshold", "waste_free", "scheme")


def _sampler(setup: Setup) -> tuple[dict[str, Any], str]:
    """The inputs, and the lines that make `sampler` from them."""
    problem, seed = setup.problem, setup.seed
    data = {"modes": problem.modes, "graph": problem.graph}
    inputs = {name: value for name, value in data.items() if value is not None}
    inputs["settings"] = {name: getattr(setup.settings, name) for name in _SETTINGS}
    lines = [f"target = smc.tempering.{_TARGETS[problem.name].format(problem.target)}"]
    sampler = "smc.tempering.Sampler(target, **settings)"
    if setup.choice.kind == "even":
        n_stages = setup.choice.schedule.n_stages
        lines.append(f'settings["schedule"] = {sampler}.suggest({n_stages}, seed={seed + 2})')
    lines.append(f"sampler = {sampler}")
    if setup.freeze:
        lines.append(f"sampler = sampler.settled({setup.n_particles}, seed={seed})")
    return inputs, "\n".join(lines)


def run_script(setup: Setup, label: str = "log Ẑ") -> str:
    inputs, body = _sampler(setup)
    body += f"\nrun = sampler.run({setup.n_particles}, seed={setup.seed + setup.freeze})"
    return scripts.write(inputs, body, {label: "run.log_evidence", "ESS": "run.ess[-1]"})


def inspection_script(setup: Setup) -> str:
    return run_script(setup, "log evidence")


def repeat_script(setup: Setup, repeats: int) -> str:
    inputs, body = _sampler(setup)
    options = {"n_particles": setup.n_particles, "seed": setup.seed}
    one_run = "sampler.run(**options, seed=seed).log_evidence"
    return scripts.of_repeats(inputs, options, repeats, one_run, {}, body)


def annealing_script(setup: Setup, n_moves: int, final_beta: float) -> str:
    inputs, body = _sampler(setup)
    body += f"\nfound = smc.tempering.anneal(sampler, {n_moves}, **options)"
    best = "found.best_scores[-1, 0]"
    cutting = setup.problem.name == "ising" and setup.problem.target.coupling < 0
    results = {"best cut": f"target.cut({best})"} if cutting else {"best log-likelihood": best}
    options = {"final_beta": final_beta, "seed": setup.seed}
    return scripts.write(inputs | {"options": options}, body, results)
