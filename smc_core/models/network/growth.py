"""The duplication-attachment model of network growth (Wiuf, Brameier, Hagberg and Stumpf).

θ = (π, p, q, r). A new node picks a parent uniformly. With chance π it is a duplicate: it copies
each of the parent's links with chance p, and links to the parent with chance q. Otherwise it only
links to the parent, with chance r.
"""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from smc_core import limits
from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import Seed, generator
from smc_core.engine.run import require_count
from smc_core.errors import InputError

if TYPE_CHECKING:
    import networkx as nx


class Theta(NamedTuple):
    pi: float
    p: float
    q: float
    r: float

    @property
    def forbids_removals(self) -> bool:
        """Whether a removable node can have ω = 0, which takes a θ on the boundary."""
        return not (self.pi > 0 and 0 < self.p < 1 and 0 < self.q < 1)


def as_theta(theta: Any) -> Theta:
    try:
        values = Theta(**theta) if isinstance(theta, Mapping) else Theta(*theta)
        values = Theta(*map(float, values))
    except (TypeError, ValueError):
        raise InputError(f"θ must be four numbers (pi, p, q, r), not {theta!r}.") from None
    for name, value in zip(Theta._fields, values, strict=True):
        if not 0 <= value <= 1:
            raise InputError(f"{name} is a chance, so it must lie between 0 and 1, not {value}.")
    return values


def as_thetas(thetas: Any) -> np.ndarray:
    """(M, 4): many checked values of θ."""
    if not isinstance(thetas, Iterable):
        raise InputError(f"A curve needs a list of values of θ, not {thetas!r}.")
    return np.array([as_theta(theta) for theta in thetas], float).reshape(-1, 4)


def grow_network(n_nodes: int, theta: Any, *, seed: Seed = 0) -> "nx.Graph":
    """A graph grown from one node. Nodes are numbered by birth, and each knows its "parent"."""
    import networkx as nx

    n_nodes = require_count(n_nodes, "nodes", limits.MAX_NODES)
    pi, p, q, r = as_theta(theta)
    rng, graph, n_edges = generator(seed), nx.empty_graph(1), 0
    for node in range(1, n_nodes):
        checkpoint("Growing the network", node / n_nodes)
        parent, duplicate = int(rng.integers(node)), rng.random() < pi
        links = [other for other in graph[parent] if rng.random() < p] if duplicate else []
        if rng.random() < (q if duplicate else r):
            links.append(parent)
        n_edges += len(links)
        if n_edges > limits.MAX_EDGES:
            raise InputError(
                f"This θ passes the limit of {limits.MAX_EDGES:,} edges at node {node}."
            )
        graph.add_node(node, parent=parent)
        graph.add_edges_from((node, other) for other in links)
    return graph
