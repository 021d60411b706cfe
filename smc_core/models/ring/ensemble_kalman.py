"""The ensemble Kalman filter, in its serial square-root form (Whitaker and Hamill).

There are no weights to collapse. Each observation shifts the members by a linear regression on
their own sample covariance, which is exact as N grows only if the forecast is Gaussian. With few
members distant sites correlate by chance, so the regression is tapered to nothing beyond a radius.
"""

import math

import numpy as np

from smc_core import limits
from smc_core.engine.compiling import kernel
from smc_core.engine.run import require_count
from smc_core.engine.weights import weighted_mean
from smc_core.errors import InputError
from smc_core.models.ring.dynamics import Ring
from smc_core.models.ring.fields import FieldFilter
from smc_core.models.series.state_space import log_normal_density


class EnsembleKalman(FieldFilter):
    """`radius` is in sites, and None turns the taper off."""

    threshold = 0.0

    def __init__(self, ring: Ring, y: np.ndarray, radius: int | None = 5) -> None:
        super().__init__(ring, y)
        offsets = np.arange(ring.n_sites) - ring.n_sites // 2
        taper = np.ones(len(offsets))
        if radius is not None:
            reach = require_count(radius, "sites in the radius", limits.MAX_RING_SITES)
            offsets = offsets[abs(offsets) <= reach]
            taper = np.cos(0.5 * np.pi * offsets / (reach + 1)) ** 2
        # The observed site comes last, since every other is regressed on its old values.
        order = np.argsort(offsets == 0, kind="stable")
        self._offsets, self._taper = offsets[order] % ring.n_sites, taper[order]
        self.cost = 1.5 + len(offsets) / 16

    def move(
        self, step: int, fields: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        if len(fields) < 2:
            raise InputError("The ensemble Kalman filter needs at least 2 members.")
        self.propose(fields, False, np.array([0, self.ring.n_sites]), rng)
        sites, noise_variance = fields.T.copy(), float(self.ring.noise_sd**2)
        log_density = _assimilate(sites, self.y[step], noise_variance, self._offsets, self._taper)
        fields[:] = sites.T
        return np.full(len(fields), log_density)


@kernel(fast=True)
def _assimilate(
    sites: np.ndarray, y: np.ndarray, noise_variance: float, offsets: np.ndarray, taper: np.ndarray
) -> float:
    """Update (sites, members) in place. Returns the Gaussian log density of the observation."""
    d, n = sites.shape
    anomalies, log_density = np.empty(n), 0.0
    for seen in range(d):
        observed, mean = sites[seen], 0.0
        for k in range(n):
            mean += observed[k] / n
        for k in range(n):
            anomalies[k] = observed[k] - mean
        total = weighted_mean(anomalies, anomalies) / (n - 1) + noise_variance
        surprise, damping = y[seen] - mean, 1 / (1 + math.sqrt(noise_variance / total))
        log_density += log_normal_density(surprise, total)
        for j in range(len(offsets)):
            values = sites[(seen + offsets[j]) % d]
            gain = taper[j] * weighted_mean(values, anomalies) / ((n - 1) * total)
            for k in range(n):
                values[k] += gain * (surprise - damping * anomalies[k])
    return log_density
