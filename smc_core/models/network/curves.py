"""The likelihood at many values of θ, and the ages of the nodes.

A history's chance of being proposed does not depend on the θ at which it is weighted, so one set
of histories gives an unbiased estimate at every θ. Far from the driving value a few of them carry
the mean. So the guided curve has several driving values, and each θ uses the nearest.
"""

from typing import Any

import numpy as np
from numba import int64

from smc_core import limits
from smc_core.engine.compiling import kernel
from smc_core.engine.estimate import Estimate
from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import Seed, child_seed
from smc_core.engine.run import require_count
from smc_core.errors import InputError
from smc_core.models.network.catalogue import (
    Catalogue,
    catalogue,
    number_keys,
    take_from_each,
    terms_key,
)
from smc_core.models.network.exact import ExactLikelihood, exact_if_quick, exactly
from smc_core.models.network.growth import Theta, as_theta, as_thetas
from smc_core.models.network.guided import GuidedLikelihood, require_effort
from smc_core.models.network.network import Network, as_network
from smc_core.models.network.omega import list_terms
from smc_core.models.network.peeling import is_possible, peeling
from smc_core.models.network.remnant import Links, remnant_in
from smc_core.models.network.sampling import Sample, draw_histories, history_work
from smc_core.models.network.thesis import require_cover
from smc_core.models.network.verdict import estimate_from, settled

CURVE_METHODS = ("auto", "exact", "guided", "is")
_REACH, _MOST_DRIVERS = 0.13, 9
_REMOVALS = 500_000  # in one set of histories, by default


class Histories:
    """A sample whose weights can be had at any θ."""

    def __init__(self, network: Network, sample: Sample, method: str) -> None:
        self._network, self._method, self._count = network, method, len(sample.log_weights)
        alive = sample.log_weights > -np.inf
        self._log_divisors, orders = sample.log_divisors[alive], sample.orders[alive]
        limits.require_memory(len(orders) * network.row.nbytes, f"{len(orders):,} histories")
        rows, work = network.row[None].repeat(len(orders), axis=0), network.workspace()
        self._kinds, parts, n_kinds = np.empty(orders.shape[::-1], np.uint32), [], 0
        for step, nodes in enumerate(np.ascontiguousarray(orders.T, np.uint32)):
            checkpoint()
            kinds, examples = number_keys(_terms_keys(network.links, rows, work, nodes))
            parts.append(catalogue(network, rows, examples, nodes[examples]))
            self._kinds[step], n_kinds = kinds + n_kinds, n_kinds + len(examples)
            take_from_each(network.links, rows, work, nodes)
        self._catalogue = Catalogue.joined(parts)

    def estimate(self, theta: Theta) -> Estimate:
        log_weights = np.full(self._count, -np.inf)
        log_weights[: len(self._log_divisors)] = -self._log_divisors
        _add_terms(self._catalogue.log_weights(self._network, theta), self._kinds, log_weights)
        return estimate_from(log_weights, self._method)


def likelihood_curve(
    graph: Any,
    thetas: Any,
    *,
    method: str = "auto",
    driving: Any = None,
    n_particles: int | None = None,
    seed: Seed = 0,
    effort: float = 1.0,
) -> list[Estimate]:
    """The likelihood at each θ. Neighbouring estimates share their histories, and so their errors.

    "is" is the thesis's curve from one `driving` value, by default the mean of `thetas`. Each of
    its points is judged against a short guided curve.
    """
    network, grid = as_network(graph), as_thetas(thetas)
    if method not in CURVE_METHODS:
        raise InputError(f"A curve has no method {method!r}; use {', '.join(CURVE_METHODS)}.")
    require_effort(effort)
    if n_particles is not None:
        n_particles = require_count(n_particles, "particles", limits.MAX_PARTICLES)
    if not network.n_steps or not len(grid):
        return [Estimate.of_exact(1)] * len(grid)
    if method == "is":
        checks = likelihood_curve(network, grid, seed=child_seed(seed, 0), effort=effort / 4)
        own = thesis_curve(network, grid, driving, n_particles or 1000, child_seed(seed, 1))
        return [settled(*pair) for pair in zip(own, checks, strict=True)]
    exact = ExactLikelihood(network) if method == "exact" else None
    if method == "auto":
        exact = exact_if_quick(network, effort * min(1, 100 / len(grid)))
    if exact:
        return [exactly(value) for value in exact.log_likelihoods(grid)]
    return _guided_curve(network, grid, driving, n_particles, seed, effort)


def thesis_curve(
    network: Network, grid: np.ndarray, driving: Any, n_particles: int, seed: Seed
) -> list[Estimate]:
    """The thesis's curve, before anything but its own weights has judged it."""
    driving = as_theta(grid.mean(axis=0).round(12) if driving is None else driving)
    thetas = [Theta(*row) for row in grid.tolist()]
    for theta in thetas:
        require_cover(driving, theta)
    model = peeling(network, driving, driving=driving)
    sample = draw_histories(model, n_particles, seed, history_work(network, True), keep_orders=True)
    histories = Histories(network, sample, "is")
    return [histories.estimate(theta) for theta in thetas]


def _guided_curve(
    network: Network,
    grid: np.ndarray,
    driving: Any,
    n_particles: int | None,
    seed: Seed,
    effort: float,
) -> list[Estimate]:
    drivers = _spread_drivers(grid) if driving is None else as_thetas([driving])
    nearest = np.linalg.norm(grid[:, None] - drivers, axis=2).argmin(axis=1)
    estimates = [Estimate.of_exact(0)] * len(grid)
    for k, driver in enumerate(drivers):
        thetas = {i: as_theta(grid[i]) for i in np.flatnonzero(nearest == k)}
        thetas = {i: theta for i, theta in thetas.items() if is_possible(network, theta)}
        if not thetas:
            continue
        # Inside the boundary every history can be proposed, whichever θ it is weighted at.
        varies = np.ptp([driver, *thetas.values()], axis=0) > 1e-12
        centre = as_theta(np.where(varies, driver.clip(0.02, 0.98), next(iter(thetas.values()))))
        guided = GuidedLikelihood(
            network, centre, seed=child_seed(seed, k, 0), effort=effort / len(drivers)
        )
        count = n_particles or min(guided.n_particles, max(_REMOVALS // network.n_steps, 100))
        sample = guided.draw(centre, count, child_seed(seed, k, 1), keep_orders=True)
        histories = Histories(network, sample, "guided")
        for i, theta in thetas.items():
            checkpoint("Weighting the histories", k / len(drivers))
            estimates[i] = histories.estimate(theta)
    return estimates


def _spread_drivers(grid: np.ndarray) -> np.ndarray:
    """The fewest cluster centres that bring every θ within reach of one."""
    drivers = grid.mean(axis=0, keepdims=True)
    while True:
        for _ in range(10):
            distances = np.linalg.norm(grid[:, None] - drivers, axis=2)
            nearest = distances.argmin(axis=1)
            drivers = np.array([grid[nearest == k].mean(axis=0) for k in np.unique(nearest)])
        gaps = distances.min(axis=1)
        if gaps.max() <= _REACH or len(drivers) == _MOST_DRIVERS:
            return drivers
        drivers = np.r_[drivers, grid[None, gaps.argmax()]]


@kernel
def _terms_keys(links: Links, rows: np.ndarray, work: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    keys = np.empty(len(rows), np.uint64)
    for i in range(len(rows)):
        remnant, node = remnant_in(links, rows, i * rows.shape[1], work), int64(nodes[i])
        keys[i] = terms_key(remnant, node, list_terms(remnant, node))
    return keys


@kernel
def _add_terms(values: np.ndarray, kinds: np.ndarray, totals: np.ndarray) -> None:
    for step in range(kinds.shape[0]):
        for i in range(kinds.shape[1]):
            totals[i] += values[kinds[step, i]]
