"""The chain on matchings as it cools: adaptive SMC and simulated annealing."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from smc_core.engine.estimate import Estimate
from smc_core.engine.progress import checkpoint
from smc_core.models.matchings import Cooler, accelerating, columns_of, ideal, prepare
from smc_core.models.matchings.chain import COLUMN_HOLE, ROW_HOLE
from smc_core.models.matchings.ideal import MAX_SIDE
from smc_core.models.tempering.stages import StagedRun
from smc_core.ui import controls, scripts
from smc_core.ui import figures as fig
from smc_core.ui.labs.permanents.pictures import Bipartite
from smc_core.ui.labs.permanents.shows import permanent_truth, quick_exact, without_particles
from smc_core.ui.repeat_study import repeat_study
from smc_core.ui.scenes import Frame, Panel, Scene, Show
from smc_core.ui.schedule_editor import (
    Choice,
    choose_schedule,
    snapshots,
    stage_axis,
    stage_panels,
    verdict,
)
from smc_core.ui.streams import remembered
from smc_core.ui.wording import ratio

CHAIN_METHODS = {"adaptive": "Adaptive SMC (thesis)", "annealing": "Simulated annealing (thesis)"}
_PILOT_EFFORT = 0.5
_SMALL: dict[str, Any] = {"width": 3, "height": 178, "rows": 2}


@dataclass(frozen=True)
class Cooling:
    """Everything that fixes a run, but for the number of particles."""

    matrix: np.ndarray
    method: str
    choice: Choice
    n_moves: int
    frozen: bool
    seed: int


def choose_cooling(matrix: np.ndarray, method: str, shown: Any, folded: Any) -> Cooling:
    n = len(prepare(matrix, method).matrix)  # which refuses a matrix that the chain cannot take
    with shown:
        default = "accelerating" if method == "annealing" else "power"
        choice = choose_schedule(default, 30, 2.5, {"accelerating": accelerating(n)})
        text = "Learn the hole weights from the particles that they then weight, not from a pilot."
        on_the_fly = controls.toggle("Adapt on the fly (biased)", "fly", help=text)
    with folded:
        text = "For each particle. Annealing gives all the particles' moves to its one chain."
        n_moves = controls.log_slider("Moves in a stage", "moves", 1, 1000, 4 * n, help=text)
        return Cooling(matrix, method, choice, n_moves, not on_the_fly, controls.seed())


@remembered
def _cooler(cooling: Cooling) -> Cooler:
    checkpoint("Learning the hole weights")
    matrix, seed = cooling.matrix, cooling.seed + 1
    schedule = cooling.choice.resolve(
        lambda count: prepare(matrix).start_pilot(seed, _PILOT_EFFORT).advance().evened(count)
    )
    cooler = prepare(matrix, cooling.method, schedule, cooling.n_moves)
    if not cooling.frozen:
        return cooler
    return cooler.frozen(cooler.start_pilot(seed, _PILOT_EFFORT).advance())


def cooling_run(cooling: Cooling, n_particles: int, board: tuple[int, int] | None) -> Show:
    matrix, n = cooling.matrix, len(cooling.matrix)
    if settled := without_particles(matrix):
        yield from settled
        return
    cooler, graph = _cooler(cooling), Bipartite(matrix, board)
    run = cooler.start(n_particles, cooling.seed)
    frames = snapshots(run, lambda: Frame(replace=_matching(graph, run)))
    # Row t of the hole weights belongs to stage t's β, and the last step shares the row before it.
    rows = np.minimum([int(frame.cursor or 0) for frame in frames], np.sum(run.betas < 1) + 1)
    learned, betas = run.model.hole_weights[rows, :-1], run.betas[rows - 1]
    ideals = ideal(matrix, betas).hole_weights.reshape(learned.shape) if n <= MAX_SIDE else None

    # Freezing drops any stages drawn at β = 1, but the editor's points are shares of them all.
    schedule = cooling.choice.schedule if cooling.choice.points else cooler.schedule
    stack = stage_panels(run, schedule)
    panels = {"schedule": stack.pop("schedule"), "matching": _matching_panel(graph, run)}
    panels |= {"ess": stack.pop("ess"), "acceptance": stack.pop("acceptance")}
    panels["holes"] = _weights_panel(learned, ideals, n)
    panels["perfect"] = _perfect_panel(run, stage_axis(run, schedule, nticks=4), n)
    label = _label(cooling, n_particles)
    yield Scene(panels | stack, n_frames=len(frames), rate=max(4, len(frames) / 8), label=label)

    caption, stats = _outcome(cooling, run)
    for k, frame in enumerate(frames):
        now = {"λ": f"{math.exp(-betas[k] * math.lgamma(n + 1)):.2g}"}
        if ideals is None:
            frame.replace["holes.weights"] = {"z": np.log10(learned[k]).reshape(n, n).round(2)}
        else:
            frame.replace["holes.weights"] = {"x": ideals[k], "y": learned[k]}
            miss = math.expm1(min(np.abs(np.log(learned[k] / ideals[k])).mean(), 700))
            now["hole weights off by"] = f"{miss:.0%}" if miss < 2 else f"{1 + miss:.2g} times"
        yield replace(frame, caption=caption, stats=stats | now, warning=not cooling.frozen)


def cooling_repeats(cooling: Cooling, n_particles: int, repeats: int) -> Show:
    if settled := without_particles(cooling.matrix):
        return settled
    cooler = _cooler(cooling)

    def task(seed: np.random.SeedSequence) -> float:
        return cooler.run(n_particles, seed).log_evidence

    truth = permanent_truth(cooling.matrix)
    return repeat_study(task, repeats, cooling.seed, truth, _label(cooling, n_particles))


def cooling_script(cooling: Cooling, n_particles: int, repeats: int) -> str:
    """The script of a repeat study or, with no repeats, of one run."""
    inputs = {"matrix": cooling.matrix, "schedule": cooling.choice.schedule}
    pilot = f"start_pilot({cooling.seed + 1}, {_PILOT_EFFORT}).advance()"
    lines = [
        f"cooler = smc.matchings.prepare(matrix, {cooling.method!r}, schedule, {cooling.n_moves})"
    ]
    if cooling.choice.kind == "even":
        lines.insert(
            0, f"schedule = smc.matchings.prepare(matrix).{pilot}.evened(schedule.n_stages)"
        )
    if cooling.frozen:
        lines.append(f"cooler = cooler.frozen(cooler.{pilot})")
    options, setup = {"n_particles": n_particles, "seed": cooling.seed}, "\n".join(lines)
    if repeats:
        one_run = "cooler.run(**options, seed=seed).log_evidence"
        return scripts.of_repeats(inputs, options, repeats, one_run, {}, setup)
    results = {"this run": "smc.Estimate(run.log_evidence).value"}
    return scripts.write(
        {**inputs, "options": options}, f"{setup}\nrun = cooler.run(**options)", results
    )


def _label(cooling: Cooling, n_particles: int) -> str:
    return f"{cooling.method}, {'frozen' if cooling.frozen else 'on the fly'}, N = {n_particles:,}"


def _outcome(cooling: Cooling, run: StagedRun) -> tuple[str, dict[str, str]]:
    exact, truth = quick_exact(cooling.matrix), permanent_truth(cooling.matrix)
    stats = {"exact permanent": exact.digits()} if exact else {}
    stats["this run"] = Estimate(run.log_evidence).digits()
    if run.died_at:
        return "**No particle reached a perfect matching**, so Ẑ is 0. Try more particles.", stats
    flaw = f"Fitting {cooling.matrix.size:,} hole weights to the states that they weight is biased."
    caption = verdict(run) if cooling.frozen else flaw
    if truth:
        share = ratio(run.log_evidence - truth.final)
        caption += f" The estimate ends at **{share}** the {truth.label} value."
    return caption, stats


def _matching_panel(graph: Bipartite, run: StagedRun) -> Panel:
    panel = graph.panel("The chain" if run.n_particles == 1 else "The heaviest particle", 6)
    panel.traces["missing"] = fig.line("missing edge, worth λ", fig.FLAWED, dash="dot", width=2.5)
    panel.traces["holes"] = fig.dots("hole", fig.RESAMPLING, symbol="circle-open", size=16)
    y = panel.y if graph.board else {**panel.y, "range": [-0.08, 1.08]}
    return replace(panel, x={**panel.x, "title": {"text": ""}}, y=y, height=222, rows=2)


def _matching(graph: Bipartite, run: StagedRun) -> dict[str, dict[str, Any]]:
    state, n = run.particles[run.weights.argmax()], len(graph.matrix)
    columns, u, v = columns_of(state), int(state[ROW_HOLE]), int(state[COLUMN_HOLE]) - n
    present = graph.matrix[np.arange(n), columns] != 0
    x, y = np.c_[graph.rows[u], graph.columns[v]] if u < n else ([], [])
    return {
        "matching.matching": graph.matching(np.where(present, columns, -1)),
        "matching.missing": graph.matching(np.where(present, -1, columns)),
        "matching.holes": {"x": x, "y": y},
    }


def _weights_panel(learned: np.ndarray, ideals: np.ndarray | None, n: int) -> Panel:
    if ideals is None:
        ends = {"zmin": np.log10(learned.min()), "zmax": np.log10(learned.max())}
        x, y = fig.axis("column", 0.5, n + 0.5), fig.axis("row", n + 0.5, 0.5)
        cells = {"weights": fig.heatmap(x0=1, y0=1, **ends)}
        text = f"The ideal weights are computed only up to {MAX_SIDE} rows."
        return Panel("log₁₀ of the hole weights", cells, x, y, help=text, **_SMALL)
    span = [ideals.min() / 1.3, ideals.max() * 1.3]
    reach = [min(span[0], learned.min() / 1.3), max(span[1], learned.max() * 1.3)]
    traces = {
        "truth": fig.line("ideal", fig.TRUTH, span, span),
        "weights": fig.dots(color=fig.faded(fig.ESTIMATE, 0.7), size=4),
    }
    x = fig.axis("ideal", *span, **_log_ticks(*span))
    y = fig.axis("learned", *reach, **_log_ticks(*reach))
    text = (
        "A dot for each pair of holes. Ideal weights make every pair as likely as no holes at all."
    )
    return Panel("Hole weights", traces, x, y, help=text, **_SMALL)


def _log_ticks(low: float, high: float) -> dict[str, Any]:
    ticks = [float(f"{tick:.1g}") for tick in np.geomspace(1.2 * low, high / 1.2, 4)]
    return {"type": "log", "tickvals": ticks, "ticktext": [f"{tick:.3g}" for tick in ticks]}


def _perfect_panel(run: StagedRun, x: dict[str, Any], n: int) -> Panel:
    shares, goal = run.model.perfect_shares[: run.step], 1 / (n * n + 1)
    traces = {
        "share": fig.line("", fig.ESTIMATE, np.arange(1, run.step + 1), shares, width=1.5),
        "truth": fig.line("1/(n² + 1)", fig.TRUTH, [0, run.step], [goal] * 2),
    }
    y = fig.axis("", 0, max(2 * goal, 1.05 * shares.max()), tickformat=".2~%", nticks=4)
    text = "The share of the states visited in each stage that were perfect matchings."
    x = {**x, "title": {"text": "stage"}}
    return Panel("Perfect", traces, x, y, timeline=True, pinned=("share",), help=text, **_SMALL)
