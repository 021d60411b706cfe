"""What the pattern of non-zeros alone decides.

Put any perfect matching on the diagonal and read the matrix as a directed graph. An entry lies on
a perfect matching exactly when it joins two nodes of one strong component (Dulmage and
Mendelsohn). Other entries add nothing to any α-permanent, and the components are blocks whose
permanents multiply.
"""

import numpy as np


def prune(matrix: np.ndarray) -> np.ndarray | None:
    """The matrix with zeros for entries on no perfect matching. None if there is no matching."""
    found = matching_blocks(matrix)
    if found is None:
        return None
    if len(found) == 1:
        return matrix
    pruned = np.zeros_like(matrix)
    for rows, columns in found:
        pruned[np.ix_(rows, columns)] = matrix[np.ix_(rows, columns)]
    return pruned


def matching_blocks(matrix: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]] | None:
    """The rows and columns of each block. None if there is no perfect matching."""
    if matrix.all():
        return [(np.arange(len(matrix)),) * 2] if len(matrix) else []
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    pattern = matrix != 0
    partners = maximum_bipartite_matching(csr_array(pattern), perm_type="column")
    if (partners < 0).any():
        return None
    return [(rows, np.sort(partners[rows])) for rows in components(pattern[:, partners])]


def blocks_of(matrix: np.ndarray, keep_cycles: bool) -> list[np.ndarray] | None:
    """Submatrices whose permanents multiply. None if there is no perfect matching.

    To keep the cycles, as α ≠ 1 needs, a block must have the same rows as columns.
    """
    if len(matrix) and matrix.all():
        return [matrix]
    if keep_cycles:
        pruned = prune(matrix)
        return None if pruned is None else [pruned[np.ix_(k, k)] for k in components(pruned != 0)]
    found = matching_blocks(matrix)
    return None if found is None else [matrix[np.ix_(*block)] for block in found]


def components(pattern: np.ndarray) -> list[np.ndarray]:
    """The nodes of each strong component."""
    if pattern.all():
        return [np.arange(len(pattern))] if len(pattern) else []
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    labels = connected_components(csr_array(pattern), connection="strong")[1]
    return np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])


def spans(pattern: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last row that can use each column."""
    return pattern.argmax(axis=0), len(pattern) - 1 - pattern[::-1].argmax(axis=0)


def log_set_counts(pattern: np.ndarray) -> np.ndarray:
    """Before each row, a bound on the log of the number of column sets that can have been used.

    A column is *open* between its first row and its last. Only open columns are in doubt, and the
    number of them that have been used is known.
    """
    n = len(pattern)
    begun, ended = (np.bincount(rows + 1, minlength=n + 1).cumsum()[:n] for rows in spans(pattern))
    n_open, n_used = begun - ended, np.arange(n) - ended
    log_factorial = np.append(0, np.log(np.arange(1, n + 1)).cumsum())
    return log_factorial[n_open] - log_factorial[n_used] - log_factorial[n_open - n_used]


def narrow_order(pattern: np.ndarray) -> np.ndarray:
    """An order of the rows that keeps few columns open: the best of a few that are tried."""
    given = np.arange(len(pattern))
    if pattern.all():
        return given
    from scipy.sparse import block_array, csr_array
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    links = csr_array(pattern)
    nodes = reverse_cuthill_mckee(block_array([[None, links], [links.T, None]]).tocsr(), True)
    banded = nodes[nodes < len(pattern)].astype(int)
    orders = [given, banded, _greedy_order(pattern, banded[0]), _greedy_order(pattern, banded[-1])]
    return min(orders, key=lambda order: np.logaddexp.reduce(log_set_counts(pattern[order])))


def _greedy_order(pattern: np.ndarray, row: int) -> np.ndarray:
    """From `row` on, take whichever row opens the fewest columns and closes the most."""
    rows_left = pattern.sum(axis=0)
    unopened = np.ones(len(pattern), bool)
    cost = pattern.sum(axis=1, dtype=float)
    order = []
    for _ in range(len(pattern)):
        order.append(row)
        cost[row] = np.inf
        rows_left -= pattern[row]
        # Among equals, the slight bonus prefers rows next to those already taken.
        cost -= 1.001 * pattern[:, pattern[row] & unopened].sum(axis=1)
        cost -= pattern[:, pattern[row] & (rows_left == 1)].sum(axis=1)
        unopened &= ~pattern[row]
        row = int(cost.argmin())
    return np.array(order)
