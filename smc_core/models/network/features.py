"""Which nudges a guide has, and how they share their parameters.

The log of each nudge's factor is a sum of a few parameters. Some belong to the very nodes
concerned, and twins share those. Others are common to all nodes of a kind, so that what is learned
in one part of the graph serves everywhere. A parameter's multiple sets how fast it is learned.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from smc_core.models.network.guide import (
    ENTERS,
    EXITS,
    FALLS,
    LEAVES,
    N_GAPS,
    STAGE,
    Guide,
    n_events,
)
from smc_core.models.network.network import Network, row_starts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_STAGE_RATIO = 0.8  # of the removals still to come, from one stage to the next
_KNOTS = np.linspace(0, 1, 5) ** 1.5
_HUB_DEGREE = 48  # past this a node is not a channel for nudges
_MOST_PAIRS = 1e6
_LARGEST_LOG_RATE = 300


class Nudges(NamedTuple):
    """A family of nudges. Each feature names a parameter for every nudge, and its multiple."""

    events: np.ndarray
    targets: np.ndarray
    features: list[tuple[Any, Any]]


class Design:
    """The linear map from parameters to a guide's log factors. Only `mobile` nodes are nudged."""

    def __init__(self, network: Network, mobile: np.ndarray) -> None:
        from scipy.sparse import block_diag

        families = [make(network, mobile) for make in (_stages, _departures, _falls, _gaps)]
        events = np.concatenate([family.events for family in families])
        targets = np.concatenate([family.targets for family in families])
        order = np.argsort(events, kind="stable")
        self._starts = row_starts(events, n_events(network))
        self._targets = targets[order].astype(np.int16)
        self.matrix = block_diag([_matrix(family) for family in families], format="csr")[order]

    def guide(self, parameters: np.ndarray) -> Guide:
        logs = self.matrix @ parameters
        # No rate may reach 0 or ∞, or some histories could never be proposed.
        reach = np.bincount(self._targets, np.abs(logs)).max(initial=0)
        return Guide(self._starts, self._targets, np.exp(logs / max(1, reach / _LARGEST_LOG_RATE)))


def _matrix(family: Nudges) -> "csr_array":
    from scipy.sparse import csr_array, hstack

    count, blocks = len(family.events), []
    for names, multiples in family.features:
        multiples = np.broadcast_to(multiples, count)
        rows = np.flatnonzero(multiples)
        distinct, columns = np.unique(np.broadcast_to(names, count)[rows], return_inverse=True)
        blocks.append(csr_array((multiples[rows], (rows, columns)), shape=(count, len(distinct))))
    return hstack(blocks, format="csr")


def _stages(network: Network, mobile: np.ndarray) -> Nudges:
    """Each node's log rate is a broken line in the log of the number of removals still to come."""
    n_steps = network.n_steps
    n_stages = int(np.log(n_steps) / -np.log(_STAGE_RATIO)) + 1
    to_come = np.unique(np.rint(n_steps * _STAGE_RATIO ** np.arange(n_stages)))[::-1].astype(int)
    age = np.log((n_steps + 2) / (to_come + 2))
    curves = [np.ones_like(age), age - 0.7]
    curves += [np.interp(age, age[-1] * _KNOTS, peak) for peak in np.eye(len(_KNOTS))]
    stage, node = np.nonzero(np.tile(mobile, (len(to_come), 1)))
    rises = [np.diff(curve, prepend=0)[stage] for curve in curves]
    features = [(network.twins[node], rise) for rise in rises]
    features += [(kinds[node], rise) for kinds in _kinds(network, mobile) for rise in rises[:2]]
    return Nudges(STAGE * network.n_nodes + n_steps - to_come[stage], node, features)


def _departures(network: Network, mobile: np.ndarray) -> Nudges:
    """A node that leaves nudges those within two links of it."""
    from scipy.sparse import csr_array

    n_nodes, degrees = network.n_nodes, network.degrees
    ends, others = _owners(network), network.links.neighbours
    fans = np.sort(degrees)
    hub_degree = fans[(np.cumsum(fans**2) > _MOST_PAIRS)].min(initial=_HUB_DEGREE)
    open_arcs = (degrees[ends] < hub_degree) & mobile[others]
    arcs = csr_array(
        (np.ones(open_arcs.sum()), (ends[open_arcs], others[open_arcs])), shape=(n_nodes, n_nodes)
    )
    # A pair's relation counts its common neighbours, and adds a half if the two are linked.
    near = (arcs.T @ arcs + 0.5 * arcs).tocoo()
    kept = (near.row != near.col) & mobile[near.row]
    source, target, relation = near.row[kept], near.col[kept], near.data[kept]
    pair = network.twins[source] * n_nodes + network.twins[target]
    features = [(pair, 1.0), (np.minimum(relation, 3 + relation % 1), 0.3)]
    return Nudges(LEAVES * n_nodes + source, target, features)


def _falls(network: Network, mobile: np.ndarray) -> Nudges:
    """A node whose degree falls nudges itself."""
    arcs = np.flatnonzero(mobile[_owners(network)])
    node = _owners(network)[arcs]
    degree = arcs - network.links.starts[node]
    size = 1 / (1 + degree / 4)
    own = network.twins[node] * network.n_nodes + degree
    features = [(own, np.sqrt(size)), (np.minimum(degree, 8), size)]
    return Nudges(FALLS * network.n_nodes + arcs, node, features)


def _gaps(network: Network, mobile: np.ndarray) -> Nudges:
    """A node's least gap to a parent, which decides most of its ω, sets a factor of its rate."""
    leaving, gap, node = np.nonzero(np.tile(mobile & (network.degrees > 1), (2, N_GAPS, 1)))
    sign, twins = 1 - 2 * leaving, network.twins[node]
    common = [(0, sign * gap / 2), (gap, sign)]
    own = [(twins, sign * gap / 10), (twins * N_GAPS + gap, sign * 0.6)]
    return Nudges(
        (np.where(leaving, EXITS, ENTERS) + gap) * network.n_nodes + node, node, common + own
    )


def _owners(network: Network) -> np.ndarray:
    """The node that each entry of the lists of neighbours belongs to."""
    return np.repeat(np.arange(network.n_nodes), network.degrees)


def _kinds(network: Network, mobile: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Nodes of like degree, and among those, nodes whose neighbours are alike too."""
    owners, others, n_nodes = _owners(network), network.links.neighbours, network.n_nodes
    size = np.rint(2 * np.log2(1 + network.degrees))
    coarse = 2 * size + network.is_removable
    fixed = np.minimum(np.bincount(owners, ~mobile[others], n_nodes), 2)
    around = np.rint(np.bincount(owners, size[others], n_nodes) / np.maximum(network.degrees, 1))
    return coarse, (coarse * 3 + fixed) * 64 + around
