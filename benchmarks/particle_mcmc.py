"""Particle MCMC against exact posteriors, its targets and `particles`."""

import warnings

import networkx as nx
import numpy as np
from arviz_stats.base import array_stats
from driving import Lab, chromium, serving

import smc_core as smc
from benchmarks.harness import ROOT, ask_peer, references, report, timed
from smc_core import mcmc
from smc_core.models.network.posterior import network_target
from smc_core.models.series import series_target

# Counts the frames drawn in five seconds, and the longest wait between two of them.
WATCH_FRAMES = """async player => {
    const started = performance.now();
    let [last, at, drawn, longest] = [player.dataset.frame, started, 0, 0];
    while (performance.now() - started < 5000) {
        await new Promise(requestAnimationFrame);
        longest = Math.max(longest, performance.now() - at);
        if (player.dataset.frame !== last) [last, at, drawn] = [player.dataset.frame, performance.now(), drawn + 1];
    }
    return [drawn / 5, longest];
}"""  # noqa: E501


def compare(title, posterior, truths):
    """`truths` gives each parameter's mean, its s.d., and the error of that mean."""
    for name, (mean, sd, error) in truths.items():
        own = posterior.summary[name]
        ok = posterior.reliable and abs(own.mean - mean) < 4 * np.hypot(own.mcse, error)
        found = f"{own.mean:.5g} ± {own.mcse:.2g}, s.d. {own.sd:.4g}, {posterior.verdict.state}"
        report(ok, f"{title}, {name}: {found}; exact {mean:.5g}, s.d. {sd:.4g}")


def reference(shared):
    """The posterior of p, from every estimator and from rejection sampling."""
    for case in references(shared, "network_posterior_of_p"):
        graph, fixed = smc.read_graph(shared / case["file"]), case["fixed"]
        for method in ("exact", "guided", "is", "smc", "dpf", "smc+dpf"):
            posterior = smc.network_posterior(graph, fixed=fixed, method=method)
            compare(f"{case['file']} by {method}", posterior, {"p": (case["mean"], case["sd"], 0)})
        sample = mcmc.rejection_sample(network_target(graph, fixed=fixed, method="exact"), 10_000)
        mean, sd = sample.draws.mean(), sample.draws.std()
        report(
            abs(mean - case["mean"]) < 4 * sd / 100,
            f"{case['file']} by rejection: {mean:.4f} ± {sd / 100:.2g}, s.d. {sd:.4f}; "
            f"the density reached {sample.tightest:.3f} of its envelope",
        )


def nile(shared):
    """The local level's variances, against a grid."""
    y = smc.read_series(ROOT / "assets/data/nile.csv", "volume")
    model = smc.LocalLevel(1469.1, 15099, 1000, 1e5)
    grid = mcmc.grid_posterior(series_target(model, y, method="exact"))
    truths = {name: (own.mean, own.sd, 0) for name, own in grid.marginals.items()}
    for sampler in ("pmmh", "gibbs"):
        compare(f"Nile by {sampler}", smc.series_posterior(model, y, sampler=sampler), truths)


def boson(shared):
    """Twelve points, against the exact chain."""
    points = [0.05, 0.08, 0.1, 0.11, 0.15, 0.42, 0.6, 0.62, 0.63, 0.67, 0.7, 0.93]
    exact = smc.boson_posterior(points, (0, 1), method="exact", seed=1)
    truths = {name: (own.mean, own.sd, own.mcse) for name, own in exact.summary.items()}
    compare("12 points, guided", smc.boson_posterior(points, (0, 1), method="guided"), truths)


def networks(shared):
    """400 effective draws of p, at the defaults."""
    sparse = smc.read_graph(shared / "reference/grown100_sparse.txt")
    smc.network_posterior(nx.path_graph(30), method="guided")  # loads the kernels and ArviZ
    for name, graph, target in (("karate club", nx.karate_club_graph(), 5), ("sparse", sparse, 60)):
        seconds, posterior = timed(lambda graph=graph: smc.network_posterior(graph), 3)
        report(
            seconds < target and posterior.ess >= 400 and posterior.r_hat < 1.01,
            f"{name}: ESS {posterior.ess:,.0f} and R-hat {posterior.r_hat:.3f} "
            f"in {seconds:.1f} s; target 400 within {target} s",
        )


def race(shared):
    """One PMMH chain on stochastic volatility, with 200 steps and N = 100."""
    model = smc.StochasticVolatility(-1, 0.9, 0.3)
    y = model.simulate(200, 1)[1]
    priors = {"mu": mcmc.Normal(0, 2), "rho": mcmc.Beta(9, 1), "sigma": mcmc.Gamma(2, 0.25)}
    chains = mcmc.Chains(series_target(model, y, priors=priors), n_particles=100, n_chains=1).warm()
    ours, posterior = 5000 / timed(lambda: chains.advance(5000), 3)[0], chains.posterior()
    covariance = np.cov([posterior.draws[name][0] for name in priors])
    problem = {"y": y, "n_particles": 100, "n_iterations": 3000, "start": vars(model)}
    seconds, draws = ask_peer("particles", "particles_pmmh", covariance=covariance, **problem)
    theirs = 3000 / seconds
    rates = f"{ours:,.0f} iterations a second against {theirs:.1f}"
    report(ours >= 30 * theirs, f"{rates}: {ours / theirs:.0f} times (target 30)")
    for name, values in draws.items():
        own, mean = posterior.summary[name], np.mean(values)
        error = np.hypot(own.mcse, float(array_stats.mcse(np.array([values]))))
        text = f"the mean of {name} is {own.mean:.3f} against {mean:.3f}, ± {error:.3f}"
        report(abs(own.mean - mean) < 4 * error, text)


def coverage(shared, n_graphs=100):
    """The default 90% interval for p, on graphs of 30 nodes from the prior."""
    warnings.simplefilter("ignore", mcmc.ConvergenceWarning)
    rng, covered, converged = np.random.default_rng(0), 0, 0
    for k in range(n_graphs):
        p = rng.random()
        posterior = smc.network_posterior(smc.grow_network(30, (1, p, 0.33, 0), seed=k), seed=k)
        low, high = posterior.interval("p")
        covered, converged = covered + (low <= p <= high), converged + posterior.reliable
    error = 0.3 / np.sqrt(n_graphs)
    report(
        abs(covered / n_graphs - 0.9) < 3 * error,
        f"the 90% interval covered p in {covered} of {n_graphs} graphs, and {converged} "
        f"converged; target 90% ± {error:.0%}",
    )


def lab(shared):
    """How soon the traces move in Chromium, and how smoothly at 100,000 iterations."""
    with serving() as address, chromium() as browser:
        for link in (
            "problem=network",
            "problem=boson&true_count=100",
            "model=volatility",
            "data=nile",
        ):
            Lab(browser, address).open(f"particle_mcmc?{link}").ready().close()  # loads kernels
            visitor = Lab(browser, address).open(f"particle_mcmc?{link}").ready()
            visitor.press("Pause")
            visitor.page.wait_for_timeout(2000)

            def start(visitor=visitor):
                with visitor.new_run():
                    visitor.press("New seed")

            seconds = timed(start)[0]
            report(seconds < 1, f"{link}: new traces after {seconds:.2f} s; target 1 s")
            visitor.close()

        visitor = Lab(browser, address).open("particle_mcmc?data=nile&method=exact")
        for _ in range(2):
            visitor.finish().press("Play")
            visitor.page.wait_for_timeout(200)
        position = visitor.finish().player.locator("output").inner_text()
        visitor.player.get_by_label("Speed").select_option("1")
        visitor.page.wait_for_timeout(1000)
        visitor.press("Play")
        rate, longest = visitor.player.evaluate(WATCH_FRAMES)
        report(
            rate >= 15,
            f"from {position}: {rate:.1f} of 20 frames a second, at most {longest:.0f} ms apart",
        )


PARTS = [reference, nile, boson, networks, race, coverage, lab]
