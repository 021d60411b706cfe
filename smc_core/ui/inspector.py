"""The views that any run gets: weights, ESS, the estimate against the truth, and ancestry."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from smc_core.engine.run import Run
from smc_core.ui import figures as fig
from smc_core.ui.genealogy import Genealogy
from smc_core.ui.scenes import Frame, Panel, Scene, Show
from smc_core.ui.wording import counted, decimal, ratio

MAX_FRAMES = 200
_RANKS = 60
_HEIGHT = 160
_REHEARSAL_BYTES = 5e7  # a run this small is first run unseen, to fix the axes


@dataclass(frozen=True)
class Truth:
    """log Z, or log Z after each step where that is known."""

    log_value: float | np.ndarray
    label: str = "exact"
    std_error: float = 0.0  # of a reference run

    def text(self, value: float) -> str:
        return decimal(value) + (f" ± {self.std_error:.2g}" if self.std_error else "")

    @property
    def final(self) -> float:
        return float(np.ravel(self.log_value)[-1])


def frame_steps(n_steps: int) -> np.ndarray:
    """The number of steps taken by each frame."""
    return fig.spaced(n_steps, MAX_FRAMES) + 1


@dataclass
class Inspector:
    """A lab's own `panels` above the shared ones, for the run that `start(origins=True)` makes.

    `draw(run, first)` returns the lab's part of the frame that took steps first < t ≤ run.step. Its
    caption and stats join the shared ones. The estimate is the run's evidence plus `log_offset`.
    """

    start: Callable[..., Run]
    panels: dict[str, Panel] = field(default_factory=dict)
    draw: Callable[[Run, int], Frame] = lambda run, first: Frame()
    truth: Truth | None = None
    log_offset: float = 0.0
    quantity: str = "evidence"
    step_name: str = "step"
    label: str = ""

    def show(self) -> Show:
        run = self.start(origins=True)
        expected = np.array([] if self.truth is None else [self._target()])
        n_steps = run.n_steps
        if run.particles.nbytes * n_steps < _REHEARSAL_BYTES:
            rehearsal = self.start().advance()
            expected = np.r_[expected, self._plotted(rehearsal)]
            n_steps = n_steps if rehearsal.died_at else rehearsal.step
        steps, ends = frame_steps(n_steps), fig.padded(expected, margin=0.12)
        panels = self.panels | self._shared_panels(run, n_steps, ends)
        yield Scene(
            panels, n_frames=len(steps), rate=min(20, max(2, len(steps) / 6)), label=self.label
        )

        family = Genealogy()
        for step in steps:
            first = run.step
            frame = self.draw(run.advance(step - first), first)
            frame.cursor, frame.position = run.step, f"{self.step_name} {run.step:,} of {n_steps:,}"
            self._extend_timelines(frame, run, first)
            latest = self._plotted(run)[first:]
            if ((latest < ends[0]) | (latest > ends[1]))[np.isfinite(latest)].any():
                ends = fig.padded(ends, latest, margin=0.4)
                frame.replace["estimate.layout"] = {"yaxis.range": ends}
            if not run.died_at:
                family.grow(run.step, run.origins, run.log_weights > -np.inf)
                frame.replace["ancestry.lines"] = family.outline()
                frame.replace["weights.sorted"] = _sorted_weights(run.weights)
            self._narrate(frame, run, family)
            yield frame
            if run.done:
                return

    def _relative(self) -> bool:
        """Whether the truth is known at every step, so that the error itself can be drawn."""
        return self.truth is not None and np.ndim(self.truth.log_value) > 0

    def _target(self) -> float:
        return 0.0 if self._relative() or self.truth is None else self.truth.final

    def _truth_so_far(self, run: Run) -> np.ndarray:
        return np.ravel(self.truth.log_value)[: run.step] if self.truth else np.array([])

    def _plotted(self, run: Run) -> np.ndarray:
        estimates = run.log_evidences + self.log_offset
        with np.errstate(invalid="ignore"):
            return estimates - self._truth_so_far(run) if self._relative() else estimates

    def _shared_panels(self, run: Run, n_steps: int, ends: tuple[float, float]) -> dict[str, Panel]:
        clock, span = fig.axis(self.step_name, 0.5, n_steps + 0.5), [0.5, n_steps + 0.5]
        share = fig.axis("", -0.03, 1.05, tickformat=".0%", dtick=0.5)
        estimate = {"estimate": fig.line("estimate")}
        if self.truth:
            level = [self._target()] * 2
            estimate = {"truth": fig.line(self.truth.label, fig.TRUTH, span, level), **estimate}
        small: dict[str, Any] = {"width": 3, "height": _HEIGHT}
        return {
            "weights": Panel(
                "Weights",
                {"sorted": fig.area(width=1.5, hoverinfo="x+y", hoveron="points")},
                fig.axis("particles, heaviest first", 0, 1, tickformat=".0%", dtick=0.5),
                fig.axis("× the mean", 0.01, max(run.n_particles, 10), type="log", nticks=5),
                pinned=("sorted",),
                help="Each particle's weight over the mean weight. A flat line is ideal.",
                **small,
            ),
            "ess": Panel(
                "",
                {
                    "ess": fig.line("ESS / N"),
                    "largest": fig.line("top weight", fig.DATA, width=1.5),
                    "marks": fig.dots("resampled", fig.RESAMPLING, symbol="line-ns", size=7),
                },
                clock,
                share,
                timeline=True,
                pinned=("ess",),
                help="The effective sample size as a share of the particles, and the largest "
                "weight. Ticks mark the steps that resampled, or at which the DPF thinned.",
                **small,
            ),
            "estimate": Panel(
                "Error of log Ẑ" if self._relative() else "log Ẑ",
                estimate,
                clock,
                fig.axis("", *ends, nticks=5),
                timeline=True,
                pinned=("estimate",),
                help=f"Ẑ is the running estimate of the {self.quantity}.",
                **small,
            ),
            "ancestry": Panel(
                "Ancestry",
                {"lines": fig.line(width=1, hoverinfo="skip")},
                clock,
                fig.axis("particle", 0, 1, showticklabels=False, showgrid=False),
                timeline=True,
                layout={"margin": {"l": 24}},
                help="The ancestors of some of the current particles. Resampling merges the lines.",
                **small,
            ),
        }

    def _extend_timelines(self, frame: Frame, run: Run, first: int) -> None:
        curves = {
            "ess.ess": run.ess / run.n_particles,
            "ess.largest": run.max_weights,
            "estimate.estimate": self._plotted(run),
        }
        for trace, values in curves.items():
            shown = first + fig.extremes(values[first:], 4)
            frame.extend[trace] = {"x": shown + 1, "y": values[shown]}
        marks = first + np.flatnonzero(run.resampled[first:])[:1]
        frame.extend["ess.marks"] = {"x": marks + 1, "y": np.zeros(len(marks))}

    def _narrate(self, frame: Frame, run: Run, family: Genealogy) -> None:
        estimate = run.log_evidence + self.log_offset
        stats = {f"log {self.quantity}": decimal(estimate)}
        if self.truth:
            stats[self.truth.label] = self.truth.text(self._truth_so_far(run)[-1])
        stats["ESS"] = f"{run.ess[-1]:,.1f} of {run.n_particles:,}"
        stats["largest weight"] = f"{run.max_weights[-1]:.1%}"
        if not run.died_at:
            stats["ancestors"] = f"{family.n_founders:,}"
        frame.stats = frame.stats | stats
        story = self._story(run, family, estimate)
        frame.caption = f"{story} {frame.caption}".strip()
        frame.warning |= bool(run.died_at)

    def _story(self, run: Run, family: Genealogy, estimate: float) -> str:
        if run.died_at:
            impossible = self.truth and self.truth.final == -math.inf
            advice = "So is the exact value." if impossible else "Try more particles."
            return f"**Every particle died at {self.step_name} {run.step}**, so Ẑ is 0. {advice}"
        if run.exact:
            held = counted(int(np.count_nonzero(run.log_weights > -np.inf)), "particle")
            return f"Every possibility has fitted, now in {held}, so the DPF is **exact**."
        times = int(run.resampled.sum())
        story = (
            f"{'Thinned' if run.discrete else 'Resampled'} {counted(times, 'time')}. "
            f"The cloud descends from {family.n_founders:,} of the first particles."
            if times
            else f"With no resampling, the ESS is {run.ess[-1]:,.1f} of {run.n_particles:,}."
        )
        if run.done and self.truth:
            share = ratio(estimate - self.truth.final)
            story += f" The estimate is **{share}** the {self.truth.label} value."
        return story


def _sorted_weights(weights: np.ndarray) -> dict[str, np.ndarray]:
    """Ranks are sampled most densely at the heavy end, where the story is."""
    count = len(weights)
    ranks = np.unique(np.r_[fig.spaced(count, _RANKS), np.geomspace(1, count, 15).astype(int) - 1])
    heights = np.sort(weights)[::-1][ranks] * count
    outline = fig.staircase(np.r_[ranks, count] / count, heights)
    return {"x": outline["x"].astype(np.float32), "y": outline["y"].clip(1e-3).astype(np.float32)}
