"""One importance sample, growing draw by draw."""

import math

import numpy as np

from smc_core.models.importance import Problem, Sample, importance_sample, pareto_k
from smc_core.ui import figures as fig
from smc_core.ui.labs.importance.inputs import REACH
from smc_core.ui.scenes import Frame, Panel, Scene, Show
from smc_core.ui.wording import amount

HEIGHT = 265
NORMALISED = fig.RIVALS[4]
_FRAMES = 50
_DOTS = 120
_HEAVIEST = 15
_EDGES = np.linspace(-REACH, REACH, 49)


def counts_up_to(n_draws: int, most: int, first: int = 1) -> np.ndarray:
    return np.unique(np.geomspace(first, n_draws, most).round().astype(int))


def is_plain(problem: Problem) -> bool:
    return problem.proposal is problem.target


def draw_once(problem: Problem, n_draws: int, seed: int) -> Show:
    sample, counts = importance_sample(problem, n_draws, seed), counts_up_to(n_draws, _FRAMES)
    label = "plain Monte Carlo" if is_plain(problem) else f"width {problem.proposal.width:g}"
    yield Scene(_panels(problem, sample), n_frames=len(counts), rate=10, label=label)
    verdict = _verdict(problem)
    for count in counts.tolist():
        x, logs, last = sample.x[:count], sample.log_weights[:count], count - 1
        weights = np.exp(logs - logs.max())
        masses = np.histogram(x, _EDGES, weights=weights / weights.sum())[0]
        shown = np.union1d(np.arange(min(count, _DOTS)), np.argsort(logs)[-_HEAVIEST:])
        replace = {
            "cloud.weighted": fig.staircase(_EDGES, masses / np.diff(_EDGES)),
            "weights.draws": {"x": x[shown].round(3), "y": np.exp(logs[shown]).clip(1e-3)},
        }
        extend = {"estimate.plain": {"x": [count], "y": [sample.plain[last]]}}
        stats = {"exact": amount(problem.truth, 4), "plain estimate": amount(sample.plain[last], 4)}
        if not is_plain(problem):
            extend["estimate.normalised"] = {"x": [count], "y": [sample.normalised[last]]}
            stats["self-normalised"] = amount(sample.normalised[last], 4)
        if problem.quantity == "tail":
            stats["draws in the event"] = f"{np.count_nonzero(x > problem.level):,}"
        stats["ESS / N"] = f"{sample.ess[last] / count:.1%}"
        stats["Pareto k"] = amount(round(pareto_k(logs), 2))
        position, infinite = f"{count:,} of {n_draws:,} draws", problem.plain_variance == math.inf
        yield Frame(verdict, stats, replace, extend, count, position, infinite)


def _verdict(problem: Problem) -> str:
    direct = Problem(problem.target, problem.target, problem.quantity, problem.level).plain_variance
    if is_plain(problem):
        return (
            "Draws from the target all weigh the same. The estimate's standard error is "
            f"**{amount(math.sqrt(direct))} / √N**, so each extra digit costs 100 times the draws."
        )
    if problem.plain_variance == math.inf:
        return (
            "The proposal's tails are too thin, so both estimates have **infinite variance**: the "
            f"weights' true tail index is {problem.tail_index:.2g}. The ESS knows only the weights "
            "seen so far. Pareto k extrapolates from the largest, and above 0.5 it is a warning."
        )
    plain, normalised = direct / problem.plain_variance, direct / problem.normalised_variance
    text = (
        f"In the long run each draw here is worth **{amount(plain)}** draws from the target to the "
        f"plain estimate, and **{amount(normalised)}** to the self-normalised one."
    )
    if problem.quantity == "tail" and plain > 1 and problem.ess_share < 0.1:
        text += " The ESS is poor, but the large weights fall outside the event, where f is 0."
    return text


def _panels(problem: Problem, sample: Sample) -> dict[str, Panel]:
    n_draws, truth, x = len(sample.x), problem.truth, np.linspace(-REACH, REACH, 121)
    density = np.exp(problem.target.log(x))
    ratios = np.exp((problem.target.log(x) - problem.proposal.log(x)).clip(-50, 50))
    estimates = {"plain": fig.line("plain")}
    if not is_plain(problem):
        estimates["normalised"] = fig.line("self-normalised", NORMALISED)
    later = slice(min(n_draws // 10, 20), None)
    ends = fig.padded(sample.plain[later], [truth], margin=0.25)
    if problem.quantity != "tail":
        ends = fig.padded(ends, sample.normalised[later])
    top = max(10, 3 * math.exp(sample.log_weights.max()))
    place = fig.axis("x", -REACH, REACH)
    return {
        "cloud": Panel(
            "",
            {
                "weighted": fig.area("weighted draws", width=1),
                "target": fig.line("target", fig.TRUTH, x, density),
            },
            place,
            fig.axis("density", 0, 1.6 * density.max()),
            4,
            HEIGHT,
            help="A histogram in which each draw counts by its weight.",
        ),
        "weights": Panel(
            "Weights",
            {
                "ratio": fig.line("p / q", fig.TRUTH, x, ratios),
                "draws": fig.dots("some draws", fig.faded(fig.ESTIMATE, 0.6)),
            },
            place,
            fig.axis("weight", 7e-4, top, type="log", dtick=1, exponentformat="none"),
            3,
            HEIGHT,
            help="The first draws and the heaviest. A curve that climbs without end is a danger.",
        ),
        "estimate": Panel(
            "Estimate",
            {"truth": fig.line("exact", fig.TRUTH, [1, n_draws], [truth] * 2), **estimates},
            fig.axis("draws", 1, n_draws, type="log", dtick=1),
            fig.axis("", *ends),
            5,
            HEIGHT,
            timeline=True,
            pinned=("plain",),
            help="Plain is Σ w f / N. Self-normalised is Σ w f / Σ w.",
        ),
    }
