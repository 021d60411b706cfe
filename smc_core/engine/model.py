"""What the loops ask of a model.

A model is a `NamedTuple` of numbers and arrays, whose methods are compiled into the loop. Any
other object with the same methods runs through the same loop as plain Python.

Every model has `n_steps` and `start(n_particles)`, which returns the particles before step 0 as
an array with one row each. `start` runs in Python. The particle loop needs `move`, and the DPF
loop needs `max_children`, `branch` and `descend`. The rest is optional.
"""

from typing import Any, Protocol

import numpy as np

from smc_core.engine.compiling import kernel, model_method

CHILD = np.dtype(
    [("parent", np.int32), ("choice", np.int32), ("log_term", np.float64), ("key", np.uint64)]
)


class Model(Protocol):
    @property
    def n_steps(self) -> int: ...

    def start(self, n_particles: int, /) -> np.ndarray: ...


@model_method
def move(
    model: Any, step: int, particles: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Move all the particles in place, and return the log of each one's weight increment.

    `weights` are the normalised weights so far. They are for reading only.
    """
    raise NotImplementedError("The particle loop needs a model with a `move` method.")


@model_method
def branch(model: Any, step: int, particle: np.ndarray, children: np.ndarray) -> int:
    """List one particle's children with `set_child`, and return how many there are."""
    raise NotImplementedError("The DPF needs a model with a `branch` method.")


@model_method
def descend(model: Any, step: int, particle: np.ndarray, choice: int) -> None:
    """Turn a copy of the parent into the child that `branch` listed under `choice`."""
    raise NotImplementedError("The DPF needs a model with a `descend` method.")


@model_method
def summarise(
    model: Any, step: int, particles: np.ndarray, weights: np.ndarray, summary: np.ndarray
) -> None:
    """Record `model.n_summaries` numbers about the weighted particles after a step."""


@model_method
def finished(model: Any, step: int) -> bool:
    """Whether this step was the last, for a model whose `n_steps` is only an upper bound."""
    return False


@model_method
def amend_ancestors(
    model: Any,
    step: int,
    particles: np.ndarray,
    log_weights: np.ndarray,
    ancestors: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Change the ancestors just drawn, as conditional SMC does to keep its reference path."""


@kernel(inline=True)
def set_child(children: np.ndarray, index: int, choice: int, log_term: float, key: Any) -> None:
    """Children with equal 64-bit keys have the same future, and the merging DPF joins them."""
    child = children[index]
    child["choice"] = choice
    child["log_term"] = log_term
    child["key"] = np.uint64(key)
