"""The two settings of the row-by-row model: plain, and guided.

The guide prunes the matrix and scales it to B. A free column's twist is its sum of B over the rows
to come, which is roughly its chance of still being wanted. A free column that no later row can use
is forced, and two of them kill the particle.

The order of the rows can change the variance a hundredfold, and no one rule suits every matrix. So
a pilot tries three: few columns open, least doubt about the columns, and the fussiest rows first.
"""

import math

import numpy as np

from smc_core.engine.run import Run
from smc_core.models.permanent.particles import Layout
from smc_core.models.permanent.row_by_row import RowByRow
from smc_core.models.permanent.scaling import balance, gram
from smc_core.models.permanent.structure import narrow_order, spans

_LEAST_TWIST = 1e-100  # any positive twist is unbiased; this one keeps the odds finite
_LEAST_ROWS_TO_TUNE = 10
_PILOT_PARTICLES = 256


def plain(matrix: np.ndarray, alpha: float, layout: Layout) -> RowByRow:
    """Rows in their given order, each taking a free column in proportion to its entry."""
    n = len(matrix)
    peaks = matrix.max(axis=1, initial=0)
    peaks[peaks == 0] = 1
    odds = _padded(matrix / peaks[:, None])
    drifts, deadlines = np.zeros_like(odds), np.full(n, -1)
    return RowByRow(layout, alpha, np.arange(n), odds, drifts, np.log(peaks), deadlines)


def guided(
    pruned: np.ndarray, alpha: float, layout: Layout, rows: np.ndarray | None = None
) -> tuple[RowByRow, float]:
    """The model, and the log of the factor by which its evidence falls short of the permanent."""
    # A diagonal entry always closes a cycle, so its α belongs in the guess.
    loops = np.where(np.eye(len(pruned), dtype=bool), alpha, 1.0)
    guess, log_factor, _ = balance(pruned * (loops / loops.max()))
    log_factor += len(pruned) * math.log(loops.max())

    def in_order(rows: np.ndarray) -> tuple[RowByRow, float]:
        return _twisted(guess[rows], loops[rows], pruned[rows] != 0, rows, alpha, layout)

    if rows is None:
        rows = narrow_order(pruned != 0)
        if len(rows) >= _LEAST_ROWS_TO_TUNE:
            orders = [rows, _settling_order(guess), np.argsort(-(guess**2).sum(axis=1))]
            rows = min(orders, key=lambda order: _roughness(in_order(order)[0]))
    model, log_twist = in_order(rows)
    return model, log_factor + log_twist


def _settling_order(guess: np.ndarray) -> np.ndarray:
    """Each time, the row that leaves least doubt, Σ c (1 − c), in the columns' chances c of use."""
    doubt, overlaps = (guess * (1 - guess)).sum(axis=1), gram(guess.T)
    order = []
    for _ in range(len(guess)):
        order.append(int(doubt.argmin()))
        doubt -= 2 * overlaps[order[-1]]
        doubt[order[-1]] = np.inf
    return np.array(order)


def _roughness(model: RowByRow) -> float:
    """The relative variances of the steps' weights, added up over one small run of fixed seed."""
    run = Run(model, _PILOT_PARTICLES, threshold=1).advance()
    return math.inf if run.died_at else float((_PILOT_PARTICLES / run.ess - 1).sum())


def _twisted(
    guess: np.ndarray,
    loops: np.ndarray,
    pattern: np.ndarray,
    rows: np.ndarray,
    alpha: float,
    layout: Layout,
) -> tuple[RowByRow, float]:
    """The tables have their rows in the order of the steps."""
    n, deadlines = len(guess), spans(pattern)[1]
    to_come = np.vstack([guess[::-1].cumsum(axis=0)[::-1], np.zeros(n)])
    twists = np.where(np.arange(n + 1)[:, None] > deadlines, 1, np.maximum(to_come, _LEAST_TWIST))
    drifts = np.diff(np.log(twists), axis=0)
    # Bethe's approximation of each row's share. Taking it out keeps the running estimate level.
    unused = np.maximum(1 - guess, _LEAST_TWIST)
    shares = (unused * np.log(unused)).sum(axis=1)
    odds = guess / loops / twists[1:]
    model = RowByRow(layout, alpha, rows, _padded(odds), _padded(drifts), -shares, deadlines)
    return model, float(np.log(twists[0]).sum() + shares.sum())


def _padded(table: np.ndarray) -> np.ndarray:
    return np.pad(table, ((0, 0), (0, -table.shape[1] % 8)))
