import math

import numpy as np
import pytest
from checks import assert_unbiased

import smc_core as smc
from smc_core.models.self_avoiding import SelfAvoidingWalk, count_walks

COUNTS = [1, 4, 12, 36, 100, 284, 780, 2172, 5916, 16_268, 44_100]


def test_enumeration_gives_the_known_counts():
    assert [count_walks(n_steps) for n_steps in range(11)] == COUNTS


@pytest.mark.parametrize(
    "options",
    [{"threshold": 0}, {"threshold": 1}, {"dpf_from": 0}, {"dpf_from": 5, "merge": True}],
    ids=str,
)
def test_the_estimate_is_unbiased(options):
    def one_run(seed):
        return smc.Run(SelfAvoidingWalk(10), 20, seed=seed, **options).advance().log_evidence

    assert_unbiased(smc.repeat(one_run, 2000, seed=0), math.log(COUNTS[10]), max_error=0.005)


@pytest.mark.parametrize("merge", [False, True])
def test_the_dpf_is_exact_once_every_walk_fits(merge):
    def run(n_particles):
        return smc.Run(SelfAvoidingWalk(10), n_particles, dpf_from=0, merge=merge).advance()

    fitted = run(COUNTS[10])
    assert fitted.exact and not run(COUNTS[10] - 1).exact
    assert np.exp(fitted.log_evidences) == pytest.approx(COUNTS[1:])


@pytest.mark.parametrize("options", [{"threshold": 0}, {"dpf_from": 0}], ids=str)
def test_living_particles_are_self_avoiding_walks(options):
    run = smc.Run(SelfAvoidingWalk(60), 200, **options).advance()
    walks = run.particles[run.weights > 0]
    assert len(walks) and (abs(np.diff(walks)) == 1).all()
    assert {len(set(walk)) for walk in walks} == {61}
