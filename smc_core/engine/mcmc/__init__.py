"""Markov chain Monte Carlo on a likelihood that may only be estimated."""

from smc_core.engine.mcmc.chains import Chains, ConvergenceWarning, sample_posterior
from smc_core.engine.mcmc.diagnostics import Summary, Verdict, judge, summarise
from smc_core.engine.mcmc.grid import GridPosterior, grid_posterior
from smc_core.engine.mcmc.posterior import Posterior
from smc_core.engine.mcmc.priors import (
    Beta,
    Gamma,
    HalfNormal,
    InverseGamma,
    LogNormal,
    LogUniform,
    Normal,
    Prior,
    Uniform,
)
from smc_core.engine.mcmc.rejection import rejection_sample
from smc_core.engine.mcmc.target import Target
from smc_core.engine.mcmc.tuner import Noise, measure_noise, tune_particles

__all__ = [
    "Beta",
    "Chains",
    "ConvergenceWarning",
    "Gamma",
    "GridPosterior",
    "HalfNormal",
    "InverseGamma",
    "LogNormal",
    "LogUniform",
    "Noise",
    "Normal",
    "Posterior",
    "Prior",
    "Summary",
    "Target",
    "Uniform",
    "Verdict",
    "grid_posterior",
    "judge",
    "measure_noise",
    "rejection_sample",
    "sample_posterior",
    "summarise",
    "tune_particles",
]
