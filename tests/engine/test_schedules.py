import numpy as np
import pytest

from smc_core import InputError
from smc_core.engine.schedules import Schedule, next_step

EQUAL = np.full(4, 0.25)


def ess(weights):
    return weights.sum() ** 2 / (weights**2).sum()


@pytest.mark.parametrize("conditional", [False, True])
@pytest.mark.parametrize(
    ("log_likelihoods", "target_ess", "step"),
    [
        ((0, 0, 0, -10), 3.6, 0.103722),
        ((0, -1e15, -1e15, -1e15), 2, 1.866264e-15),
        ((0, -np.inf, -np.inf, -np.inf), 2, 1),
        ((-np.inf,) * 4, 2, 1),
        ((-3, -3, -3, -3), 3.9, 1),
        ((0, 0, 0, -10), 2, 1),
    ],
)
def test_known_steps(log_likelihoods, target_ess, step, conditional):
    found = next_step(np.array(log_likelihoods, float), EQUAL, 1.0, target_ess / 4, conditional)
    assert found == pytest.approx(step, rel=5e-6, abs=0)


@pytest.mark.parametrize("scale", [30, 1e6, 1e200])
@pytest.mark.parametrize("keep", [0.1, 0.5, 0.999])
def test_the_step_keeps_the_share_under_unequal_weights(scale, keep):
    rng = np.random.default_rng(0)
    log_likelihoods, weights = scale * rng.standard_normal(500), rng.dirichlet(np.ones(500))
    log_likelihoods[0], weights[0] = 100 * scale, 0  # a dead particle must not count

    def increments(conditional):
        step = next_step(log_likelihoods, weights, 1.0, keep, conditional)
        return np.exp(step * log_likelihoods[1:])

    alive = weights[1:] / weights.sum()
    assert ess(alive * increments(False)) / ess(alive) == pytest.approx(keep)
    assert (alive @ increments(True)) ** 2 / (alive @ increments(True) ** 2) == pytest.approx(keep)


@pytest.mark.parametrize(("n_dead", "target_ess"), [(20, 50), (80, 10)])
def test_impossible_particles_count_against_the_target_while_it_can_be_met(n_dead, target_ess):
    log_likelihoods = np.r_[np.full(n_dead, -np.inf), -np.arange(100.0 - n_dead)]
    step = next_step(log_likelihoods, np.full(100, 0.01), 1.0, 0.5, False)
    assert ess(np.exp(step * log_likelihoods)) == pytest.approx(target_ess)


def test_the_shapes():
    assert Schedule.linear(4).betas == (0, 0.25, 0.5, 0.75, 1)
    assert Schedule.power(2, 3).betas == (0, 0.125, 1)
    assert Schedule.geometric(3, 0.01).betas == pytest.approx((0, 0.01, 0.1, 1))
    assert Schedule.geometric(1).betas == Schedule.drawn(1, []).betas == (0, 1)
    assert Schedule.drawn(4, [(0.5, 0.1)]).betas == pytest.approx((0, 0.05, 0.1, 0.55, 1))


def test_evening_equalises_the_variances():
    # For a Gaussian's precision 1 + 99 β, a stage's length is the log of the ratio of precisions.
    def lengths(schedule):
        return np.diff(np.log1p(99 * np.array(schedule.betas)))

    pilot = Schedule.power(200, 3)
    assert lengths(pilot.evened(lengths(pilot) ** 2, 10)) == pytest.approx(0.4605, rel=0.01)
    assert Schedule.power(2).evened([0, 0]).betas == pytest.approx((0, 0.5, 1))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Schedule((0, 0.5)), "end at"),
        (lambda: Schedule((0, 0.6, 0.4, 1)), "stage 2"),
        (lambda: Schedule((0, np.nan, 1)), "stage 1"),
        (lambda: Schedule(("a", 1)), "numbers"),
        (lambda: Schedule.linear(0), "stages"),
        (lambda: Schedule.linear(10**9), "limit"),
        (lambda: Schedule.power(5, -1), "exponent"),
        (lambda: Schedule.geometric(5, 0), "first temperature"),
        (lambda: Schedule.adaptive(1), "share"),
        (lambda: Schedule.drawn(5, [(0.2, 0.8), (0.6, 0.3)]), "never fall"),
        (lambda: Schedule.drawn(5, [(0.2, 2)]), "pairs"),
        (lambda: Schedule.linear(3).evened([1, 2]), "each fixed stage"),
    ],
)
def test_bad_schedules_are_refused(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
