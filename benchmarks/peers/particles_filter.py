"""The stochastic-volatility bootstrap filter of the `particles` package."""

import json
import sys
from time import perf_counter

import numpy as np
import particles
from particles import state_space_models

problem = json.load(sys.stdin)
model = state_space_models.StochVol(**problem["parameters"])
bootstrap = state_space_models.Bootstrap(ssm=model, data=np.array(problem["y"]))
runs = []
for _ in range(1 + problem["repeats"]):
    started = perf_counter()
    run = particles.SMC(
        fk=bootstrap, N=problem["n_particles"], resampling="systematic", ESSrmin=0.5
    )
    run.run()
    runs.append((perf_counter() - started, run.logLt))
print(json.dumps(runs[1:]))  # the first run compiles
