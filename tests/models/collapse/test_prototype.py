import math

import numpy as np
import pytest
from scipy import integrate, special, stats

import smc_core as smc
from smc_core.engine import repeats
from smc_core.models.collapse import Spectrum, asymptotes, particles_needed, power_law, reveal
from smc_core.models.collapse.needed import HALF_INDEX, predicted_log10_count
from smc_core.models.collapse.shortcut import fill_chi_square

LEVEL = 1e-4  # for each test of a distribution


def explicit(variances, n_particles, n_repeats):
    """Every coordinate of every particle: the largest weight, ESS, gap and squared error."""
    rng, deviations = np.random.default_rng(1), np.sqrt(variances)
    truth = deviations * rng.standard_normal((n_repeats, 1, len(variances)))
    y = truth + rng.standard_normal(truth.shape)
    particles = deviations * rng.standard_normal((n_repeats, n_particles, len(variances)))
    log_weights = -0.5 * ((particles - y) ** 2).sum(axis=2)
    weights, top = special.softmax(log_weights, axis=1), np.sort(log_weights, axis=1)
    errors = (((weights[:, :, None] * particles).sum(axis=1) - truth[:, 0]) ** 2).sum(axis=1)
    ess = 1 / (weights**2).sum(axis=1)
    return weights.max(axis=1), ess, top[:, -1] - top[:, -2], errors / np.sum(variances)


def assert_same_mean(first, second):
    error = math.hypot(stats.sem(first), stats.sem(second))
    assert error < 0.03 * np.mean(second)
    assert abs(np.mean(first) - np.mean(second)) < 4 * error


@pytest.mark.parametrize(
    "variances",
    [np.ones(1), np.ones(2), np.ones(3), np.ones(30), power_law(30, 1, 8), np.full(4, 50.0)],
)
def test_the_shortcut_agrees_with_explicit_particles(variances):
    max_weight, ess, gap, error = explicit(variances, 50, 3000)
    quick = smc.weight_collapse(Spectrum.of(variances), 50, repeats=20_000)
    for ours, theirs in [(quick.max_weight, max_weight), (quick.ess, ess), (quick.gap, gap)]:
        assert stats.ks_2samp(ours, theirs).pvalue > LEVEL
    assert_same_mean(quick.error, error)


def test_running_sums_carry_across_blocks_and_counts():
    max_weight, _, gap, error = explicit(np.ones(8), 2100, 600)
    quick = smc.weight_collapse(8, [3, 700, 2100], repeats=3000)
    assert quick.max_weight.shape == (3, 3000)
    assert stats.ks_2samp(quick.max_weight[-1], max_weight).pvalue > LEVEL
    assert stats.ks_2samp(quick.gap[-1], gap).pvalue > LEVEL
    assert_same_mean(quick.error[-1], error)


@pytest.mark.parametrize(
    ("dimension", "mean", "above_half"),
    [(10, 0.1975, 0.057), (30, 0.6012, 0.609), (100, 0.8213, 0.906), (1000, 0.9516, 0.993)],
)
def test_reference_values(dimension, mean, above_half):
    largest = smc.weight_collapse(dimension, 1000, repeats=10_000).max_weight
    # The references are simulations too, and are taken to be as precise as this one.
    for ours, theirs in [(largest, mean), (largest > 0.5, above_half)]:
        assert abs(ours.mean() - theirs) < 4 * math.sqrt(2) * stats.sem(ours)


@pytest.mark.parametrize("degrees", [0.3, 1, 2, 7.5, 1e6, 1e12])
def test_chi_square_draws(degrees):
    draws = np.empty(100_001)
    fill_chi_square(repeats.generator(0), float(degrees), draws)
    assert stats.kstest(draws, stats.chi2(degrees).cdf).pvalue > LEVEL


def test_revealing_coordinates_has_the_prototypes_law():
    runs = [reveal([1, 2, 5, 40], 50, seed=2 * k, data_seed=2 * k + 1) for k in range(1500)]
    largest = np.array([run.weights.max(axis=1) for run in runs])
    for column, dimension in enumerate([1, 2, 5, 40]):
        quick = smc.weight_collapse(dimension, 50, repeats=10_000).max_weight
        assert stats.ks_2samp(largest[:, column], quick).pvalue > LEVEL
    distances = ((runs[0].points - runs[0].y) ** 2).sum(axis=1)
    assert runs[0].weights[1].argmax() == distances.argmin()


def test_one_particle_is_a_draw_from_the_prior():
    alone = smc.weight_collapse(10**6, 1)
    assert (alone.max_weight == 1).all()
    assert np.isinf(alone.gap).all()
    assert alone.error.mean() == pytest.approx(2, abs=1e-3)


def test_the_seed_fixes_the_numbers_on_any_number_of_threads(monkeypatch):
    first, other = (smc.weight_collapse(30, 1000, seed=seed).max_weight for seed in (7, 8))
    monkeypatch.setattr(repeats, "N_THREADS", 1)
    assert np.array_equal(first, smc.weight_collapse(30, 1000, seed=7).max_weight)
    assert len(set(first) | set(other)) == 2000


def test_formulas():
    assert 1 - asymptotes(math.log(1000) / 1000)[0] == pytest.approx(0.0743, abs=1e-4)
    values = power_law(5000, 0.7, 30)
    assert Spectrum.of(values).tau_squared == pytest.approx(values @ (1 + 1.5 * values))
    assert Spectrum.flat(40).effective_dimension == 40

    def density(t, a=HALF_INDEX):  # integrates to the mean of a Poisson-Dirichlet's largest weight
        return 1 / (1 + math.exp(t) * t**a * special.gammainc(1 - a, t) * special.gamma(1 - a))

    assert integrate.quad(density, 0, 60)[0] == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize("spectrum", [Spectrum.flat(20), Spectrum.of([100.0] * 3)])
def test_the_count_needed_halves_the_largest_weight(spectrum):
    needed = particles_needed(spectrum)
    largest = smc.weight_collapse(spectrum, round(10**needed.log10_count), repeats=4000, seed=5)
    assert needed.measured
    assert largest.max_weight.mean() == pytest.approx(0.5, abs=0.025)
    assert predicted_log10_count(spectrum) == pytest.approx(needed.log10_count, abs=math.log10(3))


def test_counts_past_the_budget_are_labelled_extrapolated():
    assert str(particles_needed(1000)) == "about 10⁹¹ (extrapolated)"
    assert not particles_needed(20, budget=0).measured


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((0, 10), {}, "dimensions"),
        ((2.5, 10), {}, "whole number"),
        ((10**13, 10), {}, "limit of 1,000,000,000,000"),
        ((10, 10**9), {}, "limit of 10,000,000"),
        ((10, 10**7), {"repeats": 10**5}, "draws over all repeats"),
        ((10, [5, 5]), {}, "increasing"),
        ((10, []), {}, "one or more"),
        ((10, 10), {"repeats": 0}, "repeats"),
        ((10, 10), {"seed": -1}, "seed"),
    ],
)
def test_bad_input_names_its_cause(arguments, options, cause):
    with pytest.raises(smc.InputError, match=cause):
        smc.weight_collapse(*arguments, **options)


@pytest.mark.parametrize("values", [[], [0.0], [1, -1], [np.nan], [[1, 2]], ["a"]])
def test_bad_spectra_are_refused(values):
    with pytest.raises(smc.InputError):
        Spectrum.of(values)
