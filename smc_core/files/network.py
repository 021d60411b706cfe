"""Nodes and edges as a file lists them, and the simple undirected graph that they make."""

import re
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING

from smc_core import limits
from smc_core.errors import InputError
from smc_core.files.reading import Reading, counted, quoted

if TYPE_CHECKING:
    import networkx as nx

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass
class Network:
    """`nodes` are the declared ones, in order. `names` are what the file calls them."""

    nodes: list[str] = field(default_factory=list)
    edges: list[tuple[str, str]] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    directed: bool = False
    weighted: bool = False
    notes: list[str] = field(default_factory=list)
    columns: tuple[str, ...] = ()
    chosen: tuple[str, ...] = ()

    def declare(self, node: object, name: object = None) -> None:
        self.nodes.append(str(node))
        if name not in (None, ""):
            self.names[str(node)] = str(name)
        if len(self.nodes) > limits.MAX_NODES:
            raise InputError(f"The graph is past the limit of {limits.MAX_NODES:,} nodes.")

    def simplified(self, most_nodes: int) -> "Reading[nx.Graph]":
        import networkx as nx

        limits.require_at_most(len(self.edges), limits.MAX_EDGES, "edges")
        nodes = dict.fromkeys(chain(self.nodes, chain.from_iterable(self.edges)))
        limits.require_at_most(len(nodes), most_nodes, "nodes")
        if not nodes:
            raise InputError("The file holds no nodes.")
        if self.nodes and len(nodes) > len(declared := set(self.nodes)):
            stranger = next(node for node in nodes if node not in declared)
            raise InputError(f"An edge ends at {quoted(stranger)}, which is not among the nodes.")

        label, notes = self._labels(list(nodes))
        for faulty in filter(_UNPRINTABLE.search, label.values()):
            raise InputError(f"The label {quoted(ascii(faulty))} holds a control character.")
        links = [(label[u], label[v]) for u, v in self.edges if u != v]
        graph = nx.Graph()
        graph.add_nodes_from(label.values())
        graph.add_edges_from(links)

        if self.directed:
            notes.append("Ignored the direction of the edges.")
        if self.weighted:
            notes.append("Ignored the weights of the edges.")
        if n_loops := len(self.edges) - len(links):
            notes.append(f"Dropped {counted(n_loops, 'loop')} from a node to itself.")
        if n_repeats := len(links) - graph.number_of_edges():
            notes.append(f"Merged {counted(n_repeats, 'repeated or reversed edge')}.")
        if n_isolated := nx.number_of_isolates(graph):
            notes.append(f"Kept {counted(n_isolated, 'node')} with no edges.")
        return Reading(graph, (*self.notes, *notes), self.columns, self.chosen)

    def _labels(self, nodes: list[str]) -> tuple[dict[str, str], list[str]]:
        """Names replace identifiers that are mere serial numbers, unless that would merge nodes."""
        identifiers = {node: node for node in nodes}
        if not self.names or not all(re.fullmatch(r"n?-?\d+", node) for node in nodes):
            return identifiers, []
        names = identifiers | self.names
        if len(set(names.values())) < len(nodes):
            return identifiers, ["Labelled the nodes by identifier, as some share a name."]
        return names, []
