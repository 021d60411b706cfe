"""Many independent histories, drawn in batches that are small enough to share out and to cancel."""

from typing import NamedTuple

import numpy as np

from smc_core import limits
from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import Seed, child_seed, parallel_map
from smc_core.engine.run import require_count
from smc_core.models.network.network import Network
from smc_core.models.network.particle import LOG_DIVISOR, orders_in
from smc_core.models.network.peeling import Peeling, importance_run

_BATCH_WORK, _BATCH_WORDS = 2e7, 2**19


class Sample(NamedTuple):
    log_weights: np.ndarray  # (N,), whose exponentials each have the likelihood as their mean
    log_divisors: np.ndarray  # (N,), all of a log weight that does not depend on θ, negated
    orders: np.ndarray  # (N, removals), if they were asked for


def history_work(network: Network, watches: bool, n_nudges: int = 0) -> float:
    """Roughly what one history costs, in nanoseconds."""
    crowding = (network.degrees**2).sum() / max(network.degrees.sum(), 1)
    removal = 90 + network.n_nodes / 4 + 50 * crowding * watches
    lost_links = np.count_nonzero(~network.in_core[network.edges].all(axis=1))
    return float(100 + network.n_steps * removal + lost_links * (15 + 2 * crowding) + n_nudges)


def require_affordable(n_histories: int, work: float) -> None:
    limits.require_at_most(n_histories, limits.MAX_NETWORK_WORK / work, "histories of this graph")


def draw_histories(
    model: Peeling, n_particles: int, seed: Seed, work: float, keep_orders: bool = False
) -> Sample:
    """Importance sampling with no resampling. `work` is that of one history."""
    n_particles = require_count(n_particles, "particles", limits.MAX_PARTICLES)
    require_affordable(n_particles, work)
    n_kept = int(model.bounds[-1]) * keep_orders
    limits.require_memory(8.0 * n_particles * n_kept, f"{n_particles:,} histories")
    size = max(1, int(min(_BATCH_WORK / work, _BATCH_WORDS / len(model.first_row))))

    def batch(first: int) -> Sample:
        checkpoint("Drawing histories", first / n_particles)
        count = min(size, n_particles - first)
        run = importance_run(model, count, child_seed(seed, first)).advance()
        return Sample(
            run.log_weights + run.log_evidence + np.log(count),
            run.particles[:, model.layout.head + LOG_DIVISOR].copy().view(float),
            orders_in(model.layout, run.particles, n_kept).copy(),
        )

    batches = parallel_map(batch, range(0, n_particles, size))
    return Sample(*map(np.concatenate, zip(*batches, strict=True)))
