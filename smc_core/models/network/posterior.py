"""The posterior of the growth parameters θ = (π, p, q, r), given one graph."""

from collections.abc import Mapping
from functools import cache
from types import MappingProxyType
from typing import Any

from smc_core.engine.mcmc import Posterior, Target, Uniform, sample_posterior
from smc_core.engine.mcmc.target import LogLikelihood, Parameter, choose_priors, free_of
from smc_core.errors import InputError
from smc_core.models.network.exact import ExactLikelihood, exact_if_quick
from smc_core.models.network.growth import Theta, as_theta
from smc_core.models.network.guided import GuidedLikelihood, effort_for
from smc_core.models.network.likelihood import (
    Likelihood,
    prepare_likelihood,
    require_known,
    short_check,
)
from smc_core.models.network.network import as_network

THESIS_FIXED = MappingProxyType({"pi": 1.0, "q": 0.33, "r": 0.0})
PARAMETERS = dict.fromkeys(Theta._fields, Parameter(Uniform(), 0, 1))
_EXACT_EFFORT = 0.02  # past this, a guided estimate costs less than the exact sum
_FIRST_EFFORT = 0.02  # a guide for the search, which is thrown away once the posterior is found
_CHAIN_HISTORIES = 30_000  # about the fewest that the chains will draw


def network_posterior(
    graph: Any,
    *,
    fixed: Mapping[str, float] = THESIS_FIXED,
    priors: Mapping[str, Any] | None = None,
    method: str = "auto",
    **options: Any,
) -> Posterior:
    """Infer those of pi, p, q and r that are not `fixed`. Priors are uniform unless given.

    `method` is one of `network_likelihood`'s. The options are those of `sample_posterior`.
    """
    target = network_target(graph, fixed=fixed, priors=priors, method=method)
    return sample_posterior(target, **options)


def network_target(
    graph: Any,
    *,
    fixed: Mapping[str, float] = THESIS_FIXED,
    priors: Mapping[str, Any] | None = None,
    method: str = "auto",
    **options: Any,
) -> Target:
    """The options are `ThesisLikelihood`'s for the thesis's methods, or a guide's `effort`."""
    require_known(method, options)
    if not isinstance(fixed, Mapping | None):
        raise InputError(f"The fixed parameters must map each name to its value, not {fixed!r}.")
    network, fixed = as_network(graph), dict(fixed or {})
    chosen = choose_priors(PARAMETERS, free_of(PARAMETERS, fixed), priors)
    middle = as_theta(fixed | {name: prior.at(0) for name, prior in chosen.items()})

    def bound(prepared: Any) -> LogLikelihood:
        return lambda values, count, rng: prepared.log_likelihood(fixed | values, count, rng)

    def guided(theta: Any, effort: float) -> GuidedLikelihood:
        return GuidedLikelihood(network, theta, effort=effort)

    @cache
    def trusted(theta: Theta) -> float:
        """The thesis's runs can agree with each other and all be far too low."""
        return short_check(network, theta, 0).log_value

    ready: Likelihood | None = exact_if_quick(network, _EXACT_EFFORT) if method == "auto" else None
    if method not in ("auto", "guided"):
        ready = prepare_likelihood(network, middle, method=method, **options)
    if isinstance(ready, ExactLikelihood):
        return Target(bound(ready), chosen, exact=True, work=30 + 0.004 * ready.n_removals)
    if ready:
        return Target(
            bound(ready),
            chosen,
            work=0.1 + ready.work / 1000,
            witness=lambda values: trusted(as_theta(fixed | values)),
        )
    first = guided(middle, _FIRST_EFFORT)
    effort = options.get("effort", effort_for(network, _CHAIN_HISTORIES))
    return Target(
        bound(first),
        chosen,
        work=0.1 + first.work / 1000,
        refocus=lambda values: bound(guided(fixed | values, effort)),
    )
