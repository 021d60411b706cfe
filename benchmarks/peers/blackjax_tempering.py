"""BlackJAX's adaptive tempered SMC on the Gaussian, as one jitted loop."""

import json
import sys
from time import perf_counter

import blackjax
import jax
import jax.numpy as jnp
from blackjax.smc import extend_params, resampling
from jax.scipy.stats import norm

problem = json.load(sys.stdin)
jax.config.update("jax_enable_x64", problem["float64"])
scale = problem["scale"]

if problem["langevin"]:
    step, init = blackjax.mala.build_kernel(), blackjax.mala.init
    parameters = extend_params({"step_size": scale**2 / 2})
else:
    walk, init = blackjax.additive_step_random_walk.build_kernel(), blackjax.rmh.init
    parameters = {}

    def step(key, state, log_density):
        return walk(key, state, log_density, lambda key, x: scale * jax.random.normal(key, x.shape))


sampler = blackjax.adaptive_tempered_smc(
    lambda x: norm.logpdf(x).sum(),
    lambda x: norm.logpdf(problem["observed"], x, problem["noise"]).sum(),
    step,
    init,
    parameters,
    resampling.systematic,
    problem["keep"],
    num_mcmc_steps=problem["n_moves"],
)


def stage(carried):
    key, state, log_evidence, n_stages = carried
    key, own = jax.random.split(key)
    state, info = sampler.step(own, state)
    return key, state, log_evidence + info.log_likelihood_increment, n_stages + 1


@jax.jit
def run(seed):
    first, key = jax.random.split(jax.random.key(seed))
    state = sampler.init(jax.random.normal(first, (problem["n_particles"], problem["dimension"])))
    start = key, state, jnp.zeros(()), 0
    return jax.lax.while_loop(lambda carried: carried[1].tempering_param < 1, stage, start)[2:]


runs = []
for seed in range(1 + problem["repeats"]):
    started = perf_counter()
    log_evidence, n_stages = map(float, run(seed))
    runs.append((perf_counter() - started, log_evidence, n_stages))
print(json.dumps(runs[1:]))  # the first run compiles
