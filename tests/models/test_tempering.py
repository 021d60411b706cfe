import csv
import itertools
import math
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from checks import assert_unbiased, switch_point
from scipy import stats
from scipy.special import logsumexp

import smc_core as smc
from smc_core import InputError, Schedule
from smc_core.models.tempering import (
    Posterior,
    Sampler,
    anneal,
    gaussian,
    ising,
    mixture,
    race_chain,
    race_sampler,
    stage_table,
)
from smc_core.models.tempering.ising import redraw, up_chances

PETERSEN, GRID = nx.petersen_graph(), nx.grid_2d_graph(4, 5)
REFERENCE = [
    (PETERSEN, 0.44, 8.534665697096115),
    (PETERSEN, -1.0, 12.029067996990113),
    (GRID, 0.44, 17.215415961111113),
    (GRID, -1.0, 31.823928958759684),
]
TWO_MODES = [(-5, 0, 1, 0.6), (9.5, 3, 3, 0.8)]  # the second hangs over the prior's edge


def all_spins(graph, coupling):
    states = np.array(list(itertools.product((-1, 1), repeat=len(graph))), np.int8)
    return states, coupling * sum(1.0 * states[:, u] * states[:, v] for u, v in graph.edges())


@pytest.mark.parametrize(("graph", "beta", "truth"), REFERENCE)
def test_reference_partition_functions(graph, beta, truth):
    exact = smc.ising_partition(graph, beta)
    assert exact.exact and exact.log_value == pytest.approx(truth, abs=1e-10)
    guided = smc.ising_partition(graph, beta, method="guided")
    assert guided.reliable and abs(guided.log_value - truth) < 4 * guided.std_error < 0.04


@pytest.mark.parametrize("method", ["smc", "is", "adaptive", "annealing"])
def test_the_other_ising_methods(method):
    found = smc.ising_partition(PETERSEN, -1, method=method, n_particles=200)
    assert abs(found.log_value - REFERENCE[1][2]) < 4 * found.std_error < 0.1


@pytest.mark.parametrize("seed", range(5))
def test_elimination_agrees_with_enumeration(seed):
    graph = nx.MultiGraph(nx.gnp_random_graph(10, 0.15 * (seed + 1), seed))
    graph.add_edges_from([(0, 0), (1, 2), (1, 2)])
    states, scores = all_spins(graph, -0.7)
    target = ising(graph, -0.7)
    assert target.score(states) == pytest.approx(scores)
    assert target.log_partition([0.3, 1]) == pytest.approx(
        [logsumexp(b * scores) for b in (0.3, 1)]
    )
    assert target.best_score() == pytest.approx(scores.max())


def test_the_exact_sum_follows_treewidth_not_size():
    tree = nx.random_labeled_tree(3000, seed=0)
    expected = math.log(2) + 2999 * math.log(2 * math.cosh(30))
    assert smc.ising_partition(tree, 30).log_value == pytest.approx(expected)
    assert smc.ising_partition(nx.empty_graph(70), 1).value == 2**70
    assert smc.ising_partition(nx.Graph(), 1).value == 1
    with pytest.raises(InputError, match="guided"):
        smc.ising_partition(nx.complete_graph(60), 0.1, method="exact")


def test_a_graph_past_the_exact_sum_is_estimated():
    ups = np.arange(41)
    terms = np.log([float(math.comb(40, k)) for k in ups]) + 0.04 * ((2 * ups - 40) ** 2 - 40) / 2
    found = smc.ising_partition(nx.complete_graph(40), 0.04, n_particles=128)
    assert not found.exact and abs(found.log_value - logsumexp(terms)) < 4 * found.std_error < 0.1


@pytest.mark.parametrize("coupling", [0.6, -0.9])
def test_the_heat_bath_leaves_its_target_invariant(coupling):
    graph = nx.Graph([(0, 1), (1, 2), (2, 0), (2, 3), (3, 3)])
    target, (states, scores) = ising(graph, coupling), all_spins(graph, coupling)
    law, chances = np.exp(0.7 * scores), up_chances(target, 0.7)

    def goes_up(state, site, uniform):
        spins = state[:, None].copy()
        redraw(target, spins, site, chances, np.array([uniform]), np.empty(1, np.int32))
        return spins[site, 0] == 1

    for site in range(4):
        after, bit = np.zeros(16), 8 >> site
        for index, state in enumerate(states):
            up = switch_point(lambda uniform: goes_up(state, site, uniform))  # noqa: B023
            after[index | bit] += law[index] * up
            after[index & ~bit] += law[index] * (1 - up)
        assert after == pytest.approx(law, rel=1e-9)


def mixture_case():
    def log_density(x):
        terms = [w * stats.multivariate_normal([a, b], s * s).pdf(x) for a, b, w, s in TWO_MODES]
        return 0.6 * math.log(sum(terms)) if abs(x).max() <= 10 else -np.inf

    return mixture(TWO_MODES), log_density, lambda x: 0 * x, [9.0, 3.0]


def gaussian_case(langevin):
    def log_density(x):
        return stats.norm.logpdf(x).sum() + 0.6 * stats.norm.logpdf(1, x, 0.5).sum()

    def drift(x):
        return langevin * 0.5**2 / 2 * (-x + 0.6 * (1 - x) / 0.25)

    return gaussian(2, langevin=langevin), log_density, drift, [0.3, 0.6]


def posterior_case():
    _, log_density, drift, centre = gaussian_case(False)
    target = Posterior(2, None, lambda x: -(x**2).sum(1) / 2, lambda x: -2 * ((x - 1) ** 2).sum(1))
    return target, log_density, drift, centre


@pytest.mark.parametrize(
    "case", [mixture_case(), gaussian_case(False), gaussian_case(True), posterior_case()]
)
def test_metropolis_moves_are_in_detailed_balance(case):
    target, log_density, drift, centre = case

    def flow(start, end):
        noise = (end - start - drift(start)) / 0.5

        def accepts(uniform):
            point = start[None].copy()
            scores = target.score(point)
            moved = target.metropolis(point, scores, 0.6, 0.5, noise[None].copy(), np.r_[uniform])
            assert np.allclose(point[0], end if moved else start)
            assert np.allclose(scores, target.score(point))
            return moved

        return math.exp(log_density(start) - noise @ noise / 2) * switch_point(accepts)

    lattice = centre + np.array([(0, 0), (0.5, 0), (0.2, -0.7), (1.1, 0.1)])
    for start, end in itertools.combinations(lattice, 2):
        assert flow(start, end) == pytest.approx(flow(end, start), rel=1e-7, abs=1e-13)


def test_the_exact_answers_agree_with_quadrature():
    target = mixture(TWO_MODES)
    axis, scores = target.grid(500)
    shares = target.memberships(np.stack(np.meshgrid(axis, axis), axis=-1))
    assert target.log_partition() == pytest.approx(np.log(np.exp(scores).mean()), abs=1e-4)
    assert target.masses() == pytest.approx(np.average(shares, (0, 1), np.exp(scores)), abs=1e-4)
    assert target.best_score() == pytest.approx(scores.max(), abs=1e-3)
    x = np.linspace(-8, 8, 4001)
    one = np.trapezoid(stats.norm.pdf(x) * stats.norm.pdf(1, x, 0.5) ** 0.3, x)
    assert gaussian(7).log_partition(0.3) == pytest.approx(7 * math.log(one))


@pytest.mark.parametrize("target", [mixture(TWO_MODES), gaussian(3), ising(PETERSEN, -1)])
@pytest.mark.parametrize(
    "options", [{}, {"threshold": 0}, {"threshold": 1}, {"waste_free": True}, {"n_moves": 0}]
)
def test_frozen_samplers_are_unbiased(target, options):
    sampler = Sampler(target, Schedule.adaptive(0.7), **{"n_moves": 3, **options})
    frozen = sampler.frozen(sampler.run(500))
    assert frozen.unbiased and not sampler.unbiased
    n_particles = 100 if frozen.moves == 0 else 20
    assert_unbiased(frozen.log_evidences(n_particles, 1, 1500), target.log_partition(), 0.03)


def test_the_default_sampler_in_a_hundred_dimensions():
    found = Sampler(gaussian(100)).estimate(200)
    assert found.reliable
    assert abs(found.log_value - gaussian(100).log_partition()) < 4 * found.std_error < 0.4


def test_adaptive_runs_meet_their_targets():
    by_ess = Sampler(gaussian(10), Schedule.adaptive(0.6)).run(500)
    assert by_ess.ess[:-1] == pytest.approx(300) and by_ess.betas[-1] == 1
    conditional = Sampler(gaussian(10), Schedule.adaptive(0.8, conditional=True)).run(500)
    assert conditional.conditional_ess[:-1] == pytest.approx(0.8)
    assert conditional.acceptance[2:] == pytest.approx(0.574, abs=0.06)


def test_a_suggested_schedule_evens_the_variance_and_lowers_it():
    linear = Sampler(gaussian(10, noise=0.1), Schedule.linear(30))
    even = replace(linear, schedule=linear.suggest(30))
    assert linear.run(2000).variances.argmax() == 0
    variances = even.run(2000).variances
    assert variances.max() < 2 * variances.mean()
    assert np.var(even.log_evidences(100, 0, 60)) < np.var(linear.log_evidences(100, 0, 60)) / 4


def test_the_predicted_variance_is_of_the_right_size():
    sampler = Sampler(ising(GRID, 0.6), Schedule.linear(15))
    predicted = sampler.run(4000).variances.sum() * 4000 / 100
    assert 0.6 < np.var(sampler.log_evidences(100, 0, 400)) / predicted < 1.7


def test_tempering_ends_when_most_particles_are_impossible():
    target = Posterior(
        1,
        lambda n, rng: np.arange(n)[:, None] / n,
        lambda x: np.where((x[:, 0] >= 0) & (x[:, 0] < 1), 0, -np.inf),
        lambda x: np.where(x[:, 0] < 0.25, 0, -np.inf),
    )
    for schedule in Schedule.adaptive(0.5), (0, 0, 1), Schedule.linear(3):
        run = Sampler(target, schedule, n_moves=0).run(4)
        assert run.done and run.log_evidence == pytest.approx(math.log(1 / 4))


def test_runs_with_different_numbers_of_stages_share_a_table():
    schedules = {"one": (0, 1), "two, by hand": (0, 0.3, 1)}
    runs = {name: Sampler(mixture(), betas).run(50) for name, betas in schedules.items()}
    rows = list(csv.DictReader(stage_table(runs).splitlines()))
    assert [(row["run"], float(row["beta"])) for row in rows] == [
        ("one", 1),
        ("two, by hand", 0.3),
        ("two, by hand", 1),
    ]
    assert float(rows[2]["log_evidence"]) == runs["two, by hand"].log_evidence


def test_a_model_of_your_own():
    coin = Posterior(
        1,
        lambda n, rng: rng.random((n, 1)),
        lambda p: np.where((p[:, 0] > 0) & (p[:, 0] < 1), 0, -np.inf),
        lambda p: 70 * np.log(p[:, 0]) + 30 * np.log1p(-p[:, 0]),
    )
    found = Sampler(coin).estimate(500)
    assert abs(found.log_value + math.log(101 * math.comb(100, 30))) < 4 * found.std_error < 0.1
    with pytest.raises(InputError, match="log_likelihood is nan"):
        Sampler(replace(coin, log_likelihood=lambda p: p[:, 0] * np.nan)).run(10)


def test_the_seed_fixes_a_run_however_it_is_chunked():
    sampler = Sampler(mixture(), waste_free=True)
    stepped = sampler.start(50, seed=7)
    while not stepped.done:
        stepped.advance(1)
    assert (
        stepped.log_evidence == sampler.run(50, 7).log_evidence != sampler.run(50, 8).log_evidence
    )


def test_annealing_finds_the_maximum_cut():
    target = ising(PETERSEN, -1)
    found = anneal(Sampler(target, Schedule.linear(10)), 500)
    spins = found.best_state()
    assert sum(spins[u] != spins[v] for u, v in PETERSEN.edges) == 12
    assert target.cut(found.best_scores[-1, 0]) == target.cut(target.best_score()) == 12


def test_smc_weighs_the_modes_that_one_chain_cannot_cross_between():
    target = mixture()
    sampler = Sampler(target)
    laps = race_sampler(sampler, 50_000, 200)
    chain = race_chain(sampler, 50_000, 20, annealed=False)
    assert laps.n_moves == pytest.approx(chain.n_moves, rel=0.01)
    for found, mass in zip(laps.masses.T, target.masses(), strict=True):
        assert_unbiased(laps.log_evidences + np.log(found), target.log_partition() + np.log(mass))
    assert np.abs(chain.masses - target.masses()).max(axis=1).mean() > 0.4


def test_an_annealed_chain_estimates_z_without_bias():
    target = ising(PETERSEN, 0.44)
    laps = race_chain(Sampler(target, Schedule.linear(5)), 40, 3000, annealed=True)
    assert_unbiased(laps.log_evidences, REFERENCE[0][2])


def test_chains_of_a_sampler_without_moves_do_not_tune_their_own_scale():
    sampler = Sampler(gaussian(2), Schedule.linear(5), n_moves=0)
    laps = [race_chain(sampler, 10, 1, seed, annealed=True) for seed in range(2)]
    moving = [race_chain(replace(sampler, n_moves=None), 10, 1, k, annealed=True) for k in range(2)]
    assert [lap.log_evidences for lap in laps] == [lap.log_evidences for lap in moving]


def test_annealing_from_an_impossible_start_says_so():
    nowhere = Posterior(
        1, lambda n, rng: rng.random((n, 1)), lambda x: 0 * x[:, 0], lambda x: x[:, 0] - np.inf
    )
    with pytest.raises(InputError, match="likelihood is zero"):
        anneal(Sampler(nowhere, Schedule.linear(5), scale=1), 100)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: smc.ising_partition(PETERSEN, math.nan), "β must"),
        (lambda: smc.ising_partition(nx.DiGraph([(0, 1)]), 1), "undirected"),
        (lambda: smc.ising_partition([[0, 1]], 1), "networkx"),
        (lambda: smc.ising_partition(PETERSEN, 1, method="dpf"), "Unknown method"),
        (lambda: smc.ising_partition(PETERSEN, 1, n_particles=0), "particles"),
        (lambda: mixture([(0, 0, 1)]), "four numbers"),
        (lambda: mixture([(0, 11, 1, 1)]), "must lie"),
        (lambda: mixture([(0, 0, 0, 1)]), "weight"),
        (lambda: gaussian(0), "dimensions"),
        (lambda: Sampler(mixture(), scale=0), "scale"),
        (lambda: Sampler(mixture(), scale=(1, 2)), "one number"),
        (lambda: Sampler(mixture(), scale="wide"), "one number"),
        (lambda: Sampler(PETERSEN), "needs a target"),
        (lambda: Posterior(0, None, None, None), "dimensions"),
        (lambda: race_sampler(Sampler(mixture()), 1000, 0), "repeats"),
        (lambda: Sampler(mixture(), waste_free=True).start(threshold=0.5), "Waste-free"),
        (lambda: Sampler(mixture(), (0, 1), scale=1).estimate(10**6, repeats=10**6), "limit on"),
        (lambda: Sampler(mixture(), n_moves=-1), "moves"),
        (lambda: Sampler(mixture(), waste_free=True, threshold=0), "Waste-free"),
        (lambda: Sampler(gaussian(), Schedule.linear(9000), 10**6).start(), "limit on work"),
    ],
)
def test_bad_input_is_refused(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
