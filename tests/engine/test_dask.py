from distributed import Client

import smc_core as smc


def test_a_dask_cluster_gives_the_same_numbers():
    model = smc.LocalLevel(1, 1, 0, 1)
    y = model.simulate(20)[1]

    def task(seed):
        return smc.particle_filter(model, y, n_particles=50, seed=seed).log_evidence

    here = smc.repeat(task, 8, seed=3)
    with Client(
        n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
    ) as cluster:
        assert smc.repeat(task, 8, seed=3, executor=cluster.get_executor()) == here
