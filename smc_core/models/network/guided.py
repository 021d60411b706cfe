"""Our estimator: importance sampling from a guide that was tuned on a pilot and then frozen.

The guide does not depend on the θ being estimated, and it can propose every history. So one
tuning gives unbiased estimates at every θ, though they are precise only near its own.
"""

from typing import Any

import numpy as np

from smc_core.engine.repeats import Seed
from smc_core.engine.run import Run
from smc_core.models.network.growth import as_theta
from smc_core.models.network.guide import uniform_guide
from smc_core.models.network.network import as_network
from smc_core.models.network.peeling import peeling
from smc_core.models.network.tuning import tune


class GuidedLikelihood:
    method = "guided"

    def __init__(self, graph: Any, theta: Any, *, seed: Seed = 0, effort: float = 1.0) -> None:
        self.network, self.theta = as_network(graph), as_theta(theta)
        self.guide = uniform_guide(self.network)
        if self.network.n_steps:
            self.guide = tune(self.network, self.theta, max(1, int(200 * effort)), seed).guide
        self._whole = np.unique([0, self.network.n_steps])

    def start(self, theta: Any, n_particles: int = 1000, seed: Any = 0, **options: Any) -> Run:
        """A run with one step for each removal, before its first. The options are `Run`'s."""
        bounds = np.arange(self.network.n_steps + 1)
        model = peeling(self.network, as_theta(theta), self.guide, bounds)
        return Run(model, n_particles, seed=seed, threshold=0, **options)

    def log_likelihood(self, theta: Any, n_particles: int = 1000, seed: Any = 0) -> float:
        """The log of one unbiased estimate."""
        model = peeling(self.network, as_theta(theta), self.guide, self._whole)
        return Run(model, n_particles, seed=seed, threshold=0).advance().log_evidence
