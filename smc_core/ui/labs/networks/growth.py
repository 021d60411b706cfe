"""A graph growing, a node at a time."""

import numpy as np

from smc_core.ui import figures as fig
from smc_core.ui.inspector import frame_steps
from smc_core.ui.labs.networks.picture import CORE, LATEST, REMOVABLE, Picture, unless_trivial
from smc_core.ui.labs.networks.problem import Problem
from smc_core.ui.scenes import Frame, Panel, Scene, Show


@unless_trivial
def growth(problem: Problem, seed: int) -> Show:
    """The true history of a graph grown here, and for any other one drawn from its posterior."""
    picture, network = Picture(problem), problem.network
    arrivals = np.arange(1, network.n_nodes) if problem.grown else _likely_arrivals(problem, seed)
    present = np.ones(network.n_nodes, bool)
    present[arrivals] = False
    dots = {
        "nodes": picture.dots("", fig.DATA),
        "names": picture.names(),
        "core": picture.dots(
            "first node" if problem.grown else "core", CORE, **picture.nodes(present)
        ),
        "latest": picture.dots("new", LATEST, 1.2),
        "parent": picture.dots("its parent" * problem.grown, REMOVABLE, 1.7, symbol="circle-open"),
    }
    sizes = np.arange(len(arrivals) + 1) + present.sum()
    births = np.zeros(network.n_nodes, int)
    births[arrivals] = np.arange(1, len(arrivals) + 1)
    n_links = np.bincount(
        births[network.edges].max(axis=1, initial=0), minlength=len(sizes)
    ).cumsum()
    title = "Growth" if problem.grown else "One likely history"
    links = Panel(
        "Links",
        {"count": fig.line()},
        fig.axis("nodes", *fig.padded(sizes)),
        fig.axis("", *fig.padded([0], n_links)),
        width=4,
        height=380,
        timeline=True,
        pinned=("count",),
        help="When π p is above a half, the links grow faster than the nodes.",
    )
    steps = np.r_[0, frame_steps(len(arrivals))]
    panels = {"graph": picture.panel(title, dots, False, width=8, height=380), "links": links}
    yield Scene(panels, n_frames=len(steps), rate=min(20, max(1.5, len(steps) / 12)))
    for first, step in zip(np.r_[0, steps], steps, strict=False):
        new = arrivals[first:step]
        present[new] = True
        parents = [problem.graph.nodes[node]["parent"] for node in new[-1:] if problem.grown]
        replace = {
            "graph.edges": picture.links(present),
            "graph.nodes": picture.nodes(present),
            "graph.names": picture.nodes(present),
            "graph.latest": picture.nodes(new),
            "graph.parent": picture.nodes(np.array(parents, int)),
        }
        yield Frame(
            _arrival(problem, new[-1], present) if step else "Growth starts from what is given.",
            {"nodes": f"{sizes[step]:,}", "links": f"{n_links[step]:,}"},
            replace,
            {"links.count": {"x": [sizes[step]], "y": [n_links[step]]}},
            cursor=sizes[step],
            position=f"node {sizes[step]:,} of {network.n_nodes:,}",
        )


def _likely_arrivals(problem: Problem, seed: int) -> np.ndarray:
    guided = problem.guided
    sample = guided.draw(problem.theta, min(guided.n_particles, 500), seed, keep_orders=True)
    luck = np.random.default_rng(seed).gumbel(size=len(sample.log_weights))
    return sample.orders[np.argmax(sample.log_weights + luck), ::-1].astype(int)


def _arrival(problem: Problem, node: int, present: np.ndarray) -> str:
    graph, labels = problem.graph, problem.network.labels
    if not problem.grown:
        links = problem.network.links
        count = present[links.neighbours[links.starts[node] : links.starts[node + 1]]].sum()
        return (
            f"Node {str(labels[node])[:30]} arrives with {count} link{'s' * int(count != 1)}. The "
            "graph's real history is unknown, so this is a guided draw from the possible ones."
        )
    parent = graph.nodes[node]["parent"]
    offered = [other for other in graph[parent] if other < node]
    copied = sum(graph.has_edge(node, other) for other in offered)
    linked = "links" if graph.has_edge(node, parent) else "does not link"
    return (
        f"Node {node} picks node {parent} as its parent, copies **{copied} of its {len(offered)}** "
        f"links, and {linked} to it."
    )
