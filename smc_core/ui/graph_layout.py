"""Places for a graph's nodes, in well under a second for thousands of them.

networkx's layouts take minutes at that size. This one makes drawn distances match path lengths
(stress majorisation), using only the edges and each node's distance to a few pivots.
"""

import networkx as nx
import numpy as np

from smc_core.ui.streams import remembered

_PAIRS = 60_000  # of a node and a pivot; in a small graph every node is a pivot
_ROUNDS = 60


def positions(graph: nx.Graph) -> np.ndarray:
    """(nodes, 2), in the graph's order: where the visitor put them, or else within [−1, 1]²."""
    placed = graph.graph.get("positions")
    return _lay_out(graph) if placed is None or len(placed) != len(graph) else placed


def edge_indices(graph: nx.Graph) -> np.ndarray:
    """(edges, 2): each end's place in the graph's order."""
    index = {node: k for k, node in enumerate(graph)}
    return np.array([(index[u], index[v]) for u, v in graph.edges], int).reshape(-1, 2)


@remembered
def _lay_out(graph: nx.Graph) -> np.ndarray:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components, shortest_path

    n, edges, rng = len(graph), edge_indices(graph), np.random.default_rng(0)
    if n < 3:
        return np.array([[-0.5, 0.0], [0.5, 0.0]])[:n]
    pivots = rng.permutation(n)[: max(_PAIRS // n, 12)]
    adjacency = coo_array((np.ones(len(edges)), tuple(edges.T)), (n, n)).tocsr()
    lengths = shortest_path(adjacency, directed=False, unweighted=True, indices=pivots).T
    apart = np.isinf(lengths)
    lengths[apart] = 0.8 * lengths[~apart].max() + 1

    # Classical scaling gives the start, and a little noise separates twins.
    squares = lengths**2 - (lengths**2).mean(axis=0)
    start = np.linalg.svd(squares - squares.mean(axis=1, keepdims=True), full_matrices=False)[0]
    jitter = rng.normal(0, 0.2, (2, n))
    x, y = start[:, :2].T * np.sqrt(n) * lengths.mean() / 2 + jitter
    places = x + 1j * y
    # Small components would all start at one spot, so each gets a direction of its own.
    count, component = connected_components(adjacency, directed=False)
    outside = component != np.bincount(component).argmax()
    directions = np.exp(2j * np.pi * rng.random(count))
    places[outside] = (lengths.max() * directions[component] + jitter[0] + 1j * jitter[1])[outside]

    pulls = np.divide(n / len(pivots), lengths**2, out=np.zeros_like(lengths), where=lengths > 0)
    pulls = np.minimum(pulls, 1) * min(1, 30 * len(pivots) / n)
    tails, heads = np.r_[edges, edges[:, ::-1]].T
    totals = pulls.sum(axis=1) + np.bincount(tails, minlength=n)
    for _ in range(_ROUNDS):
        wishes = (pulls * _at_distance(places[:, None], places[pivots], lengths)).sum(axis=1)
        np.add.at(wishes, tails, _at_distance(places[tails], places[heads], 1))
        places = 0.2 * places + 0.8 * wishes / totals
    xy = np.c_[places.real, places.imag]
    xy -= (xy.min(axis=0) + xy.max(axis=0)) / 2
    extent = np.abs(xy).max(axis=0)
    return xy / np.maximum(extent, extent.max() / 2)


def _at_distance(own: np.ndarray, other: np.ndarray, length: np.ndarray | float) -> np.ndarray:
    """The nearest point to `own` that is `length` away from `other`."""
    offset = own - other
    return other + offset * (length / (np.abs(offset) + 1e-12))
