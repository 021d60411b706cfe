import itertools
import math

import networkx as nx
import numpy as np
import pytest
from network_cases import INSIDE, by_definition

import smc_core as smc
from smc_core.models.network import METHODS, Network, Theta, grow_network
from smc_core.models.network.peeling import is_possible

NO_DUPLICATES = (0, 0.5, 0.5, 0.5)


def removable_by_definition(graph):
    return [v for v in graph if any(u != v and set(graph[v]) - {u} <= set(graph[u]) for u in graph)]


@pytest.mark.parametrize("seed", range(4))
def test_removable_nodes_and_the_core_across_many_words_of_bits(seed):
    graph = grow_network(150, (0.9, 0.5, 0.6, 0.9), seed=seed)
    graph.add_edges_from(nx.gnm_random_graph(150, 12, seed=seed).edges)
    network = Network(graph)
    assert network.removable == removable_by_definition(graph)
    assert not removable_by_definition(graph.subgraph(network.core))
    while nodes := removable_by_definition(graph):
        graph.remove_node(nodes[0])
    assert len(network.core) == len(graph)


def test_loops_directions_and_repeated_edges_are_ignored():
    graph = nx.MultiDiGraph([("a", "b"), ("b", "a"), ("b", (1, 2)), ("b", (1, 2)), ("a", "a")])
    assert smc.network_likelihood(graph, INSIDE) == smc.network_likelihood(nx.path_graph(3), INSIDE)


@pytest.mark.parametrize("method", METHODS)
def test_degenerate_cases_are_exact_by_every_method(method):
    for graph in (nx.empty_graph(0), nx.empty_graph(1), nx.petersen_graph()):
        estimate = smc.network_likelihood(graph, INSIDE, method=method)
        assert (estimate.value, estimate.log_value, estimate.exact) == (1, 0, True)
    estimate = smc.network_likelihood(grow_network(200, INSIDE), NO_DUPLICATES, method=method)
    assert (estimate.value, estimate.log_value, estimate.exact) == (0, -math.inf, True)


def test_a_prepared_guide_gives_degenerate_cases_exactly():
    cases = [(nx.empty_graph(0), 1), (nx.cycle_graph(5), 1), (nx.bull_graph(), 0)]
    for graph, value in cases:
        estimate = smc.network_sampler(graph, INSIDE, method="guided").estimate(NO_DUPLICATES)
        assert (estimate.value, estimate.exact, estimate.reliable) == (value, True, True)


def test_one_history_tells_whether_the_likelihood_is_zero():
    for graph in nx.graph_atlas_g()[3:209:4]:
        network = Network(graph)
        for theta in itertools.product([0.0, 0.5, 1.0], repeat=4):
            assert is_possible(network, Theta(*theta)) == (by_definition(graph, theta) > -math.inf)


@pytest.mark.parametrize(
    "theta", [(0, 0.5, 0.5, 1), (1, 1, 0.5, 0), (0.7, 0.5, 1, 1), (1, 0.6, 0, 0)]
)
def test_guided_on_the_boundary(theta):
    graph = grow_network(17, theta, seed=2)
    estimate, truth = (smc.network_likelihood(graph, theta, method=m) for m in ("guided", "exact"))
    assert estimate.reliable
    assert estimate.log_value == pytest.approx(truth.log_value, abs=4 * estimate.std_error)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"graph": np.eye(3)}, "networkx graph"),
        ({"graph": nx.empty_graph(20_001)}, "past the limit"),
        ({"theta": (0.5, 0.5)}, "four numbers"),
        ({"theta": (0.5, 1.5, 0.5, 0.5)}, "p is a chance"),
        ({"theta": (0.5, 0.5, math.nan, 0.5)}, "q is a chance"),
        ({"method": "annealing"}, "Unknown method"),
        ({"n_particles": 0}, "whole number"),
        ({"seed": -1}, "seed"),
        ({"method": "guided", "merge": True}, "no option 'merge'"),
        ({"method": "guided", "repeats": 8}, "no option 'repeats'"),
        ({"method": "exact", "effort": 2}, "no option 'effort'"),
        ({"effort": "more"}, "effort"),
        ({"method": "smc", "merge": True}, "Merging"),
        ({"method": "smc", "proposal": "best"}, "Unknown proposal"),
        ({"method": "is", "driving": (1, 1, 0.5, 0)}, "never proposes"),
        ({"method": "smc", "n_particles": 10**7, "repeats": 10**4}, "past the limit"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(smc.InputError, match=message):
        smc.network_likelihood(**{"graph": nx.bull_graph(), "theta": INSIDE, **arguments})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"thetas": 0.5}, "list of values"),
        ({"thetas": INSIDE}, "four numbers"),
        ({"method": "smc"}, "no method 'smc'"),
        ({"n_particles": 0}, "whole number"),
        ({"effort": -1}, "not -1"),
    ],
)
def test_a_bad_curve_is_named(arguments, message):
    with pytest.raises(smc.InputError, match=message):
        smc.network_curve(**{"graph": nx.bull_graph(), "thetas": [INSIDE], **arguments})
