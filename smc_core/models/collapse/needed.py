"""How many particles bring the mean largest weight below ½.

Where a budget of draws allows, that count is measured. Beyond it, it is extrapolated by large
deviations. The best of B particles look like draws from prior × likelihood^α, at the α for which

    log B = KL(that law ‖ prior) + log(α σ √(2π)),

with σ the s.d. of a log-weight under that law. Their weights tend to the Poisson-Dirichlet law of
index α, whose largest has mean ½ at α = 0.6455.
"""

import math
from typing import NamedTuple

import numpy as np

from smc_core import limits
from smc_core.engine.repeats import Seed
from smc_core.models.collapse.shortcut import simulate
from smc_core.models.collapse.spectrum import Spectrum

HALF_INDEX = 0.6455
_FEWEST_REPEATS, _MOST_REPEATS = 400, 4000
_HEADROOM = 4  # how far past the predicted count the measurement looks


class Needed(NamedTuple):
    log10_count: float
    measured: bool

    def __str__(self) -> str:
        count = power_of_ten(self.log10_count)
        if self.log10_count < 6:
            count = f"{float(f'{10**self.log10_count:.2g}'):,.0f}"
        return f"about {count} ({'measured' if self.measured else 'extrapolated'})"


def power_of_ten(exponent: float) -> str:
    """The nearest whole power, such as 10¹⁹."""
    return "10" + str(round(exponent)).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


def particles_needed(
    dimension: int | Spectrum, *, budget: int = 50_000_000, seed: Seed = 0
) -> Needed:
    """The count for the prototype or for a spectrum. `budget` caps the draws spent measuring it."""
    spectrum = dimension if isinstance(dimension, Spectrum) else Spectrum.flat(dimension)
    predicted = predicted_log10_count(spectrum)
    particles = budget / len(spectrum.sizes)
    affordable = min(particles / _FEWEST_REPEATS, limits.MAX_PARTICLES)
    if predicted < math.log10(max(affordable, 1)):
        most = min(affordable, max(_HEADROOM * 10**predicted, 64))
        counts = np.unique(np.geomspace(1, most, 40).round().astype(int))
        repeats = min(int(particles / most), _MOST_REPEATS)
        means = simulate(spectrum, counts.tolist(), repeats, seed)[0].mean(axis=1)
        if means[-1] < 0.5:
            after = int((means < 0.5).argmax())
            pair = [after, after - 1]
            crossing = np.interp(0.5, means[pair], np.log10(counts[pair]))
            return Needed(max(float(crossing), math.log10(3)), True)
    return Needed(predicted, False)


def predicted_log10_count(spectrum: Spectrum) -> float:
    """The large-deviation count. Two particles never do, since one of them has at least half."""
    variances, sizes = spectrum
    shrink = 1 / (1 + HALF_INDEX * variances)
    pull = variances * (1 + variances) * shrink**2
    divergence = 0.5 * sizes @ (shrink - 1 - np.log(shrink) + HALF_INDEX**2 * pull)
    spread = math.sqrt(sizes @ (0.5 * (variances * shrink) ** 2 + pull * shrink))
    log_count = divergence + math.log(HALF_INDEX * spread * math.sqrt(2 * math.pi))
    return max(float(log_count) / math.log(10), math.log10(3))
