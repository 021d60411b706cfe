"""The boson process against its reference densities and its target for the intensity."""

from functools import partial

import numpy as np

import smc_core as smc
from benchmarks.harness import report, timed
from smc_core.models.boson import ExponentialCovariance, GaussianCovariance, GaussianKernel

WINDOW = ((0, 1), (-1, 0))
DENSITIES = [
    (GaussianCovariance, 6, 0.5, -0.12035),
    (GaussianCovariance, 6, 1, 0.51832),
    (GaussianKernel, 1.5, 0.5, -0.91249),
    (GaussianKernel, 1.5, 1, 0.25610),
]


def densities(shared):
    """Log densities of four points."""
    for family, height, alpha, listed in DENSITIES:
        found = smc.boson_density(family(alpha, height, 0.3, (0, 1)), [0.1, 0.15, 0.6, 0.9])
        report(
            abs(found.log_value - listed) < 1e-5,
            f"{family.__name__}, α = {alpha}: {found.log_value:.5f} (listed {listed:.5f})",
        )


def against_exact(name, process, points):
    places = process.grid(50)
    exact = smc.boson_intensity(process, points, places, method="exact").mean
    found = smc.boson_intensity(process, points, places, method="guided")
    near = np.abs(found.mean - exact) <= 3 * found.std_error + 1e-12 * exact
    report(
        near.mean() >= 0.95,
        f"{name}: at most {np.abs(found.mean / exact - 1).max():.2%} from the exact ratio, "
        f"{near.mean():.1%} of places within 3 s.e.",
    )


def intensities(shared):
    """Redwoods in the plane, and coal-mine disasters, with their tie, on a line."""
    points = smc.read_points(shared / "samples/points/redwood.csv")
    process = GaussianKernel.with_rate(1, len(points), 0.1, WINDOW)
    against_exact("twelve redwoods", process, points[:12])
    seconds, found = timed(partial(smc.boson_intensity, process, points, process.grid(50)), 3)
    error = (found.std_error / found.mean).max()
    report(seconds <= 3, f"all, on 50 × 50: {seconds:.2f} s (target 3), largest error {error:.2%}")
    points = smc.read_points(shared / "samples/series/coal.csv")
    process = ExponentialCovariance.with_rate(1, len(points) / 112, 30, (1851, 1963))
    against_exact("coal", process, points)


PARTS = [densities, intensities]
