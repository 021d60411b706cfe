"""A curved surface of k dimensions inside d, to sample states from.

A point z ~ N(0, I) of k dimensions is sent to d random waves, xⱼ = ℓ √(2/d) cos(ωⱼ·z/ℓ + φⱼ),
with standard normal ωⱼ and ℓ = √k / curvature. Short distances are kept, so the surface has the
size of the prototype in k dimensions whatever d is, yet it bends into every one of the d.
"""

import math

import numpy as np

from smc_core import limits
from smc_core.engine.repeats import Seed, generator
from smc_core.engine.run import require_count
from smc_core.errors import InputError
from smc_core.models.series.state_space import require_positive


def surface_samples(
    n_members: int,
    surface_dimension: int,
    dimension: int,
    *,
    curvature: float = 0.5,
    seed: Seed = 0,
) -> np.ndarray:
    """(n_members, dimension). The surface turns by about `curvature` radians across the prior."""
    most = limits.MAX_ENSEMBLE_VALUES
    n, k = require_count(n_members, "members", most), surface_dimension
    d, k = require_count(dimension, "variables", most), require_count(k, "dimensions", most)
    if k > d:
        raise InputError(f"A surface of {k} dimensions does not fit inside {d}.")
    limits.require_at_most(max(n, k) * d, most, "values in an ensemble")
    require_positive(curvature=curvature)
    rng, radius = generator(seed), math.sqrt(k) / curvature
    waves, phases = rng.standard_normal((k, d)) / radius, rng.uniform(0, 2 * math.pi, d)
    return radius * math.sqrt(2 / d) * np.cos(rng.standard_normal((n, k)) @ waves + phases)
