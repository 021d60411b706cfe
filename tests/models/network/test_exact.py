import itertools
import math

import networkx as nx
import numpy as np
import pytest
from network_cases import BOUNDARY, INSIDE, REFERENCES, by_definition, reference_graph

import smc_core as smc
from smc_core.models.network import ExactLikelihood, Network, grow_network


def test_every_graph_of_up_to_six_nodes_matches_the_definition():
    for graph in nx.graph_atlas_g()[:209]:
        thetas = [INSIDE, *BOUNDARY]
        expected = [by_definition(graph, theta) for theta in thetas]
        assert ExactLikelihood(graph).log_likelihoods(thetas) == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("n_nodes", [3, 4, 5])
def test_the_likelihood_sums_to_one_over_labelled_graphs(n_nodes):
    pairs, total = list(itertools.combinations(range(n_nodes), 2)), np.zeros(3)
    for present in itertools.product([0, 1], repeat=len(pairs)):
        graph = nx.empty_graph(n_nodes)
        graph.add_edges_from(itertools.compress(pairs, present))
        if len((network := Network(graph)).core) == 1:
            total += np.exp(ExactLikelihood(network).log_likelihoods([INSIDE, *BOUNDARY[:2]]))
    assert total == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize(
    ("graph", "theta", "expected"),
    [
        (nx.path_graph(3), INSIDE, -2.659260036932778),
        (nx.path_graph(3), BOUNDARY[0], -2.7971437442961644),
        (nx.complete_graph(3), INSIDE, -2.7000820314530327),
        (nx.complete_graph(3), BOUNDARY[0], -2.632840693004888),
        (nx.cycle_graph(5), INSIDE, 0),
        (nx.cycle_graph(5), BOUNDARY[0], 0),
        (nx.florentine_families_graph(), BOUNDARY[0], -39.94315021188061),
        (nx.florentine_families_graph(), INSIDE, -37.98916683709642),
        (nx.complete_bipartite_graph(30, 50), BOUNDARY[0], -709.1649985583363),
        *((reference_graph(name), *case) for name in REFERENCES for case in REFERENCES[name]),
    ],
)
def test_reference_values(graph, theta, expected):
    estimate = smc.network_likelihood(graph, theta)
    assert estimate.exact
    assert estimate.log_value == pytest.approx(expected, abs=1e-9)


def test_the_hardest_graph_of_twenty_nodes_is_exact_by_default():
    graph = nx.Graph((i, j) for i in range(1, 20, 2) for j in range(i))  # every set can be reached
    exact, guided = (smc.network_likelihood(graph, INSIDE, method=m) for m in ("auto", "guided"))
    assert exact.exact
    assert exact.log_value == pytest.approx(guided.log_value, abs=4 * guided.std_error)


def test_weights_below_the_range_of_a_float_are_not_taken_for_zero():
    n, p, q = 150, 1e-4, 0.5
    expected = (n - 1) * math.log(q) + (n - 1) * (n - 2) / 2 * math.log(p)
    for method in ("exact", "smc"):
        estimate = smc.network_likelihood(
            nx.complete_graph(n), (1, p, q, 0), method=method, n_particles=2
        )
        assert estimate.log_value == pytest.approx(expected, rel=1e-12)


def test_growth_makes_each_graph_as_often_as_its_likelihood_says():
    n_draws, rng = 4000, np.random.default_rng(0)
    shapes = [
        sorted(d for _, d in grow_network(4, INSIDE, seed=rng).degree) for _ in range(n_draws)
    ]
    for graph in nx.graph_atlas_g()[8:19]:  # on four nodes the degrees tell the graphs apart
        symmetries = sum(1 for _ in nx.isomorphism.GraphMatcher(graph, graph).isomorphisms_iter())
        chance = 24 / symmetries * smc.network_likelihood(graph, INSIDE).value
        count = shapes.count(sorted(d for _, d in graph.degree))
        assert abs(count - n_draws * chance) < 4 * math.sqrt(n_draws * chance)


def test_hopeless_exact_work_is_refused_with_the_estimator_offered():
    with pytest.raises(smc.InputError, match="guided"):
        smc.network_likelihood(grow_network(300, INSIDE), INSIDE, method="exact")
