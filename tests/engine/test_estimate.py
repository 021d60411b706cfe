import math

import numpy as np
import pytest

from smc_core import Estimate


def test_exact_values_keep_their_digits_and_sign():
    assert Estimate.of_exact(math.factorial(21)).value == math.factorial(21)
    assert str(Estimate.of_exact(-1200)) == "-1,200 (exact)"
    assert Estimate.of_exact(0).log_value == -math.inf
    assert Estimate(1000 * math.log(10) + math.log(2)).digits() == "2e+1000"


@pytest.mark.parametrize("spread", [0.05, 0.3, 0.5])
def test_reliable_means_within_three_errors_95_times_in_100(spread):
    logs = np.random.default_rng(0).normal(-(spread**2) / 2, spread, (2000, 16))
    reliable = [estimate for estimate in map(Estimate.of_repeats, logs) if estimate.reliable]
    assert len(reliable) > 1800
    assert np.mean([abs(e.log_value) < 3 * e.std_error for e in reliable]) >= 0.95


@pytest.mark.parametrize("logs", [[0, -9] + [-20] * 14, [0, 0], [-np.inf] * 16])
def test_too_few_or_too_wild_runs_say_so(logs):
    assert "probably too low" in str(Estimate.of_repeats(logs))


def test_a_value_past_a_float_rounds_into_its_exponent():
    assert Estimate(360 * math.log(10) - 1e-9).digits() == "1e+360"
    assert Estimate(math.log(2.5) - 400 * math.log(10), sign=-1).digits() == "-2.5e-400"
