"""A mixture of round Gaussians in the plane, whose modes a single chain cannot cross between.

The prior is uniform on the square [−10, 10]², and the likelihood is the mixture's density. Z and
the mass of each mode follow from the normal distribution function; log Z(β) between 0 and 1 comes
from quadrature. Moves are random-walk Metropolis.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from smc_core import limits
from smc_core.engine.compiling import kernel
from smc_core.engine.vector_math import fill_uniform
from smc_core.errors import InputError

HALF_SIDE = 10.0
MIN_WIDTH = 0.05
MODES = ((-6, 5, 1, 0.9), (6, 6, 2, 0.7), (5, -5, 4, 0.4), (-5, -6, 3, 0.55))


def mixture(modes: ArrayLike = MODES) -> "Mixture":
    """Each mode is a row of (x, y, weight, standard deviation)."""
    try:
        x, y, weights, widths = np.array(modes, float, ndmin=2).T.copy()
    except (TypeError, ValueError):
        raise InputError("Each mode must be four numbers: x, y, weight and width.") from None
    limits.require_at_most(len(x), limits.MAX_MODES, "modes")
    if not (np.abs([x, y]) <= HALF_SIDE).all():
        raise InputError(f"Every mode must lie between −{HALF_SIDE:g} and {HALF_SIDE:g}.")
    if not len(x) or not ((weights > 0) & (weights < 1e300)).all():
        raise InputError("A mixture needs at least one mode, and every weight above zero.")
    if not ((widths >= MIN_WIDTH) & (widths <= HALF_SIDE)).all():
        raise InputError(f"Every mode's width must lie between {MIN_WIDTH} and {HALF_SIDE:g}.")
    log_heights = np.log(weights) - np.log(weights.sum() * 2 * math.pi * widths**2)
    return Mixture(x, y, log_heights, 0.5 / widths**2)


class Mixture(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    log_heights: np.ndarray
    sharpness: np.ndarray  # 1 / (2 σ²)

    @property
    def n_moves(self) -> int:
        return 5

    @property
    def best_acceptance(self) -> float:
        return 0.35

    @property
    def move_cost(self) -> float:
        return 30 + 5 * len(self.x)

    def start(self, n_particles: int) -> np.ndarray:
        return np.empty((n_particles, 2))

    def draw_prior(self, particles: np.ndarray, rng: np.random.Generator) -> float:
        flat = particles.reshape(-1)
        fill_uniform(rng, flat)
        for k in range(len(flat)):
            flat[k] = HALF_SIDE * (2 * flat[k] - 1)
        return 0.0

    @kernel
    def score(self, particles: np.ndarray) -> np.ndarray:
        scores = np.empty(len(particles))
        for i in range(len(particles)):
            scores[i] = _log_density(self, particles[i, 0], particles[i, 1])
        return scores

    @kernel
    def metropolis(
        self,
        particles: np.ndarray,
        scores: np.ndarray,
        beta: float,
        scale: float,
        noise: np.ndarray,
        uniforms: np.ndarray,
    ) -> int:
        accepted = 0
        for i in range(len(particles)):
            x, y = particles[i, 0] + scale * noise[i, 0], particles[i, 1] + scale * noise[i, 1]
            proposed = _log_density(self, x, y)
            inside = max(abs(x), abs(y)) <= HALF_SIDE
            if inside and math.log(uniforms[i]) < beta * (proposed - scores[i]):
                particles[i, 0], particles[i, 1], scores[i] = x, y, proposed
                accepted += 1
        return accepted

    def grid(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        """The centres of side × side cells along one axis, and the log-likelihood at [y, x]."""
        axis = HALF_SIDE * ((2 * np.arange(side) + 1) / side - 1)
        points = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
        return axis, self.score(points).reshape(side, side)

    def log_partition(self, betas: ArrayLike = 1.0) -> np.ndarray:
        exact = math.log(self._masses_inside().sum() / (2 * HALF_SIDE) ** 2)
        if np.all(np.equal(betas, 1)):
            return np.full(np.shape(betas), exact)
        scores = self.grid(400)[1]
        values = [exact if b == 1 else np.log(np.exp(b * scores).mean()) for b in np.ravel(betas)]
        return np.reshape(values, np.shape(betas))

    def memberships(self, particles: np.ndarray) -> np.ndarray:
        """(..., modes): each mode's share of the density at each particle."""
        squares = (particles[..., :1] - self.x) ** 2 + (particles[..., 1:] - self.y) ** 2
        terms = self.log_heights - self.sharpness * squares
        shares = np.exp(terms - terms.max(axis=-1, keepdims=True))
        return shares / shares.sum(axis=-1, keepdims=True)

    def masses(self) -> np.ndarray:
        return self._masses_inside() / self._masses_inside().sum()

    def best_score(self) -> float:
        """The highest of the peaks that mean shift reaches from the modes' centres."""
        centres = points = np.c_[self.x, self.y]
        for _ in range(200):
            pulls = self.memberships(points) * self.sharpness
            points = pulls @ centres / pulls.sum(axis=1, keepdims=True)
        return float(self.score(points).max())

    def _masses_inside(self) -> np.ndarray:
        erf, centres, root = np.vectorize(math.erf), np.array([self.x, self.y]), self.sharpness**0.5
        sides = (erf((HALF_SIDE - centres) * root) + erf((HALF_SIDE + centres) * root)) / 2
        return np.exp(self.log_heights) * math.pi / self.sharpness * sides.prod(axis=0)


@kernel(inline=True)
def _log_density(target: Mixture, x: float, y: float) -> float:
    peak, total = -np.inf, 0.0
    for k in range(len(target.x)):
        peak = max(peak, _log_term(target, k, x, y))
    for k in range(len(target.x)):
        gap = _log_term(target, k, x, y) - peak
        if gap > -37:  # anything smaller is lost in rounding
            total += math.exp(gap) if gap else 1.0
    return peak + math.log(total) if total > 1 else peak


@kernel(inline=True)
def _log_term(target: Mixture, k: int, x: float, y: float) -> float:
    squares = (x - target.x[k]) ** 2 + (y - target.y[k]) ** 2
    return target.log_heights[k] - target.sharpness[k] * squares
