"""Weight collapse, its cures and forgetting: each figure beside its target."""

from statistics import median

import numpy as np
from driving import Lab, chromium, serving

import smc_core as smc
from benchmarks.harness import references, report, timed
from smc_core.models.collapse import Spectrum, diagnose, particles_needed, power_law
from smc_core.models.collapse.needed import predicted_log10_count
from smc_core.models.ring import METHODS, LinearRing, Lorenz96, particles_for_cost, ring_filter
from smc_core.models.series.forgetting import long_run, mixing, single_particle_error

DATA_SETS = 10

# Seconds from the next click to the paint after the new run's first frame, and after its last.
WATCH_CLICK = """() => {
    const data = document.querySelector('.smc-player').dataset, before = data.run;
    let clicked;
    addEventListener('click', event => clicked = event.timeStamp, {once: true, capture: true});
    const when = condition => new Promise(function check(done) {
        const met = data.run !== before && condition();
        requestAnimationFrame(() => met ? done((performance.now() - clicked) / 1000) : check(done));
    });
    window.times = Promise.all([when(() => data.frame >= 0), when(() => data.finished === 'true')]);
}"""


def values(shared):
    """1,000 particles. The listed values are simulations of unknown size, so NumPy's checks too."""
    for row in references(shared, "collapse_with_1000_particles"):
        d = row["dimension"]
        runs = np.array(
            [smc.weight_collapse(d, 1000, repeats=100_000).max_weight, in_numpy(d, False, 100_000)]
        )
        for name, samples in (("mean_max_weight", runs), ("chance_above_half", runs > 0.5)):
            (ours, theirs), error = samples.mean(axis=1), samples[0].std() / 100_000**0.5
            report(
                abs(ours - theirs) < 4 * 2**0.5 * error and abs(ours - row[name]) < 0.01,
                f"d = {d}: {name} {ours:.4f} ± {error:.4f}, NumPy {theirs:.4f}, listed {row[name]}",
            )


def in_numpy(dimension, explicit, repeats=1000):
    rng = np.random.default_rng(0)
    largest = []
    for _ in range(repeats):
        if explicit:
            y = 2**0.5 * rng.standard_normal(dimension)
            distances = np.square(rng.standard_normal((1000, dimension)) - y).sum(axis=1)
        else:
            distances = rng.noncentral_chisquare(dimension, 2 * rng.chisquare(dimension), 1000)
        largest.append(1 / np.exp((distances.min() - distances) / 2).sum())
    return largest


def speed(shared):
    """1,000 repeats of 1,000 particles."""
    smc.weight_collapse(2, 2)
    for d in (1, 2, 3, 100, 10**6, 10**12):
        ours = 1e3 * timed(lambda d=d: smc.weight_collapse(d, 1000), 9)[0]
        theirs = 1e3 * timed(lambda d=d: in_numpy(d, False), 3)[0]
        report(ours < 100, f"d = {d:,}: {ours:.1f} ms (target 100); NumPy's χ² {theirs:.0f} ms")
    explicit = timed(lambda: in_numpy(100, True))[0]
    report(None, f"explicit particles in NumPy at d = 100: {explicit:.2f} s")


def phase_map(shared):
    """The 20 × 20 map in Chromium, from the click."""
    with serving() as address, chromium() as browser:
        lab = Lab(browser, address).open("collapse?view=figure").ready()
        times = []
        for _ in range(7):
            lab.page.wait_for_timeout(500)
            lab.page.evaluate(WATCH_CLICK)
            lab.view("Phase map")
            times.append(lab.page.evaluate("window.times"))
            with lab.new_run():
                lab.view("Bickel's figure")
    for name, target, sample in zip(
        ("first picture", "complete"), (0.5, 5), np.transpose(times), strict=True
    ):
        times = f"median {median(sample):.2f} s, worst {max(sample):.2f}"
        report(median(sample) <= target, f"{name}: {times} (target {target})")


def needed(shared):
    """The particles needed, measured and by the formula."""
    priors = {f"prototype, d = {d}": Spectrum.flat(d) for d in (10, 20, 30, 40, 50)}
    priors["3 directions of variance 100"] = Spectrum.of([100] * 3)
    priors["2,000 of variance 0.01"] = Spectrum.of([0.01] * 2000)
    for name, spectrum in priors.items():
        measured = particles_needed(spectrum, budget=500_000_000)
        report(None, f"{name}: {measured}, formula {10 ** predicted_log10_count(spectrum):,.0f}")


def ensembles(shared):
    """τ² from 400 Gaussian ensembles of 20 members."""
    rng = np.random.default_rng(0)
    priors = {
        "1,000 of variance 1": np.ones(1000),
        "10/j": power_law(1000, 1, 10),
        "3 of 100, 500 of 0.02": np.r_[[100] * 3, [0.02] * 500],
    }
    for name, variances in priors.items():
        true = Spectrum.of(variances)
        found = [diagnose(rng.normal(0, variances**0.5, (20, len(variances)))) for _ in range(400)]
        estimates, errors, naive = np.array([one[:3] for one in found]).T / true.tau_squared
        covered = np.mean(abs(estimates - 1) < 3 * errors)
        counts = [predicted_log10_count(one.spectrum) for one in found]
        report(
            None,
            f"{name}: τ²/truth {estimates.mean():.3f} ± {estimates.std() / 20:.3f}, "
            f"naive {naive.mean():.1f}, within 3 s.e. {covered:.0%}, "
            f"log10 count {np.mean(counts):.1f} ± {np.std(counts):.1f} "
            f"(true {predicted_log10_count(true):.1f})",
        )


def race(ring, method, equal_cost, number):
    """The error (as a share of Kalman's, if there is one), particles, and ms an observation."""
    truth, y = ring.simulate(100, seed=100 + number)
    count = particles_for_cost(ring, y, method, 500) if equal_cost else 500
    seconds, run = timed(
        lambda: ring_filter(ring, y, method=method, n_particles=count, seed=number)
    )
    best = np.square(ring.exact(y).means - truth)[20:].mean() if hasattr(ring, "exact") else 1
    return np.square(run.means - truth)[20:].mean() / best, count, 10 * seconds


def rings(shared):
    """200 sites. Tempering and the block filter must be within 25% of Kalman's error."""
    for ring, equal in ((LinearRing(200), False), (LinearRing(200), True), (Lorenz96(200), True)):
        report(
            None, f"{type(ring).__name__}, {'at the cost of' if equal else 'with'} 500 particles"
        )
        for method in METHODS:
            errors, counts, times = np.transpose(
                [race(ring, method, equal, number) for number in range(DATA_SETS)]
            )
            report(
                errors.max() <= 1.25 if method in ("tempering", "block") and not equal else None,
                f"  {method}: mean {errors.mean():.3f}, worst {errors.max():.3f}, "
                f"N = {median(counts):.0f}, {median(times):.2f} ms an observation",
            )


def forgetting(shared):
    """The lab's sticky chain, over 10,000 steps."""
    sticky = np.full((3, 3), 0.03) + 0.91 * np.eye(3)
    emission = [[0.5, 0.3, 0.2], [0.25, 0.5, 0.25], [0.2, 0.3, 0.5]]
    model = smc.CategoricalHMM(np.ones(3) / 3, sticky, emission)
    y = model.simulate(10_000, seed=1)[1]
    alone = single_particle_error(model, y)
    report(
        None,
        f"Γ and ρ, 10,000 steps and 50 lags: {timed(lambda: mixing(model, y, 50), 3)[0]:.2f} s",
    )
    unsampled = long_run(model, y, repeats=400, threshold=0)
    seconds, kept = timed(lambda: long_run(model, y, repeats=400))
    report(None, f"400 filters of 100 particles: {seconds:.2f} s")
    for end in (100, 1000, 10_000):
        half = slice(end // 2, end)
        report(
            None,
            f"to step {end}: error {kept.errors[:, half].mean():.3f}, without resampling "
            f"{unsampled.errors[:, half].mean():.3f}, one particle {alone[half].mean():.3f}, "
            f"variance of log Ẑ {kept.log_ratios[:, end - 1].var():.2f}",
        )


PARTS = [values, speed, phase_map, needed, ensembles, rings, forgetting]
