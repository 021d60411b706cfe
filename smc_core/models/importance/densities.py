"""Targets and proposals on the line: mixtures of normal or of Student t densities."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from smc_core.engine.compiling import kernel
from smc_core.engine.resampling import draw_index
from smc_core.engine.vector_math import fill_normal, vector_exp, vector_log
from smc_core.errors import InputError


class Density(NamedTuple):
    """Components of one `width`. With infinite degrees of `freedom` they are normal."""

    shares: np.ndarray
    centres: np.ndarray
    width: float
    freedom: float

    def log(self, x: ArrayLike) -> np.ndarray:
        return log_density(self, np.array(x, float, ndmin=1))

    def at(self, x: np.ndarray) -> np.ndarray:
        """The density at a few points, with no kernel to compile."""
        z = (x[:, None] - self.centres) / self.width
        if self.freedom == math.inf:
            falls = z * z
        else:
            falls = (self.freedom + 1) * np.log1p(z * z / self.freedom)
        log_peak = _log_peak.py_func(self.freedom)  # type: ignore[attr-defined]
        return np.exp(log_peak - falls / 2) @ self.shares / self.width

    @property
    def mean(self) -> float:
        return float(self.shares @ self.centres)

    @property
    def variance(self) -> float:
        spread = self.width**2 / (1 - 2 / self.freedom)
        return float(self.shares @ (self.centres - self.mean) ** 2) + spread

    def chance_above(self, level: float) -> float:
        from scipy.special import stdtr

        return float(self.shares @ stdtr(self.freedom, (self.centres - level) / self.width))


def student(centre: float = 0, width: float = 1, freedom: float = 3) -> Density:
    if not (math.isfinite(centre) and 0 < width < math.inf):
        raise InputError("A density needs a finite centre, and a finite width above zero.")
    if not freedom > 2:
        raise InputError(f"A finite variance needs over 2 degrees of freedom, not {freedom}.")
    return Density(np.ones(1), np.full(1, centre, float), float(width), float(freedom))


def normal(centre: float = 0, width: float = 1) -> Density:
    return student(centre, width, math.inf)


TARGETS = {
    "modes": Density(np.array([0.35, 0.65]), np.array([-1.5, 1.5]), 0.7, math.inf),
    "normal": normal(),
    "heavy": student(freedom=5),
}


@kernel
def draw(density: Density, count: int, rng: np.random.Generator) -> np.ndarray:
    draws, freedom = np.empty(count), density.freedom
    fill_normal(rng, draws)
    for i in range(count):
        part = draw_index(density.shares, rng.random()) if len(density.shares) > 1 else 0
        stretch = math.sqrt(freedom / rng.chisquare(freedom)) if freedom < np.inf else 1.0
        draws[i] = density.centres[part] + density.width * stretch * draws[i]
    return draws


@kernel
def _log_peak(freedom: float) -> float:
    if freedom == np.inf:
        return -0.5 * math.log(2 * math.pi)
    scale = 0.5 * math.log(freedom * math.pi)
    return math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2) - scale


@kernel
def log_density(density: Density, x: np.ndarray) -> np.ndarray:
    logs, freedom, width = np.empty(len(x)), density.freedom, density.width
    log_peak = _log_peak(freedom)
    for part in range(len(density.shares)):
        centre, top = density.centres[part], log_peak + math.log(density.shares[part] / width)
        for i in range(len(x)):
            fall = ((x[i] - centre) / width) ** 2
            if freedom < np.inf:
                fall = (freedom + 1) * vector_log(1 + fall / freedom)
            term = top - fall / 2
            if part:
                term = max(term, logs[i]) + vector_log(1 + vector_exp(-abs(term - logs[i])))
            logs[i] = term
    return logs


@kernel
def log_ratio(target: Density, proposal: Density, x: np.ndarray) -> np.ndarray:
    logs, below = log_density(target, x), log_density(proposal, x)
    for i in range(len(x)):
        logs[i] -= below[i]
    return logs
