import numpy as np
import pytest
from scipy import stats

import smc_core as smc
from smc_core.models.collapse import (
    Spectrum,
    diagnose,
    ensemble_max_weights,
    power_law,
    surface_samples,
)
from smc_core.models.collapse.needed import predicted_log10_count


@pytest.mark.parametrize("law", ["standard_normal", "standard_exponential"])
def test_tau_squared_is_unbiased_and_its_error_honest(law):
    rng, variances = np.random.default_rng(0), power_law(200, 0.3, 2)
    draws = getattr(rng, law)((300, 20, 200)) * np.sqrt(variances)
    found = [diagnose(3 * members + 100, 3.0) for members in draws]
    estimates = np.array([one.tau_squared for one in found])
    truth = variances @ (1 + 1.5 * variances)
    assert stats.sem(estimates) < 0.01 * truth
    assert abs(estimates.mean() - truth) < 4 * stats.sem(estimates)
    assert 0.5 < np.mean([one.std_error for one in found]) / estimates.std() < 2
    assert np.mean([one.naive_tau_squared for one in found]) > 3 * truth


@pytest.mark.parametrize(
    "variances",
    [
        np.ones(500),
        np.r_[np.full(5, 100.0), np.zeros(300)],
        np.r_[np.full(3, 100.0), np.full(500, 0.02)],
        power_law(500, 1, 10),
        np.array([1000.0]),
    ],
)
def test_the_fitted_spectrum_needs_what_the_true_one_does(variances):
    members = np.random.default_rng(0).standard_normal((100, len(variances))) * np.sqrt(variances)
    truth = predicted_log10_count(Spectrum.of(variances))
    assert predicted_log10_count(diagnose(members).spectrum) == pytest.approx(truth, rel=0.1)


def test_each_variable_may_have_its_own_noise():
    members, noise = np.random.default_rng(0).standard_normal((30, 4)), np.arange(1.0, 5)
    assert diagnose(members * noise, noise)[0] == pytest.approx(diagnose(members)[0])


def test_gaussian_members_collapse_as_the_prototype_does():
    rng = np.random.default_rng(0)
    ours = [ensemble_max_weights(rng.normal(size=(41, 12)), repeats=1, seed=k) for k in range(1000)]
    theirs = smc.weight_collapse(12, 40, repeats=10_000).max_weight
    assert stats.ks_2samp(np.ravel(ours), theirs).pvalue > 1e-4


@pytest.mark.parametrize("k", [3, 12, 30])
@pytest.mark.parametrize("d", [200, 1000])
def test_collapse_follows_the_surface_and_not_the_space(k, d):
    largest = ensemble_max_weights(surface_samples(501, k, d), repeats=500).mean()
    low, high = (smc.weight_collapse(round(k * f), 500).max_weight.mean() for f in (0.6, 1.4))
    assert low < largest < high < smc.weight_collapse(d, 500).max_weight.mean()


def test_the_surface_is_curved():
    assert np.linalg.matrix_rank(surface_samples(200, 2, 100)) > 20


@pytest.mark.parametrize(
    ("members", "noise", "cause"),
    [
        (np.eye(4), 1, "at least 5 members"),
        (np.arange(9.0), 1, "one a row"),
        (np.ones((6, 3)), 1, "no spread"),
        (np.diag([1, 1, np.nan, 1, 1]), 1, "Variable 3 of member 3"),
        (np.eye(6), 0, "above zero"),
        (np.eye(6), [1, 2], "one for each variable"),
        (np.eye(6), 1e-9, "check units"),
        (np.broadcast_to(0.0, (10**4, 10**4)), 1, "limit of 5,000,000"),
    ],
)
def test_bad_ensembles_name_their_fault(members, noise, cause):
    with pytest.raises(smc.InputError, match=cause):
        diagnose(members, noise)
