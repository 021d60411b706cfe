import math

import numpy as np
import pytest
from checks import assert_unbiased

import smc_core as smc
from smc_core.models.boson import (
    BosonLikelihood,
    ExponentialCovariance,
    GaussianCovariance,
    GaussianKernel,
)
from smc_core.models.boson.clustering import clustering, uniform_pattern

FOUR = [0.1, 0.15, 0.6, 0.9]
LINE, PLANE = (-1, 2), ((0, 2), (-1, 0))
RNG = np.random.default_rng(0)
ON_LINE = np.append(RNG.uniform(-1, 2, 8), [0.5, 0.5, 2])[:, None]  # with a tie, and an end point
IN_PLANE = np.vstack([RNG.uniform([0, -1], [2, 0], (9, 2)), [[1, -0.5]] * 2])
CASES = [
    (ExponentialCovariance.with_rate(0.7, 4, 0.6, LINE), ON_LINE),
    (GaussianKernel.with_rate(0.7, 4, 0.3, LINE), ON_LINE),
    (GaussianKernel.with_rate(2, 6, 0.4, PLANE), IN_PLANE),
]


@pytest.mark.parametrize(
    ("family", "height", "alpha", "log_density"),
    [
        (GaussianCovariance, 6, 0.5, -0.12035),
        (GaussianCovariance, 6, 1, 0.51832),
        (GaussianKernel, 1.5, 0.5, -0.91249),
        (GaussianKernel, 1.5, 1, 0.25610),
    ],
)
def test_reference_densities(family, height, alpha, log_density):
    found = smc.boson_density(family(alpha, height, 0.3, (0, 1)), FOUR)
    assert found.exact
    assert found.log_value == pytest.approx(log_density, abs=1e-5)


def by_quadrature(covariance, nodes, cell):
    """K and D by the midpoint rule."""
    operator = np.eye(len(nodes)) + cell * covariance
    return np.linalg.solve(operator, covariance), np.linalg.slogdet(operator)[1]


def test_the_exponential_closed_forms_match_quadrature():
    process, nodes = ExponentialCovariance(1, 5, 0.6, LINE), -1 + (np.arange(600) + 0.5) / 200
    covariance = 5 * np.exp(-np.abs(nodes[:, None] - nodes) / 0.6)
    kernel, log_determinant = by_quadrature(covariance, nodes, 1 / 200)
    assert np.allclose(process.matrix(nodes[:, None]), kernel, rtol=1e-3, atol=0)
    assert process.log_determinant == pytest.approx(log_determinant, rel=1e-4)


def test_a_gaussian_covariance_in_the_plane_matches_quadrature():
    process, nodes = (
        GaussianCovariance(1, 3, 0.6, PLANE),
        (np.argwhere(np.ones((40, 20))) + 0.5) / 20,
    )
    nodes[:, 1] -= 1
    covariance = 3 * np.exp(-((nodes[:, None] - nodes) ** 2).sum(axis=2) / 0.36)
    kernel, log_determinant = by_quadrature(covariance, nodes, 1 / 400)
    assert process.matrix(nodes[::37]) == pytest.approx(kernel[::37, ::37], abs=3e-3)
    assert process.log_determinant == pytest.approx(log_determinant, rel=1e-3)


@pytest.mark.parametrize("alpha", [0.2, 1, 5])
@pytest.mark.parametrize("n", [0, 1, 2, 11])
def test_the_sweep_along_a_line_is_the_alpha_permanent(alpha, n):
    process = ExponentialCovariance(alpha, 5, 0.6, LINE)
    truth = smc.permanent(process.matrix(ON_LINE[:n]), alpha).log_value
    assert process.log_permanent(ON_LINE[:n]) == pytest.approx(truth, abs=1e-10)


@pytest.mark.parametrize("n", [0, 1, 10, 11])
@pytest.mark.parametrize(("process", "points"), CASES)
def test_the_exact_intensity_is_the_ratio_of_densities(process, points, n):
    places = np.vstack([uniform_pattern(5, process.window, 1), points[-2:], process.window.T])
    before = smc.boson_density(process, points[:n]).log_value
    after = [smc.boson_density(process, [*points[:n], place]).log_value for place in places]
    found = smc.boson_intensity(process, points[:n], places)
    assert found.exact
    assert found.mean == pytest.approx(np.exp(np.array(after) - before), rel=1e-8)


@pytest.mark.parametrize(("process", "points"), CASES)
def test_the_sampled_intensity_has_honest_errors(process, points):
    places = uniform_pattern(40, process.window, 2)
    truth = smc.boson_intensity(process, points, places).mean
    runs = [
        smc.boson_intensity(process, points, places, method="guided", n_particles=1000, seed=seed)
        for seed in range(10)
    ]
    scores = np.array([(run.mean - truth) / run.std_error for run in runs])
    assert all(run.reliable and (run.std_error < 0.02 * truth).all() for run in runs)
    assert np.mean(np.abs(scores) < 3) >= 0.95
    assert 0.5 < scores.std() < 2


def test_a_kernel_of_both_signs_gets_the_exact_intensity_or_a_refusal():
    process, points = GaussianCovariance(1, 6, 0.3, (0, 1)), np.linspace(0, 1, 21)
    before = smc.boson_density(process, points[:15])
    after = smc.boson_density(process, points[:16])
    found = smc.boson_intensity(process, points[:15], points[15:16])
    assert found.exact and found.mean == pytest.approx(after.value / before.value)
    with pytest.raises(smc.InputError, match="use GaussianKernel"):
        smc.boson_intensity(process, points, [0.5])


def test_a_large_pattern_on_a_line_against_the_exact_sweep():
    process = ExponentialCovariance.with_rate(1, 15, 1, (0, 10))
    points, places = process.simulate(3).points, np.linspace(0, 10, 50)
    assert len(points) > 80
    found = smc.boson_density(process, points, method="guided", n_particles=1000)
    assert abs(found.log_value - smc.boson_density(process, points).log_value) < 4 * found.std_error
    sampled = smc.boson_intensity(process, points, places, method="guided", n_particles=1000)
    assert sampled.mean == pytest.approx(smc.boson_intensity(process, points, places).mean, 0.03)


@pytest.mark.parametrize(
    "process",
    [
        ExponentialCovariance.with_rate(0.5, 0.6, 0.5, LINE),
        GaussianKernel.with_rate(1.5, 0.6, 0.5, LINE),
        GaussianKernel.with_rate(0.5, 0.9, 0.6, PLANE),
    ],
)
def test_simulated_counts_match_the_rate_and_the_density(process):
    counts = np.array([len(process.simulate(seed).points) for seed in range(800)])
    assert abs(counts.mean() - 1.8) < 4 * counts.std() / math.sqrt(len(counts))
    places = uniform_pattern(4000, process.window, 0)
    empty = smc.boson_density(process, []).value
    single = empty * process.alpha * process.kernel(places, places).mean() * process.sides.prod()
    for count, chance in enumerate([empty, single]):
        assert abs(np.mean(counts == count) - chance) < 4 * math.sqrt(chance / len(counts))


@pytest.mark.parametrize("alpha", [0.2, 1, 5])
@pytest.mark.parametrize(
    "likelihood", [BosonLikelihood(IN_PLANE, PLANE), BosonLikelihood(ON_LINE, LINE, "exponential")]
)
def test_the_likelihood_estimate_is_unbiased(likelihood, alpha):
    logs = [likelihood.log_estimate(alpha, 5, 0.5, 30, seed) for seed in range(300)]
    assert_unbiased(logs, likelihood.log_exact(alpha, 5, 0.5))


@pytest.mark.parametrize("family", ["gaussian", "exponential"])
def test_a_large_alpha_is_poisson(family):
    likelihood = BosonLikelihood(ON_LINE, LINE, family)
    found = likelihood.log_exact(1e6, likelihood.mean_rate, 0.5)
    assert found == pytest.approx(likelihood.log_poisson, abs=1e-3)


def test_clustering_tells_a_boson_pattern_from_a_uniform_one():
    process = GaussianKernel.with_rate(0.5, 100, 0.1, PLANE)
    clustered = clustering(process.simulate(0).points, process.window)
    uniform = clustering(uniform_pattern(200, process.window, 5), process.window)
    assert (clustered.ratios > clustered.high)[:10].all()
    assert clustered.beyond_chance
    assert np.mean((uniform.low <= uniform.ratios) & (uniform.ratios <= uniform.high)) > 0.7


def test_uniform_patterns_are_seldom_called_clustered():
    window = np.array(PLANE)
    patterns = (uniform_pattern(30, window, 1000 + seed) for seed in range(100))
    assert sum(clustering(some, window, k).beyond_chance for k, some in enumerate(patterns)) <= 8


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: GaussianKernel(1, 5, 0.3, (0, 1)), "height below 2.1"),
        (lambda: GaussianKernel(0, 1, 0.3, (0, 1)), "alpha must be a positive"),
        (lambda: GaussianKernel(1, 1, 1e-5, (0, 1)), "at least 0.005"),
        (lambda: GaussianKernel(1, 1, 0.3, (1, 0)), "end above"),
        (lambda: GaussianKernel(0.3, 1, 0.3, (0, 1)).simulate(), "multiple of ½"),
        (lambda: ExponentialCovariance(1, 1, 1, PLANE), "only on a line"),
        (lambda: ExponentialCovariance(1, 1e9, 1, LINE).simulate(), "limit"),
        (lambda: CASES[2][0].grid(0), "cells a side"),
        (lambda: CASES[2][0].grid(10**5), "limit"),
        (lambda: smc.boson_density(FOUR, CASES[0][0]), "must be a process"),
        (lambda: smc.boson_intensity(FOUR, FOUR, FOUR), "must be a process"),
        (lambda: smc.boson_density(CASES[0][0], [0, 7]), "Point 2, at 7, is outside"),
        (lambda: smc.boson_density(CASES[2][0], FOUR), "two coordinates"),
        (lambda: smc.boson_density(CASES[0][0], [0, np.nan]), "missing"),
        (
            lambda: smc.boson_density(GaussianCovariance(1, 6, 0.3, (0, 1)), FOUR, method="guided"),
            "negative",
        ),
    ],
)
def test_bad_input_is_named(attempt, cause):
    with pytest.raises(smc.InputError, match=cause):
        attempt()
