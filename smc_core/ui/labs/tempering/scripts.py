"""Scripts that reproduce the tempered runs."""

from smc_core.ui import scripts
from smc_core.ui.labs.tempering.inputs import Setup

_TARGETS = {
    "mixture": "mixture(modes)",
    "ising": "ising(graph, {0.coupling})",
    "gaussian": "gaussian({0.dimension}, {0.noise}, langevin={0.langevin})",
}
_SETTINGS = ("schedule", "n_moves", "scale", "threshold", "waste_free", "scheme")


def tempering_script(setup: Setup, repeats: int = 0) -> str:
    """The script of a repeat study or, with no repeats, of one run."""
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
    if repeats:
        options = {"n_particles": setup.n_particles, "seed": seed}
        one_run = "sampler.run(**options, seed=seed).log_evidence"
        return scripts.of_repeats(inputs, options, repeats, one_run, {}, "\n".join(lines))
    lines.append(f"run = sampler.run({setup.n_particles}, seed={seed + setup.freeze})")
    return scripts.write(
        inputs, "\n".join(lines), {"log Ẑ": "run.log_evidence", "ESS": "run.ess[-1]"}
    )
