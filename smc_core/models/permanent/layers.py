"""Sums over partial matchings, one row at a time, for sparse and banded matrices.

Partial matchings with the same future are one *state* (see `states`). Each state carries the sum
of its matchings' products: f(state after) += f(state before) × entry, with a factor α where the
entry closes a cycle. Nothing is subtracted. The links between states are found once; floats,
integers, the polynomial in α and each entry's chance of being used are passes over them.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.progress import checkpoint
from smc_core.models.permanent.residues import moduli, reconstruct, reduce, times_modulo

BEFORE, CHOICE, AFTER = range(3)


class Layer(NamedTuple):
    """The links that one row makes. A choice indexes `columns` twice over: open, then closing."""

    columns: np.ndarray  # the row's non-zero columns
    links: np.ndarray  # (links, 3): the state before, the choice, the state after
    n_states: int  # after the row


def sum_floats(layers: list[Layer], matrix: np.ndarray, alpha: float) -> Fraction:
    values, power = _forward(layers, matrix, alpha)
    return Fraction(values[-1][0]) * Fraction(2) ** power


def _forward(layers: list[Layer], matrix: np.ndarray, alpha: float) -> tuple[list[np.ndarray], int]:
    """Each layer's values, and the power of two by which the last has been divided."""
    values, power = [np.ones(1)], 0
    for row, (columns, links, n_states) in zip(matrix, layers, strict=True):
        checkpoint()
        terms = np.append(row[columns], alpha * row[columns])
        after = _carry(links, terms, values[-1], n_states, BEFORE, AFTER)
        shift = math.frexp(after.max())[1]
        values.append(np.ldexp(after, -shift))
        power += shift
    return values, power


def chances(layers: list[Layer], matrix: np.ndarray) -> np.ndarray:
    """The chance that each entry is used at α = 1, from a pass forwards and a pass back."""
    forward = _forward(layers, matrix, 1)[0]
    found, backward = np.zeros(matrix.shape), np.ones(1)
    for row in reversed(range(len(matrix))):
        checkpoint()
        columns, links, _ = layers[row]
        terms = matrix[row, columns]
        flows = forward[row][links[:, BEFORE]] * backward[links[:, AFTER]]
        found[row, columns] = terms * np.bincount(links[:, CHOICE], flows, len(columns))
        backward = _carry(links, terms, backward, len(forward[row]), AFTER, BEFORE)
        backward /= backward.max()
    return found / found.sum(axis=1, keepdims=True)


@kernel
def _carry(
    links: np.ndarray, terms: np.ndarray, values: np.ndarray, size: int, source: int, target: int
) -> np.ndarray:
    carried = np.zeros(size)
    for k in range(len(links)):
        carried[links[k, target]] += values[links[k, source]] * terms[links[k, CHOICE]]
    return carried


def sum_whole(layers: list[Layer], whole: np.ndarray, alpha: Fraction, n_moduli: int) -> int:
    """qⁿ per_α, for a matrix of integers and α = p/q."""
    residues: list[float] = []
    at_once = max(1, 2**23 // max(layer.n_states for layer in layers))
    factors = np.array([alpha.denominator, alpha.numerator], object)
    for first in range(0, n_moduli, at_once):
        some = np.array(moduli(n_moduli)[first : first + at_once])
        values = np.ones((1, len(some)))
        for row, (columns, links, n_states) in zip(whole, layers, strict=True):
            checkpoint()
            terms = row[columns] if alpha == 1 else np.outer(factors, row[columns])
            reduced = reduce(terms.reshape(-1, 1), some)
            values = _carry_residues(links, reduced, values, n_states, some.astype(float))
        residues.extend(values[0])
    return reconstruct(residues)


@kernel
def _carry_residues(
    links: np.ndarray, terms: np.ndarray, values: np.ndarray, size: int, divisors: np.ndarray
) -> np.ndarray:
    carried = np.zeros((size, len(divisors)))
    inverses = np.empty(len(divisors))
    for m in range(len(divisors)):
        inverses[m] = 1 / divisors[m]
    for k in range(len(links)):
        before, choice, after = links[k, BEFORE], links[k, CHOICE], links[k, AFTER]
        for m in range(len(divisors)):
            total = carried[after, m]
            total += times_modulo(values[before, m], terms[choice, m], divisors[m], inverses[m])
            carried[after, m] = total - divisors[m] * np.rint(total * inverses[m])
    return carried


def sum_by_cycles(layers: list[Layer], matrix: np.ndarray) -> np.ndarray:
    """The coefficients of α⁰ … αⁿ, in the arithmetic of the matrix's Python numbers."""
    values = np.ones((1, 1), object)
    for row, (columns, links, n_states) in zip(matrix, layers, strict=True):
        after = np.zeros((n_states, values.shape[1] + 1), object)
        for choice in np.unique(links[:, CHOICE]):
            checkpoint()
            closes, place = divmod(choice, len(columns))
            some = links[links[:, CHOICE] == choice]
            shifted = after[:, 1:] if closes else after[:, :-1]
            np.add.at(shifted, some[:, AFTER], values[some[:, BEFORE]] * row[columns[place]])
        values = after
    return values[0]
