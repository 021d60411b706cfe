"""Chains to start from, and the boxes in which their matrices are edited."""

import numpy as np

from smc_core import CategoricalHMM, InputError, limits
from smc_core.ui import controls

# Each one's label, transition matrix and emission matrix.
_CHAINS = {
    "sticky": (
        "Sticky: forgets slowly",
        "0.94 0.03 0.03\n0.03 0.94 0.03\n0.03 0.03 0.94",
        "0.5 0.3 0.2\n0.25 0.5 0.25\n0.2 0.3 0.5",
    ),
    "restless": ("Restless: forgets fast", "0.7 0.3\n0.3 0.7", "0.8 0.2\n0.2 0.8"),
    "frozen": ("Frozen: the data decide", "1 0\n0 1", "0.65 0.35\n0.35 0.65"),
    "twins": (
        "Twins: never forgets",
        "0.9 0.1 0 0\n0.1 0.9 0 0\n0 0 0.9 0.1\n0 0 0.1 0.9",
        "0.8 0.2\n0.2 0.8\n0.8 0.2\n0.2 0.8",
    ),
    "roundabout": (
        "Roundabout: never forgets",
        "0.5 0.5 0 0\n0 0.5 0.5 0\n0 0 0.5 0.5\n0.5 0 0 0.5",
        "1 0\n0 1\n1 0\n0 1",
    ),
}


def choose_chain() -> CategoricalHMM:
    """It starts in each state with equal chance. Every chain keeps its own edits."""
    labels = {name: chain[0] for name, chain in _CHAINS.items()}
    name = controls.choice("Chain", "chain", labels, help="A start for your own edits.")
    text = "Row u holds the chances of moving from state u to each state. Ctrl+Enter applies it."
    transition = controls.table("Transition matrix", f"{name}_p", _CHAINS[name][1], help=text)
    text = "Row u holds the chances that state u emits each symbol."
    emission = controls.table("Emission matrix", f"{name}_g", _CHAINS[name][2], help=text)
    count = len(transition)
    limits.require_at_most(count, limits.MAX_FORGETTING_STATES, "states")
    if count < 2 or transition.shape != (count, count):
        raise InputError("The transition matrix must be square, with at least two states.")
    return CategoricalHMM(np.full(count, 1 / count), transition, emission)
