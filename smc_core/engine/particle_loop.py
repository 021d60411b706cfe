"""The one particle loop: resample if the ESS is low, move, reweight.

The product over steps of Σ W g is an unbiased estimate of the evidence Z, with W the weights
carried into the step and g its increments. Its logarithm is low by about half its variance.
"""

import math
from typing import Any

import numpy as np

from smc_core.engine.cloud import (
    Cloud,
    Trace,
    add_into,
    copy_into,
    inherit,
    record_ancestors,
    record_step,
)
from smc_core.engine.model import amend_ancestors, finished, move, summarise
from smc_core.engine.resampling import resample


def particle_loop(
    model: Any,
    cloud: Cloud,
    trace: Trace,
    first: int,
    last: int,
    scheme: int,
    threshold: float,
    rng: np.random.Generator,
) -> tuple[int, bool]:
    """Run steps first ≤ step < last. Returns the next step, and whether the run ended early."""
    particles, spare, log_weights, weights, ancestors = cloud
    count = len(weights)
    step, ended, swapped = first, False, False
    while step < last and not ended:
        if step > 0 and (threshold >= 1.0 or trace.ess[step - 1] < threshold * count):
            resample(scheme, weights, ancestors, rng)
            amend_ancestors(model, step, particles, log_weights, ancestors, rng)
            inherit(particles, ancestors, spare)
            particles, spare, swapped = spare, particles, not swapped
            weights.fill(1.0 / count)
            log_weights.fill(-math.log(count))
            record_ancestors(trace, step, ancestors)
            trace.resampled[step] = True
        log_increments = move(model, step, particles, weights, rng)
        if len(log_increments) != count:
            raise ValueError("`move` must return one log increment for each particle.")
        add_into(np.asarray(log_increments), log_weights)
        alive = record_step(trace, step, particles, cloud)
        if alive:
            summarise(model, step, particles, weights, trace.summaries[step])
        ended = not alive or finished(model, step)
        step += 1
    if swapped:
        copy_into(particles, spare)
    return step, ended
