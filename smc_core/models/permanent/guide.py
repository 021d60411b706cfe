"""The two settings of the row-by-row model: plain, and guided.

The guide prunes the matrix and scales it to B. A free column's twist is its sum of B over the rows
to come, which is roughly its chance of still being wanted. A free column that no later row can use
is forced, and two of them kill the particle.

The order of the rows can change the variance a hundredfold, and no one rule suits every matrix. So
a pilot tries four: few columns open, the same counting only likely entries, least doubt about the
columns, and the fussiest rows first.
"""

import math

import numpy as np

from smc_core.engine.repeats import Seed, child_seed, repeat
from smc_core.engine.run import Run
from smc_core.models.permanent.particles import Layout
from smc_core.models.permanent.row_by_row import RowByRow
from smc_core.models.permanent.scaling import balance, gram
from smc_core.models.permanent.structure import narrow_order, spans

THRESHOLD = 0.9  # evenly spread draws pay best while the weights are nearly equal
_LEAST_TWIST = 1e-100  # any positive twist is unbiased; this one keeps the odds finite
_LEAST_HOPE = 0.2  # some path must close in the end, so a small α must not starve those that will
_TRUSTED_ALPHAS = (0.01, 100)
_UNLIKELY = 1e-3
_LEAST_ROWS_TO_TUNE = 10
_PILOT_PARTICLES = 64
# Fixed, so that the order is too, and on a branch that no estimate's runs descend from.
_PILOT_SEED = child_seed(0, 2**32 - 1)


def plain(matrix: np.ndarray, alpha: float, layout: Layout) -> RowByRow:
    """Rows in their given order, each taking a free column in proportion to its entry."""
    n = len(matrix)
    peaks = matrix.max(axis=1, initial=0)
    peaks[peaks == 0] = 1
    odds = _padded(matrix / peaks[:, None])
    drifts, deadlines = np.zeros_like(odds), np.full(n, -1)
    hopes = np.ones((n, n) if layout.ends else (0, 0))
    return RowByRow(
        layout, alpha, np.arange(n), odds, drifts, np.log(peaks), deadlines, hopes, False
    )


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
            orders = _candidate_orders(rows, guess)
            pilots = [_pilot(model) + log_twist for model, log_twist in map(in_order, orders)]
            rows = orders[_best_pilot(np.array(pilots))]
    model, log_twist = in_order(rows)
    return model, log_factor + log_twist


def doubt_about(matrix: np.ndarray, alpha: float) -> str:
    """Why the guide's errors cannot be trusted at this α, if they cannot.

    It looks one step ahead for a cycle to close. An extreme α rewards the fewest cycles or the
    most, which takes a longer view, unless the most are simply the fixed points.
    """
    roots = np.sqrt(matrix.diagonal())
    few = alpha < _TRUSTED_ALPHAS[0]
    many = alpha > _TRUSTED_ALPHAS[1] and (matrix / 2 > np.outer(roots, roots)).any()
    return f"at α = {alpha:g} the guide can miss the terms that matter" if few or many else ""


def _candidate_orders(narrow: np.ndarray, guess: np.ndarray) -> list[np.ndarray]:
    likely = guess > _UNLIKELY * guess.max(axis=1, keepdims=True)
    fussiest_first = np.argsort(-(guess**2).sum(axis=1), kind="stable")
    orders = [narrow, narrow_order(likely), _settling_order(guess), fussiest_first]
    return list({order.tobytes(): order for order in orders}.values())


def _settling_order(guess: np.ndarray) -> np.ndarray:
    """Each time, the row that leaves least doubt, Σ c (1 − c), in the columns' chances c of use."""
    doubt, overlaps = (guess * (1 - guess)).sum(axis=1), gram(guess.T)
    order = []
    for _ in range(len(guess)):
        order.append(int(doubt.argmin()))
        doubt -= 2 * overlaps[order[-1]]
        doubt[order[-1]] = np.inf
    return np.array(order)


def _pilot(model: RowByRow) -> np.ndarray:
    """log Ẑ from a few small runs."""

    def one(seed: Seed) -> float:
        return Run(model, _PILOT_PARTICLES, seed=seed, threshold=THRESHOLD).advance().log_evidence

    return np.array(repeat(one, 16 if model.n_steps < 600 else 4, _PILOT_SEED))


def _best_pilot(logs: np.ndarray) -> int:
    """Noise shows as spread, and as a mean that is low by half the variance."""
    alive = np.isfinite(logs)
    logs = np.where(alive, logs, min(logs[alive], default=0) - 1)
    spreads, shortfalls = logs.var(axis=1), logs.mean(axis=1).max() - logs.mean(axis=1)
    return int((spreads + np.minimum(shortfalls, shortfalls**2)).argmin())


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
    odds, hopes = guess / loops / twists[1:], np.ones((0, 0))
    if layout.ends:
        steps = np.argsort(rows)
        # [tail, head]: the tail's share of what is to come in the head's column, after its step.
        closing = np.where(steps[:, None] > steps, guess[steps] / twists[steps + 1, range(n)], 0)
        hopes = np.maximum(1 - closing, 0) + closing * max(alpha, _LEAST_HOPE) / loops[steps]
        hopes = np.ascontiguousarray(hopes.T)
        odds *= hopes[rows]
    model = RowByRow(
        layout, alpha, rows, _padded(odds), _padded(drifts), -shares, deadlines, hopes, True
    )
    return model, float(np.log(twists[0]).sum() + shares.sum())


def _padded(table: np.ndarray) -> np.ndarray:
    return np.pad(table, ((0, 0), (0, -table.shape[1] % 8)))
