"""The thesis's comparison: each method's estimate, variance and time, against N and threshold."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from smc_core.engine.estimate import Estimate
from smc_core.engine.repeats import repeat, timed
from smc_core.models.permanent import Sampler
from smc_core.ui import figures as fig
from smc_core.ui.inspector import Truth
from smc_core.ui.labs.alpha_permanents.shows import exact_only, prepared
from smc_core.ui.labs.permanents.shows import permanent_truth
from smc_core.ui.scenes import Frame, Panel, Scene, Show
from smc_core.ui.wording import decimal

_NAMES = {"guided": "guided", "is": "Kou-McCullagh", "smc": "SMC", "dpf": "DPF"}
_LEGENDS = {"guided": "estimate", "is": "variance", "smc": "time", "dpf": "time"}  # to fit a line
_THRESHOLDS = (0.0, 0.25, 0.5, 0.75, 1.0)
_RESAMPLERS = ("guided", "smc")
_NO_VARIANCE = 1e-20  # rounding alone


class _Result(NamedTuple):
    pooled: Estimate
    variance: float  # the mean of (Ẑ/Z − 1)²
    seconds: float


def comparison(matrix: np.ndarray, alpha: float, repeats: int, n_particles: int, seed: int) -> Show:
    samplers = {method: prepared(matrix, alpha, method, keep_columns=False) for method in _NAMES}
    if samplers["guided"].impossible:
        yield from exact_only(matrix, alpha)
        return
    truth = permanent_truth(matrix, alpha)
    counts = sorted({max(1, round(n_particles / share)) for share in (20, 10, 4, 2, 1)})
    trials = list(_trials(counts))
    yield Scene(_panels(counts, truth), "fill", len(trials), label=f"α = {alpha:g}")
    latest: dict[str, _Result] = {}
    for number, (sweep, x, method, options) in enumerate(trials, 1):
        result = _measure(samplers[method], options, repeats, seed, truth)
        if sweep == "n":
            latest[method] = result
        frame = _summary(latest, truth)
        heights = {
            "estimate": result.pooled.log_value,
            "variance": result.variance if result.variance > _NO_VARIANCE else math.nan,
            "time": 1e3 * result.seconds,
        }
        frame.extend = {
            f"{sweep}-{name}.{method}": {"x": [x], "y": [y]} for name, y in heights.items()
        }
        frame.position = f"{number} of {len(trials)} settings"
        yield frame


def _trials(counts: list[int]) -> Iterator[tuple[str, float, str, dict[str, Any]]]:
    for count in counts:
        for method in _NAMES:
            yield "n", count, method, {"n_particles": count}
    for threshold in _THRESHOLDS:
        for method in _RESAMPLERS:
            yield (
                "threshold",
                threshold,
                method,
                {"n_particles": counts[-1], "threshold": threshold},
            )


def _measure(
    sampler: Sampler, options: dict[str, Any], repeats: int, seed: int, truth: Truth | None
) -> _Result:
    logs, seconds = np.transpose(repeat(timed(sampler.task(**options)), repeats, seed))
    pooled = Estimate.of_repeats(logs)
    centre = truth.final if truth else max(pooled.log_value, -1e300)
    variance = np.mean(np.expm1(np.minimum(logs - centre, 300)) ** 2)
    return _Result(pooled, float(variance), float(np.median(seconds)))


def _summary(latest: dict[str, _Result], truth: Truth | None) -> Frame:
    stats = {f"log value, {truth.label}": truth.text(truth.final)} if truth else {}
    for method, (pooled, _, _) in latest.items():
        error = f" ± {pooled.std_error:.2g}" if pooled.std_error > 1e-10 else ""
        stats[_NAMES[method]] = decimal(pooled.log_value) + error
    sentences = []
    costs = {m: r.variance * r.seconds for m, r in latest.items() if r.variance > _NO_VARIANCE}
    # A method that fails has not shown its variance, so it is not ranked.
    ranked = sorted((m for m in costs if latest[m].pooled.reliable), key=costs.__getitem__)
    if len(ranked) > 1:
        best, second = ranked[:2]
        sentences.append(
            f"In variance × time, **{_NAMES[best]}** beats {_NAMES[second]} by a factor of "
            f"**{costs[second] / costs[best]:,.1f}**."
        )
    if perfect := [_NAMES[method] for method in latest if method not in costs]:
        sentences.append(f"No variance is left in: {', '.join(perfect)}.")
    if doubted := [_NAMES[method] for method, r in latest.items() if not r.pooled.reliable]:
        sentences.append(f"Probably too low, as a few runs carry the mean: {', '.join(doubted)}.")
    return Frame(" ".join(sentences), stats)


def _panels(counts: list[int], truth: Truth | None) -> dict[str, Panel]:
    sweeps = {
        "n": fig.axis("particles", counts[0] / 1.2, counts[-1] * 1.2, type="log", tickvals=counts),
        "threshold": fig.axis(f"threshold, at N = {counts[-1]:,}", -0.05, 1.05, dtick=0.25),
    }
    measures = {
        "estimate": ("Estimate", fig.axis(nticks=5), "The log of the mean of the runs."),
        "variance": (
            "Relative variance",
            fig.axis(type="log", exponentformat="power", minorloglabels="complete", nticks=5),
            "The mean of (Ẑ/Z − 1)². It reads about 1 for a method whose runs are all far too low.",
        ),
        "time": (
            "Time a run, ms",
            fig.axis(rangemode="tozero", nticks=5),
            "The median on one core.",
        ),
    }
    panels = {}
    for sweep, x in sweeps.items():
        for name, (title, y, text) in measures.items():
            traces = {}
            if truth and name == "estimate":
                span = [counts[0] / 2, counts[-1] * 2] if sweep == "n" else [-1, 2]
                traces["truth"] = fig.line(truth.label, fig.TRUTH, span, [truth.final] * 2, width=3)
            for (method, label), color in zip(_NAMES.items(), fig.RIVALS, strict=False):
                if sweep == "n" or method in _RESAMPLERS:
                    style = {"mode": "lines+markers", "showlegend": name == _LEGENDS[method]}
                    traces[method] = fig.line(label, color) | style
            panels[f"{sweep}-{name}"] = Panel(title, traces, x, y, 4, 195, help=text)
    return panels
