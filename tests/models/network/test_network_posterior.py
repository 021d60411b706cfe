import networkx as nx
import numpy as np
import pytest
from checks import assert_posterior
from network_cases import reference_graph

import smc_core as smc
from smc_core import mcmc
from smc_core.models.network import ExactLikelihood
from smc_core.models.network.posterior import network_target

GRAPH = reference_graph("grown10")
MEAN, SD = 0.6151044763201579, 0.12079898072893605  # of p, computed independently of this library


def by_quadrature(place):
    exact, values = ExactLikelihood(GRAPH), (np.arange(400) + 0.5) / 400
    weights = np.exp([exact.log_likelihood(place(value)) for value in values])
    mean = np.average(values, weights=weights)
    return mean, np.average((values - mean) ** 2, weights=weights) ** 0.5


@pytest.mark.parametrize("method", ["auto", "guided", "is", "smc", "dpf", "smc+dpf"])
def test_every_estimator_gives_the_exact_posterior(method):
    posterior = smc.network_posterior(GRAPH, method=method)
    assert_posterior(posterior, "p", MEAN, SD)


def test_the_grid_and_rejection_sampling_agree():
    marginal = mcmc.grid_posterior(network_target(GRAPH)).marginals["p"]
    assert (marginal.mean, marginal.sd) == pytest.approx((MEAN, SD), rel=1e-5)
    draws = mcmc.rejection_sample(network_target(GRAPH), 2500).draws
    assert draws.mean() == pytest.approx(MEAN, abs=4 * SD / 50)
    assert draws.std() == pytest.approx(SD, abs=4 * SD / 5000**0.5)


def test_a_chain_on_an_estimator_that_is_far_too_low_says_so():
    options = {"method": "smc", "n_particles": 5, "n_draws": 20, "warm_up": 40, "n_chains": 2}
    with pytest.warns(mcmc.ConvergenceWarning, match="better estimator"):
        posterior = smc.network_posterior(reference_graph("hubs77"), **options)
    assert posterior.noise.shortfall > 3


def test_any_parameter_may_be_the_free_one():
    posterior = smc.network_posterior(GRAPH, fixed={"pi": 0.8, "p": 0.5, "r": 0.5})
    assert_posterior(posterior, "q", *by_quadrature(lambda q: (0.8, 0.5, q, 0.5)))


def test_a_graph_with_nothing_removable_leaves_the_priors_as_they_were():
    posterior = smc.network_posterior(nx.cycle_graph(5), fixed={}, priors={"r": mcmc.Beta(1, 3)})
    assert list(posterior.draws) == ["pi", "p", "q", "r"]
    assert_posterior(posterior, "pi", 0.5, 12**-0.5)
    assert_posterior(posterior, "r", 0.25, (3 / 80) ** 0.5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"fixed": {"s": 1}}, "no parameter 's'"),
        ({"fixed": {"q": 2}}, "q is a chance"),
        ({"fixed": {"pi": 1, "p": 0.5, "q": 0.5, "r": 0}}, "nothing to infer"),
        ({"fixed": {"pi": 0, "q": 0.5, "r": 0}}, "zero at all"),
        ({"priors": {"q": mcmc.Uniform()}}, "q is fixed"),
        ({"method": "magic"}, "Unknown method"),
        ({"fixed": [1, 0.33, 0]}, "map each name"),
        ({"priors": [mcmc.Uniform()]}, "mapping"),
    ],
)
def test_bad_problems_are_named(options, cause):
    with pytest.raises(smc.InputError, match=cause):
        smc.network_posterior(GRAPH, **options)
