"""Duplication-attachment networks: growth, the exact likelihood and its estimators."""

from smc_core.models.network.curves import likelihood_curve
from smc_core.models.network.exact import ExactLikelihood, TooManySetsError
from smc_core.models.network.growth import Theta, as_theta, grow_network
from smc_core.models.network.guided import GuidedLikelihood
from smc_core.models.network.likelihood import METHODS, network_likelihood, prepare_likelihood
from smc_core.models.network.network import Network
from smc_core.models.network.thesis import ThesisLikelihood

__all__ = [
    "METHODS",
    "ExactLikelihood",
    "GuidedLikelihood",
    "Network",
    "ThesisLikelihood",
    "Theta",
    "TooManySetsError",
    "as_theta",
    "grow_network",
    "likelihood_curve",
    "network_likelihood",
    "prepare_likelihood",
]
