"""The Tempering lab's controls: a target, and a sampler for it."""

from dataclasses import dataclass, replace
from typing import Any

import networkx as nx
import numpy as np

from smc_core.engine.schedules import Schedule
from smc_core.models.tempering import Sampler, gaussian, ising, mixture
from smc_core.models.tempering.mixture import HALF_SIDE, MODES
from smc_core.ui import browser, controls, settings
from smc_core.ui.graph_input import graph_input
from smc_core.ui.graph_layout import positions
from smc_core.ui.schedule_editor import Choice, choose_schedule

TARGETS = {"mixture": "Mixture in the plane", "ising": "Ising model", "gaussian": "Gaussian"}
_VARIANTS = {"smc": "SMC", "ais": "Annealed importance sampling", "wastefree": "Waste-free SMC"}
_SCHEDULES = {
    "mixture": ("power", 20, 3.0),
    "ising": ("linear", 20),
    "gaussian": ("power", 50, 1.5),
}


@dataclass(frozen=True)
class Problem:
    name: str
    target: Any
    modes: np.ndarray | None = None
    graph: nx.Graph | None = None
    places: np.ndarray | None = None


@dataclass(frozen=True)
class Setup:
    """Everything that fixes a run."""

    problem: Problem
    choice: Choice
    settings: Sampler
    freeze: bool
    n_particles: int
    seed: int

    def sampler(self) -> Sampler:
        """With the schedule that was asked for, which may take a pilot."""
        return replace(self.settings, schedule=self.choice.resolve(self.suggest))

    def suggest(self, n_stages: int) -> Schedule:
        return self.settings.suggest(n_stages, seed=self.seed + 2)

    def ready(self) -> tuple[Sampler, int]:
        """The sampler and the seed to run. Freezing reruns the very run that it would replace."""
        sampler = self.sampler()
        if not self.freeze:
            return sampler, self.seed
        return sampler.settled(self.n_particles, self.seed), self.seed + 1

    @property
    def label(self) -> str:
        return f"{self.choice.label}, N = {self.n_particles:,}"


def choose_problem(name: str, editor_box: Any) -> Problem:
    if name == "mixture":
        text = "A mode to a line: x, y, weight and width. You can also drag them on the picture."
        modes = controls.table("Modes", "modes", _as_text(MODES), help=text)
        return Problem(name, mixture(modes), modes)
    if name == "gaussian":
        dimension = controls.log_slider("Dimension", "d", 2, 500, 100, help="Of each particle.")
        text = "The s.d. of each observation. Less noise means a longer way from the prior."
        noise = controls.log_slider("Noise", "noise", 0.05, 3.0, 0.5, help=text)
        kinds = {"langevin": "Langevin", "walk": "Random walk"}
        text = "A random walk needs about d moves to mix, and Langevin moves far fewer."
        kind = controls.choice("Kind of move", "move", kinds, help=text)
        return Problem(name, gaussian(dimension, noise, langevin=kind == "langevin"))
    text = "The model's own β. Above 0 neighbours tend to agree, and below 0 to differ."
    coupling = controls.slider("Coupling", "coupling", -2.0, 2.0, 0.44, 0.02, help=text)
    graph = graph_input(editor_box, default="grid")
    return Problem(name, ising(graph, coupling), graph=graph, places=positions(graph))


def choose_target_schedule(name: str) -> Choice:
    return choose_schedule(*_SCHEDULES[name])  # type: ignore[arg-type]


def choose_sampler(problem: Problem, choice: Choice) -> Sampler:
    target, scale = problem.target, None
    text = "MCMC moves for each particle in each stage. For spins, a move is one sweep."
    n_moves = controls.log_slider("Moves in a stage", "moves", 1, 1000, target.n_moves, help=text)
    text = f"Steer the acceptance rate towards {target.best_acceptance:.0%}."
    if target.best_acceptance and not controls.toggle("Tune the scale", "tune", True, help=text):
        text = "The s.d. of a proposed move, in every stage."
        scale = controls.log_slider("Scale", "scale", 0.01, 20.0, 0.3, help=text)
    text = "Annealed importance sampling never resamples. Waste-free SMC keeps every move's state."
    variant = controls.choice("Variant", "variant", _VARIANTS, help=text)
    options: dict[str, Any] = {"threshold": 0} if variant == "ais" else {"waste_free": True}
    if variant == "smc":
        options = {} if choice.kind == "ess" else controls.resampling()
    return Sampler(target, choice.schedule, n_moves, scale, **options)


def choose_freezing(sampler: Sampler, default: bool) -> bool:
    text = (
        "Keep the temperatures and scales that this run chose, and run again. "
        "Adapting them to the particles that they weight biases Ẑ a little."
    )
    return not sampler.unbiased and controls.toggle(
        "Freeze and rerun", "freeze", default, help=text
    )


def mode_editor(modes: np.ndarray) -> None:
    """Put handles on the player's "picture" panel."""
    data = {"value": modes, "side": HALF_SIDE}
    browser.editor(
        "mode_editor", "handles-modes", data, lambda rows: settings.update(modes=_as_text(rows))
    )


def _as_text(modes: Any) -> str:
    return "\n".join(" ".join(f"{number:g}" for number in mode) for mode in modes)
