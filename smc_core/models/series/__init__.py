"""State-space models of a series, their particle filters and their exact filters."""

from smc_core.models.series.change_point import ChangePoint
from smc_core.models.series.filtering import exact_filter, particle_filter, start_filter
from smc_core.models.series.hidden_markov import CategoricalHMM, PoissonHMM
from smc_core.models.series.local_level import LocalLevel
from smc_core.models.series.posterior import series_posterior, series_target
from smc_core.models.series.state_space import ExactFilter, StateSpaceModel
from smc_core.models.series.volatility import StochasticVolatility

__all__ = [
    "CategoricalHMM",
    "ChangePoint",
    "ExactFilter",
    "LocalLevel",
    "PoissonHMM",
    "StateSpaceModel",
    "StochasticVolatility",
    "exact_filter",
    "particle_filter",
    "series_posterior",
    "series_target",
    "start_filter",
]
