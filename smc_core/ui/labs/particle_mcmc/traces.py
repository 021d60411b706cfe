"""The main view: every chain's trace, the estimates that it holds, and the posterior."""

from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from smc_core import mcmc
from smc_core.engine.mcmc.diagnostics import stays
from smc_core.models import series as ssm
from smc_core.ui import figures as fig
from smc_core.ui.labs.particle_mcmc import drawing
from smc_core.ui.labs.particle_mcmc.drawing import Changes, Extent, compact
from smc_core.ui.labs.particle_mcmc.inputs import label
from smc_core.ui.labs.particle_mcmc.problems import Problem
from smc_core.ui.labs.particle_mcmc.reference import (
    Reference,
    reference,
    reference_label,
    rejection_draws,
)
from smc_core.ui.labs.particle_mcmc.running import RATE, describe, distrusted, moments
from smc_core.ui.scenes import Panel, Scene, Show
from smc_core.ui.wording import measured

_STICKY = 20  # iterations without a move
_MOST_MARKED, _PAIR_POINTS = 40, 300


def live_chains(problem: Problem, options: dict[str, Any], rejection: bool = False) -> Show:
    picture = _Picture(problem, options, rejection)
    count = options.get("n_particles")
    name = problem.method + (f", N = {count:,}" if count else "")
    yield Scene(picture.panels(), rate=RATE, label=name)
    for moment in moments(problem, options):
        changes = picture.draw_traces(moment.chains)
        if moment.judged and moment.posterior:
            changes |= picture.draw_posterior(moment.posterior)
        frame = describe(moment, picture.finding)
        frame.replace = changes
        yield frame


def warm_up() -> None:
    """Conditional SMC's kernels. The estimators are compiled for their own labs."""
    for model in (
        ssm.LocalLevel(1, 1, 0, 1),
        ssm.StochasticVolatility(0, 0.5, 1),
        ssm.PoissonHMM([1], [[1]], [1]),
    ):
        mcmc.Chains(ssm.series_target(model, [1, 2]), sampler="gibbs", n_chains=1).advance(1)


class _Picture:
    def __init__(self, problem: Problem, options: dict[str, Any], rejection: bool) -> None:
        self.problem, self.options, self.rejection = problem, options, rejection
        self.names, self.finding, self.reach = problem.names, "", 0
        self.held = "log Ẑ" if problem.method != "exact" else "log likelihood"
        if options.get("sampler") == "gibbs":
            self.held = "log p(path, data)"
        self.extents = {name: Extent() for name in (*self.names, self.held)}
        self.trace_extents = [Extent(0.0005) for _ in self.extents]
        self.pair: tuple[str, str] | None = None

    def panels(self) -> dict[str, Panel]:
        """A column for each parameter, with its trace above its posterior, and one for log Ẑ."""
        count, n_chains = len(self.names), self.options["n_chains"]
        width, height = (12 // (count + 1), 195) if count < 4 else (3, 125)
        last_width = width if count < 4 else 6
        text = "Each colour is a chain. They should overlap like one fuzzy band."
        traces = {
            f"trace{k}": drawing.trace_panel(
                f"Trace of {label(name)}", n_chains, width, height, text
            )
            for k, name in enumerate(self.names)
        }
        posteriors = {
            f"posterior{k}": self._posterior_panel(name, width, height)
            for k, name in enumerate(self.names)
        }
        text = "A chain keeps its estimate until it moves. A lucky one is hard to beat, and sticks."
        held = drawing.trace_panel(self.held, n_chains, last_width, height, text)
        held.traces["sticky"] = fig.line("sticky", fig.FLAWED, width=5)
        pair = self._pair_panel(last_width, height)
        if count < 4:
            return {**traces, "held": held, **posteriors, "pair": pair}
        panels: dict[str, Panel] = {}
        for first in range(0, count, 4):
            for row in (traces, posteriors):
                group = list(row.items())[first : first + 4]
                for key, panel in group:
                    panel.width, panels[key] = 12 // len(group), panel
        return {**panels, "held": held, "pair": pair}

    def _posterior_panel(self, name: str, width: int, height: int) -> Panel:
        exact = reference_label(len(self.names))
        panel = drawing.posterior_panel("Posterior", label(name), exact, width, height)
        if self.rejection:
            panel.traces["rejection"] = fig.line("rejection sampling", fig.RIVALS[4], width=1.5)
        if name in self.problem.truth:
            place = [self.problem.truth[name]]
            panel.traces["true"] = fig.dots(
                "true", fig.TRUTH, place, [0], size=11, symbol="diamond", cliponaxis=False
            )
        return panel

    def _pair_panel(self, width: int, height: int) -> Panel:
        traces = {"draws": fig.dots("", fig.faded(fig.ESTIMATE, 0.45), size=4, hoverinfo="skip")}
        if len(self.names) == 2:
            traces["exact"] = {
                "type": "contour",
                "name": "exact 50% and 90%",
                "contours": {"start": 0.5, "end": 0.91, "size": 0.4, "coloring": "none"},
                "line": {"color": fig.TRUTH, "width": 2},
                "hoverinfo": "skip",
            }
        x, y = (fig.axis(label(name), nticks=5) for name in [*self.names, self.held][:2])
        text = "The draws of the two most correlated parameters, or of the only one and log Ẑ."
        return Panel("Pair plot", traces, x, y, width, height, help=text)

    def draw_traces(self, chains: mcmc.Chains) -> Changes:
        values, logs = chains.history("values"), chains.history("log_likelihood")
        self.reach = self.reach or chains.warm_up + min(1500, chains.budget)
        while self.reach < chains.length:
            self.reach *= 2
        columns = {f"trace{k}": values[..., k] for k in range(len(self.names))} | {"held": logs}
        changes: Changes = {}
        for (panel, traces), extent in zip(columns.items(), self.trace_extents, strict=True):
            changes |= drawing.draw_traces(panel, traces, chains.warm_up, self.reach)
            if not chains.warming:
                ends = extent.cover(traces[:, chains.warm_up * 2 // 3 :])
                changes[f"{panel}.layout"]["yaxis.range"] = ends
        return changes

    def draw_posterior(self, posterior: mcmc.Posterior) -> Changes:
        exact = reference(self.problem.build)
        changes: Changes = {"held.sticky": _sticky(posterior)}
        for k, (name, draws) in enumerate(posterior.draws.items()):
            marginal = exact.marginals[name] if exact else None
            ends = self.extents[name].cover(draws, marginal)
            panel = f"posterior{k}"
            changes |= drawing.draw_posterior(panel, draws, ends, marginal, distrusted(posterior))
            if self.rejection and exact:
                independent = rejection_draws(self.problem.build, self.options["seed"])
                if independent is not None:
                    changes[f"{panel}.rejection"] = drawing.histogram(independent, ends)
        self.finding = _finding(posterior, self.names[0], exact)
        return changes | self._draw_pair(posterior, exact)

    def _draw_pair(self, posterior: mcmc.Posterior, exact: Reference | None) -> Changes:
        columns = posterior.draws | {self.held: posterior.log_likelihoods}
        self.extents[self.held].cover(posterior.log_likelihoods)
        changes: Changes = {}
        if self.pair is None:
            self.pair = _most_correlated(posterior.warm_up) or (self.names[0], self.held)
            if len(self.names) == 2:
                changes["pair.exact"] = exact.contours if exact else {"showlegend": False}
        shown = fig.spaced(posterior.accepted.size, _PAIR_POINTS)
        for axis, name in zip("xy", self.pair, strict=True):
            changes.setdefault("pair.draws", {})[axis] = compact(columns[name].ravel()[shown])
            changes.setdefault("pair.layout", {}).update(
                {
                    f"{axis}axis.range": self.extents[name].ends,
                    f"{axis}axis.title.text": label(name),
                }
            )
        return changes


def _most_correlated(draws: dict[str, np.ndarray]) -> tuple[str, str] | None:
    late = {name: values[:, values.shape[1] // 2 :].ravel() for name, values in draws.items()}

    def strength(pair: tuple[str, str]) -> float:
        first, second = (late[name] - late[name].mean() for name in pair)
        return float(abs(first @ second) / (np.linalg.norm(first) * np.linalg.norm(second) or 1))

    return max(combinations(draws, 2), key=strength, default=None)


def _sticky(posterior: mcmc.Posterior) -> dict[str, Any]:
    """The longest stays at one estimate, as thick segments."""
    found = []
    for logs in posterior.log_likelihoods:
        edges = stays(logs)
        long = np.diff(edges) >= _STICKY
        found.append(np.c_[edges[:-1][long], edges[1:][long], logs[edges[:-1][long]]])
    rows = np.concatenate(found)
    starts, ends, levels = rows[np.argsort(rows[:, 0] - rows[:, 1])[:_MOST_MARKED]].T
    x = fig.segments(starts + 1, ends) + posterior.chains.warm_up
    return {"x": x, "y": fig.segments(levels, levels)}


def _finding(posterior: mcmc.Posterior, name: str, exact: Reference | None) -> str:
    summary = posterior.summary[name]
    digits = partial(measured, sd=summary.sd)
    low, high = map(digits, posterior.interval(name))
    text = f"The mean of {label(name)} is **{digits(summary.mean)}**"
    text += f" ({exact.label}: {digits(exact.marginals[name].mean)})" if exact else ""
    text += f", and its 90% interval runs from {low} to {high}."
    return text if exact else f"{text} An exact posterior would take too long."
