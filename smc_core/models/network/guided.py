"""Our estimator: importance sampling from a guide that was tuned on a pilot and then frozen.

The guide does not depend on the θ being estimated, and it can propose every history. So one
tuning gives unbiased estimates at every θ, though they are precise only near its own. It never
resamples: the weight so far says almost nothing about the weight to come.

Work is counted from the sizes of the graph and the guide, in units of about a nanosecond.
"""

import math
from numbers import Real
from typing import Any

import numpy as np

from smc_core.engine.estimate import Estimate
from smc_core.engine.repeats import Seed, child_seed
from smc_core.engine.run import Run
from smc_core.errors import InputError
from smc_core.models.network.growth import as_theta
from smc_core.models.network.guide import uniform_guide
from smc_core.models.network.network import NO_AGES, Network, as_network
from smc_core.models.network.peeling import importance_run, peeling, trivial_value
from smc_core.models.network.sampling import Sample, draw_histories, history_work
from smc_core.models.network.tuning import Tuner
from smc_core.models.network.verdict import estimate_from

TUNING_WORK, SAMPLING_WORK = 6e9, 4e9
TARGET_ERROR = 0.01
_TUNING_MARKUP = 1.4  # of a history that is also scored
_FEWEST_TUNING, _FEWEST_SAMPLED = 300, 10_000
_REMOVALS_KEPT = 2_000_000
_GROWTH = 5  # of the histories, from one spell of tuning to the next


class GuidedLikelihood:
    """Tuned at `theta`, in longer and longer spells, until another would cost more than it saves.

    `effort` scales the budgets. `n_particles` is then the number that the pilot asks for.
    """

    method = "guided"

    def __init__(self, graph: Any, theta: Any, *, seed: Seed = 0, effort: float = 1.0) -> None:
        require_effort(effort)
        self.network, self.theta = as_network(graph), as_theta(theta)
        self.guide = uniform_guide(self.network)
        wanted = self._tune(effort * TUNING_WORK / _TUNING_MARKUP, seed)
        affordable = effort * SAMPLING_WORK / self.work
        self.n_particles = int(max(min(max(wanted, _FEWEST_SAMPLED), affordable), 16))

    @property
    def work(self) -> float:
        """Of one history."""
        return history_work(self.network, self.theta.forbids_removals, len(self.guide.targets))

    def _tune(self, budget: float, seed: Seed) -> float:
        """Returns the number of histories that the target error would take."""
        n_steps, wanted = self.network.n_steps, math.inf
        if budget < _FEWEST_TUNING * self.work or trivial_value(self.network, self.theta):
            return wanted
        tuner = Tuner(self.network, self.theta, child_seed(seed, 0))
        self.guide = tuner.train(0)
        left, spell = budget / self.work, 1000 + 150 * n_steps
        while left > 1:
            spell = spell if left > 2.5 * spell else int(left)
            self.guide, left = tuner.train(spell), left - spell
            pilot = self.draw(self.theta, spell // 8 + 2, child_seed(seed, 1, spell))
            wanted, spell = _relative_variance(pilot.log_weights) / TARGET_ERROR**2, spell * _GROWTH
            if wanted < 1.5 * spell:
                break
        return wanted

    def draw(self, theta: Any, n_particles: int, seed: Seed, keep_orders: bool = False) -> Sample:
        model = peeling(self.network, as_theta(theta), self.guide)
        return draw_histories(model, n_particles, seed, self.work, keep_orders)

    def estimate(self, theta: Any, n_particles: int | None = None, seed: Seed = 0) -> Estimate:
        if trivial := trivial_value(self.network, as_theta(theta)):
            return trivial
        count = self.n_particles if n_particles is None else n_particles
        return estimate_from(self.draw(theta, count, seed).log_weights, self.method)

    def mean_ages(self, theta: Any, seed: Seed = 0) -> np.ndarray:
        """(n,): each node's posterior mean age, which is the number of nodes that came after it."""
        count = min(self.n_particles, _REMOVALS_KEPT // max(self.network.n_steps, 1))
        sample = self.draw(theta, count, seed, keep_orders=True)
        if sample.log_weights.max() == -np.inf:
            raise InputError(NO_AGES)
        return self.network.mean_ages(
            sample.orders, np.exp(sample.log_weights - sample.log_weights.max())
        )

    def start(self, theta: Any, n_particles: int = 1000, seed: Any = 0, **options: Any) -> Run:
        """A run with one step for each removal, before its first. The options are `Run`'s."""
        model = peeling(self.network, as_theta(theta), self.guide, stepwise=True)
        return importance_run(model, n_particles, seed, **options)

    def log_likelihood(self, theta: Any, n_particles: int = 1000, seed: Any = 0) -> float:
        """The log of one unbiased estimate."""
        model = peeling(self.network, as_theta(theta), self.guide)
        return importance_run(model, n_particles, seed).advance().log_evidence


def require_effort(effort: Any) -> None:
    if not (isinstance(effort, Real) and 0 <= float(effort) <= 1000):
        raise InputError(f"The effort must be a number from 0 to 1,000, not {effort!r}.")


def effort_for(network: Network, n_particles: int) -> float:
    """Tuning that costs about twice as much as drawing this many histories, or a moment."""
    return float(np.clip(2.5 * n_particles * history_work(network, False) / TUNING_WORK, 0.1, 1))


def _relative_variance(log_weights: np.ndarray) -> float:
    """As seen, or as it would be for log-normal weights, whose large values a pilot would miss."""
    weights = np.exp(log_weights - log_weights.max())
    divergence = math.log(weights.mean()) + log_weights.max() - log_weights.mean()
    return max(weights.var() / weights.mean() ** 2, math.expm1(min(2 * divergence, 100)))
