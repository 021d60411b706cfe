"""A particle filter's cloud in front of the exact filter."""

from functools import partial
from typing import Any

import numpy as np

from smc_core.engine.run import Run
from smc_core.models import series as ssm
from smc_core.models.series.change_point import LATEST_CHANGE, MEAN, VARIANCE
from smc_core.models.series.filtering import as_series
from smc_core.models.series.hidden_markov import FiniteHMM
from smc_core.models.series.state_space import mixture_density
from smc_core.ui import figures as fig
from smc_core.ui.inspector import Inspector, Truth, frame_steps
from smc_core.ui.labs.filters.inputs import Problem
from smc_core.ui.repeat_study import repeat_study
from smc_core.ui.scenes import Frame, Panel, Show
from smc_core.ui.streams import remembered

_DRAWN_PARTICLES = 60
_MEAN_LOG_CHI_SQUARED = -1.27


def filter_run(problem: Problem, options: dict[str, Any]) -> Show:
    exact = _exact(problem)
    picture = _Picture(problem, exact)
    return Inspector(
        partial(ssm.start_filter, problem.model, problem.y, **options),
        picture.panels(),
        picture.draw,
        Truth(exact.log_evidences),
        quantity="likelihood",
        label=_label(options),
    ).show()


def filter_repeats(problem: Problem, options: dict[str, Any], repeats: int) -> Show:
    def task(seed: np.random.SeedSequence) -> float:
        seeded: dict[str, Any] = {**options, "seed": seed}
        return ssm.particle_filter(problem.model, problem.y, **seeded).log_evidence

    truth = Truth(_exact(problem).log_evidence)
    return repeat_study(task, repeats, options["seed"], truth, _label(options))


def warm_up() -> None:
    for model in (
        ssm.LocalLevel(1, 1, 0, 1),
        ssm.StochasticVolatility(0, 0.5, 1),
        ssm.PoissonHMM([1], [[1]], [1]),
        ssm.ChangePoint(0.1, 0, 1, 1),
    ):
        for method in model.methods:
            list(filter_run(Problem(model, np.ones(2)), {"method": method, "n_particles": 2}))


def _label(options: dict[str, Any]) -> str:
    return f"{options['method']}, N = {options['n_particles']:,}"


@remembered
def _exact(problem: Problem) -> ssm.ExactFilter:
    return problem.model.exact(as_series(problem.y), set(frame_steps(len(problem.y)) - 1))


class _Picture:
    def __init__(self, problem: Problem, exact: ssm.ExactFilter) -> None:
        self.model, self.y, self.exact = problem.model, problem.y, exact

    def panels(self) -> dict[str, Panel]:
        seen, name, state = self.y, "observed", "level"
        if isinstance(self.model, ssm.StochasticVolatility):
            seen = np.log(np.where(seen == 0, np.nan, seen) ** 2) - _MEAN_LOG_CHI_SQUARED
            name, state = "log y² + 1.27", "log variance"
        elif isinstance(self.model, FiniteHMM):
            state = "state's mean"
        low, high = self.exact.means + np.outer([-2, 2], self.exact.deviations)
        if isinstance(self.model, FiniteHMM):
            low, high = np.clip([low, high], self.model.levels.min(), self.model.levels.max())
        typical = seen[np.isfinite(seen)]
        ends = fig.padded(low, high, np.quantile(typical, [0.1, 1]) if typical.size else [])
        steps, observed = fig.spaced(len(seen), 400), fig.spaced(len(seen), 200)
        if len(observed) < len(seen):
            name += " (some)"
        series = {
            "band": fig.area("", fig.TRUTH, **fig.band(steps + 1, low[steps], high[steps])),
            "data": fig.dots(name, fig.DATA, observed + 1, seen[observed], size=4),
            "exact": fig.line("exact mean ± 2 s.d.", fig.TRUTH, steps + 1, self.exact.means[steps]),
            "mean": fig.line("particles' mean"),
            "cloud": fig.dots("", fig.faded(fig.ESTIMATE, 0.5), hoverinfo="skip"),
        }
        clock = fig.axis("step", 0.5, len(seen) + 0.5)
        return {
            "series": Panel(
                "The filter",
                series,
                clock,
                fig.axis(state, *ends),
                width=9,
                height=255,
                timeline=True,
                pinned=("mean",),
                help="The hidden state given the observations so far. A dot's area is its weight.",
            ),
            "now": self._now_panel(state, ends),
        }

    def _now_panel(self, state: str, ends: tuple[float, float]) -> Panel:
        if isinstance(self.model, FiniteHMM):
            states = np.arange(1, len(self.model.levels) + 1)
            traces = {
                "exact": fig.bars("exact", fig.TRUTH, y=states, orientation="h"),
                "cloud": fig.bars("particles", y=states, orientation="h"),
            }
            x, y = fig.axis("probability", 0, 1), fig.axis("state", 0.5, len(states) + 0.5, dtick=1)
        else:
            traces = {"cloud": fig.area("particles"), "exact": fig.line("exact", fig.TRUTH)}
            peaks = [density[1].max() for density in (self.exact.densities or {}).values()]
            x = fig.axis("density", 0, 1.5 * np.quantile(peaks, 0.8), nticks=3)
            y = fig.axis(state, *ends)
        return Panel("Now", traces, x, y, 3, 255, help="The weighted particles at the cursor.")

    def draw(self, run: Run, first: int) -> Frame:
        frame = Frame()
        if run.died_at:
            return frame
        step, alive = run.step - 1, run.weights > 0
        particles, weights = run.particles[alive], run.weights[alive]
        if isinstance(self.model, FiniteHMM):
            places, weights = self.model.levels, run.summaries[step, 1:]
            assert self.exact.probabilities is not None
            exact, cloud = {"x": self.exact.probabilities[step]}, {"x": weights}
        else:
            assert self.exact.densities is not None
            states, density = self.exact.densities[step]
            exact = {"x": density, "y": states}
            places, weights, cloud = self._cloud(particles, weights, self.exact.deviations[step])
        shown = fig.spaced(len(places), _DRAWN_PARTICLES)
        sizes = 2 + 26 * np.sqrt(weights[shown] / weights[shown].sum())
        dots = {
            "x": np.full(len(shown), run.step),
            "y": places[shown],
            "marker.size": sizes.round(1),
        }
        frame.replace = {"series.cloud": dots, "now.exact": exact, "now.cloud": cloud}
        frame.extend["series.mean"] = {"x": [run.step], "y": [run.summaries[step, 0]]}
        if np.isnan(self.y[step]):
            frame.caption = "This observation is missing, so the particles moved unweighted."
        return frame

    def _cloud(
        self, particles: np.ndarray, weights: np.ndarray, deviation: float
    ) -> tuple[np.ndarray, np.ndarray, dict[str, Any]]:
        """The particles' places and weights, and the outline of their density."""
        if isinstance(self.model, ssm.ChangePoint):
            _, one, group = np.unique(
                particles[:, LATEST_CHANGE], return_index=True, return_inverse=True
            )
            places, weights = particles[one, MEAN], np.bincount(group, weights)
            states, density = mixture_density(places, particles[one, VARIANCE], weights)
            return (
                places,
                weights,
                {"x": np.r_[0, density, 0], "y": states[[0, *range(len(states)), -1]]},
            )
        width = (deviation or 1) / np.clip(len(weights) ** (1 / 3) / 3, 1.5, 6)
        centre = particles @ weights
        width = max(width, 1e-12 * abs(centre))  # or the bins' edges would round together
        span = (centre - 30 * width, centre + 30 * width)
        masses, edges = np.histogram(particles, 60, span, weights=weights)
        outline = fig.staircase(edges, masses / width)
        return particles, weights, {"x": outline["y"].astype("f"), "y": outline["x"]}


def particle_class(model: ssm.StateSpaceModel) -> type:
    return type(model.given(np.zeros(1), False))
