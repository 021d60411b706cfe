"""The same filter as one jitted float64 JAX scan."""

import json
import sys
from time import perf_counter

import jax
import jax.numpy as jnp

jax.config.update("jax_enable_x64", True)
problem = json.load(sys.stdin)
count, y = problem["n_particles"], jnp.array(problem["y"])
mu, rho, sigma = (problem["parameters"][name] for name in ("mu", "rho", "sigma"))
equal = jnp.full(count, -jnp.log(count))


def resample(states, weights, key):
    # Counting children is several times quicker in JAX than a search for each point.
    starts = jnp.ceil(jnp.cumsum(weights) * count - jax.random.uniform(key)).astype(int)
    ancestors = jnp.cumsum(jnp.zeros(count, int).at[starts].add(1, mode="drop"))
    return states[jnp.minimum(ancestors, count - 1)], equal


def step(cloud, inputs):
    (states, log_weights), (observation, keys) = cloud, inputs
    weights = jnp.exp(log_weights)
    states, log_weights = jax.lax.cond(
        1 / (weights @ weights) < count / 2,
        lambda: resample(states, weights, keys[0]),
        lambda: cloud,
    )
    states = mu + rho * (states - mu) + sigma * jax.random.normal(keys[1], (count,))
    log_weights -= (jnp.log(2 * jnp.pi) + states + observation**2 * jnp.exp(-states)) / 2
    increment = jax.nn.logsumexp(log_weights)
    return (states, log_weights - increment), increment


@jax.jit
def log_evidence(seed):
    first, rest = jax.random.split(jax.random.key(seed))
    states = mu + sigma / jnp.sqrt(1 - rho**2) * jax.random.normal(first, (count,))
    return jax.lax.scan(step, (states, equal), (y, jax.random.split(rest, (len(y), 2))))[1].sum()


runs = []
for seed in range(1 + problem["repeats"]):
    started = perf_counter()
    value = float(log_evidence(seed))
    runs.append((perf_counter() - started, value))
print(json.dumps(runs[1:]))  # the first run compiles
