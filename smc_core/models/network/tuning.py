"""Fitting a guide on pilot histories, which are then thrown away.

The best proposal is the posterior over histories, for then every weight is equal. Each round draws
a batch from the current guide and moves it towards the histories of above-average weight, by one
step of Adam along Σ (W − 1/N) ∇ log q. With W the normalised weights that is the cross-entropy
method. While a few of them would carry the batch, W is tempered until half of it counts.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import int64

from smc_core.engine.compiling import kernel
from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import Seed, child_seed, parallel_map
from smc_core.engine.run import Run
from smc_core.engine.schedules import next_step
from smc_core.models.network.features import Design
from smc_core.models.network.growth import Theta
from smc_core.models.network.guide import CLOSES, OPENS, Guide
from smc_core.models.network.network import Network
from smc_core.models.network.particle import N_TAPED, particle_in
from smc_core.models.network.peeling import Peeling, peeling
from smc_core.models.network.pointers import Pointer, pointer

T: dict[str, Any] = {
    "rate": 0.08,
    "batch": 128,
    "keep": 0.5,
    "b1": 0.8,
    "b2": 0.98,
    "decay": 0.0,
    "eps": 0.3,
}


class Pilot(NamedTuple):
    guide: Guide
    variances: np.ndarray  # of the log weights, in each round


def tune(network: Network, theta: Theta, n_rounds: int, seed: Seed) -> Pilot:
    design, whole = Design(network), np.array([0, network.n_steps])
    theta = theta._replace(pi=max(theta.pi, 0.01), p=_inside(theta.p), q=_inside(theta.q))
    parameters, drift, noise = np.zeros((3, design.n_parameters))
    variances, half = np.empty(n_rounds), T["batch"] // 2
    for k in range(n_rounds):
        checkpoint("Tuning the proposal", k / n_rounds)
        model = peeling(network, theta, design.guide(parameters), whole, taped=True)
        runs = [Run(model, half, seed=child_seed(seed, k, part)) for part in range(2)]
        parallel_map(Run.advance, runs)
        log_weights = np.concatenate([run.log_weights + run.log_evidence for run in runs])
        variances[k] = log_weights.var()
        pulls = _pulls(log_weights).reshape(2, half)
        scores = parallel_map(
            lambda job: _score(*job),
            [
                (model, run.particles, network.workspace(), pull)
                for run, pull in zip(runs, pulls, strict=True)
            ],
        )
        gradient = sum(scores) @ design.matrix
        drift += (1 - T["b1"]) * (gradient - drift)
        noise += max(1 - T["b2"], 1 / (k + 1)) * (gradient**2 - noise)
        rate = T["rate"] * min(1, 1.5 * (1 - k / n_rounds))
        parameters += rate * (
            drift / (np.sqrt(noise) + T["eps"] * np.sqrt(noise.mean()) + 1e-12)
            - T["decay"] * parameters
        )
    return Pilot(design.guide(parameters), variances)


def _inside(chance: float) -> float:
    return min(max(chance, 0.01), 0.99)


def _pulls(log_weights: np.ndarray) -> np.ndarray:
    even = np.full(len(log_weights), 1 / len(log_weights))
    power = next_step(log_weights, even, 1.0, T["keep"], False)
    weights = np.exp(power * (log_weights - log_weights.max()))
    return weights / weights.sum() - even


@kernel
def _score(model: Peeling, rows: np.ndarray, work: np.ndarray, pulls: np.ndarray) -> np.ndarray:
    """Σ pull × ∂ log q / ∂ log factor, for every nudge. The particles are used up.

    A nudge's score is whether its target was drawn afterwards, less the target's summed chances
    of being drawn afterwards. A rate is constant between its nudges, so that sum is the rate times
    the advance of a clock which adds up 1 / total rate. The events are undone, last first.
    """
    scores, inverses = np.zeros(len(model.guide.factors)), np.empty(len(model.guide.factors))
    for k in range(len(scores)):
        inverses[k] = 1 / model.guide.factors[k]
    n_nodes = len(model.keys)
    ledger = np.empty(2 * n_nodes)
    for i in range(len(rows)):
        ledger.fill(0.0)
        particle = particle_in(model, rows, i * rows.shape[1], work)
        rates, accounts = particle.urn.rates, pointer(ledger, 0, np.float64)
        clock, n_removed = 0.0, model.bounds[-1]
        for place in range(particle.integers[N_TAPED] - 1, -1, -1):
            event = particle.tape[place]
            for k in range(
                np.uint64(particle.event_starts[event]), np.uint64(particle.event_starts[event + 1])
            ):
                target = int64(particle.targets[k])
                scores[k] += _settle(accounts, target, rates[target], clock)
                rates[target] *= inverses[k]
            if event < (CLOSES + 1) * n_nodes:
                node = event % n_nodes
                _settle(accounts, node, rates[node], clock)
                rates[node] = -rates[node]
                if event < OPENS * n_nodes:
                    n_removed -= 1
                    accounts[2 * node] += pulls[i]
                    clock += pulls[i] / particle.taped_totals[n_removed]
    return scores


@kernel(inline=True)
def _settle(accounts: Pointer, node: int, rate: float, clock: float) -> float:
    """Bring a node's score up to date. Its account is that score, and the clock at the time."""
    score = accounts[2 * node] - (rate if rate > 0.0 else 0.0) * (clock - accounts[2 * node + 1])
    accounts[2 * node], accounts[2 * node + 1] = score, clock
    return score
