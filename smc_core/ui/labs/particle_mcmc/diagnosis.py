"""The same chains as the main view, seen through their diagnostics."""

from typing import Any

import numpy as np

from smc_core import mcmc
from smc_core.engine.mcmc.diagnostics import MIN_ESS, autocorrelation, variances
from smc_core.ui import figures as fig
from smc_core.ui.labs.particle_mcmc.drawing import CHAIN_COLORS, Changes
from smc_core.ui.labs.particle_mcmc.inputs import label
from smc_core.ui.labs.particle_mcmc.problems import Problem
from smc_core.ui.labs.particle_mcmc.reference import reference, reference_label
from smc_core.ui.labs.particle_mcmc.running import RATE, describe, moments
from smc_core.ui.scenes import Panel, Scene, Show

_LAGS = 60
_FAR = 10**7  # iterations, for a line that runs right across
_TIMELINES = ("psrf", "variance", "accepted", "ess", "speed")


def diagnostics(problem: Problem, options: dict[str, Any], watched: str) -> Show:
    yield Scene(_panels(problem.names, watched, options["n_chains"]), rate=RATE, label="earlier")
    reach, drawn_at = 0, 3.0
    for moment in moments(problem, options):
        chains, frame = moment.chains, describe(moment)
        if chains.length > reach:
            reach = 2 * reach or chains.warm_up + min(1500, chains.budget)
            frame.replace = {f"{name}.layout": {"xaxis.range": [0, reach]} for name in _TIMELINES}
        if chains.length >= 1.03 * drawn_at:
            frame.extend, drawn_at = _latest_half(chains, watched), chains.length
        if moment.judged and (posterior := moment.posterior):
            for k, (name, draws) in enumerate(posterior.draws.items()):
                frame.replace[f"lags.line{k}"] = {"y": autocorrelation(draws)[: _LAGS + 1].round(3)}
                frame.extend[f"ess.line{k}"] = _point(chains, posterior.summary[name].ess)
            frame.extend["speed.line"] = _point(chains, posterior.ess / posterior.seconds)
            exact = reference(problem.build)
            variance = (exact.marginals[watched] if exact else posterior.summary[watched]).sd ** 2
            if exact:
                frame.replace["variance.exact"] = {"x": [0, _FAR], "y": [variance] * 2}
            frame.replace.setdefault("variance.layout", {})["yaxis.range"] = [0, 3 * variance or 1]
        yield frame


def _point(chains: mcmc.Chains, value: float) -> dict[str, Any]:
    return {"x": [chains.length], "y": [value]}


def _latest_half(chains: mcmc.Chains, watched: str) -> Changes:
    """Gelman and Rubin's figures, which discard the first half of the iterations so far."""
    half = np.s_[:, chains.length // 2 :]
    values, changes = chains.history("values")[half], {}
    for k, name in enumerate(chains.target.priors):
        within, pooled = variances(values[..., k])
        changes[f"psrf.line{k}"] = _point(chains, (pooled / within) ** 0.5 if within else np.nan)
        if name == watched:
            changes["variance.within"] = _point(chains, within)
            changes["variance.pooled"] = _point(chains, pooled)
    for k, share in enumerate(chains.history("accepted")[half].mean(axis=1)):
        changes[f"accepted.chain{k}"] = _point(chains, share)
    return changes


def _panels(names: list[str], watched: str, n_chains: int) -> dict[str, Panel]:
    def timeline(title: str, traces: dict[str, Any], y: dict[str, Any], help: str) -> Panel:
        x = fig.axis("iteration", nticks=5)
        return Panel(title, traces, x, y, 4, 185, timeline=True, help=help)

    def by_parameter(named: bool, **options: Any) -> dict[str, Any]:
        return {
            f"line{k}": fig.line(
                label(name) * named, CHAIN_COLORS[k % len(CHAIN_COLORS)], **options
            )
            for k, name in enumerate(names)
        }

    def level(name: str, value: float) -> dict[str, Any]:
        return fig.line(name, fig.DATA, [0, _FAR], [value] * 2, dash="dot", width=1.5)

    spreads = {
        "exact": fig.line(reference_label(len(names)), fig.TRUTH, width=3),
        "pooled": fig.line("pooled"),
        "within": fig.line("within", fig.RIVALS[1], dash="dash"),
    }
    acceptance = {f"chain{k}": fig.line("", CHAIN_COLORS[k], width=1.5) for k in range(n_chains)}
    speed = timeline(
        "Effective draws a second",
        {"line": fig.line()},
        fig.axis(rangemode="tozero"),
        "For the slowest parameter, since warm-up. Pin it, then change N or the proposal.",
    )
    speed.pinned = ("line",)
    return {
        "psrf": timeline(
            "PSRF",
            {"one": level("", 1), **by_parameter(True)},
            fig.axis("", 0.95, 1.6),
            "The potential scale reduction factor: the root of pooled over within-chain variance, "
            "for the latest half of the iterations. It falls to 1 as the chains come to agree.",
        ),
        "variance": timeline(
            "Variance",
            spreads,
            fig.axis(f"of {label(watched)}", rangemode="tozero"),
            "Over the latest half of the iterations. Both should settle, at the same value.",
        ),
        "accepted": timeline(
            "Acceptance of each chain",
            acceptance,
            fig.axis("", 0, 1, tickformat=".0%"),
            "Over the latest half of the iterations. Noise in log Ẑ holds it down.",
        ),
        "lags": Panel(
            "Autocorrelation",
            {"zero": level("", 0), **by_parameter(False, x=np.arange(_LAGS + 1))},
            fig.axis("lag", 0, _LAGS),
            fig.axis("", -0.2, 1.05),
            4,
            185,
            pinned=("line0",),
            help="Averaged over the chains. The sooner it reaches zero, the more a draw is worth.",
        ),
        "ess": timeline(
            "Effective draws",
            {"enough": level("enough", MIN_ESS), **by_parameter(False)},
            fig.axis(rangemode="tozero"),
            "ArviZ's bulk ESS. In a healthy run it grows in a straight line.",
        ),
        "speed": speed,
    }
