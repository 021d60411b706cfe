"""The Ising partition function of a graph, exactly or by tempering."""

import math
from typing import TYPE_CHECKING

from smc_core import limits
from smc_core.engine.estimate import Estimate
from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import Seed, child_seed
from smc_core.engine.run import require_count
from smc_core.engine.schedules import Schedule
from smc_core.errors import InputError
from smc_core.models.tempering.elimination import plan
from smc_core.models.tempering.ising import Ising, ising
from smc_core.models.tempering.sampler import Sampler

if TYPE_CHECKING:
    import networkx as nx

METHODS = ("auto", "exact", "guided", "smc", "is", "adaptive", "annealing")
QUICK_ENTRIES = 2**25
_REPEATS = 16
_TARGET_ERROR = 0.004
_BUDGET = 2e9  # for the repeats together, in the units of `Sampler.work`
_MAX_BUDGET = 6e10  # to which it may grow while the error would be past `_USABLE_ERROR`
_USABLE_ERROR = 0.05


def ising_partition(
    graph: "nx.Graph",
    beta: float,
    *,
    method: str = "auto",
    n_particles: int | None = None,
    seed: Seed = 0,
) -> Estimate:
    """Z = Σ over s in {−1, 1}ⁿ of exp(β Σ_edges s_u s_v).

    `method` is "exact", "guided" (SMC on a schedule that a pilot has evened) or "auto" (exact if
    that is quick, else guided). For comparison, "adaptive" keeps the pilot's own temperatures,
    "smc" takes a linear schedule, and "annealing" and "is" are guided and smc without resampling.
    An estimate is the mean of 16 independent runs of `n_particles` each.
    """
    if method not in METHODS:
        raise InputError(f"Unknown method {method!r}; use {', '.join(METHODS)}.")
    if n_particles is not None:
        n_particles = require_count(n_particles, "particles", limits.MAX_PARTICLES)
    target = ising(graph, beta)
    if beta == 0 or not len(target.edges):
        return Estimate.of_exact(2**target.n_spins)
    if method == "exact" or (method == "auto" and is_quick(target)):
        return Estimate(float(target.log_partition()), exact=True, method="exact")
    method = "guided" if method == "auto" else method
    sampler, n_particles = _plan_runs(target, method, n_particles, child_seed(seed, 0))
    log_values = sampler.log_evidences(n_particles, child_seed(seed, 1), _REPEATS)
    return Estimate.of_repeats(log_values, method)


def is_quick(target: Ising, n_betas: int = 1) -> bool:
    """Whether the exact answer at so many temperatures takes well under a second."""
    return plan(target.n_spins, target.edges)[0] * n_betas <= QUICK_ENTRIES


def _plan_runs(
    target: Ising, method: str, n_particles: int | None, seed: Seed
) -> tuple[Sampler, int]:
    """A pilot, then thrown away, says how the work should grow to reach the target error."""
    checkpoint("Running a pilot")
    sampler = Sampler(target)
    pilot = sampler.run(256 if target.move_cost < 2000 else 64, seed)
    work = _REPEATS * sampler.work(pilot.n_particles, pilot.step)
    variance = pilot.variances.sum() / _REPEATS
    affordable = min(max(_BUDGET / work, variance / _USABLE_ERROR**2), _MAX_BUDGET / work)
    growth = min(max(variance / _TARGET_ERROR**2, 1), affordable)
    # The variance falls with particles × stages. Stages also give slow moves more time.
    more_stages = 1 if method == "adaptive" else max(growth, 1) ** 0.5
    n_stages = min(math.ceil(pilot.step * more_stages), limits.MAX_STAGES)
    schedule = Schedule.linear(n_stages) if method in ("smc", "is") else pilot.evened(n_stages)
    sampler = Sampler(
        target,
        pilot.schedule if method == "adaptive" else schedule,
        threshold=0 if method in ("is", "annealing") else 0.5,
    )
    needed = 32 * math.ceil(pilot.n_particles * growth / more_stages / 32)
    return sampler, n_particles or needed
