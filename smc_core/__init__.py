"""Sequential Monte Carlo, with the exact answer beside every estimator."""

from smc_core.engine import mcmc
from smc_core.engine.estimate import Estimate
from smc_core.engine.repeats import child_seed, repeat
from smc_core.engine.run import Run
from smc_core.engine.schedules import Schedule
from smc_core.errors import InputError
from smc_core.files import read_graph, read_matrix, read_points, read_series
from smc_core.models import boson, collapse, importance, matchings, offspring, ring, tempering
from smc_core.models.boson import BosonLikelihood, boson_density, boson_intensity
from smc_core.models.boson.posterior import boson_posterior
from smc_core.models.collapse import weight_collapse
from smc_core.models.network import grow_network, network_likelihood
from smc_core.models.network import likelihood_curve as network_curve
from smc_core.models.network import prepare_likelihood as network_sampler
from smc_core.models.network.posterior import network_posterior
from smc_core.models.permanent import alpha_polynomial, permanent
from smc_core.models.permanent import prepare as permanent_sampler
from smc_core.models.series import (
    CategoricalHMM,
    ChangePoint,
    LocalLevel,
    PoissonHMM,
    StochasticVolatility,
    exact_filter,
    forgetting,
    particle_filter,
    series_posterior,
)
from smc_core.models.tempering import ising_partition

__all__ = [
    "BosonLikelihood",
    "CategoricalHMM",
    "ChangePoint",
    "Estimate",
    "InputError",
    "LocalLevel",
    "PoissonHMM",
    "Run",
    "Schedule",
    "StochasticVolatility",
    "alpha_polynomial",
    "boson",
    "boson_density",
    "boson_intensity",
    "boson_posterior",
    "child_seed",
    "collapse",
    "exact_filter",
    "forgetting",
    "grow_network",
    "importance",
    "ising_partition",
    "matchings",
    "mcmc",
    "network_curve",
    "network_likelihood",
    "network_posterior",
    "network_sampler",
    "offspring",
    "particle_filter",
    "permanent",
    "permanent_sampler",
    "read_graph",
    "read_matrix",
    "read_points",
    "read_series",
    "repeat",
    "ring",
    "series_posterior",
    "tempering",
    "weight_collapse",
]
