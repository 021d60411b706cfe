import numpy as np
import pytest
from checks import assert_unbiased
from scipy import integrate, linalg, stats

import smc_core as smc
from smc_core.engine.schedules import Schedule
from smc_core.models.ring import (
    METHODS,
    LinearRing,
    Lorenz96,
    RingRun,
    block_edges,
    particles_for_cost,
    ring_filter,
)

SMALL = LinearRing(5, process_sd=0.7, noise_sd=1.3, memory=0.3, coupling=0.33)


def squared_error(means, truth):
    return ((means - truth)[5:] ** 2).mean()


@pytest.mark.parametrize("d", [4, 7])
def test_kalman_by_modes_matches_the_dense_filter(d):
    ring = LinearRing(d, 0.7, 1.3, 0.3, -0.3)
    y = ring.simulate(8)[1]
    step = linalg.circulant([0.3, -0.3, *[0] * (d - 3), -0.3])
    assert ring.drift(rows := np.eye(d)) is None
    assert np.allclose(rows, step)
    exact, mean, covariance, log_evidence = ring.exact(y), np.zeros(d), np.zeros((d, d)), 0
    for t in range(8):
        mean, covariance = step @ mean, step @ covariance @ step.T + 0.49 * np.eye(d)
        total = covariance + 1.69 * np.eye(d)
        log_evidence += stats.multivariate_normal(mean, total).logpdf(y[t])
        gain = covariance @ np.linalg.inv(total)
        mean, covariance = mean + gain @ (y[t] - mean), covariance - gain @ covariance
        assert np.allclose(exact.means[t], mean)
        assert np.allclose(exact.variances[t], np.diag(covariance))
    assert exact.log_evidence == pytest.approx(log_evidence)


def test_lorenz_step_solves_its_equation():
    def slope(_, x):
        return (np.roll(x, -1) - np.roll(x, 2)) * np.roll(x, 1) - x + 8

    ring = Lorenz96(12, time_step=0.005)
    field = ring.origin()[None]
    solved = integrate.solve_ivp(slope, (0, 0.005), field[0].copy(), rtol=1e-11, atol=1e-11)
    ring.drift(field)
    assert np.allclose(field[0], solved.y[:, -1], rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "bootstrap"},
        {"method": "optimal"},
        {"method": "tempering", "schedule": Schedule.power(3), "sweeps": 2},
        {"method": "block", "block_size": 5},
    ],
)
def test_evidence_is_unbiased(options):
    y = SMALL.simulate(4)[1]
    logs = [
        ring_filter(SMALL, y, n_particles=200, seed=k, **options).log_evidence for k in range(400)
    ]
    assert_unbiased(logs, SMALL.exact(y).log_evidence)


@pytest.mark.parametrize("method", METHODS)
def test_every_filter_tends_to_kalman(method):
    y, options = SMALL.simulate(6)[1], {"radius": None} if method == "enkf" else {}
    run, exact = (
        ring_filter(SMALL, y, method=method, n_particles=200_000, **options),
        SMALL.exact(y),
    )
    assert abs(run.means - exact.means).max() < 0.03
    assert run.variances == pytest.approx(exact.variances, rel=0.03)


def test_the_cures_work_where_the_bootstrap_filter_has_collapsed():
    ring = LinearRing(200)
    truth, y = ring.simulate(45)
    best = squared_error(ring.exact(y).means, truth)
    runs = {method: ring_filter(ring, y, method=method, n_particles=500) for method in METHODS}
    assert runs["bootstrap"].ess.mean() < 3
    assert squared_error(runs["bootstrap"].means, truth) > 3 * best
    for method in ("tempering", "block", "enkf"):
        assert squared_error(runs[method].means, truth) < 1.25 * best


def test_local_filters_track_lorenz_better_than_the_observations():
    ring = Lorenz96(40)
    truth, y = ring.simulate(60)
    errors = {m: squared_error(ring_filter(ring, y, method=m).means, truth) for m in METHODS}
    assert max(errors["block"], errors["enkf"]) < 0.6 < 1 < errors["bootstrap"]


def test_block_bias_sits_at_the_edges():
    ring = LinearRing(32, memory=0.3, coupling=0.3)
    y = ring.simulate(60)[1]
    misses = (ring_filter(ring, y, n_particles=10_000).means - ring.exact(y).means) ** 2
    by_place = misses.reshape(-1, 8).mean(axis=0)
    assert by_place[[0, 7]].min() > 3 * by_place[[3, 4]].max()


def test_blocks_cover_the_ring_evenly():
    assert block_edges(10, 4).tolist() == [0, 3, 6, 10]
    assert block_edges(4, 100).tolist() == [0, 4]


@pytest.mark.parametrize("method", METHODS)
def test_chunks_do_not_change_the_numbers_and_costs_come_out_equal(method):
    ring = LinearRing(60)
    y = ring.simulate(30)[1]
    options = {"method": method, "n_particles": particles_for_cost(ring, y, method, 1000)}
    whole, pieces = ring_filter(ring, y, **options), RingRun(ring, y, **options).advance(7)
    assert pieces.time == 7
    assert np.array_equal(pieces.advance(99).means, whole.means)
    assert whole.cost == pytest.approx(1000, rel=0.2)


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: LinearRing(3), "at least 4 sites"),
        (lambda: LinearRing(10**6), "limit of 10,000"),
        (lambda: LinearRing(8, coupling=0.3), "blow up"),
        (lambda: LinearRing(8, noise_sd=0), "noise_sd"),
        (lambda: Lorenz96(8, time_step=1).simulate(5), "blew up"),
        (lambda: LinearRing(10_000).simulate(100_000), "limit of 1,024 MB"),
        (lambda: ring_filter(SMALL, np.zeros((3, 4))), r"shape \(steps, 5\)"),
        (lambda: ring_filter(SMALL, np.full((3, 5), np.nan)), "site 1 at step 1"),
        (lambda: ring_filter(SMALL, np.zeros((3, 5)), method="x"), "no method 'x'"),
        (lambda: ring_filter(SMALL, np.zeros((3, 5)), method="enkf", n_particles=1), "2 members"),
        (
            lambda: ring_filter(LinearRing(1000), np.zeros((1, 1000)), n_particles=10**6),
            "limit of 1,024 MB",
        ),
    ],
)
def test_bad_input_names_its_cause(attempt, cause):
    with pytest.raises(smc.InputError, match=cause):
        attempt()
