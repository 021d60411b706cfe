import numpy as np
import pytest

from smc_core.engine.dpf_loop import thin
from smc_core.engine.resampling import RESIDUAL, SCHEMES, resample, split_residual, systematic

WEIGHTS = np.array([0, 0.42, 0.03, 0, 0.3, 0.25, 0])


def offspring(scheme, weights, count, repeats=1):
    rng, ancestors = np.random.default_rng(0), np.empty((repeats, count), np.int32)
    for row in ancestors:
        resample(scheme, weights, row, rng)
    assert (np.diff(ancestors) >= 0).all()
    return (ancestors[:, :, None] == np.arange(len(weights))).sum(axis=1)


@pytest.mark.parametrize("count", [1, 5, 12])
@pytest.mark.parametrize("scheme", range(4), ids=SCHEMES)
def test_each_particle_has_its_share_of_children(scheme, count):
    children = offspring(scheme, WEIGHTS, count, 10_000)
    errors = children.std(axis=0) / 100
    assert (np.abs(children.mean(axis=0) - count * WEIGHTS) <= 4 * errors + 1e-12).all()
    assert not children[:, WEIGHTS == 0].any()


def test_multinomial_has_binomial_variance_and_the_others_less():
    variances = [offspring(scheme, WEIGHTS, 7, 10_000).var(axis=0) for scheme in range(4)]
    assert variances[0] == pytest.approx(7 * WEIGHTS * (1 - WEIGHTS), rel=0.1)
    assert all(other.sum() < variances[0].sum() / 2 for other in variances[1:])


@pytest.mark.parametrize("count", [10, 11])
def test_resampling_never_runs_off_the_end(count):
    ancestors = np.empty(count, np.int32)
    systematic(np.r_[np.full(10, 0.1), 0], np.nextafter(1, 0), ancestors)
    assert ancestors[-1] == 9
    systematic(np.r_[0, np.full(10, 0.1)], 0.0, ancestors)
    assert ancestors[0] == 1


def test_residual_remainders_are_on_the_right_scale():
    copies, remainders = split_residual(np.array([0.5, 0.3, 0.15, 0.05]), 4)
    assert list(copies) == [2, 1, 0, 0]
    assert remainders == pytest.approx([0, 0.2, 0.6, 0.2])


def test_residual_keeps_each_of_49_equal_particles():
    assert (offspring(RESIDUAL, np.full(49, 1 / 49), 49, 20) == 1).all()


@pytest.mark.parametrize("room", [1, 2, 3, 4, 5])
def test_thinning_keeps_every_expected_weight(room):
    offsets, totals = (np.arange(4000) + 0.5) / 4000, np.zeros(len(WEIGHTS))
    for offset in offsets:
        kept, cutoff = thin(WEIGHTS, room, offset)
        assert len(set(kept)) == len(kept) == min(room, 4)
        totals[kept] += np.maximum(WEIGHTS[kept], cutoff)
    assert totals / len(offsets) == pytest.approx(WEIGHTS, abs=5e-4)
