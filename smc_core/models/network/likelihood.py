"""The checked front: a graph and θ go in, and a likelihood comes out with its error and verdict."""

from typing import Any

from smc_core.engine.estimate import Estimate
from smc_core.engine.repeats import Seed, child_seed, repeat
from smc_core.errors import InputError
from smc_core.models.network.exact import ExactLikelihood, TooManySetsError
from smc_core.models.network.growth import as_theta
from smc_core.models.network.guided import GuidedLikelihood
from smc_core.models.network.network import as_network
from smc_core.models.network.thesis import THESIS_METHODS, ThesisLikelihood

METHODS = ("auto", "exact", "guided", *THESIS_METHODS)
QUICK_SETS = 2**20

Likelihood = ExactLikelihood | GuidedLikelihood | ThesisLikelihood


def prepare_likelihood(
    graph: Any, theta: Any, *, method: str = "auto", seed: Seed = 0, **options: Any
) -> Likelihood:
    """Do once whatever a graph needs. A guide is tuned at `theta`.

    The result's `log_likelihood(theta, n_particles, seed)` is then the log of an unbiased estimate
    at any θ. It may be called from many threads at once.
    """
    network, theta = as_network(graph), as_theta(theta)
    if method not in METHODS:
        raise InputError(f"Unknown method {method!r} for a network; use {', '.join(METHODS)}.")
    if method in THESIS_METHODS:
        return ThesisLikelihood(network, method, **options)
    if method == "exact":
        return ExactLikelihood(network, **options)
    if method == "auto":
        try:
            return ExactLikelihood(network, max_sets=QUICK_SETS)
        except TooManySetsError:
            pass
    return GuidedLikelihood(network, theta, seed=seed, **options)


def network_likelihood(
    graph: Any,
    theta: Any,
    *,
    method: str = "auto",
    n_particles: int | None = None,
    seed: Seed = 0,
    **options: Any,
) -> Estimate:
    """The duplication-attachment likelihood of a graph at θ = (π, p, q, r)."""
    prepared = prepare_likelihood(graph, theta, method=method, seed=child_seed(seed, 0), **options)
    if isinstance(prepared, ExactLikelihood):
        return Estimate(prepared.log_likelihood(theta), exact=True, method="exact")
    logs = repeat(
        lambda s: prepared.log_likelihood(theta, n_particles or 1000, s), 8, child_seed(seed, 1)
    )
    estimate = Estimate.of_repeats(logs, prepared.method)
    return estimate if prepared.method == "guided" else estimate.doubted("it has not been checked")
