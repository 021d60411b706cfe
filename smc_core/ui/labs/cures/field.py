"""What every view of the ring starts from: settings, data, the truth and five filters."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from smc_core import limits
from smc_core.engine.repeats import Seed, child_seed
from smc_core.models.ring import LinearRing, Ring, RingRun, particles_for_cost, ring_filter
from smc_core.ui import figures as fig
from smc_core.ui.scenes import Trace
from smc_core.ui.streams import remembered

NAMES = {
    "bootstrap": "Bootstrap",
    "optimal": "Optimal proposal",
    "tempering": "Tempering",
    "block": "Block filter",
    "enkf": "Ensemble Kalman",
}
COLORS = {name: fig.RIVALS[k] for name, k in zip(NAMES, (3, 1, 4, 0, 5), strict=True)}
_BYTES_PER_SITE = 150  # one particle of each of the five filters, with temporaries
REFERENCE = {"method": "enkf", "n_particles": 1000, "radius": 8, "seed": child_seed(0, 2)}


class Truth(NamedTuple):
    states: np.ndarray  # (T, sites)
    y: np.ndarray
    means: np.ndarray  # the best estimate of the states that is to be had
    variances: np.ndarray  # (T,), of that estimate


@dataclass(frozen=True)
class Contest:
    ring: Ring
    n_steps: int
    data_seed: int
    budget: int  # particles for each filter, or the bootstrap filter's when costs are equal
    equal_cost: bool
    options: dict[str, dict[str, Any]]  # by method
    seed: int

    def __post_init__(self) -> None:
        what = f"Five filters of {self.budget:,} particles on {self.ring.n_sites:,} sites"
        limits.require_memory(_BYTES_PER_SITE * self.budget * self.ring.n_sites, what)

    @property
    def truth(self) -> Truth:
        return _truth(self.ring, self.n_steps, self.data_seed)

    @property
    def best(self) -> str:
        """What the truth's estimate is called."""
        return "exact Kalman filter" if isinstance(self.ring, LinearRing) else "reference run"

    def heat(self, n_sites: int) -> "Contest":
        """A small ring runs for longer, so that its errors are averaged over as many numbers."""
        n_steps = max(self.n_steps, 2000 // n_sites)
        return replace(self, ring=replace(self.ring, n_sites=n_sites), n_steps=n_steps)

    def particles(self, method: str) -> int:
        if not self.equal_cost:
            return self.budget
        options = self.options.get(method, {})
        return particles_for_cost(self.ring, self.truth.y, method, self.budget, **options)

    def start(self, method: str, seed: Seed | None = None) -> RingRun:
        return RingRun(
            self.ring,
            self.truth.y,
            method=method,
            n_particles=self.particles(method),
            seed=self.seed if seed is None else seed,
            **self.options.get(method, {}),
        )


def entrant(method: str, n_particles: int) -> str:
    return f"{NAMES[method]}, N = {n_particles:,}"


def method_line(method: str, named: bool = True, **options: Any) -> Trace:
    """Dashes tell apart the two local filters, whose curves often coincide."""
    dash = "dash" if method == "enkf" else "solid"
    return fig.line(NAMES[method], COLORS[method], dash=dash, showlegend=named, **options)


def squared_errors(means: np.ndarray, target: np.ndarray) -> np.ndarray:
    """(T,), averaged over sites."""
    return np.square(means - target[: len(means)]).mean(axis=1)


def settled(errors: np.ndarray) -> float:
    """The mean without the first fifth, when the start is still known."""
    return float(errors[len(errors) // 5 :].mean())


@remembered
def _truth(ring: Ring, n_steps: int, data_seed: int) -> Truth:
    states, y = ring.simulate(n_steps, child_seed(data_seed, 0))
    best = ring.exact(y) if isinstance(ring, LinearRing) else ring_filter(ring, y, **REFERENCE)
    return Truth(states, y, best.means, best.variances)
