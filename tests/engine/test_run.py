from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
from checks import assert_unbiased
from toys import Coins, Scripted

import smc_core as smc
from smc_core.engine.progress import watching
from smc_core.engine.repeats import parallel_map
from smc_core.models.series import start_filter

LEVEL = smc.LocalLevel(1, 1, 0, 1)
Y = LEVEL.simulate(30)[1]
FACTORS = np.random.default_rng(0).uniform(0.2, 2, (6, 7))
TOSSES = np.array(list(product((0, 1), repeat=6)))
SCORES = FACTORS[np.arange(6), TOSSES.cumsum(axis=1)].prod(axis=1)


def test_nan_is_an_error_that_names_the_step():
    with pytest.raises(smc.InputError, match="step 2"):
        smc.Run(Scripted([0, 0, 0], [0, np.nan, 0]), 3).advance()


def test_when_all_particles_die_the_evidence_is_zero_and_stays_in_averages():
    run = smc.Run(Scripted([0] * 3, [-np.inf] * 3, [0] * 3), 3).advance()
    assert (run.log_evidence, run.died_at, run.done) == (-np.inf, 2, True)
    assert smc.Estimate.of_repeats([run.log_evidence, np.log(4)]).value == pytest.approx(2)


def test_evidence_remembers_carried_weights():
    run = smc.Run(Scripted(np.log([9, 1]), np.log([1, 9])), 2, threshold=0).advance()
    assert np.exp(run.log_evidence) == pytest.approx(9)


@pytest.mark.parametrize("chunk", [1, 2, 7])
def test_chunks_do_not_change_the_numbers(chunk):
    whole = smc.particle_filter(LEVEL, Y, n_particles=50, seed=3)
    run = start_filter(LEVEL, Y, n_particles=50, seed=3, origins=True)
    while not run.done:
        run.advance(chunk)
    assert run.log_evidence == whole.log_evidence
    assert np.array_equal(run.particles, whole.particles)


def test_a_seed_fixes_the_repeats_on_any_number_of_threads():
    def task(seed):
        return smc.particle_filter(LEVEL, Y, n_particles=20, seed=seed).log_evidence

    first, other, again = (smc.repeat(task, 12, seed) for seed in (7, 8, 7))
    assert first == again and not set(first) & set(other) and len(set(first)) == 12
    assert first == smc.repeat(task, range(5), 7) + smc.repeat(task, range(5, 12), 7)
    for threads in (1, 5):
        with ThreadPoolExecutor(threads) as pool:
            assert smc.repeat(task, 12, 7, pool) == first


def test_nested_maps_from_several_visitors_all_finish():
    def visitor(_):
        return parallel_map(lambda i: sum(parallel_map(lambda j: i * j, range(10))), range(10))

    with ThreadPoolExecutor(4) as visitors:
        assert list(visitors.map(visitor, range(4))) == [list(range(0, 450, 45))] * 4


def test_a_watcher_can_cancel_repeats():
    started = []

    def cancel_after_three(doing, fraction):
        if len(started) >= 3:
            raise TimeoutError

    with watching(cancel_after_three), pytest.raises(TimeoutError):
        smc.repeat(started.append, 1000)
    assert len(started) < 20


def test_ancestry_and_origins_follow_the_particles():
    model = Scripted(*np.random.default_rng(1).normal(size=(8, 20)))
    run = smc.Run(model, 20, threshold=0.9, ancestry=True, origins=True).advance()
    assert run.resampled.sum() > 2
    assert np.array_equal(run.origins, run.particles)  # a scripted particle is its founder's index
    assert (run.paths() == run.particles).all()


@pytest.mark.parametrize("merge, room", [(False, 64), (True, 7)])
def test_the_dpf_is_exact_once_everything_fits(merge, room):
    run = smc.Run(Coins(FACTORS), room, dpf_from=0, merge=merge).advance()
    assert run.exact and run.log_evidence == pytest.approx(np.log(SCORES.sum()), abs=1e-12)
    assert not smc.Run(Coins(FACTORS), room - 1, dpf_from=0, merge=merge).advance().exact


@pytest.mark.parametrize("merge", [False, True])
def test_the_dpf_is_unbiased_for_the_evidence_and_for_histories(merge):
    runs = [
        smc.Run(Coins(FACTORS), 3, seed=k, dpf_from=0, merge=merge).advance() for k in range(1500)
    ]
    assert_unbiased([run.log_evidence for run in runs], np.log(SCORES.sum()))
    first_heads = [np.exp(run.log_evidence) * (run.weights @ run.particles[:, 1]) for run in runs]
    with np.errstate(divide="ignore"):
        assert_unbiased(np.log(first_heads), np.log(SCORES @ TOSSES[:, 0]), max_error=0.03)


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"n_particles": 0}, "1 or more"),
        ({"n_particles": 2.5}, "whole number"),
        ({"n_particles": 10**12}, "limit"),
        ({"n_particles": 10**7, "ancestry": True}, "MB"),
        ({"scheme": "best"}, "systematic"),
        ({"threshold": float("nan")}, "between 0 and 1"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(smc.InputError, match=cause):
        smc.particle_filter(LEVEL, Y, **options)
