import math

import numpy as np
import pytest
from checks import assert_unbiased

import smc_core as smc
from smc_core.engine import run as run_module
from smc_core.engine.resampling import SCHEMES
from smc_core.models.permanent import SAMPLERS, cycle_chances, entry_chances, generators, prepare

# Uneven entries, with zeros that leave dead ends and forced columns.
MATRIX = np.random.default_rng(0).uniform(0.3, 2, (10, 10)) * generators.random(10, 0.6, seed=1)


def log_estimates(sampler, n_particles, repeats, **options):
    runs = (sampler.start(n_particles, seed, **options).advance() for seed in range(repeats))
    return [sampler.log_estimate(run) for run in runs]


@pytest.mark.parametrize("alpha", [0.2, 1, 5])
@pytest.mark.parametrize(
    ("method", "cycles", "options"),
    [("guided", None, {})]
    + [(method, cycles, {}) for method in ("is", "smc", "dpf") for cycles in (False, True)]
    + [("dpf", cycles, {"merge": False}) for cycles in (False, True)],
)
def test_every_estimator_is_unbiased(alpha, method, cycles, options):
    sampler = prepare(MATRIX, alpha, method, cycles=cycles)
    logs = log_estimates(sampler, 60 if method == "dpf" else 200, 800, **options)
    assert np.std(np.exp(logs)) > 0
    assert_unbiased(logs, smc.permanent(MATRIX, alpha).log_value)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("threshold", [0, 0.5, 1])
def test_each_scheme_and_threshold_is_unbiased(scheme, threshold):
    logs = log_estimates(prepare(MATRIX), 8, 600, scheme=scheme, threshold=threshold)
    assert_unbiased(logs, smc.permanent(MATRIX).log_value)


@pytest.mark.parametrize("alpha", [1, 0.5])
@pytest.mark.parametrize("merge", [False, True])
def test_the_dpf_is_exact_when_everything_fits(alpha, merge):
    found = smc.permanent(MATRIX[:7, :7], alpha, method="dpf", n_particles=5040, merge=merge)
    assert found.exact
    assert found.value == pytest.approx(smc.permanent(MATRIX[:7, :7], alpha).value)


def test_merging_needs_only_one_particle_for_each_set():
    assert smc.permanent(np.ones((8, 8)), method="dpf", n_particles=70).exact
    assert not smc.permanent(np.ones((8, 8)), method="dpf", n_particles=70, merge=False).exact


def log_tilings(side):
    """Kasteleyn's product."""
    squares = 4 * np.cos(np.pi * np.arange(1, side // 2 + 1) / (side + 1)) ** 2
    return np.log(squares[:, None] + squares).sum()


@pytest.mark.parametrize(
    ("matrix", "alpha", "log_truth", "its_error", "most_error"),
    [
        (generators.k100(), 1, 261.7215, 0.0018, 0.01),
        (generators.k100(), 0.5, 256.5759, 0.0013, 0.005),
        (generators.tridiagonal_part(generators.k100()), 0.5, math.log(1.91086904e-16), 0, 0.005),
        (generators.board(16, 16), 1, log_tilings(16), 0, 0.01),
        (generators.board(30, 30), 1, log_tilings(30), 0, 0.05),
        (generators.staircase(100), 1, 99 * math.log(2), 0, 0.01),
        (np.ones((40, 40)), 1, math.lgamma(41), 0, 0.01),
    ],
)
def test_the_default_estimate_is_reliable(matrix, alpha, log_truth, its_error, most_error):
    found = smc.permanent(matrix, alpha, method="guided")
    assert found.reliable
    assert found.std_error <= most_error
    assert abs(found.log_value - log_truth) <= 4 * math.hypot(found.std_error, its_error)


def test_the_standard_error_matches_the_spread_over_seeds():
    sampler = prepare(generators.board(8, 8))
    found = [sampler.estimate(100, seed) for seed in range(60)]
    spread = np.std([estimate.log_value for estimate in found])
    assert 0.7 < np.mean([estimate.std_error for estimate in found]) / spread < 1.4


@pytest.mark.parametrize("threshold", [0.9, 1])
def test_spread_draws_do_not_beat_with_systematic_resampling(threshold):
    sampler = prepare(generators.tridiagonal_part(generators.k100()), 0.5)
    few, many = (np.var(log_estimates(sampler, n, 30, threshold=threshold)) for n in (100, 3000))
    assert many < few / 10


def test_the_guide_foresees_short_cycles_when_alpha_is_large():
    matrix = generators.gaussian_kernel(np.random.default_rng(0).uniform(0, 40, 100))
    guided, plain = (log_estimates(prepare(matrix, 10, way), 100, 30) for way in ("guided", "smc"))
    assert np.var(guided) < np.var(plain) / 3


def test_plain_sampling_owns_up_when_it_fails():
    assert not smc.permanent(generators.board(16, 16), method="is", n_particles=200).reliable


@pytest.mark.parametrize("method", ["is", "smc"])
def test_textbook_runs_that_agree_on_a_wrong_value_are_doubted(method):
    # The first row all but never takes the second column, which holds nearly the whole permanent.
    found = smc.permanent([[1, 1e-10], [1, 1e-30]], method=method)
    assert found.value == pytest.approx(1e-30, abs=1e-35)
    assert "guided run" in found.doubt
    assert smc.permanent(MATRIX, method=method, n_particles=500).reliable


@pytest.mark.parametrize(
    ("matrix", "alpha"),
    [
        (np.eye(12) + 1e-3, 1),
        (generators.gaussian_kernel(2.5 * np.arange(12)), 1),
        (generators.gaussian_kernel(np.arange(12) / 2), 1e4),
        (generators.derangements(12), 0.01),
        (generators.gaussian_kernel(np.arange(12) / 2), 0.01),
    ],
)
def test_errors_cover_the_truth_when_some_choices_are_rare(matrix, alpha):
    sampler, truth = prepare(matrix, alpha), smc.permanent(matrix, alpha).log_value
    found = [sampler.estimate(100, seed) for seed in range(40)]
    assert all(estimate.reliable and estimate.std_error < 0.1 for estimate in found)
    assert np.mean([abs(f.log_value - truth) <= 3 * f.std_error for f in found]) >= 0.95


@pytest.mark.parametrize("alpha", [1e-30, 1e-4, 1e30, 1e300])
def test_an_alpha_too_extreme_for_the_guide_is_doubted(alpha):
    assert not smc.permanent(generators.derangements(12), alpha, method="guided").reliable


def test_the_pilot_shares_no_seed_with_the_runs_that_follow(monkeypatch):
    streams, original = [], run_module.generator

    def recording(seed):
        streams.append(tuple(seed.generate_state(2)))
        return original(seed)

    monkeypatch.setattr(run_module, "generator", recording)
    sampler = prepare(MATRIX)
    pilots = set(streams)
    streams.clear()
    smc.repeat(sampler.task(n_particles=2), 16)
    sampler.estimate(2)
    assert pilots and streams and pilots.isdisjoint(streams)


@pytest.mark.parametrize("alpha", [1, 0.5])
def test_entries_of_any_size(alpha):
    scales = 10.0 ** np.random.default_rng(2).uniform(-140, 140, (2, 10))
    found = smc.permanent(MATRIX * np.outer(*scales), alpha, method="guided")
    truth = smc.permanent(MATRIX, alpha).log_value + np.log(scales).sum()
    assert found.std_error < 0.01
    assert abs(found.log_value - truth) < 4 * found.std_error


def test_a_seed_fixes_the_numbers_however_a_run_is_chunked():
    first, other, again = (smc.permanent(MATRIX, method="guided", seed=s) for s in (7, 8, 7))
    assert first == again != other
    sampler = prepare(MATRIX, 0.5)
    whole, chunked = sampler.start(50, 3).advance(), sampler.start(50, 3).advance(3).advance()
    assert sampler.log_estimate(whole) == sampler.log_estimate(chunked)


@pytest.mark.parametrize("method", SAMPLERS)
def test_weighted_columns_give_each_entrys_chance(method):
    sampler = prepare(MATRIX, method=method)
    run = sampler.start(40_000, merge=False).advance(3)
    chosen = sampler.columns(run)[run.weights.argmax()] >= 0
    assert set(np.flatnonzero(chosen)) == set(sampler.row_order[:3])
    columns = sampler.columns(run.advance())
    assert (np.sort(columns[run.weights > 0]) == np.arange(10)).all()
    assert sampler.chances(run) == pytest.approx(entry_chances(MATRIX), abs=0.03)
    assert run.log_evidences[-1] + sampler.log_offset == pytest.approx(sampler.log_estimate(run))


@pytest.mark.parametrize("method", ["guided", "smc"])
def test_weighted_cycle_counts_follow_the_polynomial(method):
    sampler = prepare(MATRIX, 3, method)
    run = sampler.start(40_000).advance()
    truth = cycle_chances(smc.alpha_polynomial(MATRIX), 3)
    assert np.bincount(sampler.cycle_counts(run), run.weights, 11) == pytest.approx(truth, abs=0.02)


@pytest.mark.parametrize("method", SAMPLERS)
def test_every_particle_dies_when_there_is_no_matching(method):
    sampler = prepare([[1, 0, 0], [1, 0, 0], [1, 1, 1]], method=method)
    assert sampler.impossible
    assert sampler.start(10).advance().died_at == 2


@pytest.mark.parametrize("method", SAMPLERS)
def test_negative_terms_are_refused(method):
    with pytest.raises(smc.InputError, match="row 1, column 2 is negative"):
        smc.permanent([[1, -1], [1, 1]], method=method)
    with pytest.raises(smc.InputError, match="α > 0"):
        smc.permanent(MATRIX, -1, method=method)


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: smc.permanent(MATRIX, n_particles=0), "particles"),
        (lambda: smc.permanent(MATRIX, method="guided", repeats=0), "repeats"),
        (lambda: smc.permanent(MATRIX, method="ryser"), "Unknown method"),
        (lambda: prepare(MATRIX, row_order=np.zeros(10, int)), "row order"),
        (lambda: generators.gaussian_kernel([0, np.nan]), "finite numbers"),
        (lambda: generators.gaussian_kernel([[0, 1], [2]]), "a row for each point"),
    ],
)
def test_bad_options_are_named(attempt, cause):
    with pytest.raises(smc.InputError, match=cause):
        attempt()
