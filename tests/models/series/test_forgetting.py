from itertools import combinations, product

import numpy as np
import pytest
from checks import assert_unbiased

import smc_core as smc
from smc_core.models.series.forgetting import (
    filters_from_each_state,
    long_run,
    mixing,
    single_particle_error,
)

STICKY = smc.CategoricalHMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], [[0.8, 0.2], [0.2, 0.8]])
# The chain goes round and mixes, but the data give only its parity, and exactly.
ROUNDABOUT = smc.CategoricalHMM(
    np.full(4, 0.25), (np.eye(4) + np.roll(np.eye(4), 1, axis=1)) / 2, np.tile(np.eye(2), (2, 1))
)


def random_model(seed, count, zeros):
    rng = np.random.default_rng(seed)
    transition = rng.random((count, count)) * (rng.random((count, count)) >= zeros) + np.eye(count)
    transition /= transition.sum(axis=1, keepdims=True)
    return smc.CategoricalHMM(
        rng.dirichlet(np.ones(count)), transition, rng.dirichlet(np.ones(3), count)
    )


def path_chances(model, y):
    """The posterior of every path, with an axis for each step."""
    chances = model.start * model.emission[:, int(y[0])]
    for symbol in y[1:]:
        chances = chances[..., None] * model.transition * model.emission[:, int(symbol)]
    return chances / chances.sum()


def largest_dependence(joint):
    """Over every set of rows; the best set of columns is then those that gain."""
    excess = joint - np.outer(joint.sum(axis=1), joint.sum(axis=0))
    return (np.array(list(product([0, 1], repeat=len(joint)))) @ excess).clip(0).sum(axis=1).max()


@pytest.mark.parametrize(("seed", "count", "zeros"), [(0, 2, 0), (1, 3, 0), (2, 4, 0), (3, 3, 0.5)])
def test_gamma_and_rho_match_enumeration(seed, count, zeros):
    model = random_model(seed, count, zeros)
    y = model.simulate(6, seed)[1]
    chances, found = path_chances(model, y), mixing(model, y)
    for lag in range(1, 6):
        joints = [np.einsum(chances, range(6), [k, k + lag]) for k in range(6 - lag)]
        rows = [joint / joint.sum(axis=1, keepdims=True) for joint in joints]
        gamma = max(abs(u - v).sum() / 2 for table in rows for u, v in combinations(table, 2))
        assert found.gamma[lag - 1] == pytest.approx(gamma, abs=1e-12)
        assert found.rho[lag - 1] == pytest.approx(max(map(largest_dependence, joints)), abs=1e-12)
    assert (found.rho <= found.gamma).all()
    assert (found.gamma <= found.bound + 1e-12).all()


def test_rho_covers_events_of_the_whole_past_and_future():
    model = random_model(4, 2, 0)
    y = model.simulate(5)[1]
    chances = path_chances(model, y)
    splits = [chances.sum(axis=k + 1).reshape(2 ** (k + 1), -1) for k in range(3)]
    assert mixing(model, y).rho[1] == pytest.approx(max(map(largest_dependence, splits)))


def test_tiny_coefficients_keep_their_digits():
    found = mixing(STICKY, np.full(400, np.nan), 300)
    assert found.gamma == pytest.approx(0.8 ** np.arange(1, 301), rel=1e-9, abs=0)
    assert found.rho == pytest.approx(found.gamma / 4, rel=1e-9, abs=0)


def test_opposite_starts_merge_within_the_bound():
    y = STICKY.simulate(60)[1]
    first, second = filters_from_each_state(STICKY, y)
    restarted = smc.CategoricalHMM(STICKY.transition[0], STICKY.transition, STICKY.emission)
    assert np.allclose(first, smc.exact_filter(restarted, y).probabilities)
    assert (abs(first - second).sum(axis=1)[:59] / 2 <= mixing(STICKY, y, 59).bound).all()


def test_a_chain_that_mixes_can_have_a_filter_that_never_forgets():
    y = ROUNDABOUT.simulate(200)[1]
    filters, found = filters_from_each_state(ROUNDABOUT, y), mixing(ROUNDABOUT, y)
    assert np.allclose(abs(filters[0] - filters[2]).sum(axis=1), 2)
    assert np.allclose(found.gamma, 1)
    assert np.allclose(found.rho, 0.25)


def test_a_start_that_the_data_rule_out_is_nan_and_has_no_row():
    frozen = smc.CategoricalHMM([0.5, 0.5], np.eye(2), [[1, 0], [0.5, 0.5]])
    filters = filters_from_each_state(frozen, [0, 0, 1, 0])
    assert np.isnan(filters[0, :, 0]).tolist() == [False, False, True, True]
    assert mixing(frozen, [0, 0, 0, 1]).gamma.tolist() == [0, 0, 0]


def test_error_stays_level_only_with_resampling_and_forgetting():
    y = STICKY.simulate(2000)[1]
    kept, unsampled = long_run(STICKY, y, repeats=400), long_run(STICKY, y, threshold=0)
    early, late = slice(50, 500), slice(1500, None)
    assert kept.errors[:, late].mean() == pytest.approx(kept.errors[:, early].mean(), rel=0.1)
    alone = single_particle_error(STICKY, y)
    assert long_run(STICKY, y, n_particles=1).errors.mean() == pytest.approx(alone.mean(), rel=0.02)
    assert 0.8 < unsampled.errors[:, late].mean() / alone[late].mean() < 1
    variances = kept.log_ratios.var(axis=0)
    assert 3 < variances[1999] / variances[499] < 5.3
    assert_unbiased(kept.log_ratios[:, 5], 0)

    stuck = long_run(ROUNDABOUT, ROUNDABOUT.simulate(2000)[1], repeats=40)
    assert stuck.errors[:, late].mean() > 3 * stuck.errors[:, :5].mean()


def test_dead_filters_count_and_batches_join_up():
    y = ROUNDABOUT.simulate(50)[1]
    dead = long_run(ROUNDABOUT, y, repeats=3, threshold=0)
    assert (dead.errors[:, -1] == 1).all()
    assert (dead.log_ratios[:, -1] == -np.inf).all()
    whole, part = (long_run(STICKY, y, repeats=numbers).errors for numbers in (4, range(2, 4)))
    assert np.array_equal(whole[2:], part)


def test_refusals():
    mute = smc.CategoricalHMM([1], [[1]], [[1, 0]])
    assert mixing(mute, [0, 0]).gamma.tolist() == [0]
    with pytest.raises(smc.InputError, match="Observation 2 is impossible"):
        mixing(mute, [0, 1])
    with pytest.raises(smc.InputError, match="11 states is past the limit of 10"):
        mixing(random_model(0, 11, 0), [0, 1])
    with pytest.raises(smc.InputError, match="limit of 1,024 MB"):
        long_run(STICKY, np.zeros(10**5), repeats=10**4)
