"""A proposal for histories, written as a table of nudges.

Each removable node has a rate, and the next to go is drawn in proportion to it. All rates start
at 1. Whenever an *event* happens, it multiplies the rates of a few nodes by fixed factors:

- a stage begins, because the remnant has shrunk to a certain size;
- a node leaves;
- a node's degree falls to a certain value;
- the least gap in degree between a node and its parents enters or exits a certain value.

So a step costs only the nudges near the node that left. With no nudges the proposal is uniform.
"""

from typing import NamedTuple

import numpy as np

from smc_core.models.network.network import Network

N_GAPS = 16  # larger gaps are not told apart
# Events are numbered by kind, then by node or step. Falls come last, one for each end of a link.
# A node opens when it becomes removable, and closes if its only parent leaves.
LEAVES, OPENS, CLOSES, STAGE, ENTERS = range(5)
EXITS, FALLS = ENTERS + N_GAPS, ENTERS + 2 * N_GAPS


class Guide(NamedTuple):
    starts: np.ndarray  # (events + 1,), where each event's nudges begin
    targets: np.ndarray  # (nudges,)
    factors: np.ndarray  # (nudges,)


def n_events(network: Network) -> int:
    return FALLS * network.n_nodes + len(network.links.neighbours)


def uniform_guide(network: Network) -> Guide:
    return Guide(np.zeros(n_events(network) + 1, np.int64), np.empty(0, np.int16), np.empty(0))
