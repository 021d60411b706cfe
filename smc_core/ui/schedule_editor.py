"""Choosing or drawing a schedule, and the charts of a run's stages that line up beneath it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import streamlit as st

from smc_core.engine.progress import checkpoint
from smc_core.engine.schedules import Schedule
from smc_core.models.tempering.stages import StagedRun
from smc_core.ui import browser, controls, settings
from smc_core.ui import figures as fig
from smc_core.ui.inspector import MAX_FRAMES
from smc_core.ui.scenes import Frame, Panel

KINDS = {
    "power": "Power",
    "linear": "Linear",
    "geometric": "Geometric",
    "ess": "Adaptive, by ESS",
    "cess": "Adaptive, by conditional ESS",
    "even": "Even variance, from a pilot",
    "drawn": "Drawn by hand",
}
MAX_STAGES = 3000
_MAX_POINTS = 40
ROOT = 3  # charts plot this root of β, where a good schedule would otherwise hug the axis

Points = list[list[float]]


@dataclass(frozen=True)
class Choice:
    """What the controls say. An "even" schedule is linear until `resolve` has run its pilot."""

    kind: str
    schedule: Schedule
    points: Points | None = None

    def resolve(self, suggest: Callable[[int], Schedule]) -> Schedule:
        return suggest(self.schedule.n_stages) if self.kind == "even" else self.schedule

    @property
    def label(self) -> str:
        if self.schedule.keep:
            return f"adaptive at {self.schedule.keep:.0%}"
        return f"{self.kind}, {self.schedule.n_stages} stages"


def choose_schedule(
    default: str, n_stages: int = 20, exponent: float = 3.0, presets: Mapping[str, Schedule] = {}
) -> Choice:
    labels = {name: name.title() for name in presets} | KINDS
    text = "How β climbs from 0 to 1. Drag a point on its chart to make any of these your own."
    kind = controls.choice("Schedule", "schedule", labels, default, help=text)
    if kind in presets:
        return Choice(kind, presets[kind])
    if kind in ("ess", "cess"):
        text = "Each step is as long as it can be while keeping this share."
        usual = 0.5 if kind == "ess" else 0.9
        keep = controls.slider(
            "Share of the ESS to keep", "keep", 0.1, 0.99, usual, 0.01, help=text
        )
        return Choice(kind, Schedule.adaptive(keep, kind == "cess"))
    text = "More stages make each step smaller, and cost more."
    n_stages = controls.log_slider("Stages", "stages", 1, MAX_STAGES, n_stages, help=text)
    if kind == "power":
        text = "β is the share of the stages done, raised to this power."
        exponent = controls.slider("Exponent", "exponent", 0.5, 8.0, exponent, 0.5, help=text)
        return Choice(kind, Schedule.power(n_stages, exponent))
    if kind == "geometric":
        text = "From here β grows by equal ratios."
        first = controls.log_slider("First β", "first", 1e-5, 0.5, 0.003, help=text)
        return Choice(kind, Schedule.geometric(n_stages, first))
    if kind == "drawn":
        points = _linked_points()
        return Choice(kind, Schedule.drawn(n_stages, points), points)
    return Choice(kind, Schedule.linear(n_stages))


def _linked_points() -> Points:
    """The link holds them as time_β pairs, such as 0.3_0.02,0.7_0.3."""
    text = settings.get("points") or "0.35_0.04,0.7_0.3"
    try:
        pairs = [] if text == "none" else text.split(",")[:_MAX_POINTS]
        points = sorted([float(part) for part in pair.split("_")] for pair in pairs)
        Schedule.drawn(1, points)
    except ValueError:
        st.warning("The link's drawn schedule is damaged, so this one is a straight line.")
        return []
    return points


def schedule_editor(choice: Choice) -> None:
    """Put handles on the player's "schedule" panel."""

    def keep(value: dict[str, Any]) -> None:
        changes = {"schedule": value["kind"], "points": None}
        if value["points"] is not None:
            changes["points"] = ",".join(f"{t}_{beta}" for t, beta in value["points"]) or "none"
        if value["stages"]:
            changes["stages"] = min(value["stages"], MAX_STAGES)
        settings.update(**changes)

    stages = choice.schedule.n_stages if choice.kind in KINDS and not choice.schedule.keep else None
    value = {"kind": choice.kind, "points": choice.points, "stages": stages}
    key = f"handles-schedule-{settings.page()}"
    browser.editor("schedule_editor", key, {"value": value, "most": _MAX_POINTS}, keep)


def snapshots(run: StagedRun, draw: Callable[[], Frame]) -> list[Frame]:
    """Finish a run of any length, keeping `draw()` at evenly spaced stages and at the last."""
    frames: list[Frame] = []
    stride = 1
    while not run.done:
        run.advance(stride)
        frames.append(replace(draw(), cursor=run.step))
        checkpoint("Tempering", run.betas[-1] if run.model.stages.keep else run.step / run.n_steps)
        if len(frames) == MAX_FRAMES and not run.done:
            frames, stride = frames[1::2], 2 * stride
    return [replace(f, position=f"stage {f.cursor:,} of {run.step:,}") for f in frames]


def stage_axis(run: StagedRun, schedule: Schedule, **options: Any) -> dict[str, Any]:
    last = max(run.step, 0 if schedule.is_adaptive else schedule.n_stages)
    ticks = {"dtick": 1} if last < 8 else {}
    return fig.axis("", -0.02 * last, last + max(0.6, 0.02 * last), **ticks, **options)


def stage_panels(run: StagedRun, schedule: Schedule, root: int = ROOT) -> dict[str, Panel]:
    """The schedule of a finished run, and its three diagnostics on the same axis."""
    stages, shares = np.arange(1, run.step + 1), variance_shares(run)
    quiet = stage_axis(run, schedule, showticklabels=False)
    share = fig.axis(
        "", -0.08, 1.1, tickformat=".0%", tickvals=[0, 0.5, 1], ticklabeloverflow="allow"
    )
    style: dict[str, Any] = {"mode": "lines+markers" if run.step <= 60 else "lines"}
    style["marker"] = {"size": 4}
    ess = {
        "kept": fig.line("kept by the step", fig.DATA, stages, run.conditional_ess, width=1.5),
        "ess": fig.line("ESS / N", fig.ESTIMATE, stages, run.ess / run.n_particles, **style),
    }
    marked = stages[run.resampled]
    ess["marks"] = fig.dots("resampled", fig.RESAMPLING, marked, 0 * marked, symbol="line-ns")
    if run.n_particles == 1:
        ess = {"kept": ess["kept"]}
    edges, worst = np.arange(run.step + 1) + 0.5, int(shares.argmax())
    variance = {
        "shares": fig.area(width=1.5, **fig.staircase(edges, shares)),
        "even": fig.line("even", fig.DATA, edges[[0, -1]], [1 / run.step] * 2, width=1, dash="dot"),
    }
    if is_bottleneck(shares):
        outline = fig.staircase(edges[worst : worst + 2], shares[worst])
        variance["worst"] = fig.area("bottleneck", fig.FLAWED, fillcolor=fig.FLAWED, **outline)
        variance["worst"]["line"]["width"] = 2
    slim: dict[str, Any] = {"height": 62, "timeline": True, "layout": {"margin": {"b": 5, "t": 4}}}
    return {
        "schedule": _schedule_panel(run, schedule, quiet, root),
        "ess": Panel(
            "ESS",
            ess,
            quiet,
            share,
            pinned=("ess",),
            help="The effective sample size after each stage, and the share that the step alone "
            "keeps (its conditional ESS).",
            **slim,
        ),
        "acceptance": Panel(
            "Acceptance rate",
            {"rate": fig.line("", fig.ESTIMATE, stages, run.acceptance, **style)},
            quiet,
            share,
            pinned=("rate",),
            help="The share of the stage's moves that were accepted, or of spins that flipped.",
            **slim,
        ),
        "variance": Panel(
            "Share of the variance, by stage",
            variance,
            stage_axis(run, schedule),
            fig.axis("", 0, 1.1 * max(shares.max(), 2 / run.step), tickformat=".1~%", nticks=3),
            height=98,
            timeline=True,
            pinned=("shares",),
            help="Each stage's part in the variance of log Ẑ, estimated from the size of its step "
            "and from how well its moves mixed.",
        ),
    }


def _schedule_panel(run: StagedRun, schedule: Schedule, x: dict[str, Any], root: int) -> Panel:
    betas = np.array((run.schedule if schedule.is_adaptive else schedule).betas)
    n_stages = len(betas) - 1
    knots = np.unique(np.rint(n_stages * np.array([0.1, 0.25, 0.45, 0.65, 0.85])).astype(int))
    points = [[k / n_stages, float(f"{betas[k]:.4g}")] for k in knots.tolist() if 0 < k < n_stages]
    curve = fig.line("", fig.ESTIMATE, np.arange(len(betas)), betas ** (1 / root), width=2.5)
    name = "beta" if root == 1 else "cube_root_of_beta"  # as it is exported
    meta = {
        "stages": n_stages,
        "root": root,
        "points": [[float(f"{t:.4g}"), b] for t, b in points],
    }
    return Panel(
        "Schedule of β: drag, click to add, double-click to remove",
        {name: curve},
        x,
        beta_axis("", root, margin=0.06),
        height=135,
        layout={"meta": meta, "margin": {"b": 3}},
        timeline=True,
        pinned=(name,),
        help="β against the stage. Arrow keys move the point that has the focus.",
    )


def beta_axis(title: str, root: int = ROOT, margin: float = 0.02) -> dict[str, Any]:
    """An axis for β^(1/root), labelled in β."""
    ticks = (0, 0.25, 0.5, 0.75, 1) if root == 1 else (0, 0.01, 0.1, 0.4, 1)
    marks = {"tickvals": np.power(ticks, 1 / root), "ticktext": list(map(str, ticks))}
    return fig.axis(title, -margin, 1 + margin, **marks)


def variance_shares(run: StagedRun) -> np.ndarray:
    variances = np.nan_to_num(run.variances)
    return (
        variances / variances.sum() if variances.sum() > 1e-12 else np.full(run.step, 1 / run.step)
    )


def is_bottleneck(shares: np.ndarray) -> bool:
    return bool(shares.max() > min(0.1 + 3 / len(shares), 0.9) and len(shares) > 1)


def verdict(run: StagedRun) -> str:
    """A sentence on where the schedule is weakest."""
    shares = variance_shares(run)
    worst, betas = int(shares.argmax()), np.r_[0, run.betas]
    if len(shares) == 1:
        return "One stage is plain importance sampling from the prior."
    if not is_bottleneck(shares):
        return f"No stage has more than {shares.max():.0%} of the variance."
    if betas[worst] == 1:
        return f"The last step, at β = 1, has **{shares[worst]:.0%} of the variance**."
    slow = run.model.stages.correlation_times[worst] > 5 * (1 / run.conditional_ess[worst] - 1) + 5
    advice = "Its moves mix slowly: add moves, or stages." if slow else "Take smaller steps there."
    return (
        f"**Stage {worst + 1} has {shares[worst]:.0%} of the variance**, going from "
        f"β = {betas[worst]:.2g} to {betas[worst + 1]:.2g}. {advice}"
    )
