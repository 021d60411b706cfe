"""The one loop of the discrete particle filter (Fearnhead and Clifford).

Every particle is expanded into all its children. If there are more than N, find the cutoff τ
with Σ min(1, w/τ) = N. Children with w ≥ τ stay as they are. The rest are thinned systematically,
each kept with chance w/τ and given weight τ. No particle is duplicated, the evidence is unbiased,
and it is exact for as long as everything fits.

Merging first adds up the weights of children that have the same future.
"""

import math
from typing import Any

import numpy as np

from smc_core.engine.cloud import Cloud, Trace, copy_into, inherit, record_ancestors, record_step
from smc_core.engine.compiling import kernel
from smc_core.engine.model import branch, descend, finished, summarise
from smc_core.engine.vector_math import noise_key, scramble, uniform_at
from smc_core.engine.weights import normalise


def dpf_loop(
    model: Any,
    cloud: Cloud,
    trace: Trace,
    first: int,
    last: int,
    children: np.ndarray,
    merge: bool,
    rng: np.random.Generator,
) -> tuple[int, bool]:
    """Run steps first ≤ step < last. Returns the next step, and whether the run ended early."""
    particles, spare, log_weights, weights, ancestors = cloud
    step, ended, swapped = first, False, False
    while step < last and not ended:
        count = 0
        for parent in range(len(weights)):
            if log_weights[parent] > -np.inf:
                brood = children[count:]
                size = branch(model, step, particles[parent], brood)
                count += _adopt(brood[:size], parent, log_weights[parent])
        count, trace.resampled[step] = _select(children[:count], merge, cloud, rng)
        inherit(particles, ancestors[:count], spare)
        particles, spare, swapped = spare, particles, not swapped
        for k in range(count):
            descend(model, step, particles[k], int(children[k]["choice"]))
        record_ancestors(trace, step, ancestors)
        alive = record_step(trace, step, particles, cloud)
        if alive:
            summarise(model, step, particles, weights, trace.summaries[step])
        ended = not alive or finished(model, step)
        step += 1
    if swapped:
        copy_into(particles, spare)
    return step, ended


@kernel(inline=True)
def _adopt(brood: np.ndarray, parent: int, log_weight: float) -> int:
    """Give children their parent and its weight, and drop those of weight zero."""
    count = 0
    for k in range(len(brood)):
        if brood[k]["log_term"] != -np.inf:
            brood[k]["parent"] = parent
            brood[k]["log_term"] += log_weight
            brood[count] = brood[k]
            count += 1
    return count


@kernel
def _select(
    children: np.ndarray, merge: bool, cloud: Cloud, rng: np.random.Generator
) -> tuple[int, bool]:
    """Bring the survivors to the front. Returns their number, and whether any were thinned out."""
    count = _merge(children, noise_key(rng)) if merge else len(children)
    crowded = count > len(cloud.weights)
    if crowded:
        count = _thin_children(children[:count], len(cloud.weights), rng.random())
    cloud.log_weights.fill(-np.inf)
    cloud.ancestors.fill(0)
    for k in range(count):
        cloud.ancestors[k] = children[k]["parent"]
        cloud.log_weights[k] = children[k]["log_term"]
    return count, crowded


@kernel
def _merge(children: np.ndarray, noise: int) -> int:
    """Join children with equal keys. One history, drawn by weight, stands for them all."""
    mask = 1
    while mask < 2 * len(children):
        mask = 2 * mask + 1
    places = np.full(mask + 1, -1, np.int32)
    count = 0
    for k in range(len(children)):
        key = children[k]["key"]
        slot = np.int64(scramble(key) & np.uint64(mask))
        while places[slot] >= 0 and children[places[slot]]["key"] != key:
            slot = (slot + 1) & mask
        if places[slot] < 0:
            places[slot] = count
            children[count] = children[k]
            count += 1
        else:
            old, new = children[places[slot]]["log_term"], children[k]["log_term"]
            joined = np.logaddexp(old, new)
            if uniform_at(noise + k) < math.exp(new - joined):
                children[places[slot]] = children[k]
            children[places[slot]]["log_term"] = joined
    return count


@kernel
def _thin_children(children: np.ndarray, room: int, offset: float) -> int:
    log_weights, weights = np.empty(len(children)), np.empty(len(children))
    for k in range(len(children)):
        log_weights[k] = children[k]["log_term"]
    log_total = normalise(log_weights, weights)[0]
    if math.isnan(log_total):
        children[0]["log_term"] = log_total
        return 1
    kept, cutoff = thin(weights, room, offset)
    for place, k in enumerate(kept):
        children[place] = children[k]
        if weights[k] < cutoff:
            children[place]["log_term"] = log_total + math.log(cutoff)
    return len(kept)


@kernel
def thin(weights: np.ndarray, room: int, offset: float) -> tuple[np.ndarray, float]:
    """At most `room` distinct indices, and the cutoff to which their weights must be raised."""
    cutoff, heavy = np.inf, -1
    while True:
        light_mass, now_heavy = _split_at(weights, cutoff)
        if now_heavy <= heavy or now_heavy >= room or light_mass == 0.0:
            break
        cutoff, heavy = light_mass / (room - now_heavy), now_heavy
    kept = np.empty(room, np.int64)
    count, light_room, until_next = 0, room - now_heavy, offset * cutoff
    for k in range(len(weights)):
        keep = weights[k] >= cutoff
        if not keep:
            until_next -= weights[k]
            keep = until_next < 0.0 and light_room > 0
            if keep:
                until_next += cutoff
                light_room -= 1
        if keep and count < room:
            kept[count] = k
            count += 1
    return kept[:count], cutoff


@kernel(fast=True)
def _split_at(weights: np.ndarray, cutoff: float) -> tuple[float, int]:
    light_mass, heavy = 0.0, 0
    for k in range(len(weights)):
        light_mass += weights[k] if weights[k] < cutoff else 0.0
        heavy += weights[k] >= cutoff
    return light_mass, heavy
