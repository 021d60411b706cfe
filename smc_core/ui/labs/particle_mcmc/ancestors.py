"""Particle Gibbs with and without ancestor sampling: which parts of the path ever change."""

from collections import deque
from typing import Any

import numpy as np

from smc_core import mcmc
from smc_core.engine.progress import checkpoint
from smc_core.ui import figures as fig
from smc_core.ui.labs.particle_mcmc import drawing
from smc_core.ui.labs.particle_mcmc.comparisons import N_CHAINS, in_step, scoreboard
from smc_core.ui.labs.particle_mcmc.inputs import label
from smc_core.ui.labs.particle_mcmc.problems import Problem
from smc_core.ui.labs.particle_mcmc.reference import reference, reference_label
from smc_core.ui.labs.particle_mcmc.running import RATE
from smc_core.ui.scenes import Frame, Panel, Scene, Show

_ARMS = {"Without ancestor sampling": fig.FLAWED, "With ancestor sampling": fig.ESTIMATE}
_PATHS, _STEPS = 8, 120


def ancestor_sampling(
    problem: Problem, n_particles: int, seed: int, watched: str, most_draws: int
) -> Show:
    checkpoint("Starting the chains")
    options: dict[str, Any] = {"n_particles": n_particles, "n_chains": N_CHAINS, "seed": seed}
    arms = {
        name: mcmc.Chains(problem.target(), sampler="gibbs", ancestor_sampling=k == 1, **options)
        for k, name in enumerate(_ARMS)
    }
    n_steps = next(iter(arms.values())).paths.shape[1]
    yield Scene(_panels(problem, watched, n_steps, n_particles), rate=RATE)

    steps, extent, heights = fig.spaced(n_steps, _STEPS), drawing.Extent(), drawing.Extent(0)
    recent: deque[np.ndarray] = deque(maxlen=_PATHS)
    caption, stats = "Warming up.", scoreboard(arms, {})
    for _, posteriors in in_step(arms, most_draws):
        recent.append(np.array([chains.paths[0].ravel()[steps] for chains in arms.values()]))
        changes: drawing.Changes = {}
        for k, paths in enumerate(np.stack(recent, 1)):
            lines = np.c_[drawing.compact(paths), np.full(len(paths), np.nan)].ravel()
            changes[f"paths{k}.recent"] = {
                "x": np.tile(np.r_[steps + 1, 0], len(paths)),
                "y": lines,
            }
            changes[f"paths{k}.layout"] = {"yaxis.range": heights.cover(recent[-1])}
        if posteriors:
            known = reference(problem.build)
            exact = known.marginals[watched] if known else None
            without, with_it = posteriors.values()
            ends = extent.cover(with_it.draws[watched], exact)
            changes |= drawing.draw_posterior("theta", with_it.draws[watched], ends, exact, False)
            changes["theta.without"] = drawing.histogram(without.draws[watched], ends)
            firsts = []
            for k, own in enumerate(posteriors.values()):
                assert own.renewal is not None
                changes[f"renewal.arm{k}"] = {"x": steps + 1, "y": own.renewal[steps].round(3)}
                firsts.append(f"**{own.renewal[0]:.0%}**")
            stats = scoreboard(arms, posteriors)
            caption = (
                f"Without ancestor sampling the first state is new in {firsts[0]} of iterations, "
                "since resampling merges every line into the kept path. With it the kept path can "
                f"change its past, and the figure is {firsts[1]}."
            )
        length = min(chains.length for chains in arms.values())
        yield Frame(caption, stats, changes, position=f"iteration {length:,}")


def _panels(problem: Problem, watched: str, n_steps: int, n_particles: int) -> dict[str, Panel]:
    clock, best = fig.axis("step", 0.5, n_steps + 0.5), [1 - 1 / n_particles] * 2
    panels = {
        f"paths{k}": Panel(
            name,
            {"recent": fig.line(f"{_PATHS} recent paths", fig.faded(color, 0.55), width=1.2)},
            clock,
            fig.axis("hidden state", nticks=5),
            height=195,
            help="From one chain. Where they coincide, the sampler is not moving.",
        )
        for k, (name, color) in enumerate(_ARMS.items())
    }
    renewal = {"best": fig.line("1 − 1/N", fig.DATA, [1, n_steps], best, dash="dot")}
    for k, (name, color) in enumerate(_ARMS.items()):
        renewal[f"arm{k}"] = fig.line(name.split()[0].lower(), color)
    panels["renewal"] = Panel(
        "How often each state is new",
        renewal,
        clock,
        fig.axis("", -0.03, 1.03, tickformat=".0%"),
        height=195,
        help="The share of iterations whose path left the kept one at this step.",
    )
    exact = reference_label(len(problem.names))
    theta = panels["theta"] = drawing.posterior_panel("Draws", label(watched), exact, 6, 195)
    theta.traces = {"without": fig.area("without", fig.FLAWED, width=1), **theta.traces}
    theta.traces["draws"]["name"], theta.pinned = "with", ()
    return panels
