"""The thesis's studies: methods side by side, variance against size, and variance against time."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from smc_core.engine.repeats import Seed, child_seed, repeat, timed
from smc_core.models.network import GuidedLikelihood, ThesisLikelihood, Theta, grow_network
from smc_core.ui import figures as fig
from smc_core.ui.labs.networks.histories import run_label
from smc_core.ui.labs.networks.picture import unless_trivial
from smc_core.ui.labs.networks.problem import Problem
from smc_core.ui.repeat_study import repeat_study
from smc_core.ui.scenes import Frame, Panel, Scene, Show
from smc_core.ui.wording import amount, decimal

_VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "guided": ("guided", {}),
    "IS": ("is", {}),
    "SMC": ("smc", {}),
    "DPF": ("dpf", {}),
    "SMC+DPF": ("smc+dpf", {}),
    "merging DPF": ("dpf", {"merge": True}),
    "uniform IS": ("is", {"proposal": "uniform"}),
}
_COLORS = dict(zip(_VARIANTS, np.take(fig.RIVALS, [0, 3, 1, 2, 4, 5, 6]).tolist(), strict=True))
_SIZES = (5, 8, 11, 14, 17, 20, 25, 30, 40, 50)
_COUNTS = (10, 30, 100, 300, 1000, 3000)
_POINT_WORK = 2e9
_FLOOR = 1e-5  # of a log axis; an exact DPF has no variance at all
_SATURATES = (
    "The mean of (Ẑ/Z − 1)² over the runs. When every run is far too low this reads about 1, "
    "however large the true variance is. An exact run is drawn at the foot of the axis."
)


@unless_trivial
def repeats(
    problem: Problem, method: str, options: dict[str, Any], run: dict[str, Any], n_repeats: int
) -> Show:
    start = partial(problem.estimator(method, **options).start, problem.theta)

    def task(seed: Seed) -> float:
        seeded: dict[str, Any] = {**run, "seed": seed}
        return start(**seeded).advance().log_evidence

    return repeat_study(
        task, n_repeats, run["seed"], problem.truth, run_label(method, run["n_particles"])
    )


def _estimators(problem: Problem) -> Iterator[tuple[int, str, GuidedLikelihood | ThesisLikelihood]]:
    for k, (name, (method, options)) in enumerate(_VARIANTS.items()):
        yield k, name, problem.estimator(method, **options)


def _measure(
    problem: Problem,
    estimator: GuidedLikelihood | ThesisLikelihood,
    count: int,
    n_repeats: int,
    seed: Seed,
) -> tuple[np.ndarray, float]:
    """Each run's error of the log, and the processor time of a typical run."""
    task = partial(estimator.log_likelihood, problem.theta, count)
    logs, seconds = np.transpose(repeat(timed(task), n_repeats, seed))
    return logs - problem.truth.final, float(np.median(seconds))


def _relative_variance(errors: np.ndarray) -> float:
    return max(float(np.mean(np.expm1(errors.clip(max=100)) ** 2)), _FLOOR)


def _typical(errors: np.ndarray) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def _lines(named: bool) -> dict[str, Any]:
    return {
        f"m{k}": fig.line(name * named, color, width=3 if name == "guided" else 2)
        | {"mode": "lines+markers", "marker": {"size": 5, "color": color}, "hovertext": name}
        for k, (name, color) in enumerate(_COLORS.items())
    }


@unless_trivial
def methods(problem: Problem, n_particles: int, n_repeats: int, seed: int) -> Show:
    truth, names = problem.truth, list(_VARIANTS)
    rows = fig.axis("", len(names) - 0.5, -0.5, tickvals=list(range(len(names))), ticktext=names)
    strips = {
        f"m{k}": fig.dots("", fig.faded(color, 0.7), size=7, hoverinfo="x")
        for k, color in enumerate(_COLORS.values())
    }
    strips["truth"] = fig.line(truth.label, fig.TRUTH, [truth.final] * 2, [-1, len(names)], width=3)
    bars = fig.bars(orientation="h", hoverinfo="x") | {"marker": {"color": list(_COLORS.values())}}
    panels = {
        "runs": Panel(
            "Where the runs land", strips, fig.axis("log Ẑ"), rows, 8, 360, {"margin": {"l": 105}}
        ),
        "time": Panel(
            "Time a run",
            {"bars": bars},
            fig.axis("ms", rangemode="tozero"),
            rows | {"showticklabels": False},
            4,
            360,
            {"margin": {"l": 10}},
            help="Processor time, without the guided method's tuning, which is done once.",
        ),
    }
    yield Scene(panels, "fill", len(names))
    jitter, typical = np.random.default_rng(0).uniform(-0.25, 0.25, n_repeats), {}
    for k, name, estimator in _estimators(problem):
        errors, seconds = _measure(problem, estimator, n_particles, n_repeats, child_seed(seed, k))
        typical[name] = _typical(errors)
        best, worst = min(typical, key=typical.__getitem__), max(typical, key=typical.__getitem__)
        yield Frame(
            f"Each dot is a run of {n_particles:,} particles. All are unbiased, yet the log "
            f"is typically out by **{typical[worst]:.3g}** for {worst}, against "
            f"**{typical[best]:.2g}** for {best}. {problem.doubt}",
            {truth.label: truth.text(truth.final)}
            | {f"{n} error": f"{typical[n]:.3g}" for n in names[:4] if n in typical},
            {f"runs.m{k}": {"x": errors + truth.final, "y": k + jitter}},
            {"time.bars": {"x": [1e3 * seconds], "y": [k]}},
            position=f"{k + 1} of {len(names)} methods",
            warning=bool(problem.doubt),
        )


def _two_measures(x: dict[str, Any], extra: dict[str, Any]) -> dict[str, Panel]:
    variance = fig.axis("relative variance of Ẑ", type="log", exponentformat="power", dtick=2)
    error = fig.axis("r.m.s. error of log Ẑ", type="log", exponentformat="power", dtick=1)
    room = {"margin": {"l": 66}}
    return {
        "variance": Panel("", _lines(True) | extra, x, variance, 7, 340, room, help=_SATURATES),
        "error": Panel("Error of the log", _lines(False), x, error, 5, 340, room),
    }


def _point(frame: Frame, k: int, x: float, errors: np.ndarray) -> None:
    frame.extend[f"variance.m{k}"] = {"x": [x], "y": [_relative_variance(errors)]}
    frame.extend[f"error.m{k}"] = {"x": [x], "y": [max(_typical(errors), _FLOOR**0.5)]}


def sizes(theta: Theta, data_seed: int, n_particles: int, n_repeats: int, seed: int) -> Show:
    """One graph, caught at several sizes as it grows."""
    exact_line = {"exact": fig.line("IS, exactly", fig.TRUTH, width=3, dash="dot")}
    panels = _two_measures(fig.axis("nodes", 3, _SIZES[-1] + 2), exact_line)
    panels["variance"].y["range"] = [-5.5, 9]
    yield Scene(panels, "fill", len(_SIZES))
    hidden = ""
    for size in _SIZES:
        problem = Problem(grow_network(size, theta, seed=data_seed), theta)
        frame, typical = Frame(position=f"{size} nodes"), {}
        for k, name, estimator in _estimators(problem):
            errors = _measure(
                problem, estimator, n_particles, n_repeats, child_seed(seed, size, k)
            )[0]
            _point(frame, k, size, errors)
            typical[name] = _typical(errors)
        if problem.exact:
            variance = max(problem.exact.thesis_variance(theta) / n_particles, _FLOOR)
            frame.extend["variance.exact"] = {"x": [size], "y": [variance]}
            seen = frame.extend["variance.m1"]["y"][0]
            hidden = (
                f"At {size} nodes the relative variance of IS is **{amount(variance, 2)}**, "
                f"while its runs show {amount(seen, 2)}."
            )
        frame.stats = {f"{name} error": decimal(typical[name], 2) for name in list(typical)[:4]}
        frame.caption = (
            f"{hidden} The thesis's polynomial bound for SMC assumes bounded weights, and a "
            f"peeling that forgets its past. Both can fail: at {size} nodes SMC's log is out by "
            f"**{typical['SMC']:.2g}**. {problem.doubt}"
        )
        yield frame


@unless_trivial
def cost(problem: Problem, n_repeats: int, seed: int) -> Show:
    clock = fig.axis("processor time a run (ms)", type="log", dtick=1, exponentformat="none")
    points = [
        (count, k, name, estimator)
        for count in _COUNTS
        for k, name, estimator in _estimators(problem)
        if count * n_repeats * estimator.work < _POINT_WORK or count == _COUNTS[0]
    ]
    yield Scene(_two_measures(clock, {}), "fill", len(points))
    latest = {}
    for count, k, name, estimator in points:
        errors, seconds = _measure(problem, estimator, count, n_repeats, child_seed(seed, count, k))
        latest[name] = f"**{_typical(errors):.2g}** in {1e3 * seconds:,.3g} ms"
        frame = Frame(position=f"{name}, N = {count:,}", warning=bool(problem.doubt))
        _point(frame, k, 1e3 * seconds, errors)
        results = ", and ".join(f"{latest[n]} for {n}" for n in ("guided", "SMC") if n in latest)
        frame.stats = {problem.truth.label: problem.truth.text(problem.truth.final)}
        frame.caption = (
            f"Along each line the particles grow from {_COUNTS[0]}. The log is out by {results}. "
            f"The guide's tuning is done once, and is not counted. {problem.doubt}"
        )
        yield frame
