"""One tempered run, stage by stage, and many of them."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from smc_core.engine.progress import checkpoint
from smc_core.models.tempering import Sampler, ising_partition
from smc_core.models.tempering.partition import is_quick
from smc_core.models.tempering.stages import StagedRun
from smc_core.ui import figures as fig
from smc_core.ui.inspector import Inspector, Truth
from smc_core.ui.labs.tempering.inputs import Problem, Setup
from smc_core.ui.labs.tempering.pictures import picture_of
from smc_core.ui.repeat_study import repeat_study
from smc_core.ui.scenes import Frame, Panel, Scene, Show
from smc_core.ui.schedule_editor import (
    ROOT,
    snapshots,
    stage_axis,
    stage_panels,
    variance_shares,
    verdict,
)
from smc_core.ui.streams import remembered
from smc_core.ui.wording import decimal, ratio

_SMALL: dict[str, Any] = {"width": 3, "height": 98}
_MAX_EXACT_STAGES = 400


def truth_of(problem: Problem) -> Truth | None:
    """log Z: exact where that is quick, else a longer run if that can be trusted."""
    if problem.graph is None or is_quick(problem.target):
        return Truth(float(problem.target.log_partition()))
    return _reference(problem.graph, problem.target.coupling)


@remembered
def _reference(graph: Any, coupling: float) -> Truth | None:
    found = ising_partition(graph, coupling, n_particles=64, seed=2**31)
    return Truth(found.log_value, "reference", found.std_error) if found.reliable else None


def _exact_path(problem: Problem, betas: np.ndarray) -> np.ndarray | None:
    too_long = len(betas) > _MAX_EXACT_STAGES
    if too_long or (problem.graph is not None and not is_quick(problem.target, len(betas))):
        return None
    return problem.target.log_partition(betas)


def tempering_run(setup: Setup) -> Show:
    """The whole run is made first, so that an edit to the schedule is answered in full at once."""
    (sampler, seed), problem = setup.ready(), setup.problem
    run, picture = sampler.start(setup.n_particles, seed), picture_of(problem)

    frames = snapshots(run, lambda: Frame(replace=picture.changes(run)))
    truth, path = truth_of(problem), _exact_path(problem, run.betas)
    stack = stage_panels(run, sampler.schedule, ROOT if problem.graph is None else 1)
    panels = {"schedule": stack.pop("schedule"), "picture": picture.panel(height=305, rows=3)}
    panels |= stack | {"check": picture.check_panel(**_SMALL)}
    panels["estimate"] = _estimate_panel(run, sampler, truth, path)
    yield Scene(panels, n_frames=len(frames), rate=max(4, len(frames) / 6), label=setup.label)

    stats = {"log Ẑ": decimal(run.log_evidence)}
    caption = verdict(run)
    if truth:
        stats[truth.label] = truth.text(truth.final)
        caption += (
            f" Ẑ ends at **{ratio(run.log_evidence - truth.final)}** the {truth.label} value."
        )
    # A cloud worth a particle or two has no spread from which to predict.
    spread = float(run.variances.sum()) ** 0.5 if run.ess.min() > 2 else np.inf
    stats["predicted s.d."] = f"{spread:.2g}" if spread < 1 else "large"
    stats["worst stage's share"] = f"{variance_shares(run).max():.0%}"
    if doubtful := spread > 0.5:
        caption += " With so much variance, most runs come out too low."
    for frame in frames:
        stage = int(frame.cursor or 0) - 1
        now = {
            "β": f"{run.betas[stage]:.3g}",
            "ESS": f"{run.ess[stage]:,.0f} of {run.n_particles:,}",
        }
        yield replace(frame, caption=caption, stats=stats | now, warning=doubtful)


def _estimate_panel(
    run: StagedRun, sampler: Sampler, truth: Truth | None, path: np.ndarray | None
) -> Panel:
    values = run.log_evidences if path is None else run.log_evidences - path
    traces = {"estimate": fig.line("", fig.ESTIMATE, np.arange(1, run.step + 1), values)}
    if truth:
        level = [truth.final if path is None else 0] * 2
        traces = {"truth": fig.line(truth.label, fig.TRUTH, [0, run.step], level), **traces}
    return Panel(
        "log Ẑ" if path is None else "Error of log Ẑ",
        traces,
        stage_axis(run, sampler.schedule, nticks=4),
        fig.axis(nticks=4),
        timeline=True,
        pinned=("estimate",),
        help="The running estimate of log Z at each stage's β.",
        **_SMALL,
    )


def tempering_inspection(setup: Setup) -> Show:
    (sampler, seed), picture = setup.ready(), picture_of(setup.problem)
    if sampler.schedule.is_adaptive:
        # With the same seed and its own temperatures, the run repeats itself at a known length.
        checkpoint("Finding the temperatures")
        schedule = sampler.run(setup.n_particles, seed).schedule
        sampler = replace(sampler, schedule=schedule, threshold=sampler.used_threshold)
    path = _exact_path(setup.problem, np.array(sampler.schedule.betas[1:]))

    def draw(run: Any, first: int) -> Frame:
        return Frame(stats={"β": f"{run.betas[-1]:.3g}"}, replace=picture.changes(run))

    return Inspector(
        partial(sampler.start, setup.n_particles, seed),
        {"picture": picture.panel(height=250), "check": picture.check_panel(height=250)},
        draw,
        truth_of(setup.problem) if path is None else Truth(path),
        step_name="stage",
        label=setup.label,
    ).show()


def tempering_repeats(setup: Setup, repeats: int) -> Show:
    sampler, _ = setup.ready()

    def task(seed: np.random.SeedSequence) -> float:
        return sampler.run(setup.n_particles, seed).log_evidence

    return repeat_study(task, repeats, setup.seed, truth_of(setup.problem), setup.label)
