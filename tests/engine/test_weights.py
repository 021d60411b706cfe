import numpy as np
import pytest
from scipy import stats

from smc_core.engine.vector_math import fill_normal, fill_uniform, largest, vector_exp, vector_log
from smc_core.engine.weights import normalise


def normalised(*log_weights):
    weights = np.empty(len(log_weights))
    return (*normalise(np.array(log_weights, float), weights), weights)


def test_a_zero_weight_is_no_error():
    log_sum, ess, top, weights = normalised(0, -np.inf)
    assert log_sum - np.log(2) == pytest.approx(-0.693147, abs=1e-6)
    assert (ess, top, list(weights)) == (1, 1, [1, 0])


def test_tiny_weights_do_not_underflow():
    log_sum, ess, _, _ = normalised(-1000, -1001)
    assert log_sum - np.log(2) == pytest.approx(-1000.379885, abs=1e-6)
    assert ess == pytest.approx(1.648054, abs=1e-6)


@pytest.mark.parametrize("others", [0.0, -np.inf])
@pytest.mark.parametrize("bad", [np.nan, -np.nan, np.inf])
def test_nan_and_infinity_are_noticed_in_any_vector_lane(bad, others):
    for place in range(70):
        assert np.isnan(normalised(*np.where(np.arange(70) == place, bad, others))[0])


def test_exp_and_log_match_the_c_library():
    xs = np.random.default_rng(0).uniform(-700, 700, 3000)
    assert np.allclose([vector_exp(x) for x in xs], np.exp(xs), rtol=1e-15, atol=0)
    positives = np.r_[np.exp(xs), 1 + xs / 1000]
    assert np.allclose([vector_log(x) for x in positives], np.log(positives), rtol=1e-15, atol=0)
    assert [vector_exp(x) for x in (-np.inf, -800.0, 0.0, 800.0)] == [0, 0, 1, np.inf]
    assert largest(xs) == xs.max() and largest(-np.abs(xs)) == -np.abs(xs).min()


@pytest.mark.parametrize("fill, law", [(fill_normal, stats.norm), (fill_uniform, stats.uniform)])
def test_bulk_noise_has_its_law_and_no_dependence(fill, law):
    rng, draws = np.random.default_rng(0), np.empty((200_000, 5))
    fill(rng, draws.ravel()[:500_000])
    for row in draws[100_000:]:
        fill(rng, row)
    assert stats.kstest(draws.ravel(), law.cdf).pvalue > 1e-4
    tail = np.mean(law.sf(draws) < 1e-3)
    assert tail == pytest.approx(1e-3, abs=4 * np.sqrt(1e-3 / draws.size))
    centred = draws - law.mean()
    correlations = np.corrcoef(np.c_[centred, centred**2].T) - np.eye(10)
    assert np.abs(correlations).max() < 0.02
