"""Which nudges a guide has, and how they share their parameters.

The log of each nudge's factor is a sum of a few parameters. Some belong to the very nodes
concerned, and twins share those. Others are common to all nodes of a kind, so that what is learned
in one part of the graph serves everywhere.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from smc_core.models.network.guide import FALLS, LEAVES, OPENS, STAGE, Guide, n_events
from smc_core.models.network.network import Network, row_starts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

K: dict[str, Any] = {
    "ratio": 0.88,
    "fan": 48,
    "knots": 5,
    "opens": 1,
    "falls": 1,
    "far": 1,
    "shared": 1.0,
    "pair": 1.0,
    "own": 1.0,
    "level": 1.0,
    "fallpair": 0.0,
}
_LARGEST_LOG_RATE = 300


class Nudges(NamedTuple):
    """A family of nudges. Each feature names a parameter for every nudge, and its multiple."""

    events: np.ndarray
    targets: np.ndarray
    features: list[tuple[Any, Any]]


class Design:
    """The linear map from parameters to the log factors of a guide."""

    def __init__(self, network: Network) -> None:
        from scipy.sparse import block_diag

        families = [_stages(network), *_departures(network), *_falls(network)]
        events = np.concatenate([family.events for family in families])
        order = np.argsort(events, kind="stable")
        self.starts = row_starts(events, n_events(network))
        self.targets = np.concatenate([family.targets for family in families])[order].astype(
            np.int16
        )
        self.matrix = block_diag([_matrix(family) for family in families], format="csr")[order]
        self.n_parameters = self.matrix.shape[1]

    def guide(self, parameters: np.ndarray) -> Guide:
        logs = self.matrix @ parameters
        # No rate may reach 0 or ∞, or some histories could never be proposed.
        reach = np.bincount(self.targets, np.abs(logs)).max(initial=0)
        return Guide(self.starts, self.targets, np.exp(logs / max(1, reach / _LARGEST_LOG_RATE)))


def _matrix(family: Nudges) -> "csr_array":
    from scipy.sparse import csr_array, hstack

    count, blocks = len(family.events), []
    for names, multiples in family.features:
        distinct, columns = np.unique(np.broadcast_to(names, count), return_inverse=True)
        entries = (np.broadcast_to(multiples, count), (np.arange(count), columns))
        blocks.append(csr_array(entries, shape=(count, len(distinct))))
    matrix = hstack(blocks, format="csr")
    matrix.eliminate_zeros()
    return matrix


def _stages(network: Network) -> Nudges:
    """Each node's log rate is a broken line in the log of the number of removals still to come."""
    n_steps = network.n_steps
    n_stages = int(np.log(n_steps) / -np.log(K["ratio"])) + 1
    to_come = np.unique(np.rint(n_steps * K["ratio"] ** np.arange(n_stages)))[::-1].astype(int)
    time = np.log((to_come + 2) / (n_steps + 2))
    knots = time[-1] * np.linspace(0, 1, K["knots"]) ** 1.5
    curves = [np.ones_like(time), time + 0.7]
    curves += [np.interp(-time, -knots, peak) for peak in np.eye(len(knots))]
    stage, node = np.indices((len(to_come), network.n_nodes)).reshape(2, -1)
    rises = [np.diff(curve, prepend=0)[stage] for curve in curves]
    kind = _kinds(network)[node]
    features = [(network.twins[node], K["level"] * rise) for rise in rises] + [
        (kind, K["shared"] * rise) for rise in rises[:2]
    ]
    return Nudges(STAGE * network.n_nodes + n_steps - to_come[stage], node, features)


def _departures(network: Network) -> list[Nudges]:
    """A node that leaves, or becomes removable, nudges those within two links of it."""
    from scipy.sparse import csr_array

    n_nodes, twins = network.n_nodes, network.twins
    sources, targets = _arcs(network)
    links = csr_array((np.ones(len(sources)), (sources, targets)), shape=(n_nodes, n_nodes))
    modest = network.degrees <= K["fan"]
    linked = links.multiply(modest[:, None])
    near = (K["far"] * (linked @ linked.tocsr()) + 0.5 * linked).tocoo()
    near.eliminate_zeros()
    distinct = near.row != near.col
    source, target, relation = near.row[distinct], near.col[distinct], near.data[distinct]
    pair = twins[source] * n_nodes + twins[target]
    features = [(pair, K["pair"]), (np.minimum(relation, 3 + relation % 1), 0.3 * K["shared"])]
    families = [Nudges(LEAVES * n_nodes + source, target, features)]
    if K["opens"]:
        keep = relation % 1 > 0 if K["opens"] == 1 else relation > 0
        families.append(
            Nudges(OPENS * n_nodes + source[keep], target[keep], [(pair[keep], K["pair"])])
        )
    return families


def _falls(network: Network) -> list[Nudges]:
    """A node whose degree falls nudges itself and its neighbours."""
    links, twins, degrees = network.links, network.twins, network.degrees
    nodes = _arcs(network)[0]
    fallen_to = np.arange(len(nodes)) - links.starts[nodes]
    events = FALLS * network.n_nodes + np.arange(len(nodes))
    level, size = twins[nodes] * network.n_nodes + fallen_to, 1 / np.sqrt(1 + fallen_to / 4)
    own = Nudges(
        events, nodes, [(level, K["own"] * size), (np.minimum(fallen_to, 8), K["shared"] * size**2)]
    )
    fan = (
        np.where(fallen_to * degrees[nodes] <= K["fan"] ** 2 / 4, degrees[nodes], 0)
        * (fallen_to > 0)
        * K["falls"]
    )
    fall = np.repeat(np.arange(len(nodes)), fan)
    place = np.arange(len(fall)) - np.repeat(np.cumsum(fan) - fan, fan)
    target = links.neighbours[links.starts[nodes[fall]] + place]
    features = [
        (level[fall], K["own"] * size[fall]),
        (np.minimum(fallen_to, 8)[fall], K["shared"] * size[fall] ** 2),
    ]
    if K["fallpair"]:
        features.append((level[fall] * network.n_nodes + twins[target], K["fallpair"] * size[fall]))
    return [own, Nudges(events[fall], target, features)]


def _arcs(network: Network) -> tuple[np.ndarray, np.ndarray]:
    return np.repeat(np.arange(network.n_nodes), network.degrees), network.links.neighbours


def _kinds(network: Network) -> np.ndarray:
    return 2 * np.rint(2 * np.log2(1 + network.degrees)) + network.is_removable
