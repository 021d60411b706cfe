import math

import networkx as nx
import pytest
from checks import assert_unbiased
from network_cases import BOUNDARY, INSIDE, by_definition

import smc_core as smc
from smc_core.models.network import grow_network, prepare_likelihood

KITE = nx.Graph([(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (3, 4), (4, 5), (4, 6)])
KITE.add_node(7)
VARIANTS = [
    ("guided", {}),
    *(
        (method, {"proposal": proposal})
        for method in ("is", "smc", "dpf", "smc+dpf")
        for proposal in ("thesis", "uniform")
    ),
    ("is", {"driving": (0.5, 0.3, 0.6, 0.4)}),
    ("smc", {"driving": (0.5, 0.3, 0.6, 0.4)}),
    ("dpf", {"merge": True}),
    ("smc+dpf", {"merge": True}),
]


@pytest.mark.parametrize(
    "theta", [INSIDE, (1, 0.66, 0.33, 0), (0.7, 1, 0.5, 0.5), (0.7, 0.5, 1, 0.5)]
)
@pytest.mark.parametrize(("method", "options"), VARIANTS)
def test_every_method_is_unbiased(method, options, theta):
    prepared = prepare_likelihood(KITE, INSIDE, method=method, **options)
    n_particles = 400 if method == "is" else 30
    logs = [prepared.log_likelihood(theta, n_particles, seed) for seed in range(400)]
    assert_unbiased(logs, by_definition(KITE, theta), max_error=0.05)


@pytest.mark.parametrize("theta", [INSIDE, *BOUNDARY])
@pytest.mark.parametrize("options", [{}, {"merge": True}, {"proposal": "uniform"}])
def test_the_dpf_is_exact_once_everything_fits(options, theta):
    for seed in range(4):
        graph = grow_network(7, theta, seed=seed)
        run = prepare_likelihood(graph, theta, method="dpf", **options).start(theta, 5040).advance()
        assert run.exact
        assert run.log_evidence == pytest.approx(by_definition(graph, theta), abs=1e-10)


@pytest.mark.parametrize("seed", range(6))
def test_weights_updated_locally_are_those_of_a_fresh_look(seed):
    graph = grow_network(15, (0.8, 0.5, 0.7, 0.9), seed=seed)
    run = prepare_likelihood(graph, INSIDE, method="dpf", merge=True).start(INSIDE, 6435).advance()
    exact = smc.network_likelihood(graph, INSIDE, method="exact")
    assert math.isclose(run.log_evidence, exact.log_value, abs_tol=1e-10)


def test_the_exact_variance_of_the_thesis_is_what_its_weights_show():
    exact, run = prepare_likelihood(KITE, INSIDE), prepare_likelihood(KITE, INSIDE, method="is")
    run = run.start(INSIDE, 100_000).advance()
    log_ratios = (
        run.log_weights + math.log(100_000) + run.log_evidence - exact.log_likelihood(INSIDE)
    )
    assert_unbiased(2 * log_ratios, math.log1p(exact.thesis_variance(INSIDE)), max_error=0.1)
