"""The checked front of adaptive SMC and simulated annealing for the permanent of a 0/1 matrix."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from smc_core import limits
from smc_core.engine.estimate import Estimate
from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import Seed, child_seed, repeat
from smc_core.engine.run import require_count
from smc_core.engine.schedules import Schedule
from smc_core.errors import InputError
from smc_core.models.matchings.chain import missing_edges
from smc_core.models.matchings.cooling import FROM_PARTICLES, FROM_VISITS, FROZEN, Cooling
from smc_core.models.permanent.matrices import as_matrix
from smc_core.models.permanent.structure import prune
from smc_core.models.tempering.sampler import FINE_SCHEDULE, require_work
from smc_core.models.tempering.stages import StagedRun, stages_of

METHODS = ("adaptive", "annealing")
_MOVE_COST = 8  # in the units of `limits.MAX_TEMPERING_WORK`
_BUDGET = 6e7  # moves in all the repeats, up to n = 15
_PILOT_BUDGET = 2e7
_PILOT_VISITS = 1500  # to each pattern of holes in each stage, if the budget allows
_TARGET_ERROR = 0.005


def accelerating(n: int) -> Schedule:
    """λ shrinks by 2^(−1/(2i)). i drops from n to 2, by one each time λ passes (n!)^(−1/(i−1))."""
    n = require_count(n, "rows", limits.MAX_MATCHING_SIDE)
    log_range, betas, i = math.lgamma(n + 1), [0.0], n
    while n > 1 and betas[-1] < 1:
        betas.append(betas[-1] + math.log(2) / (2 * i) / log_range)
        while i > 2 and betas[-1] > 1 / (i - 1):
            i -= 1
    return Schedule((0, *betas[1:-1], 1))


@dataclass(frozen=True, eq=False)
class Cooler:
    """What `prepare` returns. Until it is `frozen`, a run learns its hole weights on the fly."""

    matrix: np.ndarray
    method: str
    schedule: Schedule
    n_moves: int  # for each particle in each stage
    hole_weights: np.ndarray | None = field(default=None, repr=False)

    def start(self, n_particles: int, seed: Any = 0, **options: Any) -> StagedRun:
        """A run before its first stage. Annealing gives the moves of all N to its one chain."""
        learning = FROM_VISITS if self.method == "annealing" else FROM_PARTICLES
        learning = learning if self.hole_weights is None else FROZEN
        return self._start(n_particles, seed, learning, **options)

    def run(self, n_particles: int, seed: Any = 0, **options: Any) -> StagedRun:
        return self.start(n_particles, seed, **options).advance()

    def start_pilot(self, seed: Any = 0, effort: float = 1.0) -> StagedRun:
        """A run that learns the hole weights from every state visited, with enough work for it."""
        wanted = _PILOT_VISITS * (self.matrix.size + 1)
        n_moves = effort * min(wanted, _PILOT_BUDGET * self._hardness / self._expected_stages)
        return self._start(math.ceil(n_moves / self.n_moves), seed, FROM_VISITS)

    def frozen(self, pilot: StagedRun) -> Self:
        """This cooler with the temperatures and hole weights of a finished run. It is unbiased."""
        weights = pilot.model.hole_weights[: pilot.step].copy()
        if len(weights) != pilot.schedule.n_stages + 1:
            raise InputError("Hole weights can be frozen only from a run that reached β = 1.")
        return replace(self, schedule=pilot.schedule, hole_weights=weights)

    def log_estimates(
        self, n_particles: int, seed: Seed, repeats: int, **options: Any
    ) -> list[float]:
        """log Ẑ of independent runs."""
        repeats = require_count(repeats, "repeats", limits.MAX_PARTICLES)
        checkpoint(f"Cooling the chain on matchings, {repeats} times")
        return repeat(lambda s: self.run(n_particles, s, **options).log_evidence, repeats, seed)

    def particles_needed(self, seed: Seed, repeats: int) -> int:
        """From trial runs that are then thrown away, within the budget."""
        most = _BUDGET * self._hardness / (1.5 * self._expected_stages * self.n_moves * repeats)
        trial = math.ceil(min(most / 16, 256))
        error = Estimate.of_repeats(self.log_estimates(trial, seed, repeats)).std_error
        return math.ceil(min(most, trial * max(4, (error / _TARGET_ERROR) ** 2)))

    def work(self, n_particles: int) -> float:
        """Of one run. Its last step makes half as many moves as all the others."""
        return 1.5 * self._expected_stages * n_particles * self.n_moves * _MOVE_COST

    @property
    def _hardness(self) -> float:
        """The factor by which the budgets grow past 15 rows."""
        return min(max(len(self.matrix) / 15, 1) ** 3, 50)

    @property
    def _expected_stages(self) -> int:
        return 3 * len(self.matrix) if self.schedule.is_adaptive else self.schedule.n_stages

    def _start(self, n_particles: int, seed: Any, learning: int, **options: Any) -> StagedRun:
        n, count = len(self.matrix), require_count(n_particles, "particles", limits.MAX_PARTICLES)
        require_work(self.work(count))
        # The ESS of a table of visits means nothing, so the search is always by conditional ESS.
        stages = stages_of(self.schedule, most=50 * n, n_extra=1)._replace(conditional=True)
        weights = self.hole_weights
        if weights is None or learning != FROZEN:
            weights = np.empty((len(stages.acceptance), n * n + 1))
            weights[0] = np.r_[np.full(n * n, n), 1]
        one_chain = self.method == "annealing"
        count, n_moves = (1, count * self.n_moves) if one_chain else (count, self.n_moves)
        shares = np.full(len(weights), np.nan)
        missing = missing_edges(self.matrix)
        model = Cooling(missing, stages, weights, learning, one_chain, n_moves, shares)
        if self.schedule.is_adaptive and not self.schedule.conditional:
            options = {"threshold": 1, **options}
        return StagedRun(model, count, seed=seed, **options)


def prepare(
    matrix: Any,
    method: str = "adaptive",
    schedule: Schedule | None = None,
    n_moves: int | None = None,
) -> Cooler:
    """Annealing defaults to the accelerating schedule, and adaptive SMC to an adaptive one."""
    if method not in METHODS:
        raise InputError(f"Unknown method {method!r}; use {', '.join(METHODS)}.")
    matrix = _zero_one(as_matrix(matrix), method)
    n = len(matrix)
    if not 0 < n <= limits.MAX_MATCHING_SIDE:
        raise InputError(
            f'Method "{method}" takes 1 to {limits.MAX_MATCHING_SIDE} rows, not {n}. '
            'Method "guided" takes this matrix.'
        )
    if schedule is None:
        schedule = accelerating(n) if method == "annealing" else FINE_SCHEDULE
    schedule = schedule if isinstance(schedule, Schedule) else Schedule(schedule)
    n_moves = 4 * n if n_moves is None else n_moves
    return Cooler(matrix, method, schedule, require_count(n_moves, "moves", limits.MAX_MOVES))


def estimate_permanent(
    matrix: np.ndarray,
    alpha: float,
    method: str,
    n_particles: int | None,
    seed: Seed,
    *,
    schedule: Schedule | None = None,
    n_moves: int | None = None,
    frozen: bool = True,
    repeats: int = 16,
    **options: Any,
) -> Estimate:
    """`smc.permanent` for these two methods. With `frozen=False` the estimate is biased."""
    if alpha != 1:
        raise InputError(f'Method "{method}" needs α = 1. Method "guided" takes any α above 0.')
    if not len(matrix) or prune(_zero_one(matrix, method)) is None:
        return Estimate.of_exact(int(not len(matrix)), method)
    repeats = require_count(repeats, "repeats", limits.MAX_PARTICLES)
    cooler = prepare(matrix, method, schedule, n_moves)
    require_work(repeats * cooler.work(n_particles or 1))
    if frozen:
        checkpoint("Learning the hole weights")
        cooler = cooler.frozen(cooler.start_pilot(child_seed(seed, 0)).advance())
    if n_particles is None:
        n_particles = cooler.particles_needed(child_seed(seed, 1), repeats)
    logs = cooler.log_estimates(n_particles, child_seed(seed, 2), repeats, **options)
    estimate = Estimate.of_repeats(logs, method)
    return estimate if frozen else estimate.doubted("hole weights adapted on the fly bias it")


def _zero_one(matrix: np.ndarray, method: str) -> np.ndarray:
    if len(others := np.argwhere((matrix != 0) & (matrix != 1))):
        row, column = others[0]
        taker = "exact" if (matrix < 0).any() else "guided"
        raise InputError(
            f'Method "{method}" needs a matrix of zeros and ones, but row {row + 1}, column '
            f'{column + 1} is {matrix[row, column]:g}. Method "{taker}" takes this matrix.'
        )
    return matrix
