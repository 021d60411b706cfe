"""Cycles that grow and close, beside the exact curve and the exact number of cycles."""

import math
from functools import partial
from typing import Any

import numpy as np

from smc_core.engine.estimate import Estimate
from smc_core.engine.repeats import child_seed, generator
from smc_core.engine.run import Run
from smc_core.models.permanent import cycle_chances, generators, permanent, prepare
from smc_core.ui import figures as fig
from smc_core.ui.inspector import Inspector
from smc_core.ui.labs.alpha_permanents.curve import curve_of, signed_terms
from smc_core.ui.labs.alpha_permanents.cycles import Cycles, cycle_order
from smc_core.ui.labs.alpha_permanents.inputs import METHODS
from smc_core.ui.labs.permanents.shows import permanent_truth, quick_exact
from smc_core.ui.repeat_study import repeat_study
from smc_core.ui.scenes import Frame, Panel, Show, still
from smc_core.ui.streams import remembered

_HEIGHT = 235

prepared = remembered(partial(prepare, cycles=True))


def cycles_run(
    matrix: np.ndarray,
    points: np.ndarray | None,
    alpha: float,
    method: str,
    options: dict[str, Any],
) -> Show:
    sampler, n = prepared(matrix, alpha, method), len(matrix)
    if sampler.impossible:
        return exact_only(matrix, alpha)
    exact, truth, curve = (
        quick_exact(matrix, alpha),
        permanent_truth(matrix, alpha),
        curve_of(matrix),
    )
    # The run is made once unseen, so that the particle on show is one that survives.
    ahead = sampler.start(**options).advance()
    rng = generator(child_seed(options["seed"], 0))
    chosen = 0 if ahead.died_at else rng.choice(ahead.n_particles, p=ahead.weights)
    final = sampler.columns(ahead)[chosen]
    matched_at = np.argsort(sampler.row_order if method == "guided" else cycle_order(final))
    chances = cycle_chances(curve.polynomial, alpha) if curve.polynomial else None
    picture, most = Cycles(n, points), int(sampler.cycle_counts(ahead).max())
    known = exact or (Estimate(truth.final) if truth else None)
    panels = {
        "particle": picture.panel(final, 4, _HEIGHT),
        "curve": curve.panel(alpha, known, 4, _HEIGHT),
        "counts": _counts_panel(n, most, chances),
    }

    def draw(run: Run, first: int) -> Frame:
        log_estimate = sampler.log_estimate(run)
        frame = Frame(stats={"exact value": exact.digits()} if exact else {})
        frame.stats["this run"] = Estimate(log_estimate).digits() if run.done else "…"
        for name, change in picture.draw(np.where(matched_at < run.step, final, -1)).items():
            frame.replace[f"particle.{name}"] = change
        if run.died_at:
            return frame
        found = np.bincount(sampler.cycle_counts(run), run.weights, n + 1)
        frame.stats["cycles"] = f"{found @ np.arange(n + 1):.2f}"
        frame.replace["counts.particles"] = _histogram(found)
        if run.done:
            frame.replace["curve.run"] = {"x": [alpha], "y": [curve.height(1, log_estimate)]}
            frame.caption = f"The particles have {frame.stats['cycles']} cycles on average"
            if chances is not None:
                frame.caption += f", and the exact mean is {chances @ np.arange(n + 1):.2f}"
            frame.caption += "."
        return frame

    return Inspector(
        partial(sampler.start, **options),
        panels,
        draw,
        truth,
        sampler.log_offset,
        quantity="value",
        step_name="arc",
        label=_label(alpha, method, options),
    ).show()


def _histogram(heights: np.ndarray) -> dict[str, Any]:
    return fig.staircase(np.arange(len(heights) + 1) - 0.5, heights)


def _counts_panel(n: int, most: int, chances: np.ndarray | None) -> Panel:
    traces = {"particles": fig.area("closed so far", width=1.5)}
    top = min(1, 1.2 / math.sqrt(max(most, 1)))
    if chances is not None:
        traces["exact"] = fig.line("exact, at the end", fig.TRUTH, **_histogram(chances))
        top = 1.4 * chances.max()
    return Panel(
        "Cycles",
        traces,
        fig.axis("number of cycles", -0.5, min(n, 30 * (most // 25 + 1)) + 0.5),
        fig.axis("", 0, min(math.ceil(4 * top) / 4, 1) + 0.02, tickformat=".0%"),
        4,
        _HEIGHT,
        pinned=("particles",),
        help="The weighted particles' numbers of cycles. A larger α moves them to the right.",
    )


def cycles_repeats(
    matrix: np.ndarray, alpha: float, method: str, options: dict[str, Any], repeats: int
) -> Show:
    sampler = prepared(matrix, alpha, method, keep_columns=False)
    if sampler.impossible:
        return exact_only(matrix, alpha)
    task, truth = sampler.task(**options), permanent_truth(matrix, alpha)
    return repeat_study(task, repeats, options["seed"], truth, _label(alpha, method, options))


def exact_only(matrix: np.ndarray, alpha: float) -> Show:
    """For terms that cannot be chances: the curve, and how the terms cancel."""
    exact, curve = quick_exact(matrix, alpha) or permanent(matrix, alpha), curve_of(matrix)
    panels = {"curve": curve.panel(alpha, exact, 7 if curve.polynomial else 12, 400)}
    del panels["curve"].traces["run"]
    if curve.polynomial:
        terms = signed_terms(curve.polynomial, alpha)[0][0]
        panels["terms"] = Panel(
            "The terms that add up to it",
            {"terms": fig.bars("", fig.TRUTH, np.arange(len(terms)), terms)},
            fig.axis("number of cycles"),
            fig.axis("over the largest", -1.05, 1.05),
            5,
            400,
            help="Each bar is αᵏ times the sum over the permutations that have k cycles.",
        )
    if alpha == 0:
        caption = "Every permutation has a cycle, so at α = 0 the value is **exactly 0**."
    elif alpha == -1:
        sign = "minus " * (len(matrix) % 2)
        caption = (
            f"At α = −1 each cycle flips a term's sign, which gives {sign}the **determinant**."
        )
    elif alpha > 0 and matrix.min() >= 0:
        caption = "No permutation avoids the zeros, so the value is **exactly 0** at every α."
    else:
        caption = "Particles cannot weigh negative terms, so this comes from the **exact** method."
    return still(panels, Frame(caption, {"exact value": exact.digits()}))


def _label(alpha: float, method: str, options: dict[str, Any]) -> str:
    return f"{method}, α = {alpha:g}, N = {options['n_particles']:,}"


def warm_up() -> None:
    for method in METHODS:
        list(
            cycles_run(
                generators.k100()[:12, :12], None, 0.5, method, {"n_particles": 2, "seed": 0}
            )
        )
    for alpha in (0.5, -0.5):
        quick_exact(generators.banded(40), alpha)
