"""Priors known only through samples: an ensemble of members by variables.

τ² = Σ l + 1.5 Σ l² needs the first two traces of the covariance. The sample covariance S gives the
first without bias, but n members crowd all the variance into n − 1 directions and inflate tr S².
With Q = Σ |xᵢ − x̄|⁴ / (n − 1), this U-statistic is unbiased whatever the members' law:

    Σ l² ≈ (n − 1) / (n (n − 2)(n − 3)) × [(n − 1)(n − 2) tr S² + (tr S)² − n Q]

The particle count depends on more than τ², since one huge eigenvalue needs far fewer particles
than many small ones. So a spectrum is fitted too: the sample eigenvalues that stand clear of the
Marchenko-Pastur edge of the rest, and one flat band for that rest.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from smc_core import limits
from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import Seed, generator
from smc_core.engine.run import require_count
from smc_core.errors import InputError
from smc_core.models.collapse.spectrum import MAX_VARIANCE, Spectrum

MIN_MEMBERS = 5  # four for the U-statistic, and one for the jackknife to leave out
_JACKKNIFE_GROUPS = 20


class Diagnosis(NamedTuple):
    """What an ensemble says about the weights. Variances are in units of the noise's."""

    tau_squared: float  # unbiased
    std_error: float  # by the jackknife
    naive_tau_squared: float  # from the sample eigenvalues, and too large
    sample_eigenvalues: np.ndarray  # decreasing
    spectrum: Spectrum  # fitted; pass it to `particles_needed` or `weight_collapse`

    @property
    def effective_dimension(self) -> float:
        return self.tau_squared / 2.5


def diagnose(ensemble: ArrayLike, noise_sd: ArrayLike = 1.0) -> Diagnosis:
    """For observing every variable once, in noise of one s.d. or of one s.d. a variable."""
    members = _whitened(ensemble, noise_sd)
    n, d = members.shape
    # A member's coordinates in the ensemble's own span lose nothing, and are at most n numbers.
    members = np.transpose(np.linalg.qr(members.T, mode="r")) if d > n else members
    eigenvalues = np.linalg.eigvalsh(members.T @ members / (n - 1))[::-1][: n - 1].clip(0)
    groups = min(n, _JACKKNIFE_GROUPS)
    partial = [_tau_squared(members[np.arange(n) % groups != group]) for group in range(groups)]
    return Diagnosis(
        _tau_squared(members),
        math.sqrt((groups - 1) * np.var(partial)),
        float(eigenvalues @ (1 + 1.5 * eigenvalues)),
        eigenvalues,
        _fit_spectrum(eigenvalues, n - 1, d),
    )


def ensemble_max_weights(
    ensemble: ArrayLike, noise_sd: ArrayLike = 1.0, *, repeats: int = 200, seed: Seed = 0
) -> np.ndarray:
    """(repeats,): the largest weight when one member is the truth and the rest are the particles.

    This assumes nothing about the prior's shape.
    """
    members, rng = _whitened(ensemble, noise_sd), generator(seed)
    repeats = require_count(repeats, "repeats", limits.MAX_COLLAPSE_REPEATS)
    limits.require_memory(24 * repeats * sum(members.shape), f"{repeats:,} repeats")
    truths = rng.integers(len(members), size=repeats)
    y = members[truths] + rng.standard_normal((repeats, members.shape[1]))
    log_weights = y @ members.T - 0.5 * np.einsum("ij,ij->i", members, members)
    log_weights[np.arange(repeats), truths] = -np.inf
    return 1 / np.exp(log_weights - log_weights.max(axis=1, keepdims=True)).sum(axis=1)


def _tau_squared(members: np.ndarray) -> float:
    checkpoint("Estimating τ²")
    n, centred = len(members), members - members.mean(axis=0)
    lengths = np.einsum("ij,ij->i", centred, centred)
    trace, fourth = lengths.sum() / (n - 1), lengths @ lengths / (n - 1)
    trace_of_square = np.square(centred.T @ centred / (n - 1)).sum()
    bracket = (n - 1) * (n - 2) * trace_of_square + trace**2 - n * fourth
    return float(trace + 1.5 * (n - 1) / (n * (n - 2) * (n - 3)) * bracket)


def _fit_spectrum(eigenvalues: np.ndarray, freedom: int, n_variables: int) -> Spectrum:
    """Keep apart the eigenvalues that a flat band of the smaller ones could not have reached."""
    values = eigenvalues[eigenvalues > 1e-12 * eigenvalues[0]]
    if len(values) < min(freedom, n_variables):  # the members span all that there is
        n_variables = len(values)

    def band(first: int) -> tuple[float, float]:
        """The variance and size of a flat band whose sample eigenvalues are values[first:]."""
        n, rest = freedom - first, values[first:] * freedom / (freedom - first)
        total = rest.sum()
        squares = n * n / ((n - 1) * (n + 2)) * (rest @ rest - total**2 / n)
        size = max(total**2 / max(squares, total**2 / (n_variables - first)), 1.0)
        return total / size, size

    def stands_clear(index: int) -> bool:
        variance, size = band(index + 1)
        return values[index] > variance * (1 + math.sqrt((size + 1) / freedom)) ** 2

    # Search from the small end, since equal spikes would hide each other from the large one.
    candidates = range(min(len(values) - 1, freedom // 2), 0, -1)
    spikes = next((count for count in candidates if stands_clear(count - 1)), 0)
    variance, size = band(spikes)
    rest = Spectrum(np.array([variance]), np.array([size]))
    if not spikes:
        return rest
    # Each sample direction also holds its share of the band.
    peaks = Spectrum.of(np.maximum(values[:spikes] - variance * size / freedom, variance))
    return Spectrum(*map(np.concatenate, zip(peaks, rest, strict=True)))


def _whitened(ensemble: ArrayLike, noise_sd: ArrayLike) -> np.ndarray:
    """The members about their mean, in units of the noise."""
    try:
        members, noise = np.asarray(ensemble, float), np.asarray(noise_sd, float)
    except (TypeError, ValueError):
        raise InputError("An ensemble must hold numbers, in rows of equal length.") from None
    if members.ndim != 2 or len(members) < MIN_MEMBERS or not members.size:
        raise InputError(
            f"An ensemble needs at least {MIN_MEMBERS} members, one a row, with a column for each "
            f"variable. This one has shape {members.shape}."
        )
    limits.require_at_most(members.size, limits.MAX_ENSEMBLE_VALUES, "values in an ensemble")
    if not np.isfinite(members).all():
        member, variable = np.argwhere(~np.isfinite(members))[0] + 1
        raise InputError(f"Variable {variable} of member {member} is missing or infinite.")
    if noise.shape not in ((), members.shape[1:]) or not (np.isfinite(noise) & (noise > 0)).all():
        raise InputError("The noise s.d. must be above zero: one number, or one for each variable.")
    if (members == members[0]).all():
        raise InputError("Every member is the same, so the ensemble has no spread.")
    whitened = (members - members.mean(axis=0)) / noise
    if not 1e-40 < np.square(whitened).sum() / len(members) <= MAX_VARIANCE:
        raise InputError("The ensemble's spread is out of all scale with the noise; check units.")
    return whitened
