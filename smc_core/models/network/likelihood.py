"""The checked front: a graph and θ go in, and a likelihood comes out with its error and verdict."""

from typing import Any

import numpy as np

from smc_core import limits
from smc_core.engine.estimate import MIN_REPEATS, Estimate
from smc_core.engine.repeats import Seed, child_seed, repeat
from smc_core.engine.run import require_count
from smc_core.errors import InputError
from smc_core.models.network.exact import ExactLikelihood, exact_if_quick
from smc_core.models.network.growth import Theta, as_theta
from smc_core.models.network.guided import GuidedLikelihood, effort_for, require_effort
from smc_core.models.network.network import Network, as_network
from smc_core.models.network.peeling import trivial_value
from smc_core.models.network.sampling import require_affordable
from smc_core.models.network.thesis import THESIS_METHODS, ThesisLikelihood
from smc_core.models.network.verdict import settled

_OPTIONS: dict[str, set[str]] = {"auto": {"effort"}, "exact": set(), "guided": {"effort"}}
_OPTIONS |= {method: {"proposal", "driving", "merge", "dpf_steps"} for method in THESIS_METHODS}
METHODS = tuple(_OPTIONS)
SHORT_EFFORT = 0.06  # of the guided run that checks one of the thesis's estimates
_THESIS_WORK = 4e9
_THESIS_PARTICLES, _THESIS_REPEATS = 1000, 16

Likelihood = ExactLikelihood | GuidedLikelihood | ThesisLikelihood


def prepare_likelihood(
    graph: Any, theta: Any, *, method: str = "auto", seed: Seed = 0, **options: Any
) -> Likelihood:
    """Do once whatever a graph needs. A guide is tuned at `theta`.

    The result's `log_likelihood(theta, n_particles, seed)` is then the log of an unbiased estimate
    at any θ. It may be called from many threads at once.
    """
    network, theta = as_network(graph), as_theta(theta)
    require_known(method, options)
    if method in THESIS_METHODS:
        return ThesisLikelihood(network, method, **options)
    if method == "exact":
        return ExactLikelihood(network)
    exact = exact_if_quick(network) if method == "auto" else None
    return exact or GuidedLikelihood(network, theta, seed=seed, **options)


def network_likelihood(
    graph: Any,
    theta: Any,
    *,
    method: str = "auto",
    n_particles: int | None = None,
    seed: Seed = 0,
    repeats: int | None = None,
    **options: Any,
) -> Estimate:
    """The duplication-attachment likelihood of a graph at θ = (π, p, q, r), given its core.

    "guided" draws `n_particles` histories in all, and takes an `effort` that scales its budgets.
    The thesis's "is", "smc", "dpf" and "smc+dpf" average `repeats` runs of `n_particles` each, and
    take the options of `ThesisLikelihood`. They are for teaching: on large graphs they are far low.
    """
    network, theta = as_network(graph), as_theta(theta)
    require_known(method, options)
    if repeats is not None and method not in THESIS_METHODS:
        raise InputError(f"The method {method!r} has no option 'repeats'.")
    if n_particles is not None:
        n_particles = require_count(n_particles, "particles", limits.MAX_PARTICLES)
    pilot_seed, run_seed = child_seed(seed, 0), child_seed(seed, 1)
    if trivial := trivial_value(network, theta):
        return trivial
    if n_particles is not None and method in ("auto", "guided"):
        options.setdefault("effort", effort_for(network, n_particles))
    prepared = prepare_likelihood(network, theta, method=method, seed=pilot_seed, **options)
    if not isinstance(prepared, ThesisLikelihood):
        return prepared.estimate(theta, n_particles, run_seed)
    estimate = _average_runs(prepared, theta, n_particles, repeats, run_seed)
    if estimate.exact:
        return estimate
    return settled(estimate, short_check(network, theta, pilot_seed))


def short_check(network: Network, theta: Theta, seed: Seed) -> Estimate:
    """A cheap value against which to judge one of the thesis's estimates."""
    exact = exact_if_quick(network, SHORT_EFFORT)
    check = exact or GuidedLikelihood(network, theta, seed=child_seed(seed, 0), effort=SHORT_EFFORT)
    return check.estimate(theta, None, child_seed(seed, 1))


def _average_runs(
    prepared: ThesisLikelihood,
    theta: Theta,
    n_particles: int | None,
    repeats: int | None,
    seed: Seed,
) -> Estimate:
    affordable = _THESIS_WORK / prepared.work
    count = n_particles or int(np.clip(affordable / _THESIS_REPEATS, 1, _THESIS_PARTICLES))
    if repeats is None:
        repeats = min(int(affordable / count), _THESIS_REPEATS)
        # Too few runs cannot show their error, so one serves as well.
        repeats = max(repeats, MIN_REPEATS) if repeats >= MIN_REPEATS / 2 else 1
    repeats = require_count(repeats, "repeats", limits.MAX_PARTICLES)
    require_affordable(count * repeats, prepared.work)

    def one_run(run_seed: Seed) -> tuple[float, bool]:
        run = prepared.start(theta, count, run_seed).advance()
        return run.log_evidence, run.exact

    log_value, is_exact = one_run(child_seed(seed, 0))
    if is_exact:
        return Estimate(log_value, exact=True, method=prepared.method)
    others = repeat(one_run, range(1, repeats), seed)
    return Estimate.of_repeats([log_value, *(value for value, _ in others)], prepared.method)


def require_known(method: str, options: dict[str, Any]) -> None:
    """Refuse an unknown method, or an option that it would ignore."""
    if method not in METHODS:
        raise InputError(f"Unknown method {method!r} for a network; use {', '.join(METHODS)}.")
    if unknown := sorted(set(options) - _OPTIONS[method]):
        raise InputError(f"The method {method!r} has no option {unknown[0]!r}.")
    require_effort(options.get("effort", 1))
