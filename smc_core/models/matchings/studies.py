"""Repeated runs against the exact permanent: how biased, how variable and how quick a method is."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from time import thread_time
from typing import Any

import numpy as np

from smc_core import limits
from smc_core.engine.repeats import Seed, child_seed, repeat, timed
from smc_core.engine.run import require_count
from smc_core.engine.schedules import Schedule
from smc_core.errors import InputError
from smc_core.models import permanent
from smc_core.models.matchings.front import prepare


@dataclass(frozen=True)
class Trial:
    ratios: np.ndarray  # each run's estimate over the truth
    seconds: float  # of one core, for a typical run
    setup_seconds: float  # paid once: the pilot, or guided SMC's scaling

    @property
    def mean(self) -> float:
        return float(self.ratios.mean())

    @property
    def error(self) -> float:
        """The standard error of `mean`."""
        return float(self.ratios.std(ddof=1) / len(self.ratios) ** 0.5)

    @property
    def relative_variance(self) -> float:
        """Var(Ẑ) / E(Ẑ)², for one run."""
        return float(self.ratios.var(ddof=1) / self.mean**2) if self.mean else np.nan


def trials(
    matrix: Any,
    method: str,
    particle_counts: Iterable[int],
    repeats: int,
    seed: Seed = 0,
    *,
    frozen: bool = True,
    schedule: Schedule | None = None,
    n_moves: int | None = None,
) -> Iterator[Trial]:
    """Independent runs of "annealing", "adaptive" or "guided", at each number of particles."""
    repeats = require_count(repeats, "repeats", limits.MAX_PARTICLES)
    truth = permanent.permanent(matrix, method="exact")
    if not truth.sign:
        raise InputError("This matrix has no perfect matching, so there is nothing to compare.")
    started, log_offset = thread_time(), 0.0
    sampler: Any
    if method == "guided":
        sampler = permanent.prepare(matrix, keep_columns=False)
        log_offset = sampler.log_offset
    else:
        sampler = prepare(matrix, method, schedule, n_moves)
        if frozen:
            sampler = sampler.frozen(sampler.start_pilot(child_seed(seed, 0)).advance())
    setup_seconds = thread_time() - started

    def one_run(n_particles: int, seed: Seed) -> float:
        return sampler.start(n_particles, seed).advance().log_evidence

    for count in particle_counts:
        runs = repeat(timed(partial(one_run, count)), repeats, child_seed(seed, 1, count))
        logs, seconds = np.array(runs).T
        ratios = np.exp(logs + log_offset - truth.log_value)
        yield Trial(ratios, float(np.median(seconds)), setup_seconds)
