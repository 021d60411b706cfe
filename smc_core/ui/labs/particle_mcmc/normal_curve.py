"""Bernstein and von Mises: an HMM's posterior closes in on a normal curve as the series grows."""

from typing import Any

import numpy as np

from smc_core import mcmc
from smc_core.models.series.normal_limit import NormalLimit, normal_limits, two_state_hmm
from smc_core.ui import controls
from smc_core.ui import figures as fig
from smc_core.ui.scenes import Frame, Panel, Scene, Show

_LENGTHS = np.unique(np.geomspace(10, 20_000, 70).astype(int)).tolist()
_PRIORS = {
    "flat": ("Flat", mcmc.Beta(1, 1)),
    "low": ("Sure that it is low: Beta(2, 8)", mcmc.Beta(2, 8)),
    "high": ("Sure that it is high: Beta(20, 2)", mcmc.Beta(20, 2)),
}


def choose_hmm() -> dict[str, Any]:
    text = "Whichever is chosen, the data outweigh it in the end."
    prior = controls.choice("Prior", "belief", {k: v[0] for k, v in _PRIORS.items()}, help=text)
    unknown, known = "The unknown parameter's true value.", "Known. At 0.5 the data say nothing."
    return {
        "prior": _PRIORS[prior][1],
        "stay": controls.slider("Chance of staying", "stay", 0.05, 0.95, 0.85, 0.05, help=unknown),
        "hit": controls.slider(
            "Chance of the right symbol", "hit", 0.6, 1.0, 0.8, 0.05, help=known
        ),
        "seed": controls.data_seed(),
    }


def normal_curve(prior: mcmc.Beta, stay: float, hit: float, seed: int) -> Show:
    yield Scene(_panels(stay), n_frames=len(_LENGTHS), rate=6, label=f"Beta({prior.a}, {prior.b})")
    y = two_state_hmm(stay, hit).simulate(_LENGTHS[-1], seed)[1]
    for limit in normal_limits(y, hit, _LENGTHS, prior):
        yield _frame(limit)


def _frame(limit: NormalLimit) -> Frame:
    frame = Frame(position=f"{limit.n_steps:,} observations", cursor=limit.n_steps)
    frame.stats = {"observations": f"{limit.n_steps:,}", "estimate": f"{limit.estimate:.4f}"}
    near = np.flatnonzero(limit.posterior > limit.posterior.max() / 1000)
    shown = np.union1d(fig.spaced(len(limit.stays), 80), near[fig.spaced(len(near), 100)])
    x, density = limit.stays[shown], limit.posterior[shown]
    peak = np.nanmax([density.max(), limit.normal.max()])
    frame.replace = {
        "plain.posterior": {"x": x, "y": density},
        "plain.normal": {"x": x, "y": limit.normal[shown]},
        "plain.layout": {"yaxis.range": [0, 3 ** np.ceil(np.log(1.05 * peak) / np.log(3))]},
        "scaled.posterior": {
            "x": (x - limit.estimate) / limit.deviation,
            "y": density * limit.deviation,
        },
    }
    if np.isnan(limit.distance):
        frame.caption = "The likelihood still peaks at the very edge, so there is no normal curve."
        return frame
    frame.extend["distance.measured"] = {"x": [limit.n_steps], "y": [limit.distance]}
    frame.stats |= {"its s.d.": f"{limit.deviation:.2g}", "distance": f"{limit.distance:.3f}"}
    frame.caption = (
        f"After {limit.n_steps:,} observations of a two-state HMM, **{limit.distance:.1%}** of the "
        "posterior lies outside the normal curve about the maximum-likelihood estimate. That share "
        "falls like 1/√T, whatever the prior."
    )
    return frame


def _panels(stay: float) -> dict[str, Panel]:
    def posterior() -> dict[str, Any]:
        return fig.line("posterior", fill="tozeroy", fillcolor=fig.faded(fig.ESTIMATE, 0.3))

    scores, ends = np.linspace(-4, 4, 81), np.array(_LENGTHS)[[0, -1]]
    bell = np.exp(-(scores**2) / 2) / np.sqrt(2 * np.pi)
    true = fig.dots("true", fig.TRUTH, [stay], [0], size=11, symbol="diamond", cliponaxis=False)
    return {
        "plain": Panel(
            "The posterior",
            {"posterior": posterior(), "normal": fig.line("normal", fig.TRUTH), "true": true},
            fig.axis("chance of staying", 0, 1),
            fig.axis("density"),
            4,
            360,
            pinned=("posterior",),
            help="Exact, by the forward algorithm. The normal curve knows nothing of the prior.",
        ),
        "scaled": Panel(
            "Magnified",
            {"posterior": posterior(), "normal": fig.line("N(0, 1)", fig.TRUTH, scores, bell)},
            fig.axis("s.d. from the estimate", -4, 4),
            fig.axis("", 0, 0.7),
            4,
            360,
            pinned=("posterior",),
            help="The same two curves, centred on the estimate and scaled by its s.d.",
        ),
        "distance": Panel(
            "Their distance",
            {
                "rate": fig.line("1/√T", fig.DATA, ends, 2 / np.sqrt(ends), dash="dot"),
                "measured": fig.line("total variation"),
            },
            fig.axis("observations, T", *ends, type="log", dtick=1),
            fig.axis("", 0.001, 1.1, type="log", dtick=1),
            4,
            360,
            timeline=True,
            pinned=("measured",),
            help="The share of the posterior that the normal curve does not cover.",
        ),
    }
