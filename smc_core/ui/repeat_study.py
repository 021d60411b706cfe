"""The distribution of an estimate over independent runs, with its bias, variance and cost."""

import math
from collections.abc import Callable

import numpy as np

from smc_core.engine.estimate import Estimate
from smc_core.engine.repeats import repeat, timed
from smc_core.ui import figures as fig
from smc_core.ui.inspector import Truth
from smc_core.ui.scenes import Frame, Panel, Scene, Show
from smc_core.ui.wording import decimal

_BATCHES = 30
_BINS = 30


def repeat_study(
    task: Callable[[np.random.SeedSequence], float],
    repeats: int,
    seed: int,
    truth: Truth | None = None,
    label: str = "",
) -> Show:
    """`task(seed)` returns one log Ẑ. The runs are those of `smc.repeat(task, repeats, seed)`."""
    if truth and truth.final == -math.inf:
        truth = None  # there is no ratio to a truth of zero
    ends = np.unique(
        np.r_[2, 4, np.linspace(0, repeats, _BATCHES + 1).astype(int)].clip(0, repeats)
    )
    ends = ends[ends != 1] if repeats > 1 else ends
    yield Scene(_panels(truth, repeats), "fill", len(ends) - 1, label=label)
    results: list[tuple[float, float]] = []
    for end in ends[1:]:
        results += repeat(timed(task), range(len(results), end), seed)
        logs, seconds = np.array(results).T
        frame = _frame(logs, float(np.median(seconds)), truth)
        frame.position = f"{end:,} of {repeats:,} runs"
        yield frame


def _panels(truth: Truth | None, repeats: int) -> dict[str, Panel]:
    spread = {"runs": fig.area("runs", width=1.5), "mean": fig.line("mean of the logs", dash="dot")}
    average = {"band": fig.area("± 2 standard errors"), "mean": fig.line("mean so far")}
    if truth:
        spread["truth"] = fig.line(truth.label, fig.TRUTH, width=3)
        average["truth"] = fig.line(truth.label, fig.TRUTH, [1, repeats], [1, 1], width=3)
    return {
        "spread": Panel(
            "Where the runs land",
            spread,
            fig.axis("log Ẑ"),
            fig.axis("density", rangemode="tozero"),
            height=360,
            pinned=("runs",),
            help="A histogram of log Ẑ. It sits below the truth by about half its variance.",
        ),
        "average": Panel(
            "Their average",
            average,
            fig.axis("runs", 1, repeats),
            fig.axis(
                f"mean Ẑ / {truth.label if truth else 'latest mean'}", rangemode="nonnegative"
            ),
            height=360,
            pinned=("mean",),
            help="Ẑ itself is unbiased, so its average closes in on the truth.",
        ),
    }


def _frame(logs: np.ndarray, seconds: float, truth: Truth | None) -> Frame:
    pooled, finite = Estimate.of_repeats(logs), logs[np.isfinite(logs)]
    cost = f"{seconds * 1e3:,.3g} ms" if seconds < 1 else f"{seconds:,.1f} s"
    if not finite.size:
        caption = f"Every particle died in all {len(logs):,} runs, so every estimate is 0."
        return Frame(caption, {"time a run": cost}, warning=True)
    centre = truth.final if truth else pooled.log_value
    ratios, counts = np.exp(np.minimum(logs - centre, 300)), np.arange(1, len(logs) + 1)
    means = ratios.cumsum() / counts
    variances = ((ratios**2).cumsum() / counts - means**2).clip(0)
    errors = np.sqrt(variances / np.maximum(counts - 1, 1))
    half = max(np.ptp(finite) / 2, 1e-3) * 1.001
    middle = (finite.min() + finite.max()) / 2
    heights, edges = np.histogram(finite, _BINS, (middle - half, middle + half), density=True)
    upright, shown = [0, heights.max() * 1.05], fig.spaced(len(logs), 300)
    replace = {
        "spread.runs": fig.staircase(edges, heights),
        "spread.mean": {"x": [finite.mean()] * 2, "y": upright},
        "average.mean": {"x": counts[shown], "y": means[shown]},
        "average.band": fig.band(
            counts[shown], (means - 2 * errors)[shown].clip(0), (means + 2 * errors)[shown]
        ),
    }
    relative_variance = float(np.mean((ratios - 1) ** 2))
    stats = {"log of the mean": decimal(pooled.log_value)}
    caption = f"The logs spread by {finite.std():.3g}."
    if truth:
        replace["spread.truth"] = {"x": [centre] * 2, "y": upright}
        stats[truth.label] = truth.text(centre)
        stats["mean Ẑ / Z"] = f"{means[-1]:.3g} ± {errors[-1]:.2g}"
        stats["bias of log Ẑ"] = decimal(logs.mean() - centre)
        caption += f" Averaged as values, the runs give **{means[-1]:.3g} times** the truth."
    stats["s.d. of log Ẑ"] = f"{finite.std():.3g}"
    stats |= {"relative variance": f"{relative_variance:.3g}", "time a run": cost}
    if len(finite) < len(logs):
        caption += f" In {len(logs) - len(finite):,} runs every particle died; those zeros count."
    doubtful = len(logs) >= 20 and not pooled.reliable
    if doubtful:
        caption += " A few runs carry the mean, so it and its error are probably too low."
    return Frame(caption, stats, replace, warning=doubtful)
