import itertools
import math
from collections import Counter

import numpy as np
import pytest
from checks import assert_unbiased, switch_point
from scipy import stats

import smc_core as smc
from smc_core import InputError, Schedule
from smc_core.engine.progress import watching
from smc_core.models.matchings import accelerating, columns_of, ideal, prepare, trials
from smc_core.models.matchings.chain import Chain, draw_state, missing_edges, try_move
from smc_core.models.permanent import generators

TOY = np.array([[1, 1, 0], [0, 1, 1], [1, 1, 0]])
METHODS = ["adaptive", "annealing"]


def all_matchings(n):
    """Each row's column, or −1."""
    perfect = list(itertools.permutations(range(n)))
    return perfect + [(*full[:u], -1, *full[u + 1 :]) for full in perfect for u in range(n)]


def holes_of(columns):
    n = len(columns)
    return (columns.index(-1), n + sum(range(n)) - sum(columns) - 1) if -1 in columns else (n, n)


def n_missing(columns):
    return sum(column >= 0 and TOY[row, column] == 0 for row, column in enumerate(columns))


def test_the_chain_leaves_its_target_invariant():
    weights = np.r_[np.random.default_rng(0).uniform(0.2, 5, 9), 1]
    chain, states = Chain(missing_edges(TOY), weights, (1 / 0.3, 1.0, 0.3)), all_matchings(3)

    def step(columns, uniform):
        state = np.zeros(9, np.uint8)
        for row, column in enumerate(columns):
            if column >= 0:
                state[row], state[3 + column] = 3 + column, row
        u, v, change, _ = try_move(chain, state, *holes_of(columns), uniform)
        state[-3:-1] = u, v
        after = tuple(columns_of(state).tolist())
        assert (u, v) == holes_of(after) and change == n_missing(after) - n_missing(columns)
        assert all(state[3 + column] == row for row, column in enumerate(after) if column >= 0)
        return after

    moves = np.zeros((len(states), len(states)))
    for (i, start), vertex in itertools.product(enumerate(states), range(6)):
        chance = switch_point(lambda u: step(start, (vertex + u) / 6) != start)  # noqa: B023
        moves[i, states.index(step(start, (vertex + 1e-9) / 6))] += chance / 6
        moves[i, i] += (1 - chance) / 6
    law = [0.3 ** n_missing(s) * weights[holes_of(s)[0] * 3 + holes_of(s)[1] - 3] for s in states]
    assert law @ moves == pytest.approx(law, rel=1e-9)
    assert np.linalg.matrix_power(moves, 30).min() > 0


def test_the_first_draw_is_exact():
    rng, state, counts = np.random.default_rng(0), np.zeros(9, np.uint8), Counter()
    for _ in range(6000):
        draw_state(state, missing_edges(TOY), rng)
        columns = tuple(columns_of(state).tolist())
        assert state[-1] == n_missing(columns)
        counts[columns] += 1
    expected = [300 if -1 in columns else 100 for columns in all_matchings(3)]
    assert stats.chisquare([counts[s] for s in all_matchings(3)], expected).pvalue > 1e-3


def test_ideal_weights_agree_with_enumeration():
    totals = Counter()
    for columns in all_matchings(3):
        totals[holes_of(columns)] += 6 ** (-0.4 * n_missing(columns))
    found = ideal(TOY.tolist(), [0, 0.4])
    assert found.hole_weights[0] == pytest.approx(3)
    assert found.log_perfect[1] == pytest.approx(math.log(totals[3, 3]))
    for u, v in np.ndindex(3, 3):
        assert found.hole_weights[1, u, v] == pytest.approx(totals[3, 3] / totals[u, 3 + v])


def test_the_accelerating_schedule():
    halvings = np.diff(accelerating(6).betas) * math.log2(720)
    assert halvings[0] == pytest.approx(1 / 12) and halvings[-2] == pytest.approx(1 / 4)
    assert (np.diff(halvings[:-1]) > -1e-9).all() and 0 < halvings[-1] <= 1 / 4
    assert accelerating(1).betas == (0, 1)
    with pytest.raises(InputError, match="rows"):
        accelerating(0)


@pytest.mark.parametrize("method", METHODS)
def test_pilots_learn_the_ideal_weights(method):
    matrix = generators.staircase(6)
    pilot = prepare(matrix, method).start_pilot(effort=10).advance()
    learned = pilot.model.hole_weights[pilot.step - 1, :-1]
    assert learned == pytest.approx(ideal(matrix, 1).hole_weights.ravel(), rel=0.2)
    assert pilot.model.perfect_shares[pilot.step - 1] == pytest.approx(1 / 37, rel=0.1)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("effort", [1, 0.003])
def test_frozen_weights_are_unbiased_even_when_poor_and_barely_mixed(method, effort):
    cooler = prepare(TOY, method, Schedule.linear(4), n_moves=2)
    frozen = cooler.frozen(cooler.start_pilot(effort=effort).advance())
    assert_unbiased(frozen.log_estimates(10, 1, 6000), math.log(2))


def test_weights_adapted_on_the_fly_are_biased_low_and_say_so():
    matrix, settings = generators.derangements(8), {"schedule": Schedule.linear(60), "n_moves": 8}
    assert next(trials(matrix, "adaptive", [1000], 8, frozen=False, **settings)).mean < 0.01
    frozen = next(trials(matrix, "adaptive", [1000], 16, **settings))
    assert abs(frozen.mean - 1) < 4 * frozen.error < 0.15
    assert not smc.permanent(matrix, method="adaptive", n_particles=100, frozen=False).reliable


@pytest.mark.parametrize(
    ("method", "matrix"),
    [("adaptive", generators.random(15)), ("annealing", generators.derangements(7))],
)
def test_the_defaults(method, matrix):
    found = smc.permanent(matrix, method=method)
    assert found.reliable and found.method == method
    assert abs(found.log_value - smc.permanent(matrix).log_value) < 4 * found.std_error < 0.06


@pytest.mark.parametrize("method", METHODS)
def test_edge_cases(method):
    assert smc.permanent(np.zeros((0, 0)), method=method).value == 1
    assert smc.permanent([[True]], method=method).value == pytest.approx(1, abs=0.02)
    blocked = smc.permanent([[1, 0, 0, 0], [1, 0, 0, 0], [1] * 4, [1] * 4], method=method)
    assert blocked.exact and blocked.value == 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("matrix", "options", "cause"),
    [
        ([[1, 2], [1, 1]], {}, 'row 1, column 2 is 2. Method "guided"'),
        ([[1, -1], [1, 1]], {}, 'Method "exact"'),
        (TOY, {"alpha": 0.5}, "α = 1"),
        (np.eye(61), {}, '60 rows, not 61. Method "guided"'),
        (TOY, {"n_particles": 10**7, "n_moves": 10**6}, "limit on work"),
    ],
)
def test_refusals_name_a_way_out(method, matrix, options, cause):
    with pytest.raises(InputError, match=cause):
        smc.permanent(matrix, method=method, **options)


def test_hopeless_work_is_refused_before_the_pilot():
    doings = []
    with watching(lambda doing, _: doings.append(doing)), pytest.raises(InputError, match="limit"):
        smc.permanent(np.ones((60, 60)), method="adaptive", n_particles=10**6)
    assert not doings
