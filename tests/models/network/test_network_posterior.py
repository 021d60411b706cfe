import networkx as nx
import numpy as np
import pytest
from checks import assert_posterior

import smc_core as smc
from smc_core import mcmc
from smc_core.models.network import ExactLikelihood
from smc_core.models.network.posterior import network_target

GRAPH = smc.grow_network(10, (1, 0.66, 0.33, 0), seed=4)


def by_quadrature(place):
    exact, values = ExactLikelihood(GRAPH), (np.arange(400) + 0.5) / 400
    weights = np.exp([exact.log_likelihood(place(value)) for value in values])
    mean = np.average(values, weights=weights)
    return mean, np.average((values - mean) ** 2, weights=weights) ** 0.5


@pytest.mark.parametrize("method", ["auto", "guided", "is", "smc", "dpf", "smc+dpf"])
def test_every_estimator_gives_the_exact_posterior(method):
    posterior = smc.network_posterior(GRAPH, method=method)
    assert_posterior(posterior, "p", *by_quadrature(lambda p: (1, p, 0.33, 0)))


def test_rejection_sampling_agrees():
    mean, sd = by_quadrature(lambda p: (1, p, 0.33, 0))
    draws = mcmc.rejection_sample(network_target(GRAPH), 2500).draws
    assert draws.mean() == pytest.approx(mean, abs=4 * sd / 50)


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
    ],
)
def test_bad_problems_are_named(options, cause):
    with pytest.raises(smc.InputError, match=cause):
        smc.network_posterior(GRAPH, **options)
