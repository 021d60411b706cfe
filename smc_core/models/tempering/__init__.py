"""SMC samplers, simulated annealing, and targets with known answers."""

from smc_core.models.tempering.annealing import anneal, race_chain, race_sampler
from smc_core.models.tempering.gaussian import gaussian
from smc_core.models.tempering.ising import ising
from smc_core.models.tempering.mixture import mixture
from smc_core.models.tempering.partition import ising_partition
from smc_core.models.tempering.posterior import Posterior
from smc_core.models.tempering.sampler import Sampler
from smc_core.models.tempering.stages import stage_table

__all__ = [
    "Posterior",
    "Sampler",
    "anneal",
    "gaussian",
    "ising",
    "ising_partition",
    "mixture",
    "race_chain",
    "race_sampler",
    "stage_table",
]
