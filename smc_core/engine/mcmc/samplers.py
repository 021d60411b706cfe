"""What the one loop holds fixed while θ moves. That is all that tells the samplers apart.

- Pseudo-marginal Metropolis-Hastings holds the current state's estimate. With an exact likelihood
  it is plain Metropolis-Hastings, and with no free parameter it is particle independent MH.
- Re-estimating holds nothing, and so samples the wrong distribution. It is here to be seen failing.
- Particle Gibbs holds a hidden path, redrawn by conditional SMC, and moves θ given that path.
"""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from smc_core.engine.conditional import conditional_path, draw_path, path_density
from smc_core.engine.mcmc.target import Target, Values


class Held(NamedTuple):
    log_likelihood: float  # in particle Gibbs, of the path and the data together
    path: Any = None
    renewed: Any = 0  # for each step, whether conditional SMC has just given it a new state


@dataclass
class PseudoMarginal:
    target: Target
    n_particles: int
    with_paths: bool = False
    ancestor_sampling: bool = True
    n_moves: ClassVar[int] = 1

    def start(self, values: Values, rng: np.random.Generator) -> Held:
        if not self.with_paths:
            return Held(self.target.estimate(values, self.n_particles, rng))
        model = self._model(values)
        return Held(-math.inf) if model is None else Held(*draw_path(model, self.n_particles, rng))

    def weigh(self, values: Values, held: Held, rng: np.random.Generator) -> Held:
        """What would be held at a candidate."""
        return self.start(values, rng)

    def refresh(self, values: Values, held: Held, rng: np.random.Generator, search: bool) -> Held:
        """Begin an iteration. A search for the posterior must not be pinned by a lucky estimate."""
        if not search or self.target.exact:
            return held
        fresh = self.start(values, rng)
        return fresh if fresh.log_likelihood > -math.inf else held

    def _model(self, values: Values) -> Any:
        assert self.target.model is not None
        return self.target.model(values)


class ReEstimating(PseudoMarginal):
    def refresh(self, values: Values, held: Held, rng: np.random.Generator, search: bool) -> Held:
        return super().refresh(values, held, rng, True)


class ParticleGibbs(PseudoMarginal):
    n_moves = 4

    def start(self, values: Values, rng: np.random.Generator) -> Held:
        """Only the filter's estimate says how good a start is. `refresh` replaces it."""
        return PseudoMarginal(self.target, max(self.n_particles, 100), True).start(values, rng)

    def weigh(self, values: Values, held: Held, rng: np.random.Generator) -> Held:
        model = self._model(values)
        return Held(-math.inf if model is None else path_density(model, held.path), held.path)

    def refresh(self, values: Values, held: Held, rng: np.random.Generator, search: bool) -> Held:
        model = self._model(values)
        path, renewed = conditional_path(
            model, held.path, self.n_particles, rng, self.ancestor_sampling
        )
        return Held(path_density(model, path), path, renewed)


SAMPLERS = {"pmmh": PseudoMarginal, "gibbs": ParticleGibbs, "re-estimate": ReEstimating}
