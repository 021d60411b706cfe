"""Assertions that tests of every estimator share."""

import numpy as np

from smc_core.engine.mcmc import summarise


def assert_unbiased(log_estimates, log_truth, max_error=0.02):
    """The mean of Ẑ/Z is within four standard errors of 1, and noise alone cannot pass."""
    ratios = np.exp(np.asarray(log_estimates) - log_truth)
    error = ratios.std(ddof=1) / np.sqrt(len(ratios))
    assert error <= max_error, f"the standard error {error:.3g} is too large to show anything"
    assert abs(ratios.mean() - 1) <= 4 * error + 1e-9, f"Ẑ/Z = {ratios.mean():.4f} ± {error:.4f}"


def switch_point(holds):
    """The chance that `holds(uniform)`, by bisection, when it holds below some point of (0, 1)."""
    low, high = 0.0, 1.0
    for _ in range(48):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low


def assert_posterior(posterior, name, mean, sd):
    """Converged, with the mean and variance within four of their own Monte Carlo errors."""
    assert posterior.reliable, posterior.verdict
    scores = (posterior.draws[name] - mean) / sd
    for moment, truth in ((summarise(scores), 0), (summarise(scores**2), 1)):
        assert abs(moment.mean - truth) <= 4 * moment.mcse, f"{moment} against {truth}"
