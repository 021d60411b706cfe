"""Simulated annealing as an optimiser: one chain, and the best state that it has seen."""

from typing import Any

import numpy as np

from smc_core.engine.progress import checkpoint
from smc_core.models.tempering import anneal
from smc_core.models.tempering.partition import is_quick
from smc_core.ui import figures as fig
from smc_core.ui.inspector import frame_steps
from smc_core.ui.labs.tempering.inputs import Setup
from smc_core.ui.labs.tempering.pictures import Spins, picture_of, within
from smc_core.ui.scenes import Frame, Panel, Scene, Show
from smc_core.ui.wording import decimal

_TRAIL = 25
_MAX_CUT_EDGES = 2500


def annealing_run(setup: Setup, n_moves: int, final_beta: float) -> Show:
    checkpoint("Annealing")
    problem, target = setup.problem, setup.problem.target
    found = anneal(setup.sampler(), n_moves, final_beta=final_beta, seed=setup.seed)
    picture = picture_of(problem, copies=1)
    cutting = isinstance(picture, Spins) and target.coupling < 0
    name, measure = ("cut", target.cut) if cutting else ("log-likelihood", np.asarray)
    values, bests = measure(found.scores[:, 0]), measure(found.best_scores[:, 0])
    known = problem.graph is None or is_quick(target)
    optimum = float(measure(target.best_score())) if known else None
    moves = np.linspace(0, n_moves, len(values))

    size: dict[str, Any] = {"height": 385, "rows": 2}
    panels = {"state": picture.panel(**size)}
    if isinstance(picture, Spins):
        panels["state"].title = "The best state so far"
        if cutting:
            edges, *spins = panels["state"].traces.items()
            panels["state"].traces = dict([edges, ("cut", fig.line("cut", fig.PINNED)), *spins])
    else:
        panels["state"].title = "The chain, over contours that stop at β = 1"
        panels["state"].traces["best"] = fig.dots("best", fig.PINNED, symbol="diamond", size=12)
    panels |= _timelines(name, moves, values, found.betas, optimum)
    steps = frame_steps(len(values))
    yield Scene(panels, n_frames=len(steps), rate=25, label=f"{n_moves:,} moves")

    def text(value: float) -> str:
        return decimal(value, 0 if cutting else 3)

    for first, step in zip(np.r_[0, steps], steps, strict=False):
        best, beta, new = found.best_state(step), float(found.betas[step - 1]), slice(first, step)
        if isinstance(picture, Spins):
            changes = picture.draw(best[None], np.ones(1), beta)
            if cutting and len(target.edges) <= _MAX_CUT_EDGES:
                changes["cut"] = picture.outline(target.edges[best[target.edges].sum(axis=1) == 0])
        else:
            trail = found.states[max(0, step - _TRAIL) : step, 0]
            changes = picture.draw(
                trail, np.linspace(0.1, 4, len(trail)) / len(trail), min(beta, 1)
            )
            changes["best"] = {"x": best[:1], "y": best[1:2]}
        stats = {f"best {name}": text(bests[step - 1])}
        caption = f"The chain last improved after {moves[bests[:step].argmax()]:,.0f} moves."
        if optimum is not None:
            stats["exact maximum"] = text(optimum)
            gap = optimum - bests[step - 1]
            caption += " It has **found the maximum**." if gap < 5e-3 else ""
            caption += f" It is **{text(gap)} short** of the maximum." if gap >= 5e-3 else ""
        yield Frame(
            caption,
            stats | {"now": text(values[step - 1]), "β": f"{beta:.3g}"},
            within("state", changes),
            {
                "score.now": {"x": moves[new], "y": values[new].copy()},
                "score.best": {"x": moves[new], "y": bests[new].copy()},
            },
            moves[step - 1],
            f"move {moves[step - 1]:,.0f}",
        )


def _timelines(
    name: str, moves: np.ndarray, values: np.ndarray, betas: np.ndarray, optimum: float | None
) -> dict[str, Panel]:
    traces = {"now": fig.line("now", width=1), "best": fig.line("best so far", fig.PINNED, width=3)}
    if optimum is not None:
        traces = {"truth": fig.line("exact", fig.TRUTH, moves[[0, -1]], [optimum] * 2), **traces}
    clock = fig.axis("moves", 0, moves[-1])
    ends = fig.padded(np.quantile(values, 0.1), values.max(), optimum or values.max())
    return {
        "score": Panel(
            name.capitalize(),
            traces,
            clock,
            fig.axis("", *ends),
            height=225,
            timeline=True,
            pinned=("best",),
            help="The cut is the number of edges between opposite spins." * (name == "cut"),
        ),
        "cooling": Panel(
            "β: your schedule, and then on past 1",
            {"beta": fig.line("", fig.ESTIMATE, moves, betas)},
            clock,
            fig.axis("", 1e-3, 1.5 * max(betas[-1], 1), type="log", dtick=1, tickformat="~g"),
            height=135,
            timeline=True,
            pinned=("beta",),
        ),
    }
