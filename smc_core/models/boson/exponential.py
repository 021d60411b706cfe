"""An exponential covariance on a line, for which everything is exact at any size.

C = height × exp(−λ |s − t|), with λ = 1 / scale, is the Green's function of a second-order
equation, and so is K. With μ² = λ² + 2 λ height and r = (μ − λ) / (μ + λ), for 0 ≤ s ≤ t ≤ L,

    K(s, t) = (1 + r e^(−2μs)) e^(−μ(t − s)) (1 + r e^(−2μ(L − t)))
              × (height λ / μ) / (1 − r² e^(−2μL))

That is positive. It is also a product over the gaps between s and t, so a permutation's term
depends only on its cycles and on how many of its arcs cross each gap. Sweeping from left to right
with k open paths, a new point starts another (1 way), is a fixed point or extends one (α + 2k), or
joins two ends (k (k − 1 + α)). So per_α takes O(n²) steps.
"""

import math
from collections.abc import Iterator

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.progress import checkpoint
from smc_core.errors import InputError
from smc_core.models.boson.process import BosonProcess


class ExponentialCovariance(BosonProcess):
    """C = height × exp(−|s − t| / scale), on a line. The mean rate is α × height."""

    def _check(self) -> None:
        if len(self.window) != 1:
            raise InputError("An exponential covariance keeps K ≥ 0 only on a line.")

    @property
    def _decay(self) -> float:
        return math.sqrt(1 + 2 * self.height * self.scale) / self.scale

    @property
    def _reflection(self) -> float:
        return 2 * self.height * self.scale / (self._decay * self.scale + 1) ** 2

    def _log_echo(self, distance: np.ndarray) -> np.ndarray:
        return np.log1p(self._reflection * np.exp(-2 * self._decay * distance))

    @property
    def _log_round_trip(self) -> float:
        return math.log1p(-(self._reflection**2) * math.exp(-2 * self._decay * self.sides[0]))

    @property
    def log_determinant(self) -> float:
        bulk = 2 * self.height * self.sides[0] / (self._decay * self.scale + 1)
        return float(bulk + self._log_round_trip - math.log1p(-(self._reflection**2)))

    def _log_kernel(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        low, high = self.window[0]
        level = math.log(self.height / (self._decay * self.scale)) - self._log_round_trip
        echoes = self._log_echo(left - low) + self._log_echo(high - right)
        return level + echoes - self._decay * (right - left)

    def kernel(self, points: np.ndarray, others: np.ndarray) -> np.ndarray:
        s, t = points[..., 0], others[..., 0]
        return np.exp(self._log_kernel(np.minimum(s, t), np.maximum(s, t)))

    def _fields(self, axes: list[np.ndarray], rng: np.random.Generator) -> Iterator[np.ndarray]:
        kept = math.exp(-(axes[0][1] - axes[0][0]) / self.scale)
        while True:
            shocks = rng.normal(0, math.sqrt(self.height), len(axes[0]))
            shocks[1:] *= math.sqrt(1 - kept**2)
            yield _autoregress(shocks, kept)

    def _clock(self, x: np.ndarray) -> np.ndarray:
        """K(s, t)² = K(s, s) K(t, t) exp(−|clock(s) − clock(t)|)"""
        low, high = self.window[0]
        return 2 * self._decay * (x - low) + self._log_echo(x - low) - self._log_echo(high - x)

    def log_permanent(self, points: np.ndarray) -> float:
        """log per_α(K[x])"""
        x = np.sort(points[:, 0])
        return float(_sweep(self._clock(x), self.alpha)[-1, 0] + self._log_kernel(x, x).sum())

    def exact_intensity(self, points: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Sweeps from both ends meet at each place, where k paths join k in k! (α)ₖ ways."""
        t = places[:, 0]
        clocks = self._clock(np.sort(points[:, 0]))
        from_left = _sweep(clocks, self.alpha)
        from_right = _sweep(-clocks[::-1], self.alpha)[::-1]
        paths = np.arange(from_left.shape[1])
        joins = np.log(np.maximum(paths, 1) * np.where(paths, paths - 1 + self.alpha, 1)).cumsum()
        logs, grown = self._log_kernel(t, t) - from_left[-1, 0], np.empty(len(paths))
        for k, now in enumerate(self._clock(t)):
            checkpoint("Finding the exact intensity", k / len(t))
            gap = int(clocks.searchsorted(now))
            before = now - clocks[gap - 1] if gap else 0.0
            after = clocks[gap] - now if gap < len(clocks) else 0.0
            _add_point(from_left[gap], before, self.alpha, grown, len(paths))
            logs[k] += np.logaddexp.reduce(grown + joins + from_right[gap] - paths * after)
        return np.exp(logs)


@kernel
def _autoregress(shocks: np.ndarray, kept: float) -> np.ndarray:
    for i in range(1, len(shocks)):
        shocks[i] += kept * shocks[i - 1]
    return shocks


@kernel
def _sweep(clocks: np.ndarray, alpha: float) -> np.ndarray:
    """[i, k]: the log of the sum over ways to leave k paths open after i points."""
    n = len(clocks)
    logs = np.full((n + 1, n // 2 + 3), -np.inf)
    logs[0, 0] = 0.0
    for i in range(n):
        gap = clocks[i] - clocks[i - 1] if i else 0.0
        _add_point(logs[i], gap, alpha, logs[i + 1], min(i + 2, n - i + 2, logs.shape[1]))
    return logs


@kernel
def _add_point(logs: np.ndarray, gap: float, alpha: float, grown: np.ndarray, count: int) -> None:
    for k in range(count):
        fewer = logs[k - 1] - (k - 1) * gap if k else -np.inf
        same = logs[k] - k * gap
        more = logs[k + 1] - (k + 1) * gap if k + 1 < len(logs) else -np.inf
        peak = max(fewer, same, more, -1e300)
        total = math.exp(fewer - peak) + (alpha + 2 * k) * math.exp(same - peak)
        grown[k] = peak + math.log(total + (k + 1) * (k + alpha) * math.exp(more - peak))
