"""A graph, checked and indexed for the likelihood: its removable nodes, its core and its twins.

The core is what is left when nothing is removable. Every order of removal ends at the same core,
up to swapping nodes that had become twins. Twins are nodes with the same neighbours apart from
each other. Swapping them is a symmetry of the graph.
"""

from functools import cached_property
from typing import Any

import numpy as np

from smc_core import limits
from smc_core.errors import InputError
from smc_core.models.network.remnant import Links, peel_to_core, whole_row, workspace

NO_AGES = "No history can give this graph at this θ, so its nodes have no ages."


class Network:
    """Any networkx graph, read as simple and undirected. Node i is `labels[i]`."""

    def __init__(self, graph: Any) -> None:
        import networkx as nx

        if not isinstance(graph, nx.Graph):
            raise InputError(f"A network must be a networkx graph, not {type(graph).__name__}.")
        limits.require_at_most(len(graph), limits.MAX_NODES, "nodes")
        limits.require_at_most(graph.number_of_edges(), limits.MAX_EDGES, "edges")
        self.labels = list(graph)
        self.n_nodes = len(self.labels)
        index = {label: i for i, label in enumerate(self.labels)}
        ends = np.array([(index[u], index[v]) for u, v in graph.edges() if u != v], np.int64)
        self.edges = np.unique(np.sort(ends.reshape(-1, 2)), axis=0)
        self.links = _links(self.n_nodes, self.edges)
        self.degrees = np.diff(self.links.starts)
        self.row = whole_row(self.links)
        self.is_removable = np.zeros(self.n_nodes, np.bool_)
        self.in_core = np.ones(self.n_nodes, np.bool_)
        rows = self.row[None].copy()
        peel_to_core(self.links, rows, self.workspace(), self.is_removable, self.in_core)
        self.n_steps = self.n_nodes - int(self.in_core.sum())

    def workspace(self) -> np.ndarray:
        return workspace(self.links.max_degree)

    @property
    def removable(self) -> list[Any]:
        """The nodes that could have been the last to arrive."""
        return [self.labels[i] for i in np.flatnonzero(self.is_removable)]

    @property
    def core(self) -> list[Any]:
        return [self.labels[i] for i in np.flatnonzero(self.in_core)]

    @cached_property
    def twins(self) -> np.ndarray:
        """(n,): each node's class of twins, numbered from 0."""
        starts, neighbours = self.links.starts, self.links.neighbours
        seen: dict[tuple[int, ...], int] = {}
        firsts = []
        for node in range(self.n_nodes):
            near = neighbours[starts[node] : starts[node + 1]].tolist()
            apart, linked = tuple(sorted(near)), tuple(sorted([*near, node]))
            firsts.append(min(seen.setdefault(apart, node), seen.setdefault(linked, node)))
        return np.unique(firsts, return_inverse=True)[1]

    @cached_property
    def keys(self) -> np.ndarray:
        """(n,): random words whose sum names a set of nodes, up to swapping twins."""
        return np.random.default_rng(0).integers(2**64, size=self.n_nodes, dtype=np.uint64)[
            self.twins
        ]

    @property
    def log_constant(self) -> float:
        """log Π 1/(t (t − 1)) over the removals: the choices of a label and of a parent."""
        sizes = np.arange(self.n_nodes - self.n_steps + 1, self.n_nodes + 1)
        return float(-np.log(sizes * (sizes - 1.0)).sum()) + 0.0

    def mean_ages(self, orders: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """From weighted histories, each a row of the nodes removed so far, newest first."""
        n_removed = orders.shape[1]
        youths = np.outer(
            weights / weights.sum(), self.age_of_rest(n_removed) - np.arange(n_removed)
        )
        return self.age_of_rest(n_removed) - self.shared_by_twins(
            np.bincount(orders.ravel(), youths.ravel(), self.n_nodes)
        )

    def age_of_rest(self, n_removed: int) -> float:
        """A node's age is the number that came after it. Those not removed share their mean age."""
        return (n_removed + self.n_nodes - 1) / 2

    def shared_by_twins(self, values: np.ndarray) -> np.ndarray:
        return (np.bincount(self.twins, values) / np.bincount(self.twins))[self.twins]

    def __repr__(self) -> str:
        core = self.n_nodes - self.n_steps
        return f"Network({self.n_nodes} nodes, {len(self.edges)} edges, core of {core})"


def as_network(graph: Any) -> Network:
    return graph if isinstance(graph, Network) else Network(graph)


def row_starts(rows: np.ndarray, n_rows: int) -> np.ndarray:
    """Where each row begins, in entries sorted by their `rows`."""
    return np.r_[0, np.cumsum(np.bincount(rows, minlength=n_rows))]


def _links(n_nodes: int, edges: np.ndarray) -> Links:
    sources, targets = np.r_[edges, edges[:, ::-1]].T
    degrees = np.bincount(sources, minlength=n_nodes)
    neighbours = targets[np.lexsort((targets, degrees[targets], sources))]
    closed = np.zeros((n_nodes, -(-n_nodes // 64)), np.uint64)
    rows, members = np.r_[sources, :n_nodes], np.r_[targets, :n_nodes]
    np.bitwise_or.at(
        closed, (rows, members // 64), np.uint64(1) << (members % 64).astype(np.uint64)
    )
    owners, words = np.nonzero(closed)
    return Links(
        row_starts(sources, n_nodes),
        neighbours,
        closed,
        row_starts(owners, n_nodes),
        words.copy(),
        int(degrees.max(initial=0)),
    )
