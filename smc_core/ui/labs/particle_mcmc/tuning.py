"""The noise of log Ẑ against N, and what it does to the cost of an effective draw."""

from typing import Any

import numpy as np

from smc_core import mcmc
from smc_core.engine.mcmc.tuner import IDEAL_NOISE, MOST_NOISE, MOST_WORK, inefficiency
from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import child_seed
from smc_core.ui import figures as fig
from smc_core.ui.labs.particle_mcmc.problems import Problem
from smc_core.ui.scenes import Frame, Panel, Scene, Show

_REPEATS = 40, 200
_STUDY_WORK = 4e5  # microseconds for each N
_HOPELESS = 6  # noise, past which the predicted cost is off any chart


def tuner(problem: Problem, options: dict[str, Any]) -> Show:
    """The recommendation comes from the very warm-up that the chains' view will repeat."""
    yield Scene(_panels(), "fill", label=problem.method)
    checkpoint("Finding the posterior's centre")
    chains = mcmc.Chains(problem.target(), **options)
    while chains.warming:
        checkpoint("Finding the posterior's centre", chains.length / chains.warm_up)
        chains.advance(5)
    target, best = chains.target, chains.n_particles
    most = max(min(20 * best, target.affordable(MOST_WORK)), best)
    counts = sorted({best, *np.geomspace(1, most, 10).round().astype(int).tolist()})
    ladder: list[mcmc.Noise] = []
    for count in counts:
        repeats = int(np.clip(_STUDY_WORK / target.cost(count), *_REPEATS))
        seed = child_seed(options["seed"], 3, count)
        ladder.append(mcmc.measure_noise(target, chains.centre, count, seed, repeats))
        frame = _frame(ladder, chains, most)
        frame.position = f"{len(ladder)} of {len(counts)} sizes"
        yield frame


def _frame(ladder: list[mcmc.Noise], chains: mcmc.Chains, most: int) -> Frame:
    assert chains.noise
    best = next((row for row in ladder if row.n_particles == chains.n_particles), chains.noise)
    counts, levels = np.array([(row.n_particles, row.level) for row in ladder]).T

    def cost(row: mcmc.Noise) -> float:
        each = chains.target.cost(row.n_particles) / 1000
        return each * inefficiency(row.level) if row.level < _HOPELESS else np.nan

    costs, ends = np.array([cost(row) for row in ladder]), np.array([0.8, 1.3 * most])
    across = {"xaxis.range": np.log10(ends)}
    least = np.log10(np.nanmin([*costs, cost(best), 1e9]))
    frame = Frame(stats={"recommended N": f"{best.n_particles:,}"})
    frame.stats["noise there"] = f"{best.level:.2f}".replace("inf", "∞")
    frame.replace = {
        "noise.measured": {"x": counts, "y": levels},
        "noise.root": {"x": ends, "y": best.level * np.sqrt(best.n_particles / ends)},
        "noise.best": {"x": [best.n_particles], "y": [best.level]},
        "noise.layout": across,
        "cost.predicted": {"x": counts, "y": costs},
        "cost.best": {"x": [best.n_particles], "y": [cost(best)]},
        "cost.layout": across | {"yaxis.range": [least - 0.3, least + 2.2]},
    }
    found = f"At the posterior's centre, log Ẑ has noise {best.level:.2f} with "
    found += f"**{best.n_particles:,} particles**."
    if best.level > MOST_NOISE:
        frame.warning = True
        advice = "That is far too much, and more would be too slow. Try a better estimator."
    elif best.level < 0.7 * IDEAL_NOISE:
        advice = "Fewer would do, but would save little: an iteration has a fixed cost too."
    else:
        advice = "With fewer the chains stick. With more each iteration costs more than it gains."
    frame.caption = f"{found} {advice}"
    return frame


def _panels() -> dict[str, Panel]:
    def best(name: str) -> dict[str, Any]:
        return fig.dots(name, fig.RESAMPLING, size=16, symbol="diamond-open")

    x, wide = fig.axis("particles, N", type="log", dtick="D2"), [0.1, 1e8]
    noise = {
        "good": fig.area("rule of thumb: 1 to 1.7", fig.DATA, **fig.band(wide, [1, 1], [1.7, 1.7])),
        "root": fig.line("1/√N", fig.DATA, dash="dot", width=1.5),
        "measured": fig.line("measured", mode="lines+markers"),
        "best": best("recommended"),
    }
    return {
        "noise": Panel(
            "Noise of log Ẑ",
            noise,
            x,
            fig.axis("standard deviation", 0.03, 60, type="log", dtick=1),
            height=340,
            pinned=("measured",),
            help="Over repeated estimates at one θ. If they fall further below a trusted value "
            "than their spread explains, that counts as noise too.",
        ),
        "cost": Panel(
            "Cost of an effective draw",
            {"predicted": fig.line("predicted", mode="lines+markers"), "best": best("")},
            x,
            fig.axis("milliseconds, roughly", type="log", dtick=1),
            height=340,
            pinned=("predicted",),
            help="An iteration's cost times the draws that this noise wastes, even with a perfect "
            "proposal.",
        ),
    }
