"""Scripts that reproduce the importance samples."""

from typing import Any

from smc_core.models.importance import Problem
from smc_core.ui import scripts
from smc_core.ui.labs.importance.draws import is_plain


def draw_script(problem: Problem, n_draws: int, seed: int) -> str:
    return scripts.write(
        {"problem": problem},
        f"sample = smc.importance.importance_sample(problem, {n_draws}, seed={seed})",
        {
            "exact": "problem.truth",
            "plain estimate": "sample.plain[-1]",
            "ESS / N": f"sample.ess[-1] / {n_draws}",
        },
    )


def rate_script(problem: Problem, n_draws: int, repeats: int, seed: int) -> str:
    body = f"""
        def one_run(seed):
            return smc.importance.importance_sample(problem, {n_draws}, seed).plain[-1]

        gaps = np.array(smc.repeat(one_run, {repeats}, seed={seed})) - problem.truth
    """
    label = "error, Monte Carlo" if is_plain(problem) else "error, plain"
    results = {label: "np.sqrt(np.mean(gaps**2))", "runs too low": "np.mean(gaps < 0)"}
    return scripts.write({"problem": problem}, body, results)


def walk_script(problem: Problem, n_steps: int, options: dict[str, Any]) -> str:
    return scripts.write(
        {"target": problem.target, "proposal": problem.proposal, "options": options},
        f"run = smc.Run(smc.importance.Walk(target, proposal, {n_steps}), **options).advance()",
        {"log evidence": "run.log_evidence", "ESS": "run.ess[-1]"},
    )
