"""Two exact filters from opposite starts, and particle filters over thousands of steps."""

from itertools import combinations
from typing import Any

import numpy as np

from smc_core import CategoricalHMM
from smc_core.engine.repeats import child_seed
from smc_core.models.series import forgetting
from smc_core.ui import figures as fig
from smc_core.ui.scenes import Frame, Panel, Scene, Show

STRETCHES = 4  # Γ and ρ are the worst over stretches of the series, so it runs on past the picture
_SECOND = fig.RESAMPLING
_MERGED, _FLOOR = 0.01, 1e-6
_BATCHES, _BINS, _EARLY_STEPS = 20, 40, 20


def two_starts(model: CategoricalHMM, n_steps: int, data_seed: int) -> Show:
    y = model.simulate(STRETCHES * n_steps, data_seed)[1]
    mixing = forgetting.mixing(model, y, n_steps)
    known = np.eye(len(model.start))[:, None]
    filters = np.concatenate([known, forgetting.filters_from_each_state(model, y[:n_steps])], 1)
    pairs = list(combinations(range(len(filters)), 2))
    apart = [abs(filters[u] - filters[v]) for u, v in pairs]
    widest = int(np.argmax([np.nansum(gaps) for gaps in apart]))
    starts, distances = pairs[widest], apart[widest].sum(axis=1) / 2
    state = int(np.nansum(apart[widest], axis=0).argmax())
    panels = _start_panels(len(filters), starts, state, mixing)
    yield Scene(panels, "play", n_steps + 1, max(5, n_steps / 12), f"data seed {data_seed}")
    for step in range(n_steps + 1):
        frame = Frame(_merging(starts, distances[: step + 1], mixing), cursor=step)
        frame.position = f"step {step} of {n_steps}"
        frame.stats = {
            "distance": "undefined" if np.isnan(distances[step]) else f"{distances[step]:.3g}"
        }
        if step:
            values = (f"{curve[step - 1]:.3g}" for curve in mixing)
            frame.stats |= dict(zip(("Γ(t)", "ρ(t)", "bound"), values, strict=True))
        frame.extend["distance.distance"] = {"x": [step], "y": [distances[step]]}
        for name, start in zip(("first", "second"), starts, strict=True):
            frame.extend[f"filters.{name}"] = {"x": [step], "y": [filters[start, step, state]]}
            frame.replace[f"now.{name}"] = {"y": filters[start, step]}
        yield frame


def long_run(
    model: CategoricalHMM, n_steps: int, data_seed: int, repeats: int, options: dict[str, Any]
) -> Show:
    y = model.simulate(n_steps, child_seed(data_seed, 0))[1]
    edges = np.unique(np.geomspace(1, n_steps + 1, _BINS).round().astype(int)) - 1
    centres, shown = (edges[:-1] + edges[1:] + 1) / 2, fig.spaced(n_steps, 200)

    def binned(errors: np.ndarray) -> np.ndarray:
        return np.add.reduceat(errors, edges[:-1]) / np.diff(edges)

    alone = forgetting.single_particle_error(model, y)
    ends = np.unique(np.linspace(0, repeats, _BATCHES + 1).astype(int).clip(2)).tolist()
    label = f"N = {options['n_particles']:,}"
    yield Scene(_long_panels(centres, binned(alone), n_steps), "fill", len(ends), label=label)
    sums, logs = np.zeros((2, n_steps)), np.empty((0, len(shown)))
    early, late = slice(_EARLY_STEPS), slice(n_steps // 2, None)
    for done, end in zip([0, *ends], ends, strict=False):
        kept = forgetting.long_run(model, y, repeats=range(done, end), **options)
        never: dict[str, Any] = options | {"threshold": 0}
        unsampled = forgetting.long_run(model, y, repeats=range(done, end), **never)
        sums += [kept.errors.sum(axis=0), unsampled.errors.sum(axis=0)]
        errors, logs = sums / end, np.vstack([logs, kept.log_ratios[:, shown]])
        alive = np.isfinite(logs).all(axis=0)
        steps, variances = shown[alive] + 1, logs[:, alive].var(axis=0, ddof=1)
        slope = variances @ steps / max(steps @ steps, 1)
        before, after = errors[0, early].mean(), errors[0, late].mean()
        frame = Frame(position=f"{end:,} of {repeats:,} runs")
        frame.stats = {
            f"error, first {_EARLY_STEPS} steps": f"{before:.3f}",
            "error, last half": f"{after:.3f}",
            "without resampling": f"{errors[1, late].mean():.3f}",
            "one particle": f"{alone[late].mean():.3f}",
            "variance of log Ẑ a step": f"{slope:.2g}" if alive.all() else "infinite",
        }
        frame.replace = {
            "error.kept": {"y": binned(errors[0])},
            "error.unsampled": {"y": binned(errors[1])},
            "variance.runs": {"x": steps, "y": variances},
            "variance.line": {"y": [0, slope * n_steps]},
        }
        frame.caption = _drifting(before, after, errors[1, late].mean(), n_steps)
        if not alive.all():
            frame.caption, frame.warning = "Too few particles, or too little resampling.", True
        if (unsampled.log_ratios[:, -1] == -np.inf).any() or not alive.all():
            frame.caption += " A run in which every particle died counts as an error of 1."
        yield frame


def _merging(starts: tuple[int, int], distances: np.ndarray, mixing: forgetting.Mixing) -> str:
    step = len(distances) - 1
    caption = (
        f"One exact filter was sure of state {starts[0] + 1} at the start and the other of state "
        f"{starts[1] + 1}. Both see the same data. "
    )
    if np.isnan(distances[-1]):
        return caption + f"Observation {np.isnan(distances).argmax()} **ruled out** a start."
    if distances[-1] < _MERGED:
        since = np.flatnonzero(distances >= _MERGED)[-1] + 1
        return caption + f"They have agreed to 1% **since step {since}**: the start is forgotten."
    caption += f"After {step} steps they are **{distances[-1]:.2f} apart**."
    if mixing.gamma[-1] > 1 - 1e-9:
        caption += " Γ(t) stays at 1, so this filter does not forget."
    return caption


def _drifting(before: float, after: float, unsampled: float, n_steps: int) -> str:
    change = f"{before:.3f} at first and {after:.3f} over the last half of {n_steps:,} steps"
    if after > 2 * before:
        return (
            f"The particle filter's error **grows**: {change}. Old sampling errors are adding up."
        )
    caption = f"The particle filter's error **stays bounded**: {change}."
    if unsampled > 2 * after:
        caption += f" Without resampling, one particle takes over and it reaches {unsampled:.3f}."
    return caption + " The likelihood is a product over all the steps, and forgets none."


def _start_panels(
    count: int, starts: tuple[int, int], state: int, mixing: forgetting.Mixing
) -> dict[str, Panel]:
    lags, states = np.arange(1, len(mixing.gamma) + 1), np.arange(1, count + 1)
    clock, chance = fig.axis("step t", 0, len(lags)), fig.axis("probability", -0.03, 1.03)
    colors = {"first": fig.ESTIMATE, "second": _SECOND}
    lines = {
        name: fig.line(f"started in state {start + 1}", colors[name], width=width)
        for name, start, width in zip(colors, starts, (5, 2.5), strict=True)
    }
    bars = {name: fig.bars("", color, states) for name, color in colors.items()}
    bound = fig.line("bound (1 − a/b)ᵗ", fig.THEORY, lags, mixing.bound, dash="dash")
    floor = float(np.clip(mixing.rho[-1] / 3, _FLOOR, 0.01))
    small = fig.axis("", floor, 1.6, type="log", exponentformat="power", dtick=1 + (floor < 1e-4))
    coefficients = {
        "gamma": fig.line("Γ(t)", fig.TRUTH, lags, mixing.gamma, width=4),
        "rho": fig.line("ρ(t)", fig.TRUTH, lags, mixing.rho, dash="dot"),
        "bound": bound,
    }
    return {
        "filters": Panel(
            f"The chance of state {state + 1}",
            lines,
            clock,
            chance,
            9,
            175,
            timeline=True,
            help="The two starts whose filters stay furthest apart, and where they differ most.",
        ),
        "now": Panel("Now", bars, fig.axis("state", dtick=1), chance, 3, 175, help="Both filters."),
        "distance": Panel(
            "Their distance",
            {"distance": fig.line("total variation", width=3), "bound": bound},
            clock,
            small,
            6,
            185,
            timeline=True,
            pinned=("distance",),
            help="The bound holds when every transition chance lies between a and b.",
        ),
        "mixing": Panel(
            "Exact mixing coefficients",
            coefficients,
            clock,
            small,
            6,
            185,
            timeline=True,
            pinned=("gamma",),
            help="Given all the data: how much the state now can depend on the state t steps ago.",
        ),
    }


def _long_panels(centres: np.ndarray, alone: np.ndarray, n_steps: int) -> dict[str, Panel]:
    errors = {
        "alone": fig.line("one particle (exact)", fig.TRUTH, centres, alone, dash="dash"),
        "unsampled": fig.line("no resampling", fig.FLAWED, centres, width=3),
        "kept": fig.line("particle filter", x=centres, width=3),
    }
    variances = {
        "line": fig.line("a straight line", fig.DATA, [0, n_steps], dash="dash"),
        "runs": fig.line("particle filter", width=3),
    }
    return {
        "error": Panel(
            "Error",
            errors,
            fig.axis("step", 1, n_steps, type="log", dtick=1),
            fig.axis("distance from the exact filter", 0, 1.02),
            7,
            360,
            pinned=("kept",),
            help="Total variation, averaged over the runs and over nearby steps.",
        ),
        "variance": Panel(
            "Variance of log Ẑ",
            variances,
            fig.axis("step", 0, n_steps),
            fig.axis("variance over runs", rangemode="tozero"),
            5,
            360,
            pinned=("runs",),
            help="It grows about as t/N, so a series twice as long needs twice the particles.",
        ),
    }
