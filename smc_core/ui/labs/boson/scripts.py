"""A script that reproduces the pattern's density and intensity."""

from smc_core.ui import scripts
from smc_core.ui.labs.boson.inputs import Model, Pattern
from smc_core.ui.labs.boson.likelihood import REPEATS
from smc_core.ui.labs.boson.shows import CELLS

_BODY = """
likelihood = smc.BosonLikelihood(points, window, family)
density = likelihood.sampler(**theta).estimate(**options, repeats={repeats})
process = likelihood.process(**theta)
places = process.grid({cells})
intensity = smc.boson_intensity(process, points, places, method="guided", **options)
"""


def script(pattern: Pattern, model: Model, n_particles: int, seed: int) -> str:
    inputs = {
        "points": pattern.points,
        "window": pattern.window,
        "family": model.family,
        "theta": {"alpha": model.alpha, "rate": model.rate(pattern.window), "scale": model.scale},
        "options": {"n_particles": n_particles, "seed": seed},
    }
    body = _BODY.format(repeats=REPEATS, cells=CELLS[len(pattern.window)]).strip()
    results = {"log density": "density.log_value", "peak intensity": "intensity.mean.max()"}
    return scripts.write(inputs, body, results)
