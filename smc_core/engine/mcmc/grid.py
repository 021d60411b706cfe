"""The exact posterior of one or two parameters, by quadrature over the priors' normal scores.

A coarse grid closes in on where the mass is, and a finer one then covers that box. The density is
smooth and vanishes at the box's edge, so the sum over the grid converges very fast. Where it drops
to zero at a cliff, as when an HMM's rates would change their order, the cells on either side are
averaged over more points. A second mode narrower than the first grid's spacing can be missed.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from smc_core.engine.mcmc.priors import Prior
from smc_core.engine.mcmc.target import Target
from smc_core.engine.progress import checkpoint
from smc_core.errors import InputError

FIRST_REACH, _LAST_REACH = 8.0, 36.0  # in prior standard deviations
_NEGLIGIBLE, _CLIFF_DEPTH = 14.0, 6.0  # below the peak, in log density
_COARSE, _FINE, _SMOOTH = (33, 13), (61, 41), 601
# A Fibonacci lattice in a cell of side 1. Its first column alone is evenly spaced.
_CELL_POINTS = (np.outer(np.arange(21), [1, 13]) % 21 + 0.5) / 21 - 0.5


class Marginal(NamedTuple):
    values: np.ndarray
    density: np.ndarray
    cumulative: np.ndarray
    mean: float
    sd: float

    def quantile(self, share: float) -> float:
        return float(np.interp(share, self.cumulative, self.values))


class GridPosterior(NamedTuple):
    marginals: dict[str, Marginal]
    scores: list[np.ndarray]  # along each axis
    log_density: np.ndarray  # of the scores, up to a constant


def grid_posterior(target: Target) -> GridPosterior:
    dimension = len(target.priors)
    if not target.exact or dimension not in (1, 2):
        raise InputError("A grid needs an exact likelihood, and one or two free parameters.")
    box = np.tile([-FIRST_REACH, FIRST_REACH], (dimension, 1))
    for _ in range(30):
        before, box = box, _closer(*_evaluate(target, box, _COARSE[dimension - 1]))
        inside = (box[:, 0] >= before[:, 0]) & (box[:, 1] <= before[:, 1])
        if inside.all() and (np.ptp(box, axis=1) > 0.7 * np.ptp(before, axis=1)).all():
            break
    axes, logs = _evaluate(target, box, _FINE[dimension - 1])
    masses = _cell_masses(target, axes, logs)
    marginals = {
        name: _marginal(prior, axes[k], masses if dimension == 1 else masses.sum(axis=1 - k))
        for k, (name, prior) in enumerate(target.priors.items())
    }
    return GridPosterior(marginals, axes, logs)


def _evaluate(target: Target, box: np.ndarray, side: int) -> tuple[list[np.ndarray], np.ndarray]:
    axes = [np.linspace(low, high, side) for low, high in box]
    logs = np.empty(side ** len(axes))
    for k, point in enumerate(product(*axes)):
        checkpoint("Computing the exact posterior", k / len(logs))
        logs[k] = target.log_posterior(np.array(point))
    if logs.max() == -math.inf:
        raise InputError("The likelihood is zero everywhere: the model cannot give these data.")
    return axes, logs.reshape([side] * len(axes))


def _cell_masses(target: Target, axes: list[np.ndarray], logs: np.ndarray) -> np.ndarray:
    """The density at each point over that at the peak, or its mean over a cell beside a cliff."""
    from scipy.ndimage import maximum_filter, minimum_filter

    peak, sides = logs.max(), np.array([axis[1] - axis[0] for axis in axes])
    masses, offsets = np.exp(logs - peak), _CELL_POINTS[:, : len(axes)] * sides
    cliff = (minimum_filter(logs, 3) == -math.inf) & (maximum_filter(logs, 3) > peak - _CLIFF_DEPTH)
    for cell in zip(*np.nonzero(cliff), strict=True):
        checkpoint()
        centre = np.array([axis[k] for axis, k in zip(axes, cell, strict=True)])
        masses[cell] = np.exp([target.log_posterior(at) - peak for at in centre + offsets]).mean()
    return masses


def _closer(axes: list[np.ndarray], logs: np.ndarray) -> np.ndarray:
    """The box one cell beyond the mass, or well beyond it on a side where the mass runs out."""
    box = []
    for axis, places in zip(axes, np.nonzero(logs > logs.max() - _NEGLIGIBLE), strict=True):
        beyond = np.ptp(axis) / 3
        longer = np.r_[axis[0] - beyond, axis, axis[-1] + beyond]
        box.append(longer[[places.min(), places.max() + 2]])
    return np.clip(box, -_LAST_REACH, _LAST_REACH)


def _marginal(prior: Prior, axis: np.ndarray, masses: np.ndarray) -> Marginal:
    """The moments are sums over the cells. The curve is interpolated between them."""
    from scipy.interpolate import Akima1DInterpolator

    scores = np.linspace(axis[0], axis[-1], _SMOOTH)
    smooth = np.exp(Akima1DInterpolator(axis, np.log(masses.clip(1e-30)))(scores))
    smooth /= smooth.sum()
    values = np.array([prior.at(score) for score in scores])
    with np.errstate(divide="ignore", invalid="ignore"):
        density = smooth / np.gradient(values)
    centres = np.array([prior.at(score) for score in axis])
    mean = float(np.average(centres, weights=masses))
    sd = math.sqrt(np.average((centres - mean) ** 2, weights=masses))
    return Marginal(values, density, smooth.cumsum() - smooth / 2, mean, sd)
