"""Priors, each written as an increasing function of a standard normal score z.

θ = F⁻¹(Φ(z)) has the distribution F when z ~ N(0, 1). The samplers move z, so no proposal can
leave a parameter's bounds, and every prior has the same density with no Jacobian.
"""

import math
from dataclasses import astuple, dataclass, fields
from numbers import Real
from typing import Any

from smc_core.errors import InputError

_TINY, _HUGE = 1e-150, 1e150  # so that a parameter can still be squared


@dataclass(frozen=True)
class Prior:
    def __post_init__(self) -> None:
        for field, value in zip(fields(self), astuple(self), strict=True):
            positive = field.name in ("a", "b", "shape", "scale", "deviation", "median", "spread")
            if not (isinstance(value, Real) and math.isfinite(value)) or (positive and value <= 0):
                kind = "a finite number above zero" if positive else "a finite number"
                raise InputError(f"In the prior {self}, {field.name} must be {kind}.")
        if not self.bounds[0] < self.bounds[1]:
            raise InputError(f"In the prior {self}, low must be below high.")

    @property
    def bounds(self) -> tuple[float, float]:
        return getattr(self, "low", 0.0), getattr(self, "high", math.inf)

    def at(self, score: float) -> float:
        """The value with this normal score, strictly inside the bounds even after rounding."""
        low, high = self.bounds
        least = max(math.nextafter(low, high), low + _TINY, -_HUGE)
        return min(max(float(self._quantile(score)), least), math.nextafter(high, low), _HUGE)

    def _quantile(self, score: float) -> float:
        raise NotImplementedError


@dataclass(frozen=True)
class Uniform(Prior):
    low: float = 0.0
    high: float = 1.0

    def _quantile(self, score: float) -> float:
        return self.low + (self.high - self.low) * _below(score)


@dataclass(frozen=True)
class LogUniform(Prior):
    low: float
    high: float

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.low <= 0:
            raise InputError(f"In the prior {self}, low must be above zero.")

    def _quantile(self, score: float) -> float:
        return self.low * (self.high / self.low) ** _below(score)


@dataclass(frozen=True)
class Beta(Prior):
    """Stretched to lie between `low` and `high`."""

    a: float
    b: float
    low: float = 0.0
    high: float = 1.0

    def _quantile(self, score: float) -> float:
        from scipy.special import betainccinv, betaincinv

        inverse = betaincinv if score < 0 else betainccinv
        return self.low + (self.high - self.low) * inverse(self.a, self.b, _below(-abs(score)))


@dataclass(frozen=True)
class Normal(Prior):
    mean: float = 0.0
    deviation: float = 1.0

    @property
    def bounds(self) -> tuple[float, float]:
        return -math.inf, math.inf

    def _quantile(self, score: float) -> float:
        return self.mean + self.deviation * score


@dataclass(frozen=True)
class LogNormal(Prior):
    """`spread` is the standard deviation of the logarithm."""

    median: float = 1.0
    spread: float = 1.0

    def _quantile(self, score: float) -> float:
        return self.median * math.exp(min(self.spread * score, 700))


@dataclass(frozen=True)
class Gamma(Prior):
    shape: float
    scale: float = 1.0

    def _quantile(self, score: float) -> float:
        return self.scale * _gamma_quantile(self.shape, score)


@dataclass(frozen=True)
class InverseGamma(Prior):
    shape: float
    scale: float = 1.0

    def _quantile(self, score: float) -> float:
        return self.scale / max(_gamma_quantile(self.shape, -score), _TINY)


@dataclass(frozen=True)
class HalfNormal(Prior):
    scale: float = 1.0

    def _quantile(self, score: float) -> float:
        from scipy.special import erfcinv, erfinv

        inverse = erfinv if score < 0 else erfcinv
        return self.scale * math.sqrt(2) * inverse(_below(-abs(score)))


@dataclass(frozen=True)
class _FromSciPy(Prior):
    distribution: Any
    low: float
    high: float

    def __post_init__(self) -> None:
        if not self.low < self.high:
            raise InputError("A SciPy prior has parameters that its family does not allow.")

    def _quantile(self, score: float) -> float:
        inverse = self.distribution.ppf if score < 0 else self.distribution.isf
        return inverse(_below(-abs(score)))


def as_prior(prior: Any, name: str, low: float = -math.inf, high: float = math.inf) -> Prior:
    """One of ours or a frozen SciPy distribution, which must stay between `low` and `high`."""
    if hasattr(prior, "pdf") and hasattr(prior, "dist"):
        prior = _FromSciPy(prior, *map(float, prior.support()))
    if not isinstance(prior, Prior):
        raise InputError(
            f"The prior of {name} must be a prior such as Uniform(0, 1), or a continuous SciPy "
            f"distribution, not {prior!r}."
        )
    if prior.bounds[0] < low or prior.bounds[1] > high:
        raise InputError(
            f"{name} lies between {low:g} and {high:g}, but its prior reaches from "
            f"{prior.bounds[0]:g} to {prior.bounds[1]:g}."
        )
    return prior


def _below(score: float) -> float:
    return 0.5 * math.erfc(-score / math.sqrt(2))


def _gamma_quantile(shape: float, score: float) -> float:
    from scipy.special import gammainccinv, gammaincinv

    return float((gammaincinv if score < 0 else gammainccinv)(shape, _below(-abs(score))))
