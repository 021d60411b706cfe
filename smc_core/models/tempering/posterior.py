"""A target made of NumPy functions, for tempering a model of your own. It runs as plain Python."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from smc_core import limits
from smc_core.engine.run import require_count
from smc_core.errors import InputError

Density = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Posterior:
    """`sample_prior(n, rng)` gives (n, dimension) points, and each density takes such an array.

    The likelihood is asked only about points that the prior allows. Moves are random-walk
    Metropolis with one scale for all coordinates, so give the coordinates similar units.
    """

    dimension: int
    sample_prior: Callable[[int, np.random.Generator], np.ndarray]
    log_prior: Density
    log_likelihood: Density
    best_acceptance = 0.3

    def __post_init__(self) -> None:
        dimension = require_count(self.dimension, "dimensions", limits.MAX_TEMPERED_DIMENSION)
        object.__setattr__(self, "dimension", dimension)

    @property
    def n_moves(self) -> int:
        return 4 + 2 * self.dimension

    @property
    def move_cost(self) -> float:
        return 50 + 10 * self.dimension

    def start(self, n_particles: int) -> np.ndarray:
        return np.empty((n_particles, self.dimension))

    def draw_prior(self, particles: np.ndarray, rng: np.random.Generator) -> float:
        draws = np.asarray(self.sample_prior(len(particles), rng), float)
        if draws.shape != particles.shape:
            raise InputError(f"sample_prior gave shape {draws.shape}, not {particles.shape}.")
        particles[:] = draws
        return 0.0

    def score(self, particles: np.ndarray) -> np.ndarray:
        return _evaluate(self.log_likelihood, particles, "log_likelihood")

    def metropolis(
        self,
        particles: np.ndarray,
        scores: np.ndarray,
        beta: float,
        scale: float,
        noise: np.ndarray,
        uniforms: np.ndarray,
    ) -> int:
        proposals = particles + scale * noise[: len(particles)]
        priors = _evaluate(self.log_prior, proposals, "log_prior")
        proposed, allowed = np.full(len(particles), -np.inf), priors > -np.inf
        if allowed.any():
            proposed[allowed] = self.score(proposals[allowed])
        with np.errstate(invalid="ignore"):  # from one impossible point to another is a rejection
            rise = priors - self.log_prior(particles) + (beta * (proposed - scores) if beta else 0)
        accepted = np.log(uniforms[: len(particles)]) < rise
        particles[accepted], scores[accepted] = proposals[accepted], proposed[accepted]
        return int(accepted.sum())


def _evaluate(density: Density, points: np.ndarray, name: str) -> np.ndarray:
    values = np.array(density(points), float)
    if values.shape != (len(points),):
        raise InputError(f"{name} must give one number for each point, not shape {values.shape}.")
    if not (fine := values < np.inf).all():
        raise InputError(f"{name} is {values[fine.argmin()]} at {points[fine.argmin()]}.")
    return values
