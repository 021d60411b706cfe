"""Three estimators side by side, and how adaptive SMC's bias and variance scale."""

from itertools import product
from typing import Any

import numpy as np

from smc_core.engine.progress import checkpoint
from smc_core.engine.schedules import Schedule
from smc_core.models.matchings import trials
from smc_core.models.permanent import generators
from smc_core.ui import figures as fig
from smc_core.ui.scenes import Frame, Panel, Scene, Show, Trace

_MATRICES = {
    "toy": ("A toy matrix, 5 × 5", generators.derangements(5)),
    "large": ("A half-full matrix, 15 × 15", generators.random(15)),
}
_ENTRANTS = {
    "guided": ("guided SMC", fig.RIVALS[0], (300, 1000, 3000)),
    "adaptive": ("adaptive SMC", fig.RIVALS[1], (100, 300, 1000)),
    "annealing": ("annealing", fig.RIVALS[2], (10, 30, 100)),
}
_COUNTS, _SIZES = (100, 300, 1000, 3000, 10_000), (3, 4, 6, 8, 10, 12)
_FIXED_COUNT, _FIXED_SIZE = 3000, 6
_SCHEDULE = Schedule.linear(30)
_LOG: dict[str, Any] = {"type": "log", "dtick": 1, "exponentformat": "power"}


def _curve(name: str, color: str, **options: Any) -> Trace:
    return fig.line(name, color, marker={"size": 7}, **options) | {"mode": "lines+markers"}


def comparison(repeats: int, seed: int) -> Show:
    panels = {
        key: Panel(
            title,
            {method: _curve(name, color) for method, (name, color, _) in _ENTRANTS.items()},
            fig.axis("seconds a run", type="log", dtick="D2", exponentformat="none"),
            fig.axis("relative variance of a run", **_LOG),
            height=370,
            help="Three amounts of work for each method. Lower and further left is better.",
        )
        for key, (title, _) in _MATRICES.items()
    }
    yield Scene(panels, "fill", 3 * len(_MATRICES) * len(_ENTRANTS))
    stats: dict[str, str] = {}
    for key, method in product(_MATRICES, _ENTRANTS):
        (name, _, counts), (title, matrix) = _ENTRANTS[method], _MATRICES[key]
        checkpoint(f"Running {name}")
        costs = []
        for trial in trials(matrix, method, counts, repeats, seed):
            costs.append(trial.relative_variance * trial.seconds / 0.01**2)
            seconds = float(np.mean(costs))
            stats[f"{name}, n = {len(matrix)}"] = (
                f"{seconds * 1e3:.2g} ms" if seconds < 0.01 else f"{seconds:.2g} s"
            )
            point = {"x": [trial.seconds], "y": [trial.relative_variance]}
            caption = (
                "The figures above are **the time that one core needs for a 1% error**, from "
                f"{repeats} runs at each dot. The pilot that learns the hole weights is extra: "
                f"{trial.setup_seconds:.2g} s for {name} here."
            )
            yield Frame(caption, dict(stats), extend={f"{key}.{method}": point}, position=title)


def convergence(repeats: int, seed: int) -> Show:
    cases = [("particles", _FIXED_SIZE, _COUNTS), *(("size", n, (_FIXED_COUNT,)) for n in _SIZES)]
    yield Scene(_convergence_panels(), "fill", 2 * (len(_COUNTS) + len(_SIZES)))
    stats: dict[str, str] = {}
    for (axis, n, counts), frozen in product(cases, (False, True)):
        checkpoint(f"Running adaptive SMC on {n} rows")
        options: dict[str, Any] = {"frozen": frozen, "schedule": _SCHEDULE, "n_moves": n}
        found = trials(generators.derangements(n), "adaptive", counts, repeats, seed, **options)
        for count, trial in zip(counts, found, strict=True):
            trace, x = "frozen" if frozen else "fly", [count if axis == "particles" else n]
            name = "frozen" if frozen else "on the fly"
            stats[f"mean Ẑ / Z, {name}"] = f"{trial.mean:.3g} ± {trial.error:.1g}"
            points = {
                f"bias_{axis}.{trace}": {
                    "x": x,
                    "y": [trial.mean],
                    "error_y.array": [2 * trial.error],
                },
                f"variance_{axis}.{trace}": {"x": x, "y": [trial.relative_variance]},
            }
            caption = (
                f"Adaptive SMC on derangement matrices, with {_SCHEDULE.n_stages} stages of n "
                f"moves and {repeats} runs a dot. Adapting on the fly is **biased low until N is "
                "far above n²**, though its runs may agree. Frozen weights are unbiased at every N."
            )
            yield Frame(caption, dict(stats), extend=points, position=f"n = {n}, N = {count:,}")


def _convergence_panels() -> dict[str, Panel]:
    axes = {
        "particles": (
            f"at n = {_FIXED_SIZE}",
            _COUNTS,
            fig.axis("particles N", 80, 12_500, **_LOG),
        ),
        "size": (f"at N = {_FIXED_COUNT:,}", _SIZES, fig.axis("rows n", 2.5, 12.5)),
    }
    panels = {}
    for kind, (axis, (where, values, x)) in product(("bias", "variance"), axes.items()):
        traces = {
            trace: _curve(name, color, error_y={"color": color, "visible": kind == "bias"})
            for trace, name, color in [
                ("fly", "on the fly", fig.FLAWED),
                ("frozen", "frozen", fig.ESTIMATE),
            ]
        }
        if kind == "bias":
            traces = {
                "truth": fig.line("exact", fig.TRUTH, values, np.ones(len(values)), width=6),
                **traces,
            }
        title = "Mean Ẑ / Z" if kind == "bias" else "Relative variance"
        y = fig.axis("", -0.05, 1.4) if kind == "bias" else fig.axis("", **_LOG)
        text = "Bars are two standard errors." if kind == "bias" else "Var(Ẑ) / E(Ẑ)², for one run."
        panels[f"{kind}_{axis}"] = Panel(f"{title} {where}", traces, x, y, height=185, help=text)
    return panels
