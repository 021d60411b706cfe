"""Sequential Monte Carlo, with the exact answer beside every estimator."""

from smc_core.errors import InputError

__all__ = [
    "InputError",
]
