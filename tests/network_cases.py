"""The network likelihood written straight from its definition, and values of θ to try it at."""

import math
from functools import cache
from pathlib import Path

import smc_core as smc

INSIDE = (0.8, 0.5, 0.4, 0.5)
BOUNDARY = [
    (1, 0.66, 0.33, 0),
    (0, 0.5, 0.5, 0.7),
    (0, 0.5, 0.5, 1),
    (1, 1, 0.5, 0),
    (0.6, 0, 0.5, 1),
    (0.9, 0.5, 0, 1),
    (1, 0.5, 1, 0),
    (1, 1, 1, 1),
]
# Log-likelihoods that were computed independently of this library, for the graphs in `graphs/`.
REFERENCES = {
    "grown10": [(INSIDE, -30.702200758381927), (BOUNDARY[0], -30.373339838172814)],
    "grown14": [(INSIDE, -25.472272933680138), (BOUNDARY[0], -26.317520930709122)],
    "hubs77": [(INSIDE, -315.73755667263384)],
    "split76": [(BOUNDARY[0], -201.89669128771442)],
}


def reference_graph(name):
    return smc.read_graph(Path(__file__).parent / "models/network/graphs" / f"{name}.txt")


def by_definition(graph, theta):
    pi, p, q, r = theta

    @cache
    def likelihood(nodes):
        total, t, is_core = 0.0, len(nodes), True
        for v in nodes:
            for u in nodes - {v}:
                a, b = set(graph[v]) & nodes - {u}, set(graph[u]) & nodes - {v}
                if a <= b:
                    linked, is_core = graph.has_edge(u, v), False
                    term = pi * p ** len(a) * (1 - p) ** len(b - a) * (q if linked else 1 - q)
                    term += (1 - pi) * (not a) * (r if linked else 1 - r)
                    total += term * likelihood(nodes - {v}) / (t * (t - 1))
        return 1.0 if is_core else total

    value = likelihood(frozenset(graph))
    return math.log(value) if value else -math.inf
