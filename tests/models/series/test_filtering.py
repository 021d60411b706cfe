"""Each exact filter against brute force, and each particle filter against its exact filter."""

from itertools import pairwise, product

import numpy as np
import pytest
from checks import assert_unbiased
from scipy import stats
from scipy.special import logsumexp

import smc_core as smc
from smc_core.engine.resampling import SCHEMES

LEVEL = smc.LocalLevel(0.5, 1.5, 1, 2)
VOLATILITY = smc.StochasticVolatility(-0.5, 0.8, 0.6)
COIN = smc.CategoricalHMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], [[0.8, 0.2], [0.2, 0.8]])
COUNTS = smc.PoissonHMM(
    [0.2, 0.5, 0.3], [[0.7, 0.3, 0], [0.1, 0.6, 0.3], [0.4, 0.1, 0.5]], [1, 3, 6]
)
CHANGES = smc.ChangePoint(0.25, 1, 4, 0.8)
MODELS = [LEVEL, VOLATILITY, COIN, COUNTS, CHANGES]


def series(model, n_steps=7):
    y = model.simulate(n_steps, seed=4)[1]
    y[2] = np.nan
    return y


def log_normal(y, mean, covariance):
    seen = ~np.isnan(y)
    return stats.multivariate_normal(np.full(seen.sum(), mean), covariance[seen][:, seen]).logpdf(
        y[seen]
    )


def test_kalman_matches_the_joint_normal():
    y, times = series(LEVEL), np.arange(7)
    covariance = 2 + 0.5 * np.minimum.outer(times, times) + 1.5 * np.eye(7)
    assert smc.exact_filter(LEVEL, y).log_evidence == pytest.approx(log_normal(y, 1, covariance))


def test_change_points_match_a_sum_over_all_segmentations():
    y, terms = series(CHANGES), []
    for changes in product((0, 1), repeat=6):
        segments = np.cumsum([0, *changes])
        covariance = 4 * np.equal.outer(segments, segments) + 0.8 * np.eye(7)
        terms.append(stats.bernoulli(0.25).logpmf(changes).sum() + log_normal(y, 1, covariance))
    assert smc.exact_filter(CHANGES, y).log_evidence == pytest.approx(logsumexp(terms))


def test_the_forward_algorithm_matches_a_sum_over_all_paths():
    y, total = series(COUNTS, 5), 0
    for path in product(range(3), repeat=5):
        moves = np.prod([COUNTS.transition[u, v] for u, v in pairwise(path)])
        total += (
            COUNTS.start[path[0]] * moves * np.nanprod(stats.poisson.pmf(y, COUNTS.rates[[*path]]))
        )
    assert smc.exact_filter(COUNTS, y).log_evidence == pytest.approx(np.log(total))


@pytest.mark.parametrize("y", [[0.3, -1.2, 0.0], [0.5, np.nan, 4.0]])
def test_the_volatility_grid_matches_gauss_hermite_quadrature(y):
    nodes, weights = np.polynomial.hermite_e.hermegauss(70)
    noise = np.array(np.meshgrid(nodes, nodes, nodes)).reshape(3, -1).T
    covariance = 0.8 ** np.abs(
        np.subtract.outer(range(3), range(3))
    )  # the stationary variance is 1
    states = -0.5 + noise @ np.linalg.cholesky(covariance).T
    masses = np.prod(np.meshgrid(weights, weights, weights), axis=0).ravel() / weights.sum() ** 3
    total = masses @ np.nanprod(stats.norm.pdf(y, 0, np.exp(states / 2)), axis=1)
    assert smc.exact_filter(VOLATILITY, y).log_evidence == pytest.approx(np.log(total), abs=1e-6)


def test_the_volatility_grid_follows_an_outlier_far_into_the_tail():
    x = np.linspace(-20, 40, 60_001)
    terms = stats.norm.logpdf(x, -0.5) + stats.norm.logpdf(1000, 0, np.exp(x / 2))
    assert smc.exact_filter(VOLATILITY, [1000]).log_evidence == pytest.approx(
        logsumexp(terms, b=1e-3)
    )


def log_evidences(model, y, repeats, **options):
    return [smc.particle_filter(model, y, seed=k, **options).log_evidence for k in range(repeats)]


@pytest.mark.parametrize("threshold", [0, 0.5, 1])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_scheme_and_threshold_is_unbiased(scheme, threshold):
    y = series(LEVEL, 5)
    logs = log_evidences(LEVEL, y, 3000, n_particles=8, scheme=scheme, threshold=threshold)
    assert_unbiased(logs, smc.exact_filter(LEVEL, y).log_evidence, max_error=0.025)


@pytest.mark.parametrize("threshold", [0, 0.5, 1])
def test_the_first_observation_is_used_once(threshold):
    assert np.exp(smc.exact_filter(COIN, [0, 0, 1]).log_evidence) == pytest.approx(0.0962)
    logs = log_evidences(COIN, [0, 0, 1], 500, n_particles=50, threshold=threshold)
    assert_unbiased(logs, np.log(0.0962), max_error=0.01)


CASES = [(model, method) for model in MODELS for method in model.methods]


@pytest.mark.parametrize("model, method", CASES, ids=lambda part: type(part).__name__)
def test_every_filter_is_unbiased_and_finds_the_exact_mean(model, method):
    y = series(model)
    exact = smc.exact_filter(model, y)
    logs = log_evidences(model, y, 2000, n_particles=2 if method == "dpf" else 100, method=method)
    assert_unbiased(logs, exact.log_evidence, max_error=0.025)
    run = smc.particle_filter(model, y, n_particles=100_000, method=method)
    assert (np.abs(run.summaries[:, 0] - exact.means) < 0.06 * exact.deviations).all()
    assert run.log_evidences[2] == pytest.approx(run.log_evidences[1])  # the missing observation


@pytest.mark.parametrize(
    "model", [LEVEL, VOLATILITY, CHANGES], ids=lambda part: type(part).__name__
)
def test_watched_densities_have_the_filters_mass_and_mean(model):
    exact = model.exact(series(model), watch={4})
    x, density = exact.densities[4]
    assert np.trapezoid(density, x) == pytest.approx(1, abs=0.01)
    assert np.trapezoid(x * density, x) == pytest.approx(exact.means[4], abs=0.02)


@pytest.mark.parametrize("method", COIN.methods)
def test_impossible_data_has_likelihood_zero(method):
    model = smc.CategoricalHMM([0.5, 0.5], [[0.5, 0.5]] * 2, [[1, 0]] * 2)
    run = smc.particle_filter(model, [0, 1, 0], method=method)
    assert (run.log_evidence, run.died_at) == (-np.inf, 2)
    assert smc.exact_filter(model, [0, 1, 0]).log_evidence == -np.inf


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: smc.LocalLevel(1, 0, 0, 1), "noise_variance"),
        (lambda: smc.StochasticVolatility(0, 1, 1), "rho"),
        (lambda: smc.PoissonHMM([1, 0], [[1, 0], [0.5, 0.6]], [1, 2]), "Row 2 of transition"),
        (lambda: smc.particle_filter(COUNTS, [1, 2.5]), "observation 2 is 2.5"),
        (lambda: smc.particle_filter(COIN, [0, 2]), "symbols 0 to 1"),
        (lambda: smc.particle_filter(LEVEL, []), "one list"),
        (lambda: smc.particle_filter(LEVEL, ["a"]), "numbers"),
        (lambda: smc.particle_filter(LEVEL, [1, np.inf]), "Observation 2"),
        (lambda: smc.particle_filter(LEVEL, np.zeros(100_001)), "limit"),
        (lambda: smc.particle_filter(VOLATILITY, [1], method="optimal"), "bootstrap"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(smc.InputError, match=cause):
        call()
