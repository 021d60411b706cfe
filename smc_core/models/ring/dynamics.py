"""A field on a ring of d sites, with every site observed at every step.

    xₜ = f(xₜ₋₁) + N(0, process_sd² I),    yₜ = xₜ + N(0, noise_sd² I),    x₀ known

For `LinearRing`, f mixes each site with its two neighbours. That is a circulant matrix, so the
Kalman filter splits into d scalar filters, one for each Fourier mode. For `Lorenz96`, f is one
Runge-Kutta step of dxᵢ/dt = (xᵢ₊₁ − xᵢ₋₂) xᵢ₋₁ − xᵢ + F, and no exact filter exists.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from smc_core import limits
from smc_core.engine.compiling import kernel
from smc_core.engine.repeats import Seed, generator
from smc_core.engine.run import require_count
from smc_core.errors import InputError
from smc_core.models.series.state_space import LOG_TWO_PI, require_finite, require_positive

_SPIN_UP_STEPS = 400


@dataclass(frozen=True)
class Ring:
    n_sites: int
    process_sd: float = 1.0
    noise_sd: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(
            self, "n_sites", require_count(self.n_sites, "sites", limits.MAX_RING_SITES)
        )
        if self.n_sites < 4:
            raise InputError(f"A ring needs at least 4 sites, not {self.n_sites}.")
        require_positive(process_sd=self.process_sd, noise_sd=self.noise_sd)

    def drift(self, fields: np.ndarray) -> None:
        """Apply f to each row of `fields`, in place."""
        raise NotImplementedError

    def origin(self) -> np.ndarray:
        """(sites,): x₀."""
        return np.zeros(self.n_sites)

    def simulate(self, n_steps: int, seed: Seed = 0) -> tuple[np.ndarray, np.ndarray]:
        """The hidden fields and the observations, each (steps, sites)."""
        n_steps = require_count(n_steps, "steps", limits.MAX_OBSERVATIONS)
        limits.require_memory(40 * n_steps * self.n_sites, f"{n_steps:,} steps of this ring")
        draws = generator(seed).standard_normal((n_steps, 2, self.n_sites))
        states, field = np.empty((n_steps, self.n_sites)), self.origin()[None]
        for step in range(n_steps):
            self.drift(field)
            field += self.process_sd * draws[step, 0]
            states[step] = field[0]
        if not np.isfinite(states).all():
            raise InputError("The field blew up. Lower the process noise or the time step.")
        return states, states + self.noise_sd * draws[:, 1]

    def observations(self, y: ArrayLike) -> np.ndarray:
        """`y` as a checked array of (steps, sites)."""
        try:
            table = np.ascontiguousarray(y, float)
        except (TypeError, ValueError):
            raise InputError("Observations must be numbers, in rows of equal length.") from None
        if table.ndim != 2 or table.shape[1] != self.n_sites or not len(table):
            raise InputError(
                f"Observations must have shape (steps, {self.n_sites}), not {table.shape}."
            )
        if not np.isfinite(table).all():
            step, site = np.argwhere(~np.isfinite(table))[0] + 1
            raise InputError(f"The observation of site {site} at step {step} is not finite.")
        return table


class Kalman(NamedTuple):
    means: np.ndarray  # (T, sites)
    variances: np.ndarray  # (T,), the same at every site
    log_evidence: float


@dataclass(frozen=True)
class LinearRing(Ring):
    """f(x)ᵢ = memory × xᵢ + coupling × (xᵢ₋₁ + xᵢ₊₁)"""

    memory: float = 0.5
    coupling: float = 0.2

    def __post_init__(self) -> None:
        super().__post_init__()
        require_finite(memory=self.memory, coupling=self.coupling)
        if abs(self.memory) + 2 * abs(self.coupling) > 1 + 1e-12:
            raise InputError("The field would blow up: |memory| + 2 |coupling| must be at most 1.")

    def drift(self, fields: np.ndarray) -> None:
        _mix(fields, float(self.memory), float(self.coupling))

    def exact(self, y: ArrayLike) -> Kalman:
        modes = np.fft.fft(self.observations(y), norm="ortho")
        growth = self.memory + 2 * self.coupling * np.cos(2 * np.pi * np.fft.fftfreq(self.n_sites))
        mean, variance = np.zeros(self.n_sites, complex), np.zeros(self.n_sites)
        variances, log_evidence = np.empty(len(modes)), 0.0
        for step, seen in enumerate(modes):
            mean, variance = growth * mean, growth**2 * variance + self.process_sd**2
            total, surprise = variance + self.noise_sd**2, seen - mean
            log_evidence -= 0.5 * (LOG_TWO_PI + np.log(total) + abs(surprise) ** 2 / total).sum()
            modes[step] = mean = mean + variance / total * surprise
            variance = variance * self.noise_sd**2 / total
            variances[step] = variance.mean()
        return Kalman(np.fft.ifft(modes, norm="ortho").real, variances, float(log_evidence))


@dataclass(frozen=True)
class Lorenz96(Ring):
    """Chaotic at the usual forcing of 8. It starts on its attractor."""

    process_sd: float = 0.5
    forcing: float = 8.0
    time_step: float = 0.05

    def __post_init__(self) -> None:
        super().__post_init__()
        require_finite(forcing=self.forcing)
        require_positive(time_step=self.time_step)

    def drift(self, fields: np.ndarray) -> None:
        _runge_kutta(fields, float(self.forcing), float(self.time_step), 1)

    def origin(self) -> np.ndarray:
        field = self.forcing + np.sin(math.e * np.arange(1.0, self.n_sites + 1) ** 2)[None]
        _runge_kutta(field, float(self.forcing), float(self.time_step), _SPIN_UP_STEPS)
        return field[0]


@kernel
def _mix(fields: np.ndarray, memory: float, coupling: float) -> None:
    d = fields.shape[1]
    padded = np.empty(d + 2)
    for k in range(len(fields)):
        field = fields[k]
        for i in range(d):
            padded[i + 1] = field[i]
        padded[0], padded[d + 1] = field[d - 1], field[0]
        for i in range(d):
            field[i] = memory * padded[i + 1] + coupling * (padded[i] + padded[i + 2])


@kernel
def _runge_kutta(fields: np.ndarray, forcing: float, time_step: float, n_steps: int) -> None:
    d = fields.shape[1]
    padded, slope, change = np.empty(d + 3), np.zeros(d), np.empty(d)
    for k in range(len(fields) * n_steps):
        field = fields[k // n_steps]
        change.fill(0.0)
        slope.fill(0.0)
        for reach, share in ((0.0, 1 / 6), (0.5, 1 / 3), (0.5, 1 / 3), (1.0, 1 / 6)):
            for i in range(d):
                padded[i + 2] = field[i] + reach * time_step * slope[i]
            padded[0], padded[1], padded[d + 2] = padded[d], padded[d + 1], padded[2]
            for i in range(d):
                slope[i] = (padded[i + 3] - padded[i]) * padded[i + 1] - padded[i + 2] + forcing
                change[i] += share * time_step * slope[i]
        for i in range(d):
            field[i] += change[i]
