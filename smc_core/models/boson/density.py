"""The density of a pattern: once, with its error, or as a likelihood to be called many times."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from smc_core.engine.estimate import Estimate
from smc_core.engine.repeats import Seed
from smc_core.errors import InputError
from smc_core.models.boson.exponential import ExponentialCovariance
from smc_core.models.boson.gaussian import GaussianKernel
from smc_core.models.boson.process import BosonProcess, as_pattern, as_window, require_process
from smc_core.models.permanent import Sampler, exact_if_quick, permanent, prepare

FAMILIES: dict[str, type[BosonProcess]] = {
    "gaussian": GaussianKernel,
    "exponential": ExponentialCovariance,
}


def boson_density(
    process: BosonProcess, points: ArrayLike, *, method: str = "auto", **options: Any
) -> Estimate:
    """exp(−α D) per_α(K[x]). The method and the options are those of `permanent`."""
    require_process(process)
    pattern = as_pattern(points, process.window)
    if isinstance(process, ExponentialCovariance) and method in ("auto", "exact"):
        found = Estimate(process.log_permanent(pattern), exact=True, method="exact")
    else:
        found = permanent(process.matrix(pattern), process.alpha, method=method, **options)
    return found.scaled(-process.alpha * process.log_determinant)


class BosonLikelihood:
    """One pattern's likelihood as a function of α, the mean rate and the scale.

    Every positive α and rate is allowed, and every scale from 1/200 of the window up.
    """

    def __init__(self, points: ArrayLike, window: ArrayLike, family: str = "gaussian") -> None:
        if family not in FAMILIES:
            raise InputError(f"Unknown family {family!r}; use {', '.join(FAMILIES)}.")
        self.window, self.family = as_window(window), family
        self.points = as_pattern(points, self.window)
        self._orders: dict[int, np.ndarray] = {}

    @property
    def mean_rate(self) -> float:
        """The pattern's points for each unit of length or area."""
        return len(self.points) / float(np.diff(self.window).prod())

    @property
    def log_poisson(self) -> float:
        """The best that a uniform Poisson process can do, which is the limit of large α."""
        return len(self.points) * (math.log(self.mean_rate or 1) - 1)

    def process(self, alpha: float, rate: float, scale: float) -> BosonProcess:
        return FAMILIES[self.family].with_rate(alpha, rate, scale, self.window)

    def log_exact(self, alpha: float, rate: float, scale: float) -> float | None:
        """None if it is not quick to find."""
        process = self.process(alpha, rate, scale)
        if isinstance(process, ExponentialCovariance):
            return boson_density(process, self.points).log_value
        found = exact_if_quick(process.matrix(self.points), alpha)
        return None if found is None else found.log_value - alpha * process.log_determinant

    def log_estimate(
        self,
        alpha: float,
        rate: float,
        scale: float,
        n_particles: int = 100,
        seed: Seed | np.random.Generator = 0,
    ) -> float:
        """The log of an unbiased estimate from one guided run, as particle MCMC needs."""
        sampler = self.sampler(alpha, rate, scale)
        return sampler.log_estimate(sampler.start(n_particles, seed).advance())

    def sampler(self, alpha: float, rate: float, scale: float) -> Sampler:
        """A guided sampler whose estimates are of the likelihood."""
        process = self.process(alpha, rate, scale)
        matrix = process.matrix(self.points)
        sampler = prepare(matrix, alpha, keep_columns=False, row_order=self._order(scale))
        return sampler.scaled(-alpha * process.log_determinant)

    def _order(self, scale: float) -> np.ndarray:
        """The search for a row order is made once for each doubling of the scale."""
        octave = math.ceil(math.log2(scale))
        if octave not in self._orders:
            typical = self.process(1, self.mean_rate or 1, 2.0**octave)
            self._orders[octave] = prepare(typical.matrix(self.points)).row_order
        return self._orders[octave]
