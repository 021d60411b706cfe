"""Scripts that reproduce the pattern's intensity and its density."""

from typing import Any

from smc_core.ui import scripts
from smc_core.ui.labs.boson.inputs import Model, Pattern
from smc_core.ui.labs.boson.likelihood import REPEATS
from smc_core.ui.labs.boson.shows import CELLS


def script(view: str, pattern: Pattern, model: Model, n_particles: int, seed: int) -> str:
    inputs: dict[str, Any] = {
        "points": pattern.points,
        "window": pattern.window,
        "family": model.family,
        "theta": model.theta(pattern.window),
        "options": {"n_particles": n_particles, "seed": seed},
    }
    if view == "likelihood":
        body = f"""
            likelihood = smc.BosonLikelihood(points, window, family)
            density = likelihood.sampler(**theta).estimate(**options, repeats={REPEATS})
        """
        return scripts.write(inputs, body, {"log density": "density.log_value"})
    body = f"""
        process = smc.BosonLikelihood(points, window, family).process(**theta)
        places = process.grid({CELLS[len(pattern.window)]})
        intensity = smc.boson_intensity(process, points, places, method="guided", **options)
    """
    return scripts.write(inputs, body, {"peak intensity": "intensity.mean.max()"})
