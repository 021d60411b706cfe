"""Fitting a guide on pilot histories, which are then thrown away.

The best proposal is the posterior over histories, for then every weight is equal. Each round draws
a batch from the current guide q, and takes one step of Adam along Σ (W − 1/N) ∇ log q. With W the
normalised weights that would be the cross-entropy method, which learns from only the few heaviest.
So W is tempered until nearly the whole batch counts. Larger steps lock onto one family of
histories and lose the rest.
"""

import numpy as np

from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import Seed, child_seed, parallel_map
from smc_core.engine.schedules import next_step
from smc_core.models.network.features import Design
from smc_core.models.network.growth import Theta
from smc_core.models.network.guide import Guide
from smc_core.models.network.network import Network
from smc_core.models.network.particle import orders_in
from smc_core.models.network.peeling import importance_run, peeling
from smc_core.models.network.score import summed_scores

_STEP = 0.0033  # times the square root of a part's size, as a larger batch has less noise
_KEPT_SHARE = 0.9  # of the batch's ESS, after tempering
_MOMENTUM, _NOISE_MEMORY = 0.8, 0.98
_DAMPING = 0.3  # slows the parameters that are seldom in play
_SCOUTS = 16
_PARTS = 2  # of a batch, each a task for a thread


class Tuner:
    """Each call of `train` carries on from the last."""

    def __init__(self, network: Network, theta: Theta, seed: Seed) -> None:
        self._network, self._theta, self._seed, self._rounds = network, theta, seed, 0
        scouts = importance_run(peeling(network, theta), _SCOUTS, child_seed(seed, 0)).advance()
        # A node of the core may still leave, in place of one that has become its twin.
        mobile = ~network.in_core
        mobile[orders_in(scouts.model.layout, scouts.particles, network.n_steps)] = True
        self._design = Design(network, mobile)
        self._parameters, self._drift, self._noise = np.zeros((3, self._design.matrix.shape[1]))

    def train(self, n_histories: int) -> Guide:
        part = int(np.clip(n_histories / 400, 8, 64))
        n_rounds = n_histories // (_PARTS * part)
        for k in range(n_rounds):
            checkpoint("Tuning the proposal", k / n_rounds)
            self._rounds += 1
            gradient = self._gradient(part)
            self._drift += (1 - _MOMENTUM) * (gradient - self._drift)
            self._noise += max(1 - _NOISE_MEMORY, 1 / self._rounds) * (gradient**2 - self._noise)
            scale = np.sqrt(self._noise) + _DAMPING * np.sqrt(self._noise.mean()) + 1e-6
            step = _STEP * part**0.5 * min(1, 1.5 * (1 - k / n_rounds))
            self._parameters += step * self._drift / scale
        return self._design.guide(self._parameters)

    def _gradient(self, part: int) -> np.ndarray:
        guide = self._design.guide(self._parameters)
        model = peeling(self._network, self._theta, guide, taped=True)
        seeds = [child_seed(self._seed, self._rounds, k) for k in range(_PARTS)]
        runs = parallel_map(lambda seed: importance_run(model, part, seed).advance(), seeds)
        pulls = _pulls(np.concatenate([run.log_weights + run.log_evidence for run in runs]))

        def score(k: int) -> np.ndarray:
            own = pulls[k * part : (k + 1) * part]
            return summed_scores(model, runs[k].particles, self._network.workspace(), own)

        return self._design.matrix.T @ sum(parallel_map(score, range(_PARTS)))


def _pulls(log_weights: np.ndarray) -> np.ndarray:
    """W − 1/N, with W the tempered weights."""
    even = np.full(len(log_weights), 1 / len(log_weights))
    power = next_step(log_weights, even, 1.0, _KEPT_SHARE, False)
    weights = np.exp(power * (log_weights - log_weights.max()))
    return weights / weights.sum() - even
