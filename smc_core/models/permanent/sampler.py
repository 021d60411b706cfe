"""A matrix made ready for Monte Carlo, and the independent runs that give an estimate."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from smc_core import limits
from smc_core.engine.estimate import Estimate
from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import Seed, child_seed, parallel_map
from smc_core.engine.run import Run, require_count
from smc_core.errors import InputError
from smc_core.models.permanent.cycle_by_cycle import CycleByCycle, by_cycles
from smc_core.models.permanent.guide import THRESHOLD, doubt_about, guided, plain
from smc_core.models.permanent.matrices import as_alpha, as_matrix
from smc_core.models.permanent.particles import count_cycles, lay_out, tally
from smc_core.models.permanent.structure import prune

SAMPLERS = ("guided", "is", "smc", "dpf")
REPEATS = 16
TARGET_ERROR = 0.003
_BUDGET = 2e9  # for all the runs together, in the work units of `routes`
_PILOT_PARTICLES = 256
_MAX_REPEATS = 100_000


@dataclass(frozen=True, eq=False)
class Sampler:
    """What `prepare` returns. Its runs are independent, and may go on several threads at once."""

    model: Any
    method: str
    log_offset: float  # run.log_evidences + log_offset is the running estimate
    impossible: bool  # there is no perfect matching, so every particle will die
    matrix: np.ndarray = field(repr=False)

    @property
    def row_order(self) -> np.ndarray:
        """The row that each step matches."""
        if isinstance(self.model, CycleByCycle):
            raise InputError(
                "Particles that go cycle by cycle each take the rows in their own order."
            )
        return self.model.rows

    def start(self, n_particles: int, seed: Any = 0, **options: Any) -> Run:
        """A run before its first step, which matches one row a step. Options are `Run`'s."""
        if self.method == "guided":
            options.setdefault("threshold", THRESHOLD)
        if self.method == "is":
            options["threshold"] = 0
        if self.method == "dpf":
            options = {"merge": True, **options, "dpf_from": 0}
        return Run(self.model, n_particles, seed=seed, **options)

    def log_estimate(self, run: Run) -> float:
        """The log of a finished run's unbiased estimate."""
        return run.log_evidence + self.log_offset

    def task(self, **options: Any) -> Callable[[Seed], float]:
        """From a seed to the log estimate of one run with these options, for `repeat`."""
        options.pop("seed", None)
        return lambda seed: self.log_estimate(self.start(seed=seed, **options).advance())

    def columns(self, run: Run) -> np.ndarray:
        """(N, n): each particle's column for each row, or −1 where it has chosen none."""
        return self._choices(run).astype(int)

    def _choices(self, run: Run) -> np.ndarray:
        n, _, first = self.model.layout
        if not first:
            raise InputError("This sampler keeps no columns. Prepare it with keep_columns=True.")
        return run.particles[:, first : first + n]

    def chances(self, run: Run) -> np.ndarray:
        """(n, n): the weight of the particles that use each entry."""
        return tally(self._choices(run), run.weights)

    def cycle_counts(self, run: Run) -> np.ndarray:
        """(N,): the number of cycles that each particle has closed."""
        return count_cycles(self._choices(run))

    def scaled(self, log_factor: float) -> "Sampler":
        """A sampler of the permanent times a known factor."""
        return replace(self, log_offset=self.log_offset + log_factor)

    def estimate(
        self,
        n_particles: int | None = None,
        seed: Seed = 0,
        repeats: int = REPEATS,
        **options: Any,
    ) -> Estimate:
        """The mean of independent runs of `n_particles` each, or of as many as a pilot asks for."""
        repeats = require_count(repeats, "repeats", _MAX_REPEATS)
        if self.impossible or not self.model.n_steps:
            trivial = Estimate.of_exact(0 if self.impossible else 1, self.method)
            return trivial.scaled(self.log_offset) if self.log_offset else trivial
        if n_particles is None:
            n_particles = self._particles_needed(child_seed(seed, 1), repeats, options)
        logs, exact = self._runs(n_particles, child_seed(seed, 0), repeats, options).T
        if exact.all():
            return Estimate(float(logs[0]), exact=True, method=self.method)
        found = Estimate.of_repeats(logs, self.method)
        # Runs can agree to the last digit, and still none has drawn a choice rarer than this.
        unseen = 1 / (n_particles * repeats)
        found = replace(found, std_error=max(found.std_error, unseen))
        if not found.reliable:
            return found
        if self.method == "guided":
            return found.doubted(doubt_about(self.matrix, self.model.alpha))
        return self._checked(found, child_seed(seed, 2))

    def _checked(self, found: Estimate, seed: Seed) -> Estimate:
        """A textbook method's runs can agree with each other and all miss the heavy terms."""
        guide = prepare(self.matrix, self.model.alpha, keep_columns=False).scaled(self.log_offset)
        check = guide.estimate(_PILOT_PARTICLES, seed)
        shortfall = check.log_value - found.log_value
        if shortfall > 3 * math.hypot(found.std_error, check.std_error):
            return found.doubted(f"a short guided run puts the log {shortfall:.3g} higher")
        return found if check.reliable else found.doubted("a short guided run cannot confirm it")

    def _runs(self, n_particles: int, seed: Seed, repeats: int, options: Any) -> np.ndarray:
        def one(k: int) -> tuple[float, bool]:
            checkpoint("Estimating the permanent", k / repeats)
            run = self.start(n_particles, child_seed(seed, k), **options).advance()
            return self.log_estimate(run), run.exact

        return np.array(parallel_map(one, range(repeats)))

    def _particles_needed(self, seed: Seed, repeats: int, options: Any) -> int:
        """From runs that are then thrown away: stopping when the error looks small would bias."""
        n, particle_bytes = self.model.n_steps, self.model.start(1).nbytes
        work = n * (20 + n / 8 + particle_bytes / 50)
        if self.method == "dpf":
            work = n * (3 * n + 30 * self.model.max_children)
        most = int(min(_BUDGET / work / repeats, limits.MAX_RUN_BYTES / 16 / (particle_bytes + 40)))
        if most <= _PILOT_PARTICLES:
            return max(most, 16)
        pilot = Estimate.of_repeats(self._runs(_PILOT_PARTICLES, seed, REPEATS, options)[:, 0])
        needed = _PILOT_PARTICLES * (pilot.std_error / TARGET_ERROR) ** 2 * REPEATS / repeats
        return math.ceil(min(max(needed, 4 * _PILOT_PARTICLES), most))


def prepare(
    matrix: Any,
    alpha: float = 1,
    method: str = "guided",
    *,
    keep_columns: bool = True,
    cycles: bool | None = None,
    row_order: np.ndarray | None = None,
) -> Sampler:
    """Check, prune and scale once, for any number of runs. They are quicker without columns.

    "is", "smc" and "dpf" go row by row at α = 1 and otherwise cycle by cycle, as Kou and McCullagh
    do; `cycles` overrules that. A `row_order` spares "guided" its search for one.
    """
    matrix, alpha = as_matrix(matrix).astype(float), as_alpha(alpha)
    n, pruned = len(matrix), prune(matrix)
    if method not in SAMPLERS:
        raise InputError(f"Unknown sampler {method!r}; use {', '.join(SAMPLERS)}.")
    if row_order is not None and not np.array_equal(np.sort(row_order), np.arange(n)):
        raise InputError(f"The row order must list each of the rows 0 to {n - 1} once.")
    if pruned is None or not n:
        layout = lay_out(n, False, keep_columns)
        return Sampler(plain(np.abs(matrix), 1.0, layout), method, 0.0, pruned is None, matrix)
    _require_positive(matrix, alpha)
    cycles = method != "guided" and (alpha != 1 if cycles is None else cycles)
    layout = lay_out(n, alpha != 1 or cycles, keep_columns)
    if method == "guided":
        model, log_offset = guided(pruned, alpha, layout, row_order)
        return Sampler(model, method, log_offset, False, matrix)
    textbook = (by_cycles if cycles else plain)(matrix, alpha, layout)
    return Sampler(textbook, method, 0.0, False, matrix)


def _require_positive(matrix: np.ndarray, alpha: float) -> None:
    if alpha <= 0:
        raise InputError(f"Monte Carlo needs α > 0, not {alpha:g}. Use the exact method.")
    if (matrix < 0).any():
        row, column = np.argwhere(matrix < 0)[0] + 1
        raise InputError(
            f"Monte Carlo needs entries of zero or more, but row {row}, column {column} "
            "is negative. Use the exact method."
        )
