"""Tempering schedules: the inverse temperatures 0 = β₀ ≤ β₁ ≤ … ≤ β_T = 1, fixed or adaptive.

Stage t multiplies each weight W by g = likelihood^Δβ. An adaptive schedule takes the step Δβ that
keeps a chosen share of the sample, measured in one of two ways:

- by ESS: the ESS of the weights W g, over the ESS of W;
- by conditional ESS (Zhou, Johansen and Aston): (Σ W g)² / Σ W g², which judges the step alone.

The two agree when the weights W are equal. A schedule chosen from the particles that it then
weights biases Ẑ. A fixed one does not, so run an adaptive pilot and keep its temperatures.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from smc_core import limits
from smc_core.engine.compiling import kernel
from smc_core.engine.run import require_count
from smc_core.engine.vector_math import vector_exp
from smc_core.errors import InputError


@dataclass(frozen=True)
class Schedule:
    """Either all the `betas`, from 0 to 1, or the share of the ESS that each step should `keep`."""

    betas: tuple[float, ...] = ()
    keep: float | None = None
    conditional: bool = False

    def __post_init__(self) -> None:
        if self.keep is not None:
            if len(self.betas):
                raise InputError("A schedule has either its temperatures or an ESS target.")
            if not 0 < self.keep < 1:
                raise InputError(f"The share of the ESS must lie inside (0, 1), not {self.keep}.")
            return
        betas = _numbers(self.betas, "A schedule must be a list of numbers.")
        if betas.ndim != 1 or len(betas) < 2 or betas[0] != 0 or betas[-1] != 1:
            raise InputError("A schedule must start at β = 0 and end at β = 1.")
        limits.require_at_most(len(betas) - 1, limits.MAX_STAGES, "stages")
        if not (rises := np.diff(betas) >= 0).all():
            raise InputError(f"A schedule must never fall, but stage {rises.argmin() + 1} does.")
        object.__setattr__(self, "betas", tuple(betas.tolist()))

    @classmethod
    def linear(cls, n_stages: int) -> Self:
        return cls.power(n_stages, 1)

    @classmethod
    def power(cls, n_stages: int, exponent: float = 2) -> Self:
        """β = (t/T)^exponent."""
        if not 0 < exponent < math.inf:
            raise InputError(f"The exponent must be above zero, not {exponent}.")
        return cls(tuple(_progress(n_stages) ** exponent))

    @classmethod
    def geometric(cls, n_stages: int, first: float = 0.01) -> Self:
        """Equal ratios from β₁ = `first` to 1."""
        if not 0 < first <= 1:
            raise InputError(f"The first temperature must lie in (0, 1], not {first}.")
        return cls((0, *np.geomspace(1, first, len(_progress(n_stages)) - 1)[::-1]))

    @classmethod
    def drawn(cls, n_stages: int, points: ArrayLike) -> Self:
        """Straight lines from (0, 0) to (1, 1) through `points`, each (share of the stages, β)."""
        problem = "A drawn schedule's points must be pairs of numbers from 0 to 1."
        knots = _numbers(points, problem)
        if knots.size and (knots.shape[1:] != (2,) or not ((knots >= 0) & (knots <= 1)).all()):
            raise InputError(problem)
        times, betas = np.array([(0, 0), *sorted(knots.tolist()), (1, 1)]).T
        if (np.diff(betas) < 0).any():
            raise InputError("A drawn schedule must never fall.")
        return cls((0, *np.interp(_progress(n_stages)[1:-1], times, betas), 1))

    @classmethod
    def adaptive(cls, keep: float = 0.5, conditional: bool = False) -> Self:
        return cls(keep=keep, conditional=conditional)

    @property
    def is_adaptive(self) -> bool:
        return self.keep is not None

    @property
    def n_stages(self) -> int:
        """For an adaptive schedule, the most that it may take."""
        return limits.MAX_STAGES if self.is_adaptive else len(self.betas) - 1

    def evened(self, variances: ArrayLike, n_stages: int | None = None) -> Self:
        """The schedule whose stages share the variance evenly, given each stage's under this one.

        A short stage's variance grows as Δβ², so its square root is a length that adds up along
        the path. The new stages all have the same length.
        """
        lengths = np.sqrt(np.maximum(_numbers(variances, "Variances must be numbers."), 0))
        if self.is_adaptive or lengths.shape != (self.n_stages,) or not np.isfinite(lengths).all():
            raise InputError("Evening a schedule takes one finite variance for each fixed stage.")
        # Stretches that cost nothing still get a little length, so that the path can be inverted.
        distances = np.r_[0, np.cumsum(lengths + 1e-9 * np.diff(self.betas))]
        marks = _progress(self.n_stages if n_stages is None else n_stages)[1:-1] * distances[-1]
        return type(self)((0, *np.interp(marks, distances, self.betas), 1))


def _progress(n_stages: int) -> np.ndarray:
    return np.linspace(0, 1, require_count(n_stages, "stages", limits.MAX_STAGES) + 1)


def _numbers(values: ArrayLike, problem: str) -> np.ndarray:
    try:
        return np.array(values, float)
    except (TypeError, ValueError):
        raise InputError(problem) from None


@kernel
def next_step(
    log_likelihoods: np.ndarray, weights: np.ndarray, room: float, keep: float, conditional: bool
) -> float:
    """The step 0 < Δβ ≤ `room` that keeps the share `keep` of the ESS, or else all the room.

    Particles of likelihood zero die at any step, however short. If that loss alone is past the
    target, the share is taken of what survives, so the tempering always ends.
    """
    peak, trough = -np.inf, np.inf
    for i in range(len(weights)):
        if weights[i] > 0 and log_likelihoods[i] > -np.inf:
            peak, trough = max(peak, log_likelihoods[i]), min(trough, log_likelihoods[i])
    if not 0 < peak - trough < np.inf:
        return room
    # No ratio of two increments exceeds exp(Δβ × range), which bounds the loss.
    shortest = 1e-9 / (peak - trough)
    at_once = kept_share(log_likelihoods, weights, peak, shortest, conditional)
    goal = -math.log(keep / at_once if at_once > keep * (1 + 1e-6) else keep)

    # The loss grows about as Δβ², so false position on logarithms needs only a few passes.
    low, high = math.log(shortest * goal * 0.5e9), math.log(room)
    miss_high = _miss(log_likelihoods, weights, peak, room, conditional, at_once, goal)
    if miss_high <= 0 or low >= high:
        return room
    miss_low = _miss(log_likelihoods, weights, peak, math.exp(low), conditional, at_once, goal)
    for _ in range(100):
        guess = high - miss_high * (high - low) / (miss_high - miss_low)
        miss = _miss(log_likelihoods, weights, peak, math.exp(guess), conditional, at_once, goal)
        if miss * miss_high < 0:
            low, miss_low = high, miss_high
        else:
            miss_low /= 2  # the Illinois rule, against an end that never moves
        high, miss_high = guess, miss
        if abs(miss) < 1e-8:
            break
    return min(math.exp(high), room)


@kernel
def _miss(
    log_likelihoods: np.ndarray,
    weights: np.ndarray,
    peak: float,
    step: float,
    conditional: bool,
    at_once: float,
    goal: float,
) -> float:
    """log(loss / goal), where the loss is −log of the survivors' share that this step keeps."""
    loss = -math.log(kept_share(log_likelihoods, weights, peak, step, conditional) / at_once)
    return math.log(max(loss / goal, 1e-9) if loss < 1e3 else 1e3 / goal)


@kernel(fast=True)
def kept_share(
    log_likelihoods: np.ndarray, weights: np.ndarray, peak: float, step: float, conditional: bool
) -> float:
    """The share of the ESS that a step above zero keeps. `peak` is the top log-likelihood."""
    before = before_squares = after = after_squares = 0.0
    for i in range(len(weights)):
        increment = vector_exp(min(step * (log_likelihoods[i] - peak), 0.0))
        counted = weights[i] if conditional else weights[i] * weights[i]
        before += weights[i]
        before_squares += counted
        after += weights[i] * increment
        after_squares += counted * increment * increment
    return (after / before) ** 2 * before_squares / after_squares
