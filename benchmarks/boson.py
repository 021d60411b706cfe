"""The boson process against its reference densities and its target for the intensity.

python benchmarks/boson.py SHARED [--browser]

--browser also times the intensity from an upload to its picture, in Chromium.
"""

import argparse
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
from harness import timed

import smc_core as smc
from smc_core.models.boson import ExponentialCovariance, GaussianCovariance, GaussianKernel

WINDOW = ((0, 1), (-1, 0))
DENSITIES = [
    (GaussianCovariance, 6, 0.5, -0.12035),
    (GaussianCovariance, 6, 1, 0.51832),
    (GaussianKernel, 1.5, 0.5, -0.91249),
    (GaussianKernel, 1.5, 1, 0.25610),
]


def densities():
    for family, height, alpha, listed in DENSITIES:
        found = smc.boson_density(family(alpha, height, 0.3, (0, 1)), [0.1, 0.15, 0.6, 0.9])
        print(f"{family.__name__}, α = {alpha}: {found.log_value:.5f} (listed {listed:.5f})")


def against_exact(name, process, points):
    places = process.grid(50)
    exact = smc.boson_intensity(process, points, places, method="exact").mean
    found = smc.boson_intensity(process, points, places, method="guided")
    near = np.abs(found.mean - exact) <= 3 * found.std_error + 1e-12 * exact
    print(
        f"{name}: at most {np.abs(found.mean / exact - 1).max():.2%} from the exact ratio, "
        f"{near.mean():.1%} of places within 3 s.e."
    )


def redwood(points):
    process = GaussianKernel.with_rate(1, len(points), 0.1, WINDOW)
    against_exact("Twelve redwoods", process, points[:12])
    seconds, found = timed(partial(smc.boson_intensity, process, points, process.grid(50)), 3)
    error = (found.std_error / found.mean).max()
    print(f"Redwoods on 50 × 50: {seconds:.2f} s (target 3 s), largest error {error:.2%}")
    one_run = partial(smc.BosonLikelihood(points, WINDOW).log_estimate, 1, len(points), 0.1, 100)
    spread = np.std([one_run(seed) for seed in range(100)])
    print(f"Their likelihood at N = 100: {timed(one_run, 21)[0] * 1e3:.2f} ms, s.d. {spread:.2f}")


def coal(points):
    process = ExponentialCovariance.with_rate(1, len(points) / 112, 30, (1851, 1963))
    against_exact("Coal-mine disasters, with their tie", process, points)
    seconds, found = timed(partial(smc.boson_density, process, points), 21)
    print(f"Their exact log density, {found.log_value:.4f}, takes {seconds * 1e3:.2f} ms")


def in_browser(path):
    from driving import Lab, chromium, serving

    with serving() as address, chromium() as browser:
        lab = Lab(browser, address).open("boson?points_source=own").ready()
        started = perf_counter()
        with lab.new_run():
            lab.upload(path)
        print(f"Upload to picture: {perf_counter() - started:.2f} s (target 3 s), {lab.stats}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--browser", action="store_true")
    arguments = parser.parse_args()
    samples = arguments.shared / "samples"
    densities()
    redwood(smc.read_points(samples / "points/redwood.csv"))
    coal(smc.read_points(samples / "series/coal.csv"))
    if arguments.browser:
        in_browser(samples / "points/redwood.csv")
