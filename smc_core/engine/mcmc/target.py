"""A posterior to be sampled: priors, and a likelihood that is exact or estimated without bias."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from smc_core.engine.mcmc.priors import Prior, as_prior
from smc_core.engine.model import Model
from smc_core.engine.repeats import generator
from smc_core.errors import InputError

Values = dict[str, float]
LogLikelihood = Callable[[Values, int, np.random.Generator], float]


@dataclass(frozen=True)
class Target:
    """`log_likelihood(values, n_particles, rng)` is the log of an unbiased estimate, or is `exact`.

    It is called from several threads at once, and may return −∞. The rest is optional:

    - `work` is roughly the microseconds that one particle costs, or one exact likelihood, and
      `overhead` is the rest of an iteration. They set the budgets, which must not read a clock.
    - `refocus(values)` returns an estimator that is tuned for that place. Warm-up calls it once.
    - `witness(values)` is a trusted log-likelihood, against which the estimator's noise is checked.
    - `model(values)` is the particle loop's model, for the samplers that draw hidden paths.
    """

    log_likelihood: LogLikelihood
    priors: Mapping[str, Prior]
    exact: bool = False
    work: float = 5.0
    overhead: float = 60.0
    refocus: Callable[[Values], LogLikelihood] | None = None
    witness: Callable[[Values], float] | None = None
    model: Callable[[Values], Model] | None = None

    def __post_init__(self) -> None:
        if not (0 < self.work < math.inf and 0 <= self.overhead < math.inf):
            raise InputError("A target's work must be above zero, and its overhead zero or more.")
        checked = {name: as_prior(prior, name) for name, prior in self.priors.items()}
        object.__setattr__(self, "priors", checked)

    def values_at(self, scores: np.ndarray) -> Values:
        pairs = zip(self.priors.items(), scores.tolist(), strict=True)
        return {name: prior.at(score) for (name, prior), score in pairs}

    def estimate(self, values: Values, n_particles: int, rng: np.random.Generator) -> float:
        log_likelihood = float(self.log_likelihood(values, n_particles, rng))
        if not log_likelihood < math.inf:
            raise InputError(f"The log-likelihood is {log_likelihood} at {values}.")
        return log_likelihood

    def log_posterior(self, scores: np.ndarray) -> float:
        """The exact log density of the priors' normal scores, up to a constant."""
        return self.estimate(self.values_at(scores), 1, _UNUSED) - 0.5 * float(scores @ scores)

    def cost(self, n_particles: int) -> float:
        return self.overhead + self.work * n_particles

    def affordable(self, microseconds: float) -> int:
        """How many particles, or exact likelihoods, that much work pays for."""
        return max(1, int(microseconds / self.work))


class Parameter(NamedTuple):
    """What a model says of one of its parameters: its default prior, and where it must lie."""

    prior: Prior
    low: float = 0.0
    high: float = math.inf


def free_of(parameters: Mapping[str, Parameter], fixed: Iterable[str]) -> list[str]:
    _require_known(fixed, parameters)
    return [name for name in parameters if name not in fixed]


def choose_priors(
    parameters: Mapping[str, Parameter], free: Any, priors: Mapping[str, Any] | None
) -> dict[str, Prior]:
    """The checked priors of the `free` parameters: those given, and defaults for the rest."""
    if not isinstance(free, Iterable):
        raise InputError(f"The free parameters must be a list of names, not {free!r}.")
    if not isinstance(priors, Mapping | None):
        raise InputError("The priors must be a mapping from each name to its prior.")
    free, priors = [free] if isinstance(free, str) else list(free), priors or {}
    _require_known([*free, *priors], parameters)
    for name in priors:
        if name not in free:
            raise InputError(f"{name} is fixed, so it cannot have a prior.")
    return {
        name: as_prior(priors.get(name, default), name, low, high)
        for name, (default, low, high) in parameters.items()
        if name in free
    }


def _require_known(names: Iterable[str], parameters: Mapping[str, Parameter]) -> None:
    for name in names:
        if name not in parameters:
            raise InputError(f"There is no parameter {name!r}; use {', '.join(parameters)}.")


_UNUSED = generator(0)  # an exact likelihood draws nothing
