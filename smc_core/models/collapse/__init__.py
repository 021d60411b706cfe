"""Weight collapse: what one importance-sampling step does in many dimensions."""

from smc_core.models.collapse.ensemble import Diagnosis, diagnose, ensemble_max_weights
from smc_core.models.collapse.needed import Needed, particles_needed
from smc_core.models.collapse.prototype import asymptotes, reveal, weight_collapse
from smc_core.models.collapse.shortcut import Collapse
from smc_core.models.collapse.spectrum import Spectrum, power_law
from smc_core.models.collapse.surface import surface_samples

__all__ = [
    "Collapse",
    "Diagnosis",
    "Needed",
    "Spectrum",
    "asymptotes",
    "diagnose",
    "ensemble_max_weights",
    "particles_needed",
    "power_law",
    "reveal",
    "surface_samples",
    "weight_collapse",
]
