"""What importance sampling should give, and how noisy it is, without sampling.

For μ = E_p f and weights w = p/q, N times the variance is ∫ p w f² − μ² for the plain estimator,
and tends to ∫ p w (f − μ)² for the self-normalised one. ESS / N tends to 1 / ∫ p w. The weights
have moments up to order 1/k, where k is their tail index, so all three diverge once k ≥ ½.
"""

import math
from dataclasses import dataclass

import numpy as np

from smc_core.errors import InputError
from smc_core.models.importance.densities import Density

QUANTITIES = ("mean", "square", "tail")
# Midpoints that are close together near the level and reach ±10⁵, with a cell's edge at the level.
_SPACING = 0.001
_STRETCHED = _SPACING * (np.arange(-12_200, 12_200) + 0.5)


@dataclass(frozen=True)
class Problem:
    """Find E[X] ("mean"), E[X²] ("square") or P(X > level) ("tail") under the target."""

    target: Density
    proposal: Density
    quantity: str = "mean"
    level: float = 0.0

    def __post_init__(self) -> None:
        if self.quantity not in QUANTITIES:
            raise InputError(f"Unknown quantity {self.quantity!r}; use {', '.join(QUANTITIES)}.")
        if not math.isfinite(self.level):
            raise InputError(f"The level must be a finite number, not {self.level}.")

    def integrand(self, x: np.ndarray) -> np.ndarray:
        if self.quantity == "tail":
            return (x > self.level).astype(float)
        return x if self.quantity == "mean" else x * x

    @property
    def truth(self) -> float:
        if self.quantity == "tail":
            return self.target.chance_above(self.level)
        mean = self.target.mean
        return mean if self.quantity == "mean" else self.target.variance + mean**2

    @property
    def tail_index(self) -> float:
        """The k that Pareto k estimates, or 0 for weights that have every moment."""
        target, proposal = self.target, self.proposal
        if proposal.freedom < math.inf:
            return max(0.0, 1 - target.freedom / proposal.freedom)
        if target.freedom < math.inf:
            return 1.0
        return max(0.0, 1 - (proposal.width / target.width) ** 2)

    @property
    def ess_share(self) -> float:
        """The limit of ESS / N."""
        return 1 / self._integral(0, 0)

    @property
    def plain_variance(self) -> float:
        return max(self._integral(0, 2) - self.truth**2, 0.0)

    @property
    def normalised_variance(self) -> float:
        return self._integral(self.truth, 2)

    def _integral(self, shift: float, power: int) -> float:
        """∫ p w (f − shift)^power"""
        growth = power * {"tail": 0, "mean": 1, "square": 2}[self.quantity]
        polynomial = self.proposal.freedom < math.inf
        if self.tail_index >= 0.5 or (
            polynomial and 2 * self.target.freedom - self.proposal.freedom <= growth
        ):
            return math.inf
        x, widths = self.level + np.sinh(_STRETCHED), _SPACING * np.cosh(_STRETCHED)
        factors = (self.integrand(x) - shift) ** power * widths
        logs = 2 * self.target.log(x) - self.proposal.log(x)
        with np.errstate(over="ignore"):
            return float((np.exp(logs[factors > 0]) * factors[factors > 0]).sum())
