"""The Ising model on a graph: Z = Σ over s in {−1, 1}ⁿ of exp(J Σ_edges s_u s_v).

J is the model's own inverse temperature, and may be negative. Tempering takes it from 0 to J, so
the log-likelihood is J Σ s_u s_v. Every edge counts once, whatever its attributes; a parallel edge
counts again, and a loop adds the constant J.

One move is a heat-bath sweep: each spin in turn is redrawn given the sum h of its neighbours, as
+1 with chance 1 / (1 + exp(−2 β J h)). Its "acceptance" is the share of the spins that flipped.
Blocks of particles are swept together, one to a vector lane.
"""

import math
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from smc_core import limits
from smc_core.engine.compiling import kernel
from smc_core.engine.vector_math import fill_uniform, noise_key, uniform_at
from smc_core.errors import InputError
from smc_core.models.tempering.elimination import eliminate

if TYPE_CHECKING:
    import networkx as nx

_LANES = 128
_MAX_COUPLING = 1e6


def ising(graph: "nx.Graph", beta: float) -> "Ising":
    """Spin k belongs to the graph's kth node."""
    import networkx as nx

    if not isinstance(graph, nx.Graph):
        raise InputError(f"The Ising model needs a networkx graph, not {type(graph).__name__}.")
    if graph.is_directed():
        raise InputError("The Ising model needs an undirected graph; use graph.to_undirected().")
    if not isinstance(beta, Real) or not abs(beta) <= _MAX_COUPLING:
        raise InputError(f"β must be a number between −1e6 and 1e6, not {beta!r}.")
    limits.require_at_most(len(graph), limits.MAX_NODES, "nodes")
    index = {node: k for k, node in enumerate(graph)}
    edges = np.array([(index[u], index[v]) for u, v in graph.edges()], np.uint32).reshape(-1, 2)
    links = edges[edges[:, 0] != edges[:, 1]]
    ends, others = np.r_[links, links[:, ::-1]].T
    degrees = np.bincount(ends, minlength=len(graph))
    neighbours = others[np.argsort(ends, kind="stable")]
    starts = np.r_[0, degrees.cumsum()].astype(np.uint32)
    return Ising(float(beta), edges, starts, neighbours, int(degrees.max(initial=0)))


class Ising(NamedTuple):
    coupling: float
    edges: np.ndarray  # (m, 2)
    starts: np.ndarray  # (n + 1,), where each node's neighbours begin
    neighbours: np.ndarray
    max_degree: int

    @property
    def n_spins(self) -> int:
        return len(self.starts) - 1

    @property
    def n_moves(self) -> int:
        return 3

    @property
    def best_acceptance(self) -> float:
        return 0.0

    @property
    def move_cost(self) -> float:
        return 10 + self.n_spins + 0.2 * len(self.edges)

    def start(self, n_particles: int) -> np.ndarray:
        return np.empty((n_particles, self.n_spins), np.int8)

    def draw_prior(self, particles: np.ndarray, rng: np.random.Generator) -> float:
        spins, key = particles.reshape(-1), noise_key(rng)
        for k in range(len(spins)):
            spins[k] = 1 if uniform_at(key + k) < 0.5 else -1
        return particles.shape[1] * math.log(2)

    @kernel
    def score(self, particles: np.ndarray) -> np.ndarray:
        scores = np.empty(len(particles))
        for first in range(0, len(particles), _LANES):
            _score_lanes(self, _transposed(particles[first : first + _LANES]), scores[first:])
        return scores

    def explore(
        self,
        particles: np.ndarray,
        scores: np.ndarray,
        beta: float,
        scale: float,
        n_moves: int,
        rng: np.random.Generator,
    ) -> float:
        chances, flips = up_chances(self, beta), 0
        for first in range(0, len(particles), _LANES):
            block = particles[first : first + _LANES]
            spins = _transposed(block)
            fields, uniforms = np.empty(len(block), np.int32), np.empty(len(block))
            for _ in range(n_moves):
                for site in range(len(spins)):
                    fill_uniform(rng, uniforms)
                    flips += redraw(self, spins, site, chances, uniforms, fields)
            _score_lanes(self, spins, scores[first:])
            _transpose(spins, block)
        return flips / (n_moves * particles.size)

    def log_partition(self, betas: ArrayLike = 1.0) -> np.ndarray:
        """Exact, or an `InputError` at once if the graph is too tangled."""
        couplings = self.coupling * np.ravel(betas)
        return eliminate(self.n_spins, self.edges, couplings, np.logaddexp).reshape(np.shape(betas))

    def best_score(self) -> float:
        return float(eliminate(self.n_spins, self.edges, np.array([self.coupling]), np.maximum)[0])

    def cut(self, scores: ArrayLike) -> np.ndarray:
        """The number of edges between opposite spins, in states of these log-likelihoods."""
        return np.rint((len(self.edges) - np.asarray(scores) / self.coupling) / 2)

    def memberships(self, particles: np.ndarray) -> np.ndarray:
        """(..., 2): up or down, by the majority if J ≥ 0 and otherwise by the first spin."""
        lean = np.sign(particles.sum(axis=-1)) if self.coupling >= 0 else particles[..., 0]
        return np.stack([1 + lean, 1 - lean], axis=-1) / 2

    def masses(self) -> np.ndarray:
        return np.full(2, 0.5)  # flipping every spin changes nothing


@kernel
def up_chances(target: Ising, beta: float) -> np.ndarray:
    """The chance of +1 for each sum of the neighbours, from −max_degree up."""
    chances = np.empty(2 * target.max_degree + 1)
    for k in range(len(chances)):
        chances[k] = 1 / (1 + math.exp(-2 * beta * target.coupling * (k - target.max_degree)))
    return chances


@kernel(inline=True)
def redraw(
    target: Ising,
    spins: np.ndarray,
    site: int,
    chances: np.ndarray,
    uniforms: np.ndarray,
    fields: np.ndarray,
) -> int:
    """Redraw row `site` of `spins`, which has a column for each particle. Returns the flips."""
    for lane in range(len(fields)):
        fields[lane] = target.max_degree
    for k in range(target.starts[site], target.starts[site + 1]):
        neighbour = target.neighbours[k]
        for lane in range(len(fields)):
            fields[lane] += spins[neighbour, lane]
    for lane in range(len(fields)):
        uniforms[lane] -= chances[np.uint32(fields[lane])]
    flips = 0
    for lane in range(len(fields)):
        spin = np.int8(1 if uniforms[lane] < 0 else -1)
        flips += spin != spins[site, lane]
        spins[site, lane] = spin
    return flips


@kernel
def _score_lanes(target: Ising, spins: np.ndarray, scores: np.ndarray) -> None:
    agreements = np.zeros(spins.shape[1], np.int32)
    for k in range(len(target.edges)):
        u, v = target.edges[k, 0], target.edges[k, 1]
        for lane in range(len(agreements)):
            agreements[lane] += spins[u, lane] == spins[v, lane]
    for lane in range(len(agreements)):
        scores[lane] = target.coupling * (2 * agreements[lane] - len(target.edges))


@kernel
def _transposed(block: np.ndarray) -> np.ndarray:
    spins = np.empty((block.shape[1], block.shape[0]), np.int8)
    _transpose(block, spins)
    return spins


@kernel
def _transpose(source: np.ndarray, target: np.ndarray) -> None:
    for i in range(target.shape[0]):
        for j in range(target.shape[1]):
            target[i, j] = source[j, i]
