"""The loop on a coin's posterior, whose likelihood is made noisy on purpose."""

import math

import numpy as np
import pytest
import xarray
from checks import assert_posterior
from scipy import stats

from smc_core import InputError, mcmc
from smc_core.engine import repeats
from smc_core.engine.mcmc.tuner import inefficiency
from smc_core.engine.progress import watching

TRUTH = stats.beta(2 + 14, 3 + 6)


def log_coin(values, n_particles=1, rng=None):
    return 14 * math.log(values["p"]) + 6 * math.log1p(-values["p"])


def noisy(variance):
    """Unbiased, with noise that grows with p."""

    def estimate(values, n_particles, rng):
        sd = math.sqrt(variance * (0.4 + values["p"]) / n_particles)
        return log_coin(values) + sd * rng.standard_normal() - sd**2 / 2

    return mcmc.Target(estimate, {"p": mcmc.Beta(2, 3)})


EXACT = mcmc.Target(log_coin, {"p": mcmc.Beta(2, 3)}, exact=True)


@pytest.mark.parametrize("proposal", ["mixed", "walk"])
@pytest.mark.parametrize("target", [EXACT, noisy(100)], ids=["exact", "noisy"])
def test_the_chain_has_the_exact_posterior(target, proposal):
    posterior = mcmc.sample_posterior(target, n_draws=4000, proposal=proposal)
    assert_posterior(posterior, "p", TRUTH.mean(), TRUTH.std())
    assert posterior.interval("p") == pytest.approx(TRUTH.interval(0.9), abs=0.015)


def test_an_estimate_of_zero_is_rejected_and_biases_nothing():
    def sometimes_zero(values, n_particles, rng):
        alive = rng.random() < values["p"]
        return log_coin(values) - math.log(values["p"]) if alive else -math.inf

    posterior = mcmc.sample_posterior(mcmc.Target(sometimes_zero, EXACT.priors), n_draws=3000)
    assert np.isfinite(posterior.log_likelihoods).all()
    assert_posterior(posterior, "p", TRUTH.mean(), TRUTH.std())


def test_re_estimating_is_too_wide_and_is_called_wrong():
    with pytest.warns(mcmc.ConvergenceWarning, match="Wrong"):
        wrong = mcmc.sample_posterior(noisy(4), n_particles=1, n_draws=3000, sampler="re-estimate")
    assert wrong.summary["p"].sd > 1.2 * TRUTH.std()
    assert mcmc.judge(wrong.draws).state == "converged"


def test_a_noisy_estimate_is_never_passed_off_as_a_posterior():
    with pytest.warns(mcmc.ConvergenceWarning, match="log Ẑ varies by"):
        posterior = mcmc.sample_posterior(noisy(40), n_particles=1)
    assert posterior.verdict.state in ("stuck", "too noisy")
    assert "more particles" in repr(posterior)


def test_runs_that_agree_but_fall_short_of_a_trusted_value_are_too_noisy():
    target = mcmc.Target(lambda values, *_: log_coin(values) - 10, EXACT.priors, witness=log_coin)
    with pytest.warns(mcmc.ConvergenceWarning, match="10.0 below a trusted value"):
        assert mcmc.sample_posterior(target, n_particles=5).verdict.state == "too noisy"


def test_the_tuner_brings_the_noise_to_about_one():
    chains = mcmc.Chains(noisy(600)).warm()
    assert 0.6 < math.sqrt(600 * (0.4 + TRUTH.mean()) / chains.n_particles) < 1.4
    assert chains.ladder[-1].n_particles == chains.n_particles


@pytest.mark.parametrize("noise", [0.5, 1])
def test_the_cost_of_noise_is_that_of_a_simulated_chain(noise):
    rng, count = np.random.default_rng(0), 200_000
    offers, bars = rng.normal(-(noise**2) / 2, noise, count), np.log(rng.random(count))
    held, places = 0, []
    for k in range(count):
        held = k if bars[k] < offers[k] - offers[held] else held
        places.append(held)
    ess = mcmc.summarise(rng.standard_normal(count)[places].reshape(4, -1)).ess
    assert inefficiency(noise) == pytest.approx(count / ess, rel=0.15)


def test_a_narrow_tilted_posterior_is_found_from_a_wide_prior():
    def ridge(values, *_):
        x, y = values["x"] - 30, values["y"] + 20
        return -0.5 * ((x / 0.1) ** 2 + ((y - x) / 0.01) ** 2)

    priors = {"x": mcmc.Normal(0, 100), "y": mcmc.Normal(0, 100)}
    posterior = mcmc.sample_posterior(mcmc.Target(ridge, priors, exact=True))
    assert_posterior(posterior, "x", 30, 0.1)


def test_the_seed_fixes_the_draws_through_pauses_and_thread_counts(monkeypatch):
    def run(seed, chunks):
        chains = mcmc.Chains(noisy(100), seed=seed, warm_up=60)
        for chunk in chunks:
            chains.advance(chunk)
        return chains.posterior()

    whole = run(7, [160]).draws["p"]
    assert whole.shape == (4, 100)
    assert (run(7, [1, 11, 12, 50, 26]).extend(60).draws["p"] == whole).all()
    assert (run(8, [160]).draws["p"] != whole).any()
    monkeypatch.setattr(repeats, "N_THREADS", 1)
    assert (run(7, [160]).draws["p"] == whole).all()


def test_nothing_is_tuned_after_warm_up():
    chains = mcmc.Chains(noisy(100)).warm()

    def tuning():
        proposals = [chain.proposal for chain in chains._chains]
        return chains.n_particles, [(own.root.tolist(), own.leap_share) for own in proposals]

    frozen = tuning()
    chains.advance(300)
    assert tuning() == frozen


def test_chains_can_be_cancelled():
    def stop(doing, fraction):
        raise KeyboardInterrupt

    chains = mcmc.Chains(EXACT)
    with watching(stop), pytest.raises(KeyboardInterrupt):
        chains.advance(1_000_000)


def test_the_export_has_the_layout_of_arviz(tmp_path):
    posterior = mcmc.sample_posterior(EXACT)
    posterior.to_datatree().to_netcdf(tmp_path / "chains.nc")
    with xarray.open_datatree(tmp_path / "chains.nc") as tree:
        assert tree["posterior"]["p"].dims == ("chain", "draw")
        assert (tree["posterior"]["p"].values == posterior.draws["p"]).all()
        assert tree["posterior"].attrs["verdict"].startswith("Converged")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n_draws": 0}, "draws"),
        ({"n_draws": 10**9}, "limit"),
        ({"n_chains": 2.5}, "chains"),
        ({"n_particles": -1}, "particles"),
        ({"warm_up": 3}, "Warm-up"),
        ({"sampler": "nuts"}, "sampler"),
        ({"sampler": "gibbs"}, "state-space"),
        ({"proposal": "hop"}, "proposal"),
        ({"step": math.nan}, "step"),
        ({"step": "long"}, "step"),
        ({"thin": 2}, "no option 'thin'"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        mcmc.sample_posterior(noisy(1), **options)


@pytest.mark.parametrize(("value", "cause"), [(math.nan, "nan at"), (-math.inf, "zero at all")])
def test_a_likelihood_that_cannot_be_used_is_named(value, cause):
    with pytest.raises(InputError, match=cause):
        mcmc.Chains(mcmc.Target(lambda *_: value, EXACT.priors))


def test_the_grid_and_rejection_sampling_are_exact():
    marginal = mcmc.grid_posterior(EXACT).marginals["p"]
    assert (marginal.mean, marginal.sd) == pytest.approx((TRUTH.mean(), TRUTH.std()), rel=1e-4)
    assert marginal.density == pytest.approx(TRUTH.pdf(marginal.values), abs=0.01)
    sample = mcmc.rejection_sample(EXACT, 5000)
    assert sample.tightest <= 1
    assert stats.kstest(sample.draws, TRUTH.cdf).pvalue > 1e-4


@pytest.mark.parametrize("names", ["x", "xy"])
def test_the_grid_is_right_beside_a_cliff(names):
    def ordered(values, *_):
        return 0.0 if values["x"] > values.get("y", 0) else -math.inf

    target = mcmc.Target(ordered, dict.fromkeys(names, mcmc.Normal()), exact=True)
    marginal = mcmc.grid_posterior(target).marginals["x"]
    mean = math.sqrt(2 / math.pi / len(names))  # of a half-normal, or of the larger of two normals
    assert (marginal.mean, marginal.sd) == pytest.approx((mean, math.sqrt(1 - mean**2)), abs=0.005)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: mcmc.Target(log_coin, EXACT.priors, work=0), "work"),
        (lambda: mcmc.tune_particles(noisy(1), {"q": 0.5}), "each of"),
        (lambda: mcmc.measure_noise(noisy(1), {"p": 0.5}, 10, repeats=1), "two repeats"),
        (lambda: mcmc.judge({}), "one quantity"),
        (lambda: mcmc.Chains(EXACT).posterior().interval("p"), "no draws yet"),
        (lambda: mcmc.grid_posterior(noisy(1)), "exact likelihood"),
        (lambda: mcmc.rejection_sample(noisy(1)), "exact likelihood"),
    ],
)
def test_other_misuse_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_the_grid_follows_data_that_contradict_the_prior():
    target = mcmc.Target(lambda v, *_: -50 * (v["x"] - 15) ** 2, {"x": mcmc.Normal()}, exact=True)
    assert mcmc.grid_posterior(target).marginals["x"].mean == pytest.approx(1500 / 101)


def test_an_envelope_that_is_too_low_is_caught_and_raised():
    def spiked(values, *_):
        return math.log(1 + 100 * math.exp(-(((values["x"] - 0.1) / 0.005) ** 2) / 2))

    sample = mcmc.rejection_sample(mcmc.Target(spiked, {"x": mcmc.Normal()}, exact=True), 4000)
    spike = 100 * 0.005 * math.exp(-(0.1**2) / 2)
    near = stats.norm.cdf(0.12) - stats.norm.cdf(0.08)
    assert sample.restarts > 0
    share = np.mean(np.abs(sample.draws - 0.1) < 0.02)
    assert share == pytest.approx((spike + near) / (1 + spike), abs=0.03)
