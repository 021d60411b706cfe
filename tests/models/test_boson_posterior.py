import numpy as np
import pytest
from checks import assert_posterior

import smc_core as smc
from smc_core import mcmc
from smc_core.models.boson.posterior import boson_target

POINTS = [0.05, 0.08, 0.1, 0.11, 0.15, 0.42, 0.6, 0.62, 0.63, 0.67, 0.7, 0.93]


@pytest.mark.parametrize(
    ("family", "method", "fixed"),
    [
        ("gaussian", "guided", {"rate": 12, "scale": 0.1}),
        ("exponential", "exact", {"rate": 12}),
    ],
)
def test_twelve_points_match_the_grid(family, method, fixed):
    problem = {"family": family, "fixed": fixed}
    grid = mcmc.grid_posterior(boson_target(POINTS, (0, 1), method="exact", **problem))
    posterior = smc.boson_posterior(POINTS, (0, 1), method=method, n_chains=2, **problem)
    for name, marginal in grid.marginals.items():
        assert_posterior(posterior, name, marginal.mean, marginal.sd)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "exact"}, "at most 20 points"),
        ({"method": "dpf"}, "Unknown method"),
        ({"fixed": {"height": 1}}, "no parameter 'height'"),
        ({"fixed": {"alpha": -1}}, "alpha must be a positive"),
        ({"priors": {"scale": mcmc.Uniform(0, 1)}}, "scale lies between 0.005"),
    ],
)
def test_bad_problems_are_named(options, cause):
    with pytest.raises(smc.InputError, match=cause):
        smc.boson_posterior(np.linspace(0, 1, 30), (0, 1), **options)
