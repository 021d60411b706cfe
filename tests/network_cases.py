"""The network likelihood written straight from its definition, and values of θ to try it at."""

import math
from functools import cache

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
