import math

import pytest
from scipy import stats

from smc_core import InputError, mcmc
from smc_core.engine.mcmc.priors import as_prior

FAMILIES = [
    (mcmc.Uniform(-1, 3), stats.uniform(-1, 4)),
    (mcmc.LogUniform(0.1, 30), stats.loguniform(0.1, 30)),
    (mcmc.Beta(9, 1.5, -1, 1), stats.beta(9, 1.5, -1, 2)),
    (mcmc.Normal(2, 3), stats.norm(2, 3)),
    (mcmc.LogNormal(5, 2), stats.lognorm(2, scale=5)),
    (mcmc.Gamma(2, 3), stats.gamma(2, scale=3)),
    (mcmc.InverseGamma(2, 3), stats.invgamma(2, scale=3)),
    (mcmc.HalfNormal(2), stats.halfnorm(scale=2)),
    (as_prior(stats.t(3), "x"), stats.t(3)),
]


@pytest.mark.parametrize(("prior", "reference"), FAMILIES)
def test_a_prior_has_its_quantiles_and_keeps_inside_its_bounds(prior, reference):
    for score in (-3, -0.5, 0, 1, 4):
        assert prior.at(score) == pytest.approx(reference.ppf(stats.norm.cdf(score)), abs=1e-9)
    for score in (-1e3, -9, 9, 1e3):
        assert prior.bounds[0] < prior.at(score) < prior.bounds[1]


@pytest.mark.parametrize(
    "make",
    [
        lambda: mcmc.Uniform(1, 1),
        lambda: mcmc.Normal(0, 0),
        lambda: mcmc.Beta(math.nan, 1),
        lambda: mcmc.LogUniform(0, 1),
        lambda: mcmc.Gamma("two"),
        lambda: as_prior("flat", "p"),
        lambda: as_prior(stats.norm(), "p", 0, 1),
        lambda: as_prior(stats.beta(-1, 1), "p"),
    ],
)
def test_an_impossible_prior_is_refused(make):
    with pytest.raises(InputError, match="prior"):
        make()
