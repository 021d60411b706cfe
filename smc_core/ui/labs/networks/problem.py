"""A graph and its θ, what is kept about them between runs, and the cases that need no particles."""

from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

from smc_core.engine.estimate import Estimate
from smc_core.models.network import (
    ExactLikelihood,
    GuidedLikelihood,
    Network,
    ThesisLikelihood,
    Theta,
)
from smc_core.models.network.exact import exact_if_quick
from smc_core.models.network.peeling import is_possible
from smc_core.ui.inspector import Truth
from smc_core.ui.streams import remembered

SYMBOLS = {"pi": "π", "p": "p", "q": "q", "r": "r"}
METHODS = {
    "guided": "Guided (ours)",
    "is": "IS (thesis)",
    "smc": "SMC (thesis)",
    "dpf": "DPF (thesis)",
    "smc+dpf": "SMC+DPF (thesis)",
}
EFFORT = 0.2  # of the library's budgets, so that a slider is answered in about a second at worst
PILOT_SEED = 2**31  # past any that a visitor can choose
_RULES = {
    ("pi", 0): "no node is a duplicate, so none arrives with more than one link",
    ("p", 0): "a duplicate copies no link",
    ("p", 1): "a duplicate copies every link",
    ("q", 0): "a duplicate never links to its parent",
    ("q", 1): "a duplicate always links to its parent",
    ("pi", 1): "every node is a duplicate, so r plays no part",
    ("r", 0): "a node that is no duplicate arrives with no link",
    ("r", 1): "a node that is no duplicate always links to its parent",
}


@dataclass(frozen=True)
class Problem:
    graph: nx.Graph
    theta: Theta
    grown: bool = False  # from this θ, with its nodes in order of birth
    places: np.ndarray | None = None  # as dragged; here so that a drag redraws the show

    @property
    def network(self) -> Network:
        return network_of(self.graph)

    @property
    def exact(self) -> ExactLikelihood | None:
        return _exact(self.graph)

    @property
    def guided(self) -> GuidedLikelihood:
        return _guided(self.graph, self.theta)

    @property
    def best(self) -> ExactLikelihood | GuidedLikelihood:
        return self.exact or self.guided

    @property
    def reference(self) -> Estimate:
        return _reference(self.graph, self.theta)

    @property
    def reference_ages(self) -> np.ndarray:
        return _ages(self.graph, self.theta)

    @property
    def truth(self) -> Truth:
        value = self.reference
        label = "exact" if value.exact else "reference" if value.reliable else "best guess"
        return Truth(value.log_value, label, value.std_error if value.reliable else 0.0)

    @property
    def doubt(self) -> str:
        """A sentence for captions, where even the reference is not to be trusted."""
        if self.reference.reliable:
            return ""
        return (
            f"The best guess is a guided run, itself **probably too low**: {self.reference.doubt}."
        )

    def estimator(self, method: str, **options: Any) -> GuidedLikelihood | ThesisLikelihood:
        return (
            self.guided if method == "guided" else ThesisLikelihood(self.network, method, **options)
        )

    def irreducible(self) -> str:
        """Why the likelihood is 1 at every θ, if it is."""
        if self.network.n_steps:
            return ""
        if len(self.graph) == 0:
            return "An empty graph has nothing to explain, so its likelihood is **exactly 1**."
        if len(self.graph) == 1:
            return "Growth starts from one node, whose likelihood is **exactly 1** at any θ."
        return (
            "No node's neighbours are all neighbours of another, so none can be a copy. The graph "
            "is its own core, which is taken as given: its likelihood is **exactly 1**, at every θ."
        )

    def impossible(self) -> str:
        """Why the likelihood is 0 at this θ, if it is."""
        if is_possible(self.network, self.theta):
            return ""
        return f"{self.boundary()} No history makes this graph: its likelihood is **exactly 0**."

    def boundary(self) -> str:
        """What a θ on the boundary rules out."""
        unused = ("p", "q") if self.theta.pi == 0 else ("r",) if self.theta.pi == 1 else ()
        return " ".join(
            f"With {SYMBOLS[name]} = {value}, {rule}."
            for (name, value), rule in _RULES.items()
            if getattr(self.theta, name) == value and name not in unused
        )


network_of = remembered(lambda graph: Network(graph))


@remembered
def _exact(graph: nx.Graph) -> ExactLikelihood | None:
    return exact_if_quick(network_of(graph))


@remembered
def _guided(graph: nx.Graph, theta: Theta) -> GuidedLikelihood:
    return GuidedLikelihood(network_of(graph), theta, seed=PILOT_SEED, effort=EFFORT)


@remembered
def _reference(graph: nx.Graph, theta: Theta) -> Estimate:
    return Problem(graph, theta).best.estimate(theta, None, PILOT_SEED + 1)


@remembered
def _ages(graph: nx.Graph, theta: Theta) -> np.ndarray:
    return Problem(graph, theta).best.mean_ages(theta, PILOT_SEED + 2)
