"""The gradient of a history's log chance under a guide, read off the history's tape of events.

A nudge's score, ∂ log q / ∂ log factor, is whether its target was drawn afterwards, less the
target's summed chances of being drawn afterwards. A rate is constant between its nudges, so that
sum is the rate times the advance of a clock which adds up 1 / total rate. The events are undone,
last first, at the same cost as making them.
"""

import numpy as np
from numba import int64

from smc_core.engine.compiling import kernel
from smc_core.models.network.guide import CLOSES, OPENS
from smc_core.models.network.particle import N_TAPED, particle_in
from smc_core.models.network.peeling import Peeling
from smc_core.models.network.pointers import Pointer, pointer


@kernel
def summed_scores(
    model: Peeling, rows: np.ndarray, work: np.ndarray, pulls: np.ndarray
) -> np.ndarray:
    """Σ pull × score over the finished particles, for every nudge. The particles are used up."""
    scores, inverses = np.zeros(len(model.guide.factors)), np.empty(len(model.guide.factors))
    for k in range(len(scores)):
        inverses[k] = 1 / model.guide.factors[k]
    n_nodes = len(model.keys)
    ledger = np.empty(2 * n_nodes)
    for i in range(len(rows)):
        ledger.fill(0.0)
        particle = particle_in(model, rows, i * rows.shape[1], work)
        rates, starts = particle.urn.rates, particle.event_starts
        accounts, clock, n_removed = pointer(ledger, 0, np.float64), 0.0, model.bounds[-1]
        for place in range(particle.integers[N_TAPED] - 1, -1, -1):
            event = particle.tape[place]
            for k in range(np.uint64(starts[event]), np.uint64(starts[event + 1])):
                target = int64(particle.targets[k])
                scores[k] += _settle(accounts, target, rates[target], clock)
                rates[target] *= inverses[k]
            if event < (CLOSES + 1) * n_nodes:  # these also reversed the sign of their node's rate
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
