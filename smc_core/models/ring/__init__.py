"""A field on a ring, and five filters that meet its dimension in different ways."""

from smc_core.models.ring.block import block_edges
from smc_core.models.ring.dynamics import LinearRing, Lorenz96, Ring
from smc_core.models.ring.filtering import METHODS, RingRun, particles_for_cost, ring_filter

__all__ = [
    "METHODS",
    "LinearRing",
    "Lorenz96",
    "Ring",
    "RingRun",
    "block_edges",
    "particles_for_cost",
    "ring_filter",
]
