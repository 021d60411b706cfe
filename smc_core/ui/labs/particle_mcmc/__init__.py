"""The Particle MCMC lab."""

from smc_core.ui.labs.particle_mcmc.ancestors import ancestor_sampling
from smc_core.ui.labs.particle_mcmc.comparisons import particle_counts, tempting_mistake
from smc_core.ui.labs.particle_mcmc.diagnosis import diagnostics
from smc_core.ui.labs.particle_mcmc.export import downloads
from smc_core.ui.labs.particle_mcmc.inputs import (
    choose_particles,
    choose_sampler,
    choose_watched,
    use_tuned_particles,
)
from smc_core.ui.labs.particle_mcmc.normal_curve import choose_hmm, normal_curve
from smc_core.ui.labs.particle_mcmc.problems import choose_problem
from smc_core.ui.labs.particle_mcmc.script import chains_script
from smc_core.ui.labs.particle_mcmc.traces import live_chains, warm_up
from smc_core.ui.labs.particle_mcmc.tuning import tuner

__all__ = [
    "ancestor_sampling",
    "chains_script",
    "choose_hmm",
    "choose_particles",
    "choose_problem",
    "choose_sampler",
    "choose_watched",
    "diagnostics",
    "downloads",
    "live_chains",
    "normal_curve",
    "particle_counts",
    "tempting_mistake",
    "tuner",
    "use_tuned_particles",
    "warm_up",
]
