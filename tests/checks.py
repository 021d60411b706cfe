"""Assertions that tests of every estimator share."""

import numpy as np


def assert_unbiased(log_estimates, log_truth, max_error=0.02):
    """The mean of Ẑ/Z is within four standard errors of 1, and noise alone cannot pass."""
    ratios = np.exp(np.asarray(log_estimates) - log_truth)
    error = ratios.std(ddof=1) / np.sqrt(len(ratios))
    assert error <= max_error, f"the standard error {error:.3g} is too large to show anything"
    assert abs(ratios.mean() - 1) <= 4 * error + 1e-9, f"Ẑ/Z = {ratios.mean():.4f} ± {error:.4f}"
