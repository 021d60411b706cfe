"""The two settings of the row-by-row model: plain, and guided.

The guide prunes the matrix, scales it to B, and takes the rows in an order that keeps few columns
open. A free column's twist is its sum of B over the rows to come, which is roughly its chance of
still being wanted. A free column that no later row can use is forced, and two of them kill the
particle.
"""

import numpy as np

from smc_core.models.permanent.particles import Layout
from smc_core.models.permanent.row_by_row import RowByRow
from smc_core.models.permanent.scaling import balance
from smc_core.models.permanent.structure import narrow_order, spans

_LEAST_TWIST = 1e-100  # any positive twist is unbiased; this one keeps the odds finite


def plain(matrix: np.ndarray, alpha: float, layout: Layout) -> RowByRow:
    """Rows in their given order, each taking a free column in proportion to its entry."""
    n = len(matrix)
    peaks = matrix.max(axis=1, initial=0)
    peaks[peaks == 0] = 1
    odds = _padded(matrix / peaks[:, None])
    drifts, deadlines = np.zeros_like(odds), np.full(n, -1)
    return RowByRow(layout, alpha, np.arange(n), odds, drifts, np.log(peaks), deadlines)


def guided(pruned: np.ndarray, alpha: float, layout: Layout) -> tuple[RowByRow, float]:
    """The model, and the log of the factor by which its evidence falls short of the permanent."""
    n = len(pruned)
    # A diagonal entry always closes a cycle, so its α belongs in the guess.
    loops = np.where(np.eye(n, dtype=bool), alpha, 1.0)
    guess, log_factor, _ = balance(pruned * loops)
    rows = narrow_order(pruned != 0)
    guess, loops = guess[rows], loops[rows]
    deadlines = spans(pruned[rows] != 0)[1]
    to_come = np.vstack([guess[::-1].cumsum(axis=0)[::-1], np.zeros(n)])
    twists = np.where(np.arange(n + 1)[:, None] > deadlines, 1, np.maximum(to_come, _LEAST_TWIST))
    drifts = np.diff(np.log(twists), axis=0)
    # Bethe's approximation of each row's share. Taking it out keeps the running estimate level.
    unused = np.maximum(1 - guess, _LEAST_TWIST)
    shares = (unused * np.log(unused)).sum(axis=1)
    odds = guess / loops / twists[1:]
    model = RowByRow(layout, alpha, rows, _padded(odds), _padded(drifts), -shares, deadlines)
    return model, log_factor + float(np.log(twists[0]).sum() + shares.sum())


def _padded(table: np.ndarray) -> np.ndarray:
    return np.pad(table, ((0, 0), (0, -table.shape[1] % 8)))
