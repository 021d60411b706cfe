"""The arrays that both loops work on, and the bookkeeping that they share."""

from typing import NamedTuple

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.weights import normalise


class Cloud(NamedTuple):
    """N weighted particles. The DPF gives weight zero to the rows that it does not use."""

    particles: np.ndarray  # (N, ...)
    spare: np.ndarray  # like `particles`; children are written here, and the two swap roles
    log_weights: np.ndarray  # (N,), normalised
    weights: np.ndarray  # (N,), normalised
    ancestors: np.ndarray  # (N,), as last drawn


class Trace(NamedTuple):
    """One row for each of T steps. The last three have no rows unless they were asked for."""

    log_increments: np.ndarray  # (T,), of the evidence
    ess: np.ndarray  # (T,)
    max_weights: np.ndarray  # (T,)
    resampled: np.ndarray  # (T,), whether the step resampled or thinned
    summaries: np.ndarray  # (T, model.n_summaries)
    ancestors: np.ndarray  # (T, N), each particle's parent in the step before
    particles: np.ndarray  # (T, N, ...)
    origins: np.ndarray  # (N,), each particle's ancestor when the current chunk began


@kernel
def inherit(parents: np.ndarray, ancestors: np.ndarray, children: np.ndarray) -> None:
    """children[k] = parents[ancestors[k]]"""
    source, target = parents.reshape(-1), children.reshape(-1)
    width = len(source) // len(parents)
    if width == 1:
        for k in range(len(ancestors)):
            target[k] = source[np.uint32(ancestors[k])]
        return
    for k in range(len(ancestors)):
        parent, child = source[ancestors[k] * width :], target[k * width :]
        for j in range(width):
            child[j] = parent[j]


@kernel
def copy_into(source: np.ndarray, target: np.ndarray) -> None:
    """target[:] = source, which numba takes seconds to compile and runs without vector lanes."""
    flat_source, flat_target = source.reshape(-1), target.reshape(-1)
    for i in range(len(flat_source)):
        flat_target[i] = flat_source[i]


@kernel
def add_into(source: np.ndarray, target: np.ndarray) -> None:
    """target += source, at full speed whether the loop that calls it is compiled or not."""
    for i in range(len(source)):
        target[i] += source[i]


@kernel
def record_ancestors(trace: Trace, step: int, ancestors: np.ndarray) -> None:
    if len(trace.ancestors):
        copy_into(ancestors, trace.ancestors[step])
    if len(trace.origins):
        inherit(trace.origins.copy(), ancestors, trace.origins)


@kernel
def follow_back(ancestors: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """(T, ends): the index at every step of the ancestor of each of the last step's `ends`."""
    lines = np.empty((len(ancestors), len(ends)), np.int64)
    for k in range(len(ends)):
        index = ends[k]
        for step in range(len(ancestors) - 1, -1, -1):
            lines[step, k] = index
            index = ancestors[step, index]
    return lines


@kernel
def record_step(trace: Trace, step: int, particles: np.ndarray, cloud: Cloud) -> bool:
    """Normalise the weights and record the step. False if the weights cannot go on."""
    log_sum, trace.ess[step], trace.max_weights[step] = normalise(cloud.log_weights, cloud.weights)
    trace.log_increments[step] = log_sum
    if len(trace.particles):
        copy_into(particles, trace.particles[step])
    return log_sum > -np.inf
