"""The exact posterior to draw behind the chains, where it costs no more than a few seconds."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from smc_core import mcmc
from smc_core.engine.mcmc.grid import Marginal
from smc_core.engine.progress import checkpoint
from smc_core.errors import InputError
from smc_core.ui import figures as fig
from smc_core.ui.streams import remembered

_WORK = 4e6  # microseconds
_EVALUATIONS = {1: 160, 2: 2200}  # of a grid, by its dimension
_CHAIN_EVALUATIONS = 4000
_CHAIN_DRAWS = 600, 4000


class Reference(NamedTuple):
    marginals: dict[str, Marginal]
    contours: dict[str, Any]  # of a pair's density, as a plotly trace's attributes
    label: str


def reference_label(n_parameters: int) -> str:
    return "exact" if n_parameters in _EVALUATIONS else "exact chains"


@remembered
def exact_target(build: Any) -> mcmc.Target | None:
    with suppress(InputError):
        return build(method="exact")
    return None


@remembered
def reference(build: Any) -> Reference | None:
    """A grid for one or two parameters. For more, chains that use the exact likelihood."""
    target = exact_target(build)
    if target is None:
        return None
    dimension, affordable = len(target.priors), target.affordable(_WORK)
    if affordable < _EVALUATIONS.get(dimension, _CHAIN_EVALUATIONS):
        return None
    if dimension in _EVALUATIONS:
        grid = mcmc.grid_posterior(target)
        contours = _contours(target, grid) if dimension == 2 else {}
        return Reference(grid.marginals, contours, reference_label(dimension))
    checkpoint("Running chains with the exact likelihood")
    chains = mcmc.Chains(target, seed=2**31).warm()
    posterior = chains.advance(int(np.clip(affordable // 8, *_CHAIN_DRAWS))).posterior()
    if not (posterior.r_hat < 1.03 and posterior.ess > 200):
        return None
    marginals = {name: _of_draws(draws.ravel()) for name, draws in posterior.draws.items()}
    return Reference(marginals, {}, reference_label(dimension))


@remembered
def rejection_draws(build: Any, seed: int) -> np.ndarray | None:
    target = exact_target(build)
    count = min(target.affordable(_WORK), 4000) if target else 0
    return mcmc.rejection_sample(target, count, seed=seed).draws if target and count > 300 else None


def curve(marginal: Marginal) -> dict[str, Any]:
    shown = fig.spaced(len(marginal.values), 150)
    return {"x": marginal.values[shown], "y": marginal.density[shown].astype("f")}


def _of_draws(draws: np.ndarray) -> Marginal:
    from arviz_stats.base import array_stats

    values, density, _ = array_stats.kde(draws)
    cumulative = density.cumsum() / density.sum()
    return Marginal(values, density, cumulative, float(draws.mean()), float(draws.std()))


def _contours(target: mcmc.Target, grid: mcmc.GridPosterior) -> dict[str, Any]:
    """Each place's share of the mass that is denser than it, so a level is a credible region."""
    x, y = (
        np.array([prior.at(score) for score in scores])
        for prior, scores in zip(target.priors.values(), grid.scores, strict=True)
    )
    masses = np.exp(grid.log_density - grid.log_density.max())
    order = np.argsort(-masses / np.outer(np.gradient(x), np.gradient(y)).clip(1e-300), axis=None)
    shares = np.empty(masses.size, "f")
    shares[order] = masses.ravel()[order].cumsum() / masses.sum()
    return {"x": x, "y": y, "z": shares.reshape(masses.shape).T.round(3)}
