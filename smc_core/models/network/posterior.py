"""The posterior of the growth parameters θ = (π, p, q, r), given one graph."""

from collections.abc import Mapping
from functools import cache
from types import MappingProxyType
from typing import Any

from smc_core.engine.mcmc import Posterior, Target, Uniform, sample_posterior
from smc_core.engine.mcmc.target import LogLikelihood, Parameter, Values, choose_priors
from smc_core.engine.repeats import Seed, child_seed
from smc_core.errors import InputError
from smc_core.models.network.exact import ExactLikelihood, TooManySetsError
from smc_core.models.network.growth import Theta, as_theta
from smc_core.models.network.guided import GuidedLikelihood
from smc_core.models.network.likelihood import prepare_likelihood
from smc_core.models.network.network import Network, as_network
from smc_core.models.network.thesis import ThesisLikelihood

THESIS_FIXED = MappingProxyType({"pi": 1.0, "q": 0.33, "r": 0.0})
PARAMETERS = dict.fromkeys(Theta._fields, Parameter(Uniform(), 0, 1))
_CHAIN_SETS = 20_000  # past this, a guided estimate costs less than the exact sum
_FIRST_EFFORT = 0.15  # a guide for the search, which is thrown away once the posterior is found
_WITNESS_PARTICLES = 1000


def network_posterior(
    graph: Any,
    *,
    fixed: Mapping[str, float] = THESIS_FIXED,
    priors: Mapping[str, Any] | None = None,
    method: str = "auto",
    seed: Seed = 0,
    **options: Any,
) -> Posterior:
    """Infer those of pi, p, q and r that are not `fixed`. Priors are uniform unless given.

    `method` is one of `network_likelihood`'s. The options are those of `sample_posterior`.
    """
    target = network_target(graph, fixed=fixed, priors=priors, method=method, seed=seed)
    return sample_posterior(target, seed=seed, **options)


def network_target(
    graph: Any,
    *,
    fixed: Mapping[str, float] = THESIS_FIXED,
    priors: Mapping[str, Any] | None = None,
    method: str = "auto",
    seed: Seed = 0,
    **options: Any,
) -> Target:
    """The options are those of `prepare_likelihood`."""
    network, fixed, seed = as_network(graph), dict(fixed or {}), child_seed(seed, 2)
    if unknown := set(fixed) - set(PARAMETERS):
        raise InputError(f"There is no parameter {unknown.pop()!r}; use {', '.join(PARAMETERS)}.")
    chosen = choose_priors(PARAMETERS, set(PARAMETERS) - set(fixed), priors)
    middle = as_theta(fixed | {name: prior.at(0) for name, prior in chosen.items()})

    def bound(prepared: Any) -> LogLikelihood:
        return lambda values, count, rng: prepared.log_likelihood(fixed | values, count, rng)

    def guided(values: Values, effort: float = 1.0) -> GuidedLikelihood:
        return GuidedLikelihood(network, fixed | values, seed=seed, effort=effort)

    small = _if_small(network) if method not in ("exact", "guided") else None
    if method == "guided" or (method == "auto" and not small):
        return Target(
            bound(guided({name: getattr(middle, name) for name in chosen}, _FIRST_EFFORT)),
            chosen,
            work=0.1 + 0.1 * network.n_steps + 0.02 * len(network.edges),
            refocus=lambda values: bound(guided(values)),
        )
    prepared = small if method == "auto" else None
    ready = prepared or prepare_likelihood(network, middle, method=method, seed=seed, **options)
    if isinstance(ready, ExactLikelihood):
        return Target(bound(ready), chosen, exact=True, work=30 + 0.004 * ready.n_removals)

    @cache
    def trusted(*values: tuple[str, float]) -> float:
        """The thesis's runs can agree with each other and all be far too low."""
        theta = fixed | dict(values)
        return (small or guided(theta, 0.5)).log_likelihood(theta, _WITNESS_PARTICLES, seed)

    assert isinstance(ready, ThesisLikelihood)
    work = max(ready.work / 1000, 0.1)
    return Target(bound(ready), chosen, work=work, witness=lambda values: trusted(*values.items()))


def _if_small(network: Network) -> ExactLikelihood | None:
    try:
        return ExactLikelihood(network, max_sets=_CHAIN_SETS)
    except TooManySetsError:
        return None
