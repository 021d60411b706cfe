"""The exact likelihood, as a sum over the sets of nodes that histories pass through.

Histories that have removed the same set share their future, so L is a recursion over a lattice of
sets. Twins are interchangeable: they leave in one fixed order, and each removal is counted once
for every twin still there. The lattice does not depend on θ. It is built once, a level at a time,
and each θ then costs one pass over its edges.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import int64

from smc_core import limits
from smc_core.engine.compiling import kernel
from smc_core.engine.estimate import Estimate
from smc_core.engine.progress import checkpoint
from smc_core.engine.vector_math import vector_exp
from smc_core.errors import InputError
from smc_core.models.network.catalogue import (
    Catalogue,
    catalogue,
    number_keys,
    take_from_each,
    terms_key,
)
from smc_core.models.network.growth import as_theta
from smc_core.models.network.network import NO_AGES, Network, as_network
from smc_core.models.network.omega import list_terms
from smc_core.models.network.remnant import Links, has_bit, remnant_in

# The work of looking at one set is counted as the graph's nodes and edges, over this.
_LOOKS_PER_UNIT = 100
_SETTLED_WIDTH, _FORESIGHT_MARGIN = 5000, 4


class TooManySetsError(InputError):
    """The exact recursion would pass its limit."""


class Lattice(NamedTuple):
    """Sets in order of size, largest first. Edges are removals, in order of their source."""

    starts: np.ndarray  # (sets + 1,), where each set's edges begin
    nodes: np.ndarray  # (edges,), the node removed
    targets: np.ndarray  # (edges,), the set that is left
    kinds: np.ndarray  # (edges,), the place of the removal's terms in the catalogue


class ExactLikelihood:
    """Built once for a graph. `max_sets` is the most sets that a small graph may pass through."""

    method = "exact"

    def __init__(self, graph: Any, *, max_sets: float = limits.MAX_NODE_SETS) -> None:
        self.network = network = as_network(graph)
        effort = max(1, (network.n_nodes + len(network.edges) / 4) / _LOOKS_PER_UNIT)
        self._lattice, self._catalogue, self._levels = _build(network, max_sets / effort)
        # The rank of a node among its twins is the number of them that are left when it goes.
        self._log_ranks = np.log(_twin_order(network)[0])
        self.n_sets, self.n_removals = len(self._lattice.starts) - 1, len(self._lattice.nodes)
        self._log_constant = network.log_constant

    def log_likelihood(self, theta: Any, n_particles: Any = None, seed: Any = None) -> float:
        """log L(θ). The other arguments are ignored, so that this can stand in for an estimator."""
        return float(self._recurse(theta)[0][0] + self._log_constant)

    def estimate(self, theta: Any, n_particles: Any = None, seed: Any = None) -> Estimate:
        return exactly(self.log_likelihood(theta))

    def log_likelihoods(self, thetas: Any) -> np.ndarray:
        values = np.empty(len(thetas))
        for k, theta in enumerate(thetas):
            checkpoint("Computing the exact likelihood", k / len(values))
            values[k] = self.log_likelihood(theta)
        return values

    def mean_ages(self, theta: Any, seed: Any = None) -> np.ndarray:
        """(n,): each node's posterior mean age, which is the number of nodes that came after it."""
        network, (log_futures, log_weights) = self.network, self._recurse(theta)
        if log_futures[0] == -math.inf:
            raise InputError(NO_AGES)
        starts, nodes, targets, kinds = self._lattice
        visits, youths = np.r_[1.0, np.zeros(self.n_sets - 1)], np.zeros(network.n_nodes)
        core_age = network.age_of_rest(network.n_steps)
        for step in range(network.n_steps):
            sets = np.arange(self._levels[step], self._levels[step + 1])
            edges = slice(starts[sets[0]], starts[sets[-1] + 1])
            sources = np.repeat(sets, starts[sets + 1] - starts[sets])
            log_flows = log_weights[kinds[edges]] + self._log_ranks[nodes[edges]]
            log_flows += log_futures[targets[edges]] - np.nan_to_num(log_futures[sources], neginf=0)
            flows = visits[sources] * np.exp(log_flows)
            np.add.at(visits, targets[edges], flows)
            np.add.at(youths, nodes[edges], flows * (core_age - step))
        return core_age - network.shared_by_twins(youths)

    def thesis_variance(self, theta: Any) -> float:
        """Var(Ẑ/Z) of one history of the thesis's IS, which no affordable sample can measure.

        Its weight is the product of the totals Σ ω along its way, so E[weight²] is the likelihood
        with each ω multiplied by the total that it was drawn from.
        """
        (log_futures, log_weights), (starts, nodes, _, kinds) = self._recurse(theta), self._lattice
        fans = np.diff(starts)[np.diff(starts) > 0]
        terms = log_weights[kinds] + self._log_ranks[nodes]
        totals = np.logaddexp.reduceat(terms, starts[: len(fans)].astype(int)).repeat(fans)
        by_edge = self._lattice._replace(kinds=np.arange(len(kinds), dtype=np.uint32))
        log_square = _log_futures(by_edge, log_weights[kinds] + totals, self._log_ranks)[0]
        with np.errstate(over="ignore", invalid="ignore"):
            return float(np.expm1(log_square - 2 * log_futures[0]))

    def _recurse(self, theta: Any) -> tuple[np.ndarray, np.ndarray]:
        log_weights = self._catalogue.log_weights(self.network, as_theta(theta))
        return _log_futures(self._lattice, log_weights, self._log_ranks), log_weights


def exactly(log_value: float) -> Estimate:
    return Estimate(float(log_value), exact=True, method="exact", sign=int(log_value > -math.inf))


def exact_if_quick(network: Network, effort: float = 1.0) -> ExactLikelihood | None:
    """At the default effort that is any graph of up to 20 nodes, and many larger ones."""
    try:
        return ExactLikelihood(network, max_sets=effort * 2**20)
    except TooManySetsError:
        return None


def _sets_foreseen(network: Network, levels: list[int], fan: int) -> float:
    """At least this many sets, very probably, given the levels so far and their widest fan."""
    # Of k removable nodes any may go, but for the last of some twins: 3^(k/2) sets or more.
    sure = max(levels[-1], 3 ** min(fan / 2, 100))
    widths, step = np.diff(levels), len(levels) - 2
    if widths[-1] < _SETTLED_WIDTH:
        return sure
    # The levels widen and narrow much as binomial coefficients do.
    later = np.arange(step, network.n_steps + 1)
    ratios = (network.n_steps + 1 - later) / later
    logs = np.cumsum(np.log(ratios[1:] / ratios[0] * widths[-1] / widths[-2]))
    likely = widths[-1] * np.exp(logs.clip(max=100)).sum() / _FORESIGHT_MARGIN
    return max(sure, min(likely, 2.0 ** min(network.n_nodes, 100)))


def _twin_order(network: Network) -> tuple[np.ndarray, np.ndarray]:
    """Each node's rank among its twins from 1, and the next of them, or itself for the last."""
    ranks, nexts = np.ones(network.n_nodes), np.arange(network.n_nodes)
    latest: dict[int, int] = {}
    for node, twins in enumerate(network.twins.tolist()):
        if twins in latest:
            ranks[node], nexts[latest[twins]] = ranks[latest[twins]] + 1, node
        latest[twins] = node
    return ranks, nexts


def _build(network: Network, max_sets: float) -> tuple[Lattice, Catalogue, list[int]]:
    links, work, nexts = network.links, network.workspace(), _twin_order(network)[1]
    rows, keys = network.row[None].copy(), np.zeros(1, np.uint64)
    levels, n_kinds, parts = [0, 1], 0, []
    nothing = np.empty(0, np.uint32)
    fans, columns = [], [(nothing, nothing, nothing)]
    n_classes = int(network.twins.max(initial=0)) + 1
    for step in range(network.n_steps):
        checkpoint("Listing the sets of nodes", step / network.n_steps)
        limits.require_memory(len(rows) * n_classes * 16, "The exact likelihood")
        sources, nodes = np.empty((2, len(rows) * n_classes), np.uint32)
        kind_keys = np.empty(len(nodes), np.uint64)
        count = _list_removals(links, rows, work, nexts, sources, nodes, kind_keys)
        sources, nodes = sources[:count], nodes[:count]
        fans.append(np.bincount(sources, minlength=len(rows)))
        keys = keys[sources] + network.keys[nodes]
        targets, firsts = number_keys(keys)
        levels.append(levels[-1] + len(firsts))
        if _sets_foreseen(network, levels, fans[-1].max()) > max_sets:
            raise TooManySetsError(
                f"The exact likelihood of this graph passes through more than {max_sets:,.0f} sets "
                'of nodes. Use method="guided", which is unbiased and gives its error.'
            )
        kinds, examples = number_keys(kind_keys[:count])
        parts.append(catalogue(network, rows, sources[examples], nodes[examples]))
        columns.append((nodes.copy(), targets + levels[-2], kinds + n_kinds))
        rows, keys = rows[sources[firsts]], keys[firsts]
        take_from_each(links, rows, work, nodes[firsts])
        n_kinds += len(examples)
    starts = np.cumsum(np.concatenate([[0], *fans, np.zeros(len(rows), int)])).astype(np.uint32)
    lattice = Lattice(starts, *(np.concatenate(column) for column in zip(*columns, strict=True)))
    return lattice, Catalogue.joined(parts), levels


@kernel
def _list_removals(
    links: Links,
    rows: np.ndarray,
    work: np.ndarray,
    nexts: np.ndarray,
    sources: np.ndarray,
    nodes: np.ndarray,
    kind_keys: np.ndarray,
) -> int:
    count = 0
    for source in range(len(rows)):
        remnant = remnant_in(links, rows, source * rows.shape[1], work)
        for node in range(len(nexts)):
            waits = nexts[node] != node and has_bit(remnant.alive, nexts[node])
            if has_bit(remnant.alive, node) and not waits:
                n_terms = list_terms(remnant, node)
                if n_terms:
                    sources[count], nodes[count] = source, node
                    kind_keys[count] = terms_key(remnant, node, n_terms)
                    count += 1
    return count


@kernel
def _log_futures(lattice: Lattice, log_weights: np.ndarray, log_ranks: np.ndarray) -> np.ndarray:
    """For each set, the log of the summed weight of all its ways to a core."""
    starts, nodes, targets, kinds = lattice
    futures, terms = np.zeros(len(starts) - 1), np.empty(len(log_ranks))
    for source in range(len(futures) - 1, -1, -1):
        first, peak, total = int64(starts[source]), -np.inf, 0.0
        fan = starts[source + 1] - first
        for k in range(fan):
            edge = np.uint32(first + k)
            terms[k] = log_weights[kinds[edge]] + log_ranks[nodes[edge]] + futures[targets[edge]]
            peak = max(peak, terms[k])
        for k in range(fan):
            total += vector_exp(terms[k] - peak)
        if fan:
            futures[source] = peak + math.log(total) if peak > -np.inf else peak
    return futures
