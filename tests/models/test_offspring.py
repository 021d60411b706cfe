import numpy as np
import pytest

from smc_core import InputError, Run
from smc_core.models.offspring import (
    METHODS,
    Families,
    as_weights,
    brood,
    exact_variances,
    measured_variances,
)

CASES = [
    ([30, 4, 12, 22, 3, 15, 6, 8], 6),
    ([5, 0, 3, 1.5, 0.5, 0], 4),
    ([5, 0, 3, 1.5, 0.5, 0], 13),
    ([1] * 7, 7),
    ([0, 1], 1),
]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("weights", "count"), CASES)
def test_the_formulas_match_the_engine(weights, count, method):
    measured = measured_variances(weights, method, count, 100_000)
    assert measured == pytest.approx(exact_variances(weights, method, count), rel=0.04, abs=0.003)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("weights", "count"), CASES)
def test_the_points_drawn_are_those_that_chose_the_children(weights, count, method):
    for seed in range(30):
        children = brood(weights, method, count, seed)
        points = np.sort(np.r_[children.certain, children.dropped])
        assert list(np.searchsorted(as_weights(weights).cumsum(), points)) == list(children.parents)
        assert children.weights.sum() == pytest.approx(1)


def test_thinning_is_the_quietest_and_multinomial_bounds_the_stratified_and_residual():
    for weights in np.random.default_rng(0).exponential(size=(100, 8)) ** 2:
        noise = {method: exact_variances(weights, method, 5).sum() for method in METHODS}
        assert noise["thinning"] <= min(noise.values()) + 1e-12
        assert max(noise["residual"], noise["stratified"]) <= noise["multinomial"] + 1e-12


def test_many_particles_agree_with_the_exact_mixture():
    model = Families(as_weights([5, 0, 3, 2]), 0.7, np.array([0, 1, -0.5, 2]))
    run = Run(model, 200_000, threshold=1).advance()
    means, variance, shares = model.exact(3)
    positions, founders = run.particles.T
    assert np.bincount(founders.astype(int), run.weights) == pytest.approx(shares, abs=0.01)
    assert run.weights @ positions == pytest.approx(shares @ means, abs=0.01)
    assert run.weights @ positions**2 == pytest.approx(shares @ means**2 + variance, abs=0.02)


@pytest.mark.parametrize("weights", [[], [0, 0], [1, -1], [1, np.nan], [np.inf, 1]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(InputError, match="Weights must"):
        brood(weights, "systematic", 3)
