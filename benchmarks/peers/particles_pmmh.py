"""PMMH on stochastic volatility, by the `particles` package. Prints its seconds and its draws."""

import json
import sys
from time import perf_counter

import numpy as np
from particles import distributions, mcmc, state_space_models

problem = json.load(sys.stdin)
laws = {
    "mu": distributions.Normal(0, 2),
    "rho": distributions.Beta(9, 1),
    "sigma": distributions.Gamma(2, 4),  # shape and rate
}
prior = distributions.StructDist(laws)
start = np.array([tuple(problem["start"][name] for name in prior.laws)], prior.dtype)
for n_iterations in (3, problem["n_iterations"]):  # the first run compiles
    chain = mcmc.PMMH(
        ssm_cls=state_space_models.StochVol,
        prior=prior,
        data=np.array(problem["y"]),
        Nx=problem["n_particles"],
        niter=n_iterations,
        theta0=start,
        rw_cov=np.array(problem["covariance"]),
        adaptive=False,
    )
    started = perf_counter()
    chain.run()
print(
    json.dumps(
        [perf_counter() - started, {name: chain.chain.theta[name].tolist() for name in laws}]
    )
)
