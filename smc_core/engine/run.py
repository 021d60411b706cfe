"""A run: one model and its particles, advanced through the loops a chunk at a time."""

import math
from numbers import Integral
from time import perf_counter
from typing import Any, Self

import numpy as np

from smc_core import limits
from smc_core.engine.cloud import Cloud, Trace, follow_back
from smc_core.engine.compiling import specialise
from smc_core.engine.dpf_loop import dpf_loop
from smc_core.engine.model import CHILD, Model
from smc_core.engine.particle_loop import particle_loop
from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import Seed, generator
from smc_core.engine.resampling import SCHEMES
from smc_core.errors import InputError

_CHUNK_SECONDS = 0.05
_BYTES_PER_PARTICLE = 40  # weights, ancestors and a step's temporaries
_BYTES_PER_CHILD = CHILD.itemsize + 32  # with the tables for merging and thinning


class Run:
    """A resumable run of a model. The seed fixes the numbers, however the steps are chunked.

    A step resamples when ESS < threshold × N, so threshold 0 never does and threshold 1 always
    does. Steps from `dpf_from` on use the discrete particle filter instead, which can `merge`.
    `ancestry` keeps every step's particles and parents. `origins` keeps only each particle's
    ancestor at the start of the last `advance`, which is enough to draw a tree as it grows.
    """

    _first_chunk_bytes = 2**22  # of particles, times steps; later chunks are sized by the clock

    def __init__(
        self,
        model: Model,
        n_particles: int = 1000,
        *,
        seed: Seed | np.random.Generator = 0,
        scheme: str = "systematic",
        threshold: float = 0.5,
        dpf_from: int | None = None,
        merge: bool = False,
        ancestry: bool = False,
        origins: bool = False,
    ) -> None:
        n_particles = require_count(n_particles, "particles", limits.MAX_PARTICLES)
        if scheme not in SCHEMES:
            raise InputError(f"Unknown resampling scheme {scheme!r}; use {', '.join(SCHEMES)}.")
        if not 0 <= threshold <= 1:
            raise InputError(f"The ESS threshold must lie between 0 and 1, not {threshold}.")
        self.model: Any = model
        self.n_particles, self.n_steps, self.step = n_particles, int(model.n_steps), 0
        self.done = self.n_steps == 0
        self._dpf_from = self.n_steps if dpf_from is None else max(dpf_from, 0)
        self._particle_options = (SCHEMES.index(scheme), float(threshold))
        self._rng = generator(seed)

        fan_out = getattr(model, "max_children", 1) if self._dpf_from < self.n_steps else 0
        kept_steps = self.n_steps if ancestry else 0
        row_bytes = np.asarray(model.start(1)).nbytes
        each = 2 * row_bytes + _BYTES_PER_PARTICLE + fan_out * _BYTES_PER_CHILD
        limits.require_memory(
            n_particles * (each + kept_steps * (row_bytes + 4)), f"{n_particles:,} particles"
        )
        self._dpf_options = (np.empty(n_particles * fan_out, CHILD), bool(merge))
        from_one_root = self._dpf_from == 0 and not self.done
        self._cloud = _new_cloud(model.start(n_particles), from_one_root)
        self._trace = _new_trace(model, self._cloud.particles, kept_steps, origins)

    def advance(self, n_steps: int | None = None) -> Self:
        """Take up to `n_steps` more steps, or all that remain."""
        last = self.n_steps if n_steps is None else min(self.step + n_steps, self.n_steps)
        self._trace.origins[:] = np.arange(len(self._trace.origins))
        chunk = max(1, self._first_chunk_bytes // max(self._cloud.particles.nbytes, 1))
        while self.step < last and not self.done:
            checkpoint()
            started = perf_counter()
            self._run_until(min(self.step + chunk, last))
            chunk = max(1, int(chunk * min(4, _CHUNK_SECONDS / (perf_counter() - started))))
        return self

    def _run_until(self, last: int) -> None:
        loop: Any = dpf_loop
        options: tuple[Any, ...] = self._dpf_options
        if self.step < self._dpf_from:
            loop, options, last = particle_loop, self._particle_options, min(last, self._dpf_from)
        self.step, ended = specialise(loop, self.model)(
            self.model, self._cloud, self._trace, self.step, last, *options, self._rng
        )
        self.done = ended or self.step == self.n_steps
        if math.isnan(self._trace.log_increments[self.step - 1]):
            raise InputError(f"A weight became NaN or +∞ at step {self.step} of {self.n_steps}.")

    @property
    def log_evidence(self) -> float:
        """log Ẑ so far. It is −∞ if every particle has died."""
        return float(self._trace.log_increments[: self.step].sum())

    @property
    def log_evidences(self) -> np.ndarray:
        """log Ẑ after each step."""
        return self._trace.log_increments[: self.step].cumsum()

    @property
    def died_at(self) -> int | None:
        """The step, counted from 1, at which every weight became zero."""
        return self.step if self.step and self.ess[-1] == 0 else None

    @property
    def discrete(self) -> bool:
        """Whether the latest step was one of the DPF's."""
        return self.step > self._dpf_from

    @property
    def exact(self) -> bool:
        """Whether this is a DPF in which everything has fitted."""
        return self._dpf_from == 0 and not self.resampled.any()

    @property
    def ess(self) -> np.ndarray:
        return self._trace.ess[: self.step]

    @property
    def max_weights(self) -> np.ndarray:
        return self._trace.max_weights[: self.step]

    @property
    def resampled(self) -> np.ndarray:
        """Whether each step began by resampling or, in the DPF, had to thin its children."""
        return self._trace.resampled[: self.step]

    @property
    def summaries(self) -> np.ndarray:
        """(steps, model.n_summaries): what the model's `summarise` recorded."""
        return self._trace.summaries[: self.step]

    @property
    def particles(self) -> np.ndarray:
        """The current particles. The next step overwrites them, as it does the weights."""
        return self._cloud.particles

    @property
    def weights(self) -> np.ndarray:
        return self._cloud.weights

    @property
    def log_weights(self) -> np.ndarray:
        return self._cloud.log_weights

    @property
    def origins(self) -> np.ndarray:
        return self._trace.origins

    @property
    def ancestors(self) -> np.ndarray:
        """(steps, N): each particle's parent in the step before."""
        if self.n_steps and not len(self._trace.ancestors):
            raise InputError("This run kept no ancestry. Start it with ancestry=True.")
        return self._trace.ancestors[: self.step]

    def paths(self, indices: Any = slice(None)) -> np.ndarray:
        """(steps, particles, ...): the ancestral lines of the current particles at `indices`."""
        lines = self.lines(indices)
        steps = np.arange(self.step).reshape(-1, *[1] * (lines.ndim - 1))
        return self._trace.particles[steps, lines]

    def lines(self, indices: Any = slice(None)) -> np.ndarray:
        """(steps, particles): where each of those lines passed through each step's particles."""
        ends = np.arange(self.n_particles)[indices]
        return follow_back(self.ancestors, ends.ravel()).reshape(self.step, *ends.shape)

    def __repr__(self) -> str:
        fate = f", every particle died at step {self.died_at}" if self.died_at else ""
        return f"Run({self.step} steps, log evidence {self.log_evidence:.6g}{fate})"


def require_count(count: Any, what: str, limit: int) -> int:
    """`count` as an int, if it is a whole number from 1 to `limit`."""
    whole = isinstance(count, Integral) or (isinstance(count, float) and count.is_integer())
    if not whole or count < 1:
        raise InputError(f"The number of {what} must be a whole number, 1 or more, not {count!r}.")
    limits.require_at_most(count, limit, what)
    return int(count)


def _new_cloud(start: np.ndarray, from_one_root: bool) -> Cloud:
    particles = np.ascontiguousarray(start)
    count = len(particles)
    weights, log_weights = np.full(count, 1 / count), np.full(count, -math.log(count))
    if from_one_root:
        weights[:], log_weights[:] = 0, -np.inf
        weights[0], log_weights[0] = 1, 0
    return Cloud(particles, particles.copy(), log_weights, weights, np.zeros(count, np.int32))


def _new_trace(model: Model, particles: np.ndarray, kept_steps: int, origins: bool) -> Trace:
    n_steps, count = int(model.n_steps), len(particles)
    ancestors = np.empty((kept_steps, count), np.int32)
    if kept_steps:
        ancestors[:] = np.arange(count)
    return Trace(
        log_increments=np.empty(n_steps),
        ess=np.empty(n_steps),
        max_weights=np.empty(n_steps),
        resampled=np.zeros(n_steps, np.bool_),
        summaries=np.full((n_steps, getattr(model, "n_summaries", 0)), np.nan),
        ancestors=ancestors,
        particles=np.empty((kept_steps, *particles.shape), particles.dtype),
        origins=np.arange(count if origins else 0, dtype=np.int32),
    )
