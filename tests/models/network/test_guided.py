import math

import networkx as nx
import numpy as np
import pytest
from checks import assert_unbiased
from network_cases import INSIDE, REFERENCES, by_definition, reference_graph

import smc_core as smc
from smc_core.models.network import (
    ExactLikelihood,
    GuidedLikelihood,
    Network,
    Theta,
    grow_network,
    likelihood_curve,
)
from smc_core.models.network.features import Design
from smc_core.models.network.particle import LOG_DIVISOR, orders_in
from smc_core.models.network.peeling import importance_run, peeling
from smc_core.models.network.score import summed_scores
from smc_core.models.network.verdict import estimate_from

KARATE = Network(nx.karate_club_graph())
GROWN = Network(grow_network(16, (0.9, 0.6, 0.6, 0.9), seed=3))


@pytest.fixture(scope="module")
def karate():
    return ExactLikelihood(KARATE)


def test_the_defaults_are_precise_and_their_error_is_honest(karate):
    truth = karate.log_likelihood(INSIDE)
    estimates = [smc.network_likelihood(KARATE, INSIDE, method="guided", seed=k) for k in range(10)]
    misses = np.array([(estimate.log_value - truth) / estimate.std_error for estimate in estimates])
    assert all(estimate.reliable and estimate.std_error < 0.02 for estimate in estimates)
    assert 0.5 < np.sqrt(np.mean(misses**2)) < 2


def test_one_guide_is_unbiased_away_from_its_own_theta(karate):
    guided, theta = GuidedLikelihood(KARATE, INSIDE), (0.7, 0.4, 0.5, 0.6)
    logs = [guided.log_likelihood(theta, 20, seed) for seed in range(500)]
    assert_unbiased(logs, karate.log_likelihood(theta))


def test_the_score_is_the_gradient_of_the_log_chance_of_a_history():
    design, rng = Design(GROWN, np.ones(16, bool)), np.random.default_rng(0)
    parameters, direction = rng.normal(0, 0.2, (2, design.matrix.shape[1]))

    def history(shift):
        guide = design.guide(parameters + shift * direction)
        model = peeling(GROWN, Theta(*INSIDE), guide, taped=True)
        rows = importance_run(model, 5).advance().particles
        return model, rows, rows[:, model.layout.head + LOG_DIVISOR].view(float).sum()

    (model, rows, before), (_, moved, after) = history(0), history(1e-7)
    assert (orders_in(model.layout, rows, 15) == orders_in(model.layout, moved, 15)).all()
    scores = summed_scores(model, rows, GROWN.workspace(), np.ones(5))
    assert scores @ design.matrix @ direction == pytest.approx((after - before) / 1e-7, rel=1e-4)


def test_a_seed_fixes_the_result_whatever_the_threads(monkeypatch):
    first, other = (smc.network_likelihood(GROWN, INSIDE, method="guided", seed=k) for k in (7, 8))
    monkeypatch.setattr("smc_core.engine.repeats.N_THREADS", 1)
    assert smc.network_likelihood(GROWN, INSIDE, method="guided", seed=7) == first != other


@pytest.mark.parametrize("method", ["is", "smc", "dpf", "smc+dpf"])
def test_the_thesis_is_far_too_low_on_a_large_graph_and_says_so(method):
    graph = grow_network(90, (0.8, 0.4, 0.6, 0.9), seed=1)
    estimate = smc.network_likelihood(graph, INSIDE, method=method, n_particles=30)
    assert not estimate.reliable
    assert "probably too low: a short guided run puts the log" in str(estimate)


def test_a_guided_run_that_is_too_short_for_its_graph_says_so():
    graph = grow_network(1500, (0.8, 0.4, 0.6, 0.9), seed=1)
    estimate = smc.network_likelihood(graph, INSIDE, n_particles=100, effort=0)
    assert "probably too low: its 100 histories are worth only" in str(estimate)


def test_the_thesis_is_reliable_on_a_small_graph():
    graph = nx.florentine_families_graph()
    estimates = [smc.network_likelihood(graph, INSIDE, method="smc", seed=k) for k in range(5)]
    assert sum(estimate.reliable for estimate in estimates) >= 4


@pytest.mark.parametrize("method", ["guided", "is", "smc", "dpf", "smc+dpf"])
@pytest.mark.parametrize("graph", [nx.path_graph(2), nx.star_graph(30), nx.empty_graph(12)])
def test_an_estimate_whose_only_error_is_rounding_is_reliable(graph, method):
    estimate = smc.network_likelihood(graph, INSIDE, method=method, n_particles=50)
    truth = ExactLikelihood(graph).log_likelihood(INSIDE)
    assert estimate.reliable
    assert estimate.log_value == pytest.approx(truth, abs=3 * estimate.std_error + 1e-14)


@pytest.mark.parametrize("name", ["hubs77", "split76"])
def test_the_defaults_are_right_where_the_thesis_is_not(name):
    graph, (theta, truth) = reference_graph(name), REFERENCES[name][0]
    estimate = smc.network_likelihood(graph, theta, method="guided")
    assert estimate.reliable
    assert abs(estimate.log_value - truth) < 4 * estimate.std_error < 0.1
    assert not smc.network_likelihood(graph, theta, method="smc", n_particles=30).reliable


def test_a_guide_is_unbiased_step_by_step_and_with_resampling():
    graph = grow_network(8, INSIDE, seed=1)
    guided, truth = GuidedLikelihood(graph, INSIDE), by_definition(graph, INSIDE)
    for threshold in (0, 1):
        runs = [guided.start(INSIDE, 200, seed, threshold=threshold) for seed in range(200)]
        assert_unbiased([run.advance().log_evidence for run in runs], truth)
        assert runs[0].step == 7
        assert runs[0].resampled.any() == (threshold > 0)


@pytest.mark.parametrize("deviation", [0.5, 1.5, 2.5, 3.5, 6])
def test_a_reliable_mean_of_heavy_tailed_weights_keeps_its_promise(deviation):
    log_weights = np.random.default_rng(0).normal(-(deviation**2) / 2, deviation, (300, 3000))
    estimates = [estimate_from(row, "guided") for row in log_weights]
    broken = [e for e in estimates if e.reliable and abs(e.log_value) > 3 * e.std_error]
    assert len(broken) <= 0.05 * len(estimates)
    assert deviation > 2 or all(estimate.reliable for estimate in estimates)


@pytest.mark.parametrize("method", ["guided", "is"])
def test_a_curve_follows_the_exact_one_where_it_claims_to(method):
    thetas = [(1, p, 0.33, 0) for p in np.linspace(0, 1, 21)]
    exact = likelihood_curve(GROWN, thetas, method="exact")
    curve = likelihood_curve(GROWN, thetas, method=method, n_particles=5000)
    assert sum(point.reliable for point in curve) >= (20 if method == "guided" else 0)
    for point, truth in zip(curve, exact, strict=True):
        if point.reliable:
            assert point.log_value == pytest.approx(truth.log_value, abs=4 * point.std_error)


def test_the_curve_from_one_driving_value_is_unbiased_everywhere():
    graph, thetas = nx.bull_graph(), [(0.3, 0.2, 0.7, 0.9), (1, 0.8, 0.2, 0), (0.5, 0.3, 1, 0.5)]
    curves = [
        likelihood_curve(graph, thetas, method="is", driving=INSIDE, n_particles=200, seed=seed)
        for seed in range(100)
    ]
    for points, truth in zip(
        zip(*curves, strict=True), ExactLikelihood(graph).log_likelihoods(thetas), strict=True
    ):
        assert_unbiased([point.log_value for point in points], truth)


def test_inferred_ages_match_the_exact_ones():
    exact = ExactLikelihood(GROWN).mean_ages(INSIDE)
    assert exact.sum() == pytest.approx(math.comb(16, 2))
    assert GuidedLikelihood(GROWN, INSIDE).mean_ages(INSIDE) == pytest.approx(exact, abs=0.25)


def test_a_guide_far_from_the_posterior_allows_for_a_lost_family():
    """However many histories it draws, a tenth that it never proposes is within its error."""
    logs = np.random.default_rng(0).normal(0, [[0.3], [2]], (2, 1_000_000))
    near, far = (estimate_from(row, "guided").std_error for row in logs)
    assert near < 0.001 and 3 * far > -math.log(0.9)
