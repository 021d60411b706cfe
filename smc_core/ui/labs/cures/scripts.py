"""Scripts that reproduce the five filters' errors."""

from collections.abc import Iterable
from textwrap import dedent

from smc_core.models.ring import LinearRing
from smc_core.ui import scripts
from smc_core.ui.labs.cures.field import NAMES, REFERENCE, Contest, entrant


def _script(contest: Contest, methods: Iterable[str], body: str, results: dict[str, str]) -> str:
    filters = {
        method: {"n_particles": contest.particles(method), **contest.options.get(method, {})}
        for method in methods
    }
    best = "ring.exact(y)"
    if not isinstance(contest.ring, LinearRing):
        best = f"smc.ring.ring_filter(ring, y, **{scripts.literal(REFERENCE)})"
    start = f"""
        states, y = ring.simulate({contest.n_steps}, smc.child_seed({contest.data_seed}, 0))
        best = BEST.means

        def means(method, seed):
            return smc.ring.ring_filter(ring, y, method=method, seed=seed, **filters[method]).means
    """
    code = dedent(start).replace("BEST", best) + dedent(body)
    return scripts.write({"ring": contest.ring, "filters": filters}, code, results)


def errors_script(contest: Contest) -> str:
    body = f"""
        def error(estimates):
            return np.square(estimates - states)[{contest.n_steps // 5} :].mean()
    """
    results = {
        entrant(method, contest.particles(method)): (
            f"error(means({method!r}, {contest.seed})) / error(best)"
        )
        for method in NAMES
    }
    return _script(contest, NAMES, body, results)


def race_script(contest: Contest) -> str:
    return errors_script(contest.heat(contest.ring.n_sites))


def map_script(contest: Contest, methods: list[str], repeats: int) -> str:
    body = f"""
        edges = smc.ring.block_edges(ring.n_sites, {contest.options["block"]["block_size"]})
        on_edge = np.isin(np.arange(ring.n_sites), [edges[:-1], edges[1:] - 1])

        def distances(method):
            runs = smc.repeat(lambda seed: means(method, seed), {repeats}, seed={contest.seed})
            return np.sqrt(np.square(np.mean(runs, axis=0) - best).mean(axis=0))
    """
    results = {f"{NAMES[m]}, edges": f"distances({m!r})[on_edge].mean()" for m in methods}
    return _script(contest, methods, body, results)
