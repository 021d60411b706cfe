"""Schedules against each other, and against single chains, for the same number of moves."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import child_seed
from smc_core.engine.schedules import Schedule
from smc_core.models.tempering import Sampler, race_chain, race_sampler, stage_table
from smc_core.ui import figures as fig
from smc_core.ui.labs.tempering.inputs import Setup
from smc_core.ui.labs.tempering.shows import truth_of
from smc_core.ui.scenes import Frame, Panel, Scene, Show
from smc_core.ui.schedule_editor import ROOT, beta_axis

RIVALS = {
    "linear": "linear",
    "geometric": "geometric",
    "adaptive": "adaptive",
    "even": "even variance",
    "annealing": "annealing",
    "mcmc": "one chain",
}
_NAMES = {"yours": "yours"} | RIVALS
_COLORS = dict(zip(_NAMES, fig.RIVALS, strict=True))
_CHAINS = ("annealing", "mcmc")


def _samplers(setup: Setup, rivals: Sequence[str]) -> dict[str, Sampler]:
    """Each entrant's settings, frozen. The fixed schedules take as many stages as yours."""

    def frozen(sampler: Sampler) -> Sampler:
        return sampler.settled(setup.n_particles, setup.seed)

    yours = frozen(setup.sampler())
    n_stages, samplers = yours.schedule.n_stages, {"yours": yours}
    makers = {
        "linear": lambda: Schedule.linear(n_stages),
        "geometric": lambda: Schedule.geometric(n_stages, 0.003),
        "adaptive": lambda: Schedule.adaptive(0.5),
        "even": lambda: setup.suggest(n_stages),
    }
    for name in [name for name in RIVALS if name in rivals]:
        chain = name in _CHAINS
        samplers[name] = (
            yours if chain else frozen(replace(setup.settings, schedule=makers[name]()))
        )
    return samplers


def race_table(setup: Setup, rivals: Sequence[str]) -> str:
    samplers = _samplers(setup, [name for name in rivals if name not in _CHAINS])
    runs = {_NAMES[name]: s.run(setup.n_particles, setup.seed) for name, s in samplers.items()}
    return stage_table(runs)


def tempering_race(setup: Setup, rivals: Sequence[str], repeats: int) -> Show:
    checkpoint("Running the pilots")
    samplers, truth = _samplers(setup, rivals), truth_of(setup.problem)
    target, yours = setup.problem.target, samplers["yours"]
    n_moves = setup.n_particles * yours.moves * yours.schedule.n_stages
    has_modes = setup.problem.name != "gaussian"
    yield Scene(_panels(list(samplers), truth, has_modes), "fill", len(samplers))

    spreads: dict[str, float] = {}
    misses: dict[str, float] = {}
    jitter = np.linspace(-0.28, 0.28, repeats)
    for place, (name, sampler) in enumerate(samplers.items()):
        checkpoint(f"Racing: {_NAMES[name]}", place / len(samplers))
        seed, changes = child_seed(setup.seed, 3, list(_NAMES).index(name)), {}
        if name in _CHAINS:
            laps = race_chain(sampler, n_moves, repeats, seed, annealed=name == "annealing")
        else:
            laps = race_sampler(sampler, n_moves, repeats, seed)
            run = sampler.run(laps.n_particles, seed)
            changes[f"variance.{name}"] = {
                "x": run.betas ** (1 / ROOT),
                "y": run.variances.cumsum() ** 0.5,
                "customdata": run.betas,
            }
        errors = laps.log_evidences - (truth.final if truth else 0)
        distances = np.abs(laps.masses - target.masses()).sum(axis=1) / 2
        changes[f"evidence.{name}"] = {"x": errors, "y": place + jitter}
        changes[f"masses.{name}"] = {"x": distances, "y": place + jitter}
        if name != "mcmc":
            spreads[name] = float(np.sqrt(np.mean(errors**2)) if truth else errors.std())
        misses[name] = float(distances.mean())
        stats = {f"{_NAMES[who]}, log Ẑ": f"± {value:.2g}" for who, value in spreads.items()}
        if has_modes and "mcmc" in misses:
            stats |= {
                f"misplaced, {_NAMES[who]}": f"{misses[who]:.0%}" for who in ("yours", "mcmc")
            }
        caption = _story(spreads, misses, n_moves, bool(truth), has_modes)
        yield Frame(caption, stats, changes, position=f"{place + 1} of {len(samplers)} entrants")


def _story(
    spreads: dict[str, float], misses: dict[str, float], n_moves: int, known: bool, has_modes: bool
) -> str:
    best = min(spreads, key=spreads.__getitem__)
    measure = "root mean square error" if known else "s.d."
    story = f"Every run has about {n_moves:,} moves, not counting pilots."
    if len(spreads) > 1:
        story += f" The least {measure} of log Ẑ is **{_NAMES[best]}**, at {spreads[best]:.2g}."
    if "mcmc" in misses:
        story += " One chain gives no Ẑ"
        wrong = f", and misplaces {misses['mcmc']:.0%} of the mass, against {misses['yours']:.0%}"
        story += f"{wrong} for yours." if has_modes else "."
    return story


def _panels(names: list[str], truth: Any, has_modes: bool) -> dict[str, Panel]:
    def strips(title: str, x: dict[str, Any], text: str, mark: bool) -> Panel:
        traces = {name: fig.dots(color=fig.faded(_COLORS[name], 0.75), size=6) for name in names}
        if mark:
            label = truth.label if "Ẑ" in title else "exact"
            traces = {"truth": fig.line(label, fig.TRUTH, [0, 0], [-1, len(names)]), **traces}
        ticks = {"tickvals": list(range(len(names))), "ticktext": [_NAMES[name] for name in names]}
        y = fig.axis("", len(names) - 0.5, -0.5, showgrid=False, **ticks)
        layout = {"margin": {"l": 84}}
        return Panel(title, traces, x, y, 4, 370, layout, help=text)

    hover = "β = %{customdata:.3g}: %{y:.3g}"
    curves = {
        name: fig.line(_NAMES[name], _COLORS[name], marker={"size": 4}, hovertemplate=hover)
        | {"mode": "lines+markers"}
        for name in names
        if name not in _CHAINS
    }
    return {
        "evidence": strips(
            "Error of log Ẑ" if truth else "log Ẑ",
            fig.axis("a dot is one run"),
            "Annealing's estimate is the importance weight of its one chain.",
            bool(truth),
        ),
        "masses": strips(
            "Misplaced mass",
            fig.axis("between modes" if has_modes else "about the mean", tickformat="~%"),
            "The total-variation distance from the exact masses.",
            True,
        ),
        "variance": Panel(
            "Predicted s.d. so far",
            curves,
            beta_axis("β"),
            fig.axis(rangemode="tozero"),
            4,
            350,
            help="The predicted s.d. of log Ẑ, with a dot for each stage of one run.",
        ),
    }
