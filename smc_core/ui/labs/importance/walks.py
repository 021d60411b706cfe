"""Sequential importance sampling, degenerating step by step."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from smc_core.engine.run import Run
from smc_core.models.importance import Problem, Walk
from smc_core.ui import figures as fig
from smc_core.ui.inspector import Inspector, Truth
from smc_core.ui.labs.importance.draws import HEIGHT
from smc_core.ui.scenes import Frame, Panel, Show, rearranged

_PATHS = 20
_DOTS = 60


def walks(problem: Problem, n_steps: int, options: dict[str, Any]) -> Show:
    n_particles, resampling = options["n_particles"], options["threshold"] > 0
    steps = np.arange(n_steps + 1)
    means, reach = steps * problem.target.mean, 2 * np.sqrt(steps * problem.target.variance)
    drift = n_steps * problem.proposal.mean + np.array([-2, 2]) * np.sqrt(
        n_steps * problem.proposal.variance
    )
    walk = Panel(
        "The walks",
        {
            "band": fig.area(
                "target ± 2 s.d.", fig.TRUTH, **fig.band(steps, means - reach, means + reach)
            ),
            "paths": fig.line("", fig.faded(fig.DATA, 0.5), width=1, hoverinfo="skip"),
            "heaviest": fig.line("heaviest"),
            "cloud": fig.dots("", fig.faded(fig.ESTIMATE, 0.6), hoverinfo="skip"),
        },
        fig.axis("step", 0, n_steps * 1.04),
        fig.axis("position", *fig.padded(means - reach, means + reach, drift)),
        5,
        HEIGHT,
        timeline=True,
        help="Some of the particles' paths. A dot's area is its weight.",
    )

    def draw(run: Run, first: int) -> Frame:
        ranked = np.argsort(run.weights)[::-1]
        paths = run.paths(np.r_[ranked[0], fig.spaced(n_particles, _PATHS)]).T.round(2)
        paths = np.c_[np.zeros(len(paths)), paths, np.full(len(paths), np.nan)]
        x, shown = np.r_[steps[: run.step + 1], np.nan], ranked[:_DOTS]
        sizes = (2 + 26 * np.sqrt(run.weights[shown])).round(1)
        dots = {"x": [run.step] * len(shown), "y": run.particles[shown], "marker.size": sizes}
        changes = {
            "walks.paths": {"x": np.tile(x, len(paths) - 1), "y": paths[1:].ravel()},
            "walks.heaviest": {"x": x, "y": paths[0]},
            "walks.cloud": dots,
        }
        caption = f"Each step keeps {problem.ess_share:.0%} of the ESS, given enough particles."
        if problem.tail_index >= 0.5:
            caption = "Even one step's weights have infinite variance."
        return Frame(caption, replace=changes)

    start = partial(Run, Walk(problem.target, problem.proposal, n_steps), ancestry=True, **options)
    label = f"{'resampled' if resampling else 'SIS'}, N = {n_particles:,}"
    show = Inspector(start, {"walks": walk}, draw, Truth(np.zeros(n_steps)), label=label).show()
    limit = None if resampling else problem.ess_share ** steps[1:]
    return rearranged(show, partial(_under_the_editor, limit=limit))


def _under_the_editor(panels: dict[str, Panel], limit: np.ndarray | None) -> dict[str, Panel]:
    """The inspector's ESS and estimate join the walks in the one row that the screen has left."""
    ess, estimate = panels.pop("ess"), panels.pop("estimate")
    if limit is not None:
        del ess.traces["marks"]["name"]
        ess.traces["limit"] = fig.line("N → ∞", fig.TRUTH, np.arange(len(limit)) + 1, limit)
    return {
        "walks": panels.pop("walks"),
        "ess": replace(ess, width=4, height=HEIGHT),
        "estimate": replace(estimate, height=HEIGHT),
    }
