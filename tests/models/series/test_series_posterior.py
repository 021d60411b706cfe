from itertools import product
from pathlib import Path

import numpy as np
import pytest
from checks import assert_posterior
from scipy import stats

import smc_core as smc
from smc_core import mcmc
from smc_core.engine.conditional import conditional_path, path_density
from smc_core.engine.repeats import generator
from smc_core.models.series import series_target
from smc_core.models.series.normal_limit import normal_limits, two_state_hmm
from smc_core.models.series.parameters import with_values

NILE = smc.read_series(Path(__file__).parents[3] / "assets/data/nile.csv", "volume")
LEVEL = smc.LocalLevel(1469.1, 15099, 1000, 1e5)
HMM = smc.CategoricalHMM([0.7, 0.3], [[0.9, 0.1], [0.3, 0.7]], [[0.8, 0.2], [0.25, 0.75]])
SEEN = np.array([0.0, 1, 1])
PATHS = list(product((0, 1), repeat=3))


def smoothing_law():
    chances = [
        HMM.start[a]
        * HMM.transition[a, b]
        * HMM.transition[b, c]
        * HMM.emission[[a, b, c], SEEN.astype(int)].prod()
        for a, b, c in PATHS
    ]
    return np.array(chances) / sum(chances)


def as_path(states):
    return np.array(states, np.int32)[:, None]


@pytest.mark.parametrize("ancestor_sampling", [False, True])
def test_conditional_smc_with_one_particle_keeps_its_path(ancestor_sampling):
    for seed in range(20):
        path, renewed = conditional_path(
            HMM.given(SEEN, False), as_path([0, 1, 1]), 1, generator(seed), ancestor_sampling
        )
        assert path.ravel().tolist() == [0, 1, 1]
        assert not renewed.any()


@pytest.mark.parametrize("ancestor_sampling", [False, True])
def test_conditional_smc_leaves_the_smoothing_law_invariant(ancestor_sampling):
    rng, model, law = generator(0), HMM.given(SEEN, False), smoothing_law()
    counts = np.zeros(8)
    for start in rng.choice(8, 10_000, p=law):
        path = conditional_path(model, as_path(PATHS[start]), 3, rng, ancestor_sampling)[0]
        counts[path.ravel() @ [4, 2, 1]] += 1
    assert stats.chisquare(counts, law * counts.sum()).pvalue > 1e-4


def test_particle_independent_mh_draws_the_smoothing_law():
    posterior = smc.series_posterior(HMM, SEEN, free=[], n_particles=3, n_draws=2000)
    for step, truth in enumerate(smoothing_law() @ PATHS):
        state = mcmc.summarise(posterior.paths[:, :, step, 0])
        assert abs(state.mean - truth) < 4 * state.mcse < 0.04


def test_path_densities_follow_the_models_definitions():
    x, y = np.array([0.3, -0.2, 0.5]), np.array([1.0, np.nan, -2])
    seen = [0, 2]
    level = stats.norm.logpdf(x, [1, *x[:2]], [4, 2, 2]).sum()
    level += stats.norm.logpdf(y, x, 3)[seen].sum()
    assert path_density(smc.LocalLevel(4, 9, 1, 16).given(y, False), x) == pytest.approx(level)
    volatility = stats.norm.logpdf(x, -1 + 0.6 * np.r_[0, x[:2] + 1], [0.5, 0.4, 0.4]).sum()
    volatility += stats.norm.logpdf(y, 0, np.exp(x / 2))[seen].sum()
    model = smc.StochasticVolatility(-1, 0.6, 0.4).given(y, False)
    assert path_density(model, x) == pytest.approx(volatility)


@pytest.mark.parametrize("options", [{}, {"method": "exact"}, {"sampler": "gibbs"}], ids=str)
def test_the_nile_matches_a_grid(options):
    y = NILE[:40] if "sampler" in options else NILE
    priors = {
        "level_variance": mcmc.InverseGamma(6, 10_000),
        "noise_variance": mcmc.InverseGamma(3, 30_000),
    }
    grid = mcmc.grid_posterior(series_target(LEVEL, y, priors=priors, method="exact"))
    posterior = smc.series_posterior(LEVEL, y, priors=priors, **options)
    for name, marginal in grid.marginals.items():
        assert_posterior(posterior, name, marginal.mean, marginal.sd)


@pytest.mark.parametrize(
    ("model", "free", "method"),
    [
        (smc.StochasticVolatility(-1, 0.9, 0.3), "sigma", "bootstrap"),
        (smc.PoissonHMM([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], [2, 3]), "rate_1", "optimal"),
        (smc.ChangePoint(0.1, 0, 4, 1), "hazard", "bootstrap"),
    ],
)
def test_the_other_models_match_a_grid(model, free, method):
    y = model.simulate(30, 1)[1]
    grid = mcmc.grid_posterior(series_target(model, y, free=[free], method="exact")).marginals[free]
    posterior = smc.series_posterior(model, y, free=[free], method=method, n_chains=2)
    assert_posterior(posterior, free, grid.mean, grid.sd)


def test_gibbs_without_ancestor_sampling_is_reported_stuck_at_the_start():
    options = {"free": [], "sampler": "gibbs", "n_particles": 5, "n_draws": 200, "n_chains": 2}
    with pytest.warns(mcmc.ConvergenceWarning, match="Stuck: the hidden state at step 1 "):
        smc.series_posterior(LEVEL, NILE, ancestor_sampling=False, **options)
    chains = mcmc.Chains(series_target(LEVEL, NILE, free=[]), sampler="gibbs", n_particles=5)
    assert chains.warm().advance(100).posterior().renewal[0] > 0.2


def test_an_hmms_rows_keep_their_proportions_and_its_rates_their_order():
    model = smc.PoissonHMM([1, 0, 0], [[0.7, 0.1, 0.2], [0, 1, 0], [0.2, 0.2, 0.6]], [5, 1, 9])
    changed = with_values(model, {"stay_1": 0.4, "stay_2": 0.8, "rate_1": 8})
    expected = [[0.4, 0.2, 0.4], [0.1, 0.8, 0.1], [0.2, 0.2, 0.6]]
    assert changed.transition == pytest.approx(np.array(expected))
    assert changed.rates.tolist() == [8, 1, 9]
    assert with_values(model, {"rate_1": 10}) is None


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (LEVEL, {"free": ["rho"]}, "no parameter 'rho'"),
        (LEVEL, {"free": 2}, "list of names"),
        (LEVEL, {"priors": {"level_variance": mcmc.Normal()}}, "reaches from -inf"),
        (LEVEL, {"method": "dpf"}, "no method 'dpf'"),
        (smc.ChangePoint(0.1, 0, 1, 1), {"sampler": "gibbs"}, "Hidden paths"),
        (HMM, {"method": "exact"}, "observation 1 is 1120"),
    ],
)
def test_bad_problems_are_named(model, options, cause):
    with pytest.raises(smc.InputError, match=cause):
        smc.series_posterior(model, NILE, **options)


def test_the_posterior_closes_in_on_the_normal_curve():
    y = two_state_hmm(0.8, 0.9).simulate(5000, 3)[1]
    short, long = normal_limits(y, 0.9, [50, 5000], mcmc.Beta(2, 6))
    assert long.distance < 0.1 < short.distance
    step = long.deviation
    logs = [
        smc.exact_filter(two_state_hmm(long.estimate + shift, 0.9), y).log_evidence
        for shift in (-step, 0, step)
    ]
    assert np.subtract(logs, logs[1]) == pytest.approx([-0.5, 0, -0.5], abs=0.02)


@pytest.mark.parametrize("length", [0, 4])
def test_a_length_outside_the_series_is_refused(length):
    with pytest.raises(smc.InputError, match="length"):
        normal_limits(SEEN, 0.9, [length], mcmc.Beta(1, 1))
