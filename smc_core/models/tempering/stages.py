"""What every tempered model keeps of its stages, and how a run reports them.

Stage t moves the particles by MCMC at β_{t−1}, then reweights them to β_t. With increments g, it
adds about χ² τ / N to the variance of log Ẑ. Here χ² = Var(g) / E(g)² measures the step, and
τ = (1 + ρ) / (1 − ρ) measures the moves, ρ being the correlation of the log-likelihood before and
after them. That sum sees only the particles at hand: it cannot know of a mode that they missed.
"""

import csv
import io
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from smc_core import limits
from smc_core.engine.compiling import kernel
from smc_core.engine.run import Run
from smc_core.engine.schedules import Schedule, kept_share, next_step

_MAX_CORRELATION = 0.98  # moves that do nothing would otherwise be given an infinite variance


class Stages(NamedTuple):
    """Filled in as the run goes, so each run has its own."""

    betas: np.ndarray  # (T + 1,)
    keep: float  # zero when the temperatures are fixed
    conditional: bool
    acceptance: np.ndarray  # (T,), NaN where there were no moves
    conditional_ess: np.ndarray  # (T,), as a share: 1 / (1 + χ²)
    correlation_times: np.ndarray  # (T,), τ


def stages_of(schedule: Schedule, most: int = limits.MAX_STAGES, n_extra: int = 0) -> Stages:
    """An adaptive schedule takes up to `most` stages. `n_extra` more then stay at β = 1."""
    if schedule.keep is None:
        return stages_at(np.r_[schedule.betas, np.ones(n_extra)])
    stages = stages_at(np.r_[np.zeros(most), np.ones(1 + n_extra)])
    return stages._replace(keep=float(schedule.keep), conditional=bool(schedule.conditional))


def stages_at(betas: ArrayLike) -> Stages:
    """Stages at any rising temperatures, which may go on past 1."""
    betas = np.array(betas, float)
    return Stages(betas, 0.0, False, *np.full((3, len(betas) - 1), np.nan))


@kernel
def take_step(stages: Stages, step: int, log_likelihoods: np.ndarray, weights: np.ndarray) -> float:
    """This stage's Δβ. An adaptive schedule chooses it here."""
    betas = stages.betas
    if stages.keep and betas[step + 1] < 1:
        room = 1 - betas[step]
        rise = next_step(log_likelihoods, weights, room, stages.keep, stages.conditional)
        betas[step + 1] = 1.0 if rise == room else betas[step] + rise
    return betas[step + 1] - betas[step]


@kernel
def measure_step(log_increments: np.ndarray, weights: np.ndarray) -> float:
    """The conditional ESS of these increments, as a share."""
    peak = -np.inf
    for i in range(len(weights)):
        if weights[i] > 0:
            peak = max(peak, log_increments[i])
    return kept_share(log_increments, weights, peak, 1.0, True) if peak > -np.inf else 0.0


@kernel
def correlation_time(before: np.ndarray, after: np.ndarray, weights: np.ndarray) -> float:
    """τ, from the mean squared jump, which is 2 (1 − ρ) times the variance."""
    mean = variance = jump = 0.0
    for i in range(len(weights)):
        if weights[i] > 0:
            mean += weights[i] * after[i]
    for i in range(len(weights)):
        if weights[i] > 0:
            variance += weights[i] * (after[i] - mean) ** 2
            jump += weights[i] * (after[i] - before[i]) ** 2
    if not 1e-24 * mean * mean < variance < math.inf:
        return 1.0
    correlation = min(max(1 - jump / (2 * variance), 0.0), _MAX_CORRELATION)
    return (1 + correlation) / (1 - correlation)


class StagedRun(Run):
    """A run of a model that has `stages`. Each array has one entry for each stage so far."""

    _first_chunk_bytes = 0  # the particles' size says nothing of how long a stage takes

    @property
    def betas(self) -> np.ndarray:
        """The temperature that each stage reached."""
        return self.model.stages.betas[1 : self.step + 1]

    @property
    def acceptance(self) -> np.ndarray:
        """The share of each stage's moves that were accepted."""
        return self.model.stages.acceptance[: self.step]

    @property
    def conditional_ess(self) -> np.ndarray:
        return self.model.stages.conditional_ess[: self.step]

    @property
    def variances(self) -> np.ndarray:
        """About what each stage adds to the variance of log Ẑ."""
        return self._variances(1 / np.maximum(self.conditional_ess, 1e-12) - 1)

    @property
    def schedule(self) -> Schedule:
        """The temperatures that this run took, as a fixed schedule."""
        return Schedule((0, *self.betas[self.betas < 1], 1))

    def evened(self, n_stages: int | None = None) -> Schedule:
        """The schedule that would spread this run's variance evenly over `n_stages`."""
        # log(1 + χ²) grows as Δβ² for far longer steps than χ² does.
        variances = self._variances(-np.log(np.maximum(self.conditional_ess, 1e-12)))
        schedule = self.schedule
        return schedule.evened(np.r_[variances, 0][: schedule.n_stages], n_stages)

    def _variances(self, spreads: np.ndarray) -> np.ndarray:
        times = self.model.stages.correlation_times[: self.step]
        return np.maximum(spreads, 0) * times / self.n_particles


def stage_table(runs: Mapping[str, StagedRun]) -> str:
    """CSV with a row for each stage of each named run, so that their lengths may differ."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["run", "stage", "beta", "log_evidence", "ess", "acceptance", "variance"])
    for name, run in runs.items():
        rows = np.c_[run.betas, run.log_evidences, run.ess, run.acceptance, run.variances].tolist()
        writer.writerows([name, stage, *row] for stage, row in enumerate(rows, 1))
    return text.getvalue()
