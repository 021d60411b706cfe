"""Importance weights in any dimension, at the cost of two random numbers a particle.

Take a band of k directions with prior variance l, and turn it so that its part of y lies along
the first axis. A particle is then one normal number along y and a squared length l χ²ₖ₋₁ across
it, and −2 log w = (along − |y|)² + across. No other coordinate is ever drawn.

Errors need no coordinates either. The particles' directions across y are independent and uniform,
so over those directions the weighted mean has squared length Σ W² × across. The true state, given
y, is a draw from the posterior, which adds the posterior's variance.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smc_core import limits
from smc_core.engine.compiling import kernel
from smc_core.engine.repeats import Seed, generator, repeat
from smc_core.engine.run import require_count
from smc_core.engine.vector_math import (
    fill_normal,
    largest,
    noise_key,
    uniform_at,
    vector_exp,
    vector_log,
)
from smc_core.engine.weights import weighted_mean
from smc_core.models.collapse.spectrum import Spectrum

_BLOCK = 1024  # particles at a time, so that memory does not grow with their number
_DRAWS_PER_TASK = 250_000


@dataclass(frozen=True, eq=False)
class Collapse:
    """One entry for each repeat, which has its own observation and its own particles.

    For several particle counts at once, each array has a leading axis over the counts.
    """

    max_weight: np.ndarray
    ess: np.ndarray
    gap: np.ndarray  # between the two largest log-weights; ∞ for a single particle
    error: np.ndarray  # expected squared distance to the true state, as a share of the prior's

    def __repr__(self) -> str:
        means = np.round(self.max_weight.mean(axis=-1), 4)
        return f"Collapse({self.max_weight.shape[-1]} repeats, mean largest weight {means})"


def simulate(spectrum: Spectrum, counts: Sequence[int], repeats: int, seed: Seed) -> np.ndarray:
    """(4, counts, repeats): the fields of `Collapse`. Each of the increasing `counts` takes the
    first so many particles of one sample, so they cost together what the largest costs alone."""
    sizes = np.array([require_count(n, "particles", limits.MAX_PARTICLES) for n in counts])
    repeats = require_count(repeats, "repeats", limits.MAX_COLLAPSE_REPEATS)
    draws = int(sizes[-1]) * len(spectrum.sizes)
    limits.require_at_most(draws * repeats, limits.MAX_COLLAPSE_DRAWS, "draws over all repeats")
    limits.require_memory(64 * len(sizes) * repeats, f"{repeats:,} repeats")
    batch = min(max(1, _DRAWS_PER_TASK // draws), repeats)

    def task(seed: np.random.SeedSequence) -> np.ndarray:
        rng, results = generator(seed), np.empty((batch, len(sizes), 4))
        lengths = rng.chisquare(spectrum.sizes, (batch, len(spectrum.sizes)))
        _weigh(*spectrum, np.sqrt((1 + spectrum.variances) * lengths), sizes, rng, results)
        return results

    return np.concatenate(repeat(task, math.ceil(repeats / batch), seed))[:repeats].T.copy()


@kernel
def _weigh(
    variances: np.ndarray,
    sizes: np.ndarray,
    y_lengths: np.ndarray,
    counts: np.ndarray,
    rng: np.random.Generator,
    results: np.ndarray,
) -> None:
    """Running sums are of weights relative to the largest so far."""
    n_bands = len(variances)
    along, along_sums = np.empty((n_bands, _BLOCK)), np.empty(n_bands)
    across, scratch, log_weights = np.empty(_BLOCK), np.empty(_BLOCK), np.empty(_BLOCK)
    for row in range(len(results)):
        y, drawn = y_lengths[row], 0
        peak = second = -np.inf
        total = squares = across_sum = 0.0
        along_sums.fill(0.0)
        for column in range(len(counts)):
            while drawn < counts[column]:
                n = min(_BLOCK, counts[column] - drawn)
                drawn += n
                _draw_block(variances, sizes, y, rng, along, across[:n], log_weights[:n], scratch)
                former = peak
                if largest(log_weights[:n]) > second:
                    for i in range(n):
                        if log_weights[i] > second:
                            peak, second = max(peak, log_weights[i]), min(peak, log_weights[i])
                weights, fade = scratch[:n], math.exp(former - peak)
                block_total, block_squares, block_across = _exponentiate(
                    log_weights, peak, across, weights
                )
                total = fade * total + block_total
                squares = fade * fade * squares + block_squares
                across_sum = fade * fade * across_sum + block_across
                for band in range(n_bands):
                    block_along = weighted_mean(along[band, :n], weights)
                    along_sums[band] = fade * along_sums[band] + block_along
            error, prior_error = across_sum / (total * total), 0.0
            for band in range(n_bands):
                gain = variances[band] / (1 + variances[band])
                error += (along_sums[band] / total - gain * y[band]) ** 2 + gain * sizes[band]
                prior_error += variances[band] * sizes[band]
            result = results[row, column]
            result[0], result[1] = 1 / total, total * total / squares
            result[2], result[3] = peak - second, error / prior_error


@kernel
def _draw_block(
    variances: np.ndarray,
    sizes: np.ndarray,
    y: np.ndarray,
    rng: np.random.Generator,
    along: np.ndarray,
    across: np.ndarray,
    log_weights: np.ndarray,
    scratch: np.ndarray,
) -> None:
    n = len(across)
    across.fill(0.0)
    log_weights.fill(0.0)
    for band in range(len(variances)):
        variance, length, draws = variances[band], y[band], along[band, :n]
        fill_normal(rng, draws)
        for i in range(n):
            draws[i] *= math.sqrt(variance)
            log_weights[i] -= 0.5 * (draws[i] - length) ** 2
        if sizes[band] > 1.0:
            fill_chi_square(rng, sizes[band] - 1.0, scratch[:n])
            for i in range(n):
                across[i] += variance * scratch[i]
                log_weights[i] -= 0.5 * variance * scratch[i]


@kernel(fast=True)
def _exponentiate(
    log_weights: np.ndarray, peak: float, across: np.ndarray, weights: np.ndarray
) -> tuple[float, float, float]:
    total = squares = across_sum = 0.0
    for i in range(len(weights)):
        # Below e⁻³⁰⁰ a weight is nothing, and its square would be a slow subnormal number.
        weight = vector_exp(max(log_weights[i] - peak, -300.0))
        weights[i] = weight
        total += weight
        squares += weight * weight
        across_sum += weight * weight * across[i]
    return total, squares, across_sum


@kernel
def fill_chi_square(rng: np.random.Generator, degrees: float, out: np.ndarray) -> None:
    """Marsaglia and Tsang's gamma sampler. One try for every draw fills the vector lanes, and the
    few that fail are redrawn. A shape under 1 is drawn as shape + 1, times U^(1/shape)."""
    small = degrees < 2.0
    shape = 0.5 * degrees + small
    mode = shape - 1 / 3
    slope = 1 / math.sqrt(9 * mode)
    fill_normal(rng, out)
    key = noise_key(rng)
    for i in range(len(out)):
        cube = (1 + slope * out[i]) ** 3
        log_chance = 0.5 * out[i] ** 2 + mode * (1 - cube + vector_log(max(cube, 1e-300)))
        accepted = (cube > 0) & (vector_log(uniform_at(key + i)) < log_chance)
        out[i] = 2 * mode * cube if accepted else -1.0
    for i in range(len(out)):
        if out[i] < 0:
            out[i] = 2 * rng.standard_gamma(shape)
    if small:
        key = noise_key(rng)
        for i in range(len(out)):
            out[i] *= vector_exp(2 / degrees * vector_log(uniform_at(key + i)))
