"""The checked front of the ring's filters, and the particle counts that give them equal cost."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from smc_core import limits
from smc_core.engine.repeats import Seed, child_seed
from smc_core.engine.run import Run, require_count
from smc_core.errors import InputError
from smc_core.models.ring.block import Block
from smc_core.models.ring.dynamics import Ring
from smc_core.models.ring.ensemble_kalman import EnsembleKalman
from smc_core.models.ring.fields import Bootstrap, FieldFilter, Optimal
from smc_core.models.ring.tempering import Tempering

METHODS: dict[str, Any] = {
    "bootstrap": Bootstrap,
    "optimal": Optimal,
    "tempering": Tempering,
    "block": Block,
    "enkf": EnsembleKalman,
}
_BYTES_PER_SITE = 56  # a particle's two rows in the loop, and a step's temporaries
_PILOT_PARTICLES, _PILOT_STEPS, _FEWEST_PARTICLES = 32, 6, 4


class RingRun:
    """A resumable run that counts observations, however many steps of the loop each one takes."""

    def __init__(
        self,
        ring: Ring,
        y: ArrayLike,
        *,
        method: str = "block",
        n_particles: int = 500,
        seed: Seed = 0,
        **options: Any,
    ) -> None:
        if method not in METHODS:
            raise InputError(f"The ring has no method {method!r}; use {', '.join(METHODS)}.")
        self.n_particles = require_count(n_particles, "particles", limits.MAX_PARTICLES)
        self.model: FieldFilter = METHODS[method](ring, ring.observations(y), **options)
        limits.require_memory(
            _BYTES_PER_SITE * self.n_particles * ring.n_sites + 25 * self.model.n_steps,
            f"{self.n_particles:,} particles on {ring.n_sites:,} sites",
        )
        self.run = Run(self.model, self.n_particles, seed=seed, threshold=self.model.threshold)

    def advance(self, n_observations: int | None = None) -> Self:
        """Take in up to `n_observations` more, or all that remain."""
        last = len(self.model.y) if n_observations is None else self.time + n_observations
        while self.time < last and not self.run.done:
            self.run.advance(1)
        return self

    @property
    def time(self) -> int:
        return self.model.time

    @property
    def means(self) -> np.ndarray:
        """(time, sites): the filter's estimate of the field."""
        return self.model.means[: self.time]

    @property
    def variances(self) -> np.ndarray:
        """(time,): the error that the filter claims for itself, averaged over sites."""
        return self.model.variances[: self.time]

    @property
    def ess(self) -> np.ndarray:
        """(time,): of the last stage when tempering, and the blocks' mean in the block filter."""
        return self.model.ess[: self.time]

    @property
    def log_evidence(self) -> float:
        """Ẑ is unbiased for "bootstrap", "optimal" and a fixed schedule, and for no others."""
        return self.run.log_evidence

    @property
    def cost(self) -> float:
        """The work for each observation so far, in bootstrap particles."""
        return self.n_particles * self.model.cost * self.run.step / max(self.time, 1)


def ring_filter(ring: Ring, y: ArrayLike, **options: Any) -> RingRun:
    """Filter the (steps, sites) observations `y`, with `method`, `n_particles` and `seed`.

    "block" (the default) takes `block_size` and `optimal`, "tempering" takes `schedule` and
    `sweeps`, and "enkf" takes `radius`. "bootstrap" and "optimal" collapse as the ring grows.
    """
    return RingRun(ring, y, **options).advance()


def particles_for_cost(
    ring: Ring, y: ArrayLike, method: str, cost: int, *, seed: Seed = 0, **options: Any
) -> int:
    """How many particles of this method cost what `cost` bootstrap particles do, and at least 4.

    A discarded pilot finds how many stages an observation takes.
    """
    cost = require_count(cost, "particles", limits.MAX_PARTICLES)
    options |= {"method": method, "n_particles": _PILOT_PARTICLES, "seed": child_seed(seed, 1)}
    pilot = RingRun(ring, y, **options)
    # The first observations follow a known start, and take fewer stages than the rest.
    pilot.advance(min(_PILOT_STEPS, len(pilot.model.y) // 2))
    steps, time = pilot.run.step, pilot.time
    pilot.advance(_PILOT_STEPS)
    stages = (pilot.run.step - steps) / max(pilot.time - time, 1)
    return max(round(cost / (stages * pilot.model.cost)), _FEWEST_PARTICLES)
