"""The checked front of the SMC samplers: settings go in, runs and estimates come out."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from smc_core import limits
from smc_core.engine.estimate import Estimate
from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import Seed, child_seed, repeat
from smc_core.engine.run import require_count
from smc_core.engine.schedules import Schedule
from smc_core.errors import InputError
from smc_core.models.tempering.stages import StagedRun, Stages, stages_of
from smc_core.models.tempering.target import Target
from smc_core.models.tempering.tempered import Tempered

FINE_SCHEDULE = Schedule.adaptive(0.9, conditional=True)


@dataclass(frozen=True)
class Sampler:
    """An SMC sampler for `target`.

    `n_moves` MCMC moves are made in each stage; None takes the target's default. `scale` is the
    size of a move: one number, rows of (β, scale), or None to tune it from the acceptance rate.
    A stage resamples when ESS < threshold × N, so threshold 0 is annealed importance sampling.
    `waste_free` keeps every state that the moves visit, and always resamples.
    """

    target: Target
    schedule: Schedule = FINE_SCHEDULE
    n_moves: int | None = None
    scale: float | tuple[tuple[float, float], ...] | None = None
    threshold: float = 0.5
    waste_free: bool = False
    scheme: str = "systematic"

    def __post_init__(self) -> None:
        if not hasattr(self.target, "draw_prior"):
            kind = type(self.target).__name__
            raise InputError(f"A sampler needs a target, such as mixture(), not a {kind}.")
        if not isinstance(self.schedule, Schedule):
            object.__setattr__(self, "schedule", Schedule(self.schedule))
        if self.n_moves != 0:
            require_count(self.moves, "moves in a stage", limits.MAX_MOVES)
        if not all(0 < scale < math.inf for scale in self._scale_curve()[:, 1]):
            raise InputError(f"The scale of a move must be above zero, not {self.scale}.")
        if self.waste_free and self.threshold == 0:
            raise InputError("Waste-free SMC resamples at every stage, so its threshold is not 0.")

    @property
    def moves(self) -> int:
        return self.target.n_moves if self.n_moves is None else self.n_moves

    @property
    def tunes_scale(self) -> bool:
        return self.scale is None and self.target.best_acceptance > 0 and self.moves > 0

    @property
    def unbiased(self) -> bool:
        """Whether nothing is tuned from the very particles that it then weights."""
        return not (self.schedule.is_adaptive or self.tunes_scale)

    @property
    def used_threshold(self) -> float:
        # A target for the ESS itself means little unless each stage starts from equal weights.
        by_ess = self.schedule.is_adaptive and not self.schedule.conditional
        return 1 if self.waste_free or (by_ess and self.threshold > 0) else self.threshold

    def start(self, n_particles: int = 1000, seed: Any = 0, **options: Any) -> StagedRun:
        """A run before its first stage. The options are those of `Run`.

        A waste-free run has `n_particles` chains, so it makes as many moves as any other.
        """
        count = self._affordable(n_particles)
        if self.waste_free and options.get("threshold", 1) != 1:
            raise InputError("Waste-free SMC resamples at every stage, so its threshold is 1.")
        return StagedRun(
            self.model(stages_of(self.schedule)),
            count * (self.moves + 1) if self.waste_free else count,
            seed=seed,
            **{"threshold": self.used_threshold, "scheme": self.scheme, **options},
        )

    def run(self, n_particles: int = 1000, seed: Any = 0, **options: Any) -> StagedRun:
        return self.start(n_particles, seed, **options).advance()

    def frozen(self, pilot: StagedRun) -> Self:
        """This sampler with the temperatures and scales that a finished run chose."""
        curve = np.c_[pilot.betas[:-1], pilot.model.scales[1 : pilot.step]]
        scale = (tuple(map(tuple, curve.tolist())) or 1.0) if self.tunes_scale else self.scale
        schedule = pilot.schedule if self.schedule.is_adaptive else self.schedule
        return replace(self, schedule=schedule, scale=scale, threshold=self.used_threshold)

    def settled(self, n_particles: int = 1000, seed: Seed = 0) -> Self:
        """This sampler if it is unbiased, and otherwise frozen from a pilot of its own."""
        return self if self.unbiased else self.frozen(self.run(n_particles, seed))

    def suggest(self, n_stages: int, n_particles: int = 1000, seed: Seed = 0) -> Schedule:
        """The schedule that spreads the variance evenly, according to a pilot of short steps."""
        return replace(self, schedule=FINE_SCHEDULE).run(n_particles, seed).evened(n_stages)

    def estimate(self, n_particles: int = 1000, seed: Seed = 0, repeats: int = 16) -> Estimate:
        """Z without bias: whatever adapts is frozen from a pilot, and the repeats are averaged."""
        sampler = self.settled(n_particles, child_seed(seed, 0))
        log_values = sampler.log_evidences(n_particles, child_seed(seed, 1), repeats)
        return Estimate.of_repeats(log_values, "smc")

    def log_evidences(self, n_particles: int, seed: Seed, repeats: int) -> list[float]:
        """log Ẑ of independent runs."""
        repeats = require_count(repeats, "repeats", limits.MAX_PARTICLES)
        self._affordable(n_particles, repeats)
        checkpoint(f"Tempering {n_particles:,} particles, {repeats} times")
        return repeat(lambda seed: self.run(n_particles, seed).log_evidence, repeats, seed)

    def work(self, n_particles: int, n_stages: int) -> float:
        """Of one run, in units of about a nanosecond."""
        return n_particles * n_stages * (self.moves + 1) * self.target.move_cost

    def _affordable(self, n_particles: int, repeats: int = 1) -> int:
        """The number of particles as an int, unless so many runs of them are past a limit."""
        count = require_count(n_particles, "particles", limits.MAX_PARTICLES)
        n_stages = 1 if self.schedule.is_adaptive else self.schedule.n_stages
        require_work(repeats * self.work(count, n_stages))
        return count

    def model(self, stages: Stages) -> Tempered:
        best = float(self.target.best_acceptance) if self.tunes_scale else 0.0
        curve, scales = self._scale_curve(), np.empty(len(stages.acceptance))
        waste_free = bool(self.waste_free)
        return Tempered(self.target, stages, int(self.moves), waste_free, best, curve, scales)

    def _scale_curve(self) -> np.ndarray:
        scale = 1.0 if self.scale is None else self.scale
        try:
            curve = np.array(scale if np.ndim(scale) else [(0, scale)], float)
        except (TypeError, ValueError):
            curve = np.empty(0)
        if curve.shape[1:] != (2,) or not len(curve):
            raise InputError("The scale of a move must be one number, or rows of (β, scale).")
        return curve


def require_work(work: float) -> None:
    if work > limits.MAX_TEMPERING_WORK:
        raise InputError(
            f"This would take {work / limits.MAX_TEMPERING_WORK:,.1f} times the limit on "
            "work. Use fewer particles, stages or moves."
        )
