"""Many importance samples: how the error falls with N, and what the diagnostics made of each."""

import math
from dataclasses import replace

import numpy as np

from smc_core.engine.repeats import child_seed, repeat
from smc_core.models.importance import Problem, importance_sample, pareto_k
from smc_core.ui import figures as fig
from smc_core.ui.labs.importance.draws import HEIGHT, NORMALISED, counts_up_to, is_plain
from smc_core.ui.scenes import Frame, Panel, Scene, Show
from smc_core.ui.wording import amount

_BATCHES = 10
_MOST_DOTS = 300
_K_RANGE = (-2.0, 2.0)
_ESTIMATORS = {
    "direct": ("Monte Carlo", fig.DATA),
    "plain": ("plain", fig.ESTIMATE),
    "normalised": ("self-normalised", NORMALISED),
}


def error_rate(problem: Problem, n_draws: int, repeats: int, seed: int) -> Show:
    counts, direct = counts_up_to(n_draws, 16, 10), replace(problem, proposal=problem.target)
    variances = {"direct": direct.plain_variance}
    if not is_plain(problem):
        variances |= {"plain": problem.plain_variance, "normalised": problem.normalised_variance}

    def task(seed: np.random.SeedSequence) -> tuple[np.ndarray, float, float]:
        sample = importance_sample(problem, n_draws, seed)
        rival = (
            sample if is_plain(problem) else importance_sample(direct, n_draws, child_seed(seed, 0))
        )
        estimates = np.array([rival.plain, sample.plain, sample.normalised])[:, counts - 1]
        return estimates - problem.truth, sample.ess[-1] / n_draws, pareto_k(sample.log_weights)

    ends = fig.spaced(repeats + 1, _BATCHES + 1)[1:]
    label = "plain Monte Carlo" if is_plain(problem) else f"width {problem.proposal.width:g}"
    yield Scene(_panels(variances, counts), "fill", len(ends), label=label)
    results: list[tuple[np.ndarray, float, float]] = []
    for end in ends:
        results += repeat(task, range(len(results), end), seed)
        gaps, shares, ks = map(np.array, zip(*results, strict=True))
        errors = dict(zip(variances, np.sqrt((gaps**2).mean(axis=0)), strict=False))
        frame = Frame(position=f"{end:,} of {repeats:,} runs")
        frame.replace = {f"error.{name}": {"x": counts, "y": errors[name]} for name in errors}
        frame.replace["alarms.runs"] = {
            "x": shares[:_MOST_DOTS],
            "y": ks[:_MOST_DOTS].clip(*_K_RANGE),
        }
        frame.stats = {
            f"error, {_ESTIMATORS[name][0]}": amount(error[-1], 2) for name, error in errors.items()
        }
        own = 0 if is_plain(problem) else 1
        slope = np.polyfit(np.log(counts), np.log(list(errors.values())[own].clip(1e-300)), 1)[0]
        frame.stats["slope"] = amount(round(slope, 2))
        frame.stats["runs too low"] = f"{np.mean(gaps[:, own, -1] < 0):.0%}"
        frame.stats["median ESS / N"] = f"{np.median(shares):.0%}"
        frame.stats["median Pareto k"] = amount(round(np.median(ks), 2))
        frame.warning = problem.plain_variance == math.inf
        frame.caption = _story(problem, frame.stats["slope"], ks)
        yield frame


def _story(problem: Problem, slope: str, ks: np.ndarray) -> str:
    if problem.plain_variance == math.inf:
        return (
            "The weights have **infinite variance**, so only plain Monte Carlo has a 1/√N line. "
            f"Pareto k passed 0.5 in **{np.count_nonzero(ks > 0.5):,} of {len(ks):,}** runs."
        )
    return (
        f"On these log scales the error falls with slope **{slope}**, and 1/√N has slope −0.5. "
        "A proposal moves the line up or down. With a finite variance, none changes its slope."
    )


def _panels(variances: dict[str, float], counts: np.ndarray) -> dict[str, Panel]:
    ends = counts[[0, -1]]
    # A line far above plain Monte Carlo's would flatten the rest of the picture.
    lines = [np.sqrt(v / ends) for v in variances.values() if v < 1e4 * variances["direct"]]
    exact = {
        "x": fig.segments([ends[0]] * len(lines), [ends[1]] * len(lines)),
        "y": fig.segments(*np.array(lines).T),
    }
    measured = {name: fig.dots(*_ESTIMATORS[name], size=8) for name in variances}
    return {
        "error": Panel(
            "",
            {
                "exact": fig.line("exact σ / √N", fig.TRUTH, exact["x"], exact["y"], width=1.5),
                **measured,
            },
            fig.axis("draws, N", type="log", dtick=1),
            fig.axis("root mean square error", type="log", dtick="D2"),
            7,
            HEIGHT,
            pinned=("plain",),
            layout={"margin": {"l": 64}},
            help="The error after N draws, over all the runs. σ comes from quadrature.",
        ),
        "alarms": Panel(
            "Each run's diagnostics",
            {
                "limit": fig.line("k = 0.5", fig.FLAWED, [0, 1], [0.5, 0.5], dash="dot"),
                "runs": fig.dots("", fig.faded(fig.ESTIMATE, 0.5)),
            },
            fig.axis("ESS / N", -0.02, 1.02, tickformat=".0%"),
            fig.axis("Pareto k", *fig.padded(_K_RANGE)),
            5,
            HEIGHT,
            pinned=("runs",),
            help="Above the line, the weights seem to have infinite variance, whatever the ESS. "
            "Equal weights have no k.",
        ),
    }
