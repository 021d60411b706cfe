import numpy as np
import pytest
from scipy.signal import lfilter

from smc_core import mcmc
from smc_core.engine.mcmc.diagnostics import autocorrelation, variances


def independent():
    return np.random.default_rng(0).standard_normal((4, 2000))


def test_frozen_chains_never_moved():
    frozen = np.full((4, 100), 0.3)
    assert mcmc.judge({"p": frozen}).state == "stuck"
    assert "never moved" in mcmc.judge({"p": frozen}).reason
    assert mcmc.summarise(frozen).ess == 0


def test_one_frozen_chain_or_one_long_stay_is_named():
    draws = independent()
    draws[2, 500:900] = 0.1
    assert "chain 3 stood still for 400" in str(mcmc.judge({"p": draws}))
    draws[1] = 0
    assert "chain 2 never moved" in str(mcmc.judge({"p": draws}))


def test_a_trend_that_the_chains_share_has_not_converged():
    trend = np.tile(np.arange(1.0, 9), (2, 1))
    assert mcmc.summarise(trend).r_hat > 1.1
    assert mcmc.judge({"p": trend}).state == "not yet"


def test_chains_in_separate_modes_are_stuck():
    assert "separate modes" in mcmc.judge({"p": independent() + np.c_[[0, 0, 9, 9]]}).reason


@pytest.mark.parametrize("scale", [1, 1e-30])
@pytest.mark.parametrize("n_chains", [1, 4])
def test_independent_draws_have_converged_in_any_units(scale, n_chains):
    assert mcmc.judge({"p": scale * independent()[:n_chains]}).state == "converged"


def test_the_figures_of_an_autoregression():
    draws = lfilter([1], [1, -0.8], np.random.default_rng(1).standard_normal((4, 20_000)))
    summary = mcmc.summarise(draws)
    assert summary.ess == pytest.approx(80_000 / 9, rel=0.15)
    assert summary.mcse == pytest.approx(5 / 80_000**0.5, rel=0.1)
    assert autocorrelation(draws)[:3] == pytest.approx([1, 0.8, 0.64], abs=0.02)
    assert variances(draws) == pytest.approx((1 / 0.36, 1 / 0.36), rel=0.05)
