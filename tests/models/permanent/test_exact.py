import math
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
import scipy.sparse

import smc_core as smc
from smc_core.engine.progress import watching
from smc_core.models.permanent import (
    METHODS,
    SAMPLERS,
    cycle_chances,
    entry_chances,
    exact_if_quick,
    generators,
    layers,
    subsets,
)
from smc_core.models.permanent.routes import find_layers
from smc_core.models.permanent.structure import prune


def enumerate_polynomial(matrix):
    """The definition itself, in fractions."""
    entries = [[Fraction(x) for x in row] for row in np.asarray(matrix).tolist()]
    coefficients = [Fraction(0)] * (len(entries) + 1)
    for sigma in permutations(range(len(entries))):
        unseen, cycles = set(sigma), 0
        while unseen:
            node, cycles = min(unseen), cycles + 1
            while node in unseen:
                unseen.remove(node)
                node = sigma[node]
        coefficients[cycles] += math.prod(row[j] for row, j in zip(entries, sigma, strict=True))
    return coefficients


def at(coefficients, alpha):
    return sum(c * Fraction(alpha) ** k for k, c in enumerate(coefficients))


def assert_equals(estimate, truth):
    expected = smc.Estimate.of_exact(truth)
    assert estimate.exact
    assert estimate.sign == expected.sign
    assert estimate.log_value == pytest.approx(expected.log_value, abs=1e-9)


def tridiagonal_recurrence(matrix, alpha):
    before, value = 0, 1
    for k in range(len(matrix)):
        pair = Fraction(matrix[k, k - 1]) * Fraction(matrix[k - 1, k]) * before
        before, value = value, Fraction(alpha) * (Fraction(matrix[k, k]) * value + pair)
    return value


KINDS = {
    "positive": lambda rng, shape: rng.random(shape),
    "signed": lambda rng, shape: rng.normal(size=shape),
    "whole": lambda rng, shape: rng.integers(-3, 4, shape),
    "huge whole": lambda rng, shape: rng.integers(-(2**62), 2**62, shape),
    "wild": lambda rng, shape: 10.0 ** rng.uniform(-30, 30, shape),
}


@pytest.mark.parametrize("kind", KINDS)
def test_small_matrices_match_the_definition(kind):
    rng = np.random.default_rng(1)
    for n in range(1, 7):
        for density in (0.4, 0.7, 1):
            matrix = KINDS[kind](rng, (n, n)) * (rng.random((n, n)) < density)
            truth = enumerate_polynomial(matrix)
            for found, coefficient in zip(smc.alpha_polynomial(matrix), truth, strict=True):
                assert_equals(found, coefficient)
            for alpha in (1, 0.3, 5, -1, -2.5, 0, 1e-200, 1e200):
                assert_equals(smc.permanent(matrix, alpha), at(truth, alpha))
            if "whole" in kind:
                assert smc.permanent(matrix, 3).value == at(truth, 3)


def test_sums_over_states_match_the_dense_sums():
    rng = np.random.default_rng(2)
    for _ in range(40):
        n = rng.integers(3, 12)
        matrix = rng.integers(1, 9, (n, n)) * (rng.random((n, n)) < 0.3)
        matrix = prune(matrix + np.eye(n, dtype=int)[rng.permutation(n)])
        order, linked = find_layers(matrix != 0, True, 1e9)
        ordered = matrix[np.ix_(order, order)]
        by_cycles = layers.sum_by_cycles(linked, ordered.astype(object))
        assert list(by_cycles) == subsets.sum_by_cycles(matrix.astype(float))
        assert layers.sum_whole(linked, ordered, Fraction(-3, 2), 2) == 2**n * at(by_cycles, -1.5)
        order, linked = find_layers(matrix != 0, False, 1e9)
        assert layers.sum_floats(linked, matrix[order].astype(float), 1) == sum(by_cycles)


@pytest.mark.parametrize("alpha", [1, 0.5, -1, 0])
@pytest.mark.parametrize("method", ["auto", "exact", *SAMPLERS])
def test_the_empty_permanent_is_one(alpha, method):
    assert smc.permanent(np.zeros((0, 0)), alpha, method=method).value == 1


def test_integers_do_not_overflow_and_booleans_count():
    assert smc.permanent(np.ones((21, 21), np.int64)).value == 51090942171709440000
    assert smc.permanent(np.ones((3, 3), bool)).value == 6
    assert smc.permanent([[10**30 + 1, 1], [1, 10**30]]).value == 10**60 + 10**30 + 1
    assert smc.permanent([[2**63 + 1, 1], [-1, 1]]).value == 2**63
    assert smc.permanent(np.full((14, 14), 10**6)).value == math.factorial(14) * 10**84


@pytest.mark.parametrize("corner", [0, 1e-40])
def test_alternating_sums_do_not_cancel(corner):
    matrix = np.eye(4) + np.triu(np.full((4, 4), 1e6), 1)
    matrix[3, 0] = corner
    assert smc.permanent(matrix).value == pytest.approx(1, rel=1e-12)


@pytest.mark.parametrize("gap", [0, 1e-15, 1e-11])
@pytest.mark.parametrize("alpha", [1, 2.5, -1])
def test_cancelling_entries_in_a_large_matrix(alpha, gap):
    matrix = np.random.default_rng(3).random((13, 13))
    corner = [[1, 1], [1, -1 / alpha + gap]]
    matrix[:2], matrix[:2, :2] = 1e-60, corner
    truth = at(enumerate_polynomial(corner), alpha)
    found = smc.permanent(matrix, alpha).value
    assert found == pytest.approx(truth * smc.permanent(matrix[2:, 2:], alpha).value, 1e-9, 1e-45)


@pytest.mark.parametrize("method", METHODS)
def test_no_perfect_matching_is_exactly_zero(method):
    matrix = np.array([[0.1, 0, 0, 0], [0.7, 0, 0, 0], [0.3, 0.9, 0.2, 0.6], [0.4, 0.3, 0.8, 0.7]])
    found = smc.permanent(matrix > 0, method=method)
    assert (found.value, found.exact) == (0, True)
    if method not in ("adaptive", "annealing"):  # these take only zeros and ones
        found = smc.permanent(matrix, method=method)
        assert (found.value, found.exact) == (0, True)


@pytest.mark.parametrize("alpha", [1, 0.5])
@pytest.mark.parametrize("density", [1, 0.5])
def test_hopeless_work_is_refused_before_it_starts(alpha, density):
    matrix, doings = generators.random(60, density), []
    with watching(lambda doing, _: doings.append(doing)):
        with pytest.raises(smc.InputError, match="guided"):
            smc.permanent(matrix, alpha, method="exact")
        assert exact_if_quick(matrix, alpha) is None
    assert not any(doings)


def test_what_has_no_route_is_refused():
    with pytest.raises(smc.InputError, match="cannot be estimated"):
        smc.permanent(np.random.default_rng(0).normal(size=(60, 60)))
    with pytest.raises(smc.InputError, match="cannot be estimated"):
        smc.permanent(generators.k100(), -0.5)
    with pytest.raises(smc.InputError, match="past the limit"):
        smc.alpha_polynomial(generators.k100())


def test_swapping_rows_changes_an_alpha_permanent():
    assert smc.permanent([[1, 2], [3, 4]], 0.5).value == pytest.approx(4)
    assert smc.permanent([[3, 4], [1, 2]], 0.5).value == pytest.approx(3.5)


def test_known_counts():
    assert smc.permanent(generators.derangements(25)).value == 5706255282633466762357224
    assert smc.permanent(generators.staircase(100)).value == 2**99
    assert smc.permanent(generators.staircase(100), 2).value == 2 * 3**99
    assert smc.permanent(generators.banded(30)).value == 1346269
    assert smc.permanent(generators.board(8, 8)).value == 12988816
    assert smc.permanent(generators.board(16, 16)).log_value == pytest.approx(69.97155241897347)


@pytest.mark.parametrize(("n", "alpha"), [(22, 1), (18, 0.5), (14, -2.5)])
def test_a_rank_one_matrix_gives_the_rising_factorial(n, alpha):
    rows, columns = np.random.default_rng(4).uniform(0.1, 9, (2, n))
    truth = math.prod(alpha + k for k in range(n)) * rows.prod() * columns.prod()
    assert smc.permanent(np.outer(rows, columns), alpha).value == pytest.approx(truth, rel=1e-9)


def test_k100s_tridiagonal_part():
    matrix = generators.tridiagonal_part(generators.k100())
    assert smc.permanent(matrix, 0.5).value == pytest.approx(1.9108690406755323e-16, 1e-9, 0)
    value = sum(c.value * 0.5**k for k, c in enumerate(smc.alpha_polynomial(matrix)))
    assert value == pytest.approx(1.9108690406755323e-16, 1e-9, 0)


@pytest.mark.parametrize("alpha", [0.5, -0.75, -1])
def test_a_long_shuffled_tridiagonal_matrix(alpha):
    rng = np.random.default_rng(5)
    matrix = generators.tridiagonal_part(rng.uniform(0.1, 50, (300, 300)))
    order = rng.permutation(300)
    found = smc.permanent(scipy.sparse.csr_array(matrix[np.ix_(order, order)]), alpha)
    assert_equals(found, tridiagonal_recurrence(matrix, alpha))


def test_many_small_blocks():
    block = np.random.default_rng(6).random((5, 5))
    matrix = np.kron(np.eye(60), block) + np.triu(np.ones((300, 300)), 5)
    assert_equals(smc.permanent(matrix, 0.5), at(enumerate_polynomial(block), 0.5) ** 60)


def test_minus_one_is_the_determinant_at_any_size():
    matrix = np.random.default_rng(7).normal(size=(71, 71))
    assert smc.permanent(matrix, -1).value == pytest.approx(-np.linalg.det(matrix))
    # Vandermonde's matrix is far too ill-conditioned for elimination in floats.
    powers = [[x**k for k in range(30)] for x in range(1, 31)]
    assert smc.permanent(powers, -1).value == math.prod(map(math.factorial, range(30)))


def test_a_coefficient_that_underflows_is_not_called_exact():
    far = np.where(np.eye(5), 1, 1e-100)  # two, one or no fixed points give 1e-300 or less
    matrix = np.block([[far, np.zeros((5, 1))], [np.zeros((1, 5)), 0.5]])
    found, truth = smc.alpha_polynomial(matrix), enumerate_polynomial(matrix)
    assert [k for k, coefficient in enumerate(found) if not coefficient.reliable] == [2, 3, 4]
    for coefficient, value in zip(found, truth, strict=True):
        if coefficient.exact:
            assert_equals(coefficient, value)


def test_cycle_counts_of_the_matrix_of_ones_follow_ewens():
    chances = cycle_chances(smc.alpha_polynomial(np.ones((12, 12))), 2.5)
    assert chances @ np.arange(13) == pytest.approx(sum(2.5 / (2.5 + k) for k in range(12)))


def test_entry_chances_are_ratios_of_minors():
    rng = np.random.default_rng(8)
    matrix = rng.random((7, 7)) * (generators.random(7, 0.4) + np.eye(7))
    minors = [
        smc.permanent(np.delete(np.delete(matrix, i, 0), j, 1)).value for i, j in np.ndindex(7, 7)
    ]
    truth = matrix * np.reshape(minors, (7, 7)) / smc.permanent(matrix).value
    assert entry_chances(matrix) == pytest.approx(truth)
    assert entry_chances(-matrix) is None
    assert entry_chances(np.ones((40, 40))) is None


@pytest.mark.parametrize(
    ("matrix", "alpha", "cause"),
    [
        ([[1, 2, 3], [4, 5, 6]], 1, "square"),
        ([[1, 2], [3]], 1, "equal length"),
        ([["a", "b"], ["c", "d"]], 1, "real numbers"),
        ([[1j]], 1, "real numbers"),
        ([[1, 2], [np.nan, 1]], 1, "Row 2, column 1"),
        ([[1]], np.inf, "α"),
        (scipy.sparse.eye(10**6), 1, "limit"),
    ],
)
def test_bad_input_is_named(matrix, alpha, cause):
    with pytest.raises(smc.InputError, match=cause):
        smc.permanent(matrix, alpha)
