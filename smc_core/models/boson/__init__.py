"""The boson point process, whose density and posterior intensity are α-permanents."""

from smc_core.models.boson.density import FAMILIES, BosonLikelihood, boson_density
from smc_core.models.boson.exponential import ExponentialCovariance
from smc_core.models.boson.gaussian import GaussianCovariance, GaussianKernel
from smc_core.models.boson.intensity import Intensity, boson_intensity
from smc_core.models.boson.process import BosonProcess, Simulation

__all__ = [
    "FAMILIES",
    "BosonLikelihood",
    "BosonProcess",
    "ExponentialCovariance",
    "GaussianCovariance",
    "GaussianKernel",
    "Intensity",
    "Simulation",
    "boson_density",
    "boson_intensity",
]
