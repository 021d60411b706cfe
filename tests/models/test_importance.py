import math
from dataclasses import replace

import numpy as np
import pytest
from checks import assert_unbiased
from scipy import integrate, stats

from smc_core import InputError, Run, repeat
from smc_core.models.importance import (
    TARGETS,
    Problem,
    Walk,
    importance_sample,
    normal,
    pareto_k,
    student,
)

DENSITIES = {
    "normal": stats.norm.pdf,
    "heavy": stats.t(5).pdf,
    "modes": lambda x: 0.35 * stats.norm.pdf(x, -1.5, 0.7) + 0.65 * stats.norm.pdf(x, 1.5, 0.7),
}


@pytest.mark.parametrize("name", TARGETS)
def test_densities_and_truths_match_scipy(name):
    target, density, x = TARGETS[name], DENSITIES[name], np.linspace(-9, 9, 37)
    assert np.exp(target.log(x)) == pytest.approx(density(x), rel=1e-9)
    assert target.at(x) == pytest.approx(density(x), rel=1e-9)
    for quantity, power, low in [("mean", 1, -np.inf), ("square", 2, -np.inf), ("tail", 0, 2)]:
        truth = integrate.quad(lambda x, power=power: x**power * density(x), low, np.inf)[0]
        assert Problem(target, target, quantity, 2).truth == pytest.approx(truth, abs=1e-7)


@pytest.mark.parametrize("name", TARGETS)
@pytest.mark.parametrize("quantity", ["mean", "square", "tail"])
def test_estimates_have_the_exact_mean_and_variance(name, quantity):
    problem = Problem(TARGETS[name], student(0.5, 1.5), quantity, 1)
    samples = repeat(lambda seed: importance_sample(problem, 400, seed), 600)
    plain, normalised = np.array([(s.plain[-1], s.normalised[-1]) for s in samples]).T
    assert abs(plain.mean() - problem.truth) < 4 * math.sqrt(problem.plain_variance / 400 / 600)
    assert 400 * plain.var() == pytest.approx(problem.plain_variance, rel=0.25)
    assert 400 * normalised.var() == pytest.approx(problem.normalised_variance, rel=0.25)
    assert np.mean([s.ess[-1] / 400 for s in samples]) == pytest.approx(problem.ess_share, rel=0.01)


@pytest.mark.parametrize("name", TARGETS)
def test_plain_monte_carlo_draws_from_the_target(name):
    target = TARGETS[name]
    sample = importance_sample(Problem(target, target), 2000)
    chances = [target.chance_above(x) for x in sample.x]
    assert stats.kstest(chances, "uniform").pvalue > 1e-4
    assert sample.ess[-1] == 2000 and math.isnan(pareto_k(sample.log_weights))


def test_a_shifted_proposal_finds_a_rare_event():
    problem = Problem(normal(), normal(4), "tail", 4)
    second_moment = math.exp(16) * stats.norm.sf(8)
    assert problem.plain_variance == pytest.approx(second_moment - problem.truth**2, rel=1e-4)
    logs = repeat(lambda seed: math.log(importance_sample(problem, 500, seed).plain[-1]), 100)
    assert_unbiased(logs, stats.norm.logsf(4))


def test_the_variance_is_infinite_from_a_tail_index_of_one_half():
    finite = Problem(normal(), normal(0, 0.72))
    assert 1 / finite.ess_share == pytest.approx(0.72**2 / math.sqrt(2 * 0.72**2 - 1), rel=1e-4)
    for problem in (replace(finite, proposal=normal(0, 0.7)), Problem(student(), normal(0, 5))):
        assert problem.plain_variance == problem.normalised_variance == math.inf
        assert problem.ess_share == 0
    assert Problem(student(), student(), "square").plain_variance == math.inf


@pytest.mark.parametrize("k", [0.2, 0.8])
def test_pareto_k_recovers_a_known_tail(k):
    log_weights = k * np.random.default_rng(0).exponential(size=(20, 10_000))
    assert np.mean([pareto_k(row - 1000) for row in log_weights]) == pytest.approx(k, abs=0.08)


def test_a_hopeless_proposal_still_gives_numbers():
    sample = importance_sample(Problem(TARGETS["modes"], normal(60, 3)), 1000)
    assert sample.ess[-1] < 3 and np.isfinite([*sample.ess, sample.normalised[-1]]).all()


@pytest.mark.parametrize("threshold", [0, 0.5])
def test_the_walk_is_unbiased(threshold):
    walk = Walk(TARGETS["modes"], student(0, 2), 5)
    runs = repeat(lambda seed: Run(walk, 1000, seed=seed, threshold=threshold).advance(), 200)
    assert_unbiased([run.log_evidence for run in runs], 0)
    assert np.mean([run.summaries[-1, 0] for run in runs]) == pytest.approx(5 * 0.45, abs=0.1)


def test_the_ess_of_the_walk_falls_exponentially():
    problem = Problem(normal(), normal(0, 1.5))
    run = Run(Walk(problem.target, problem.proposal, 8), 100_000, threshold=0).advance()
    assert run.ess / 100_000 == pytest.approx(problem.ess_share ** np.arange(1, 9), rel=0.03)


@pytest.mark.parametrize(
    "call",
    [
        lambda: normal(0, 0),
        lambda: normal(math.nan),
        lambda: student(freedom=1),
        lambda: Problem(normal(), normal(), "median"),
        lambda: importance_sample(Problem(normal(), normal()), 10**9),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(InputError):
        call()
