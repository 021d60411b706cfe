"""Matchings that grow a row at a time, beside the exact permanent."""

import math
from functools import partial
from typing import Any

import numpy as np

from smc_core.engine.estimate import Estimate
from smc_core.engine.run import Run
from smc_core.errors import InputError
from smc_core.models.permanent import entry_chances, exact_if_quick, generators, permanent, prepare
from smc_core.ui import controls, settings
from smc_core.ui import figures as fig
from smc_core.ui.inspector import Inspector, Truth
from smc_core.ui.labs.permanents.pictures import Bipartite, Chances
from smc_core.ui.repeat_study import repeat_study
from smc_core.ui.scenes import Frame, Show, still
from smc_core.ui.streams import remembered

METHODS = {
    "guided": "Guided SMC",
    "is": "Plain sequential sampling (noisy)",
    "smc": "Plain, with resampling (noisy)",
    "dpf": "Discrete particle filter",
}
_MAX_COUNTED = 300_000  # particles × rows that go into one heat map

quick_exact = remembered(exact_if_quick)
_quick_chances = remembered(entry_chances)


def choose_options(method: str) -> dict[str, Any]:
    if method == "dpf":
        text = "Join children that have used the same columns, by adding their weights."
        return {"merge": controls.toggle("Merge", "merge", True, help=text)}
    return {} if method == "is" else controls.resampling()


def board_shape(matrix: np.ndarray) -> tuple[int, int] | None:
    """The board that the menu chose, so that matchings can be drawn as dominoes."""
    if settings.get("matrix_source") != "board":
        return None
    rows = int(settings.get("rows") or 8)
    return rows, 2 * len(matrix) // rows


def permanent_run(
    matrix: np.ndarray, method: str, options: dict[str, Any], board: tuple[int, int] | None = None
) -> Show:
    if settled := without_particles(matrix):
        return settled
    sampler, exact = prepare(matrix, method=method), quick_exact(matrix)
    graph, chances, true_chances = (
        Bipartite(matrix, board),
        Chances(len(matrix)),
        _quick_chances(matrix),
    )
    panels = {"matching": graph.panel("The heaviest particle", 6 if true_chances is None else 4)}
    nothing = np.zeros((chances.side, chances.side))
    if true_chances is None:
        likely = chances.of_entries(matrix / matrix.sum(axis=1, keepdims=True)).max()
        panels["chances"] = chances.panel(
            "Chance of use", fig.ESTIMATE, nothing, min(1, 1.5 * likely), 6
        )
    else:
        cells = chances.of_entries(true_chances)
        panels["chances"] = chances.panel("Chance of use", fig.ESTIMATE, nothing, cells.max())
        panels["exact"] = chances.panel("Exact chance", fig.TRUTH, cells, cells.max())
    truth = permanent_truth(matrix)

    def draw(run: Run, first: int) -> Frame:
        estimate = Estimate(sampler.log_estimate(run)).digits() if run.done else "…"
        frame = Frame(stats={"this run": estimate})
        if exact:
            frame.stats = {"exact permanent": exact.digits(), **frame.stats}
        if run.died_at:
            return frame
        columns, alive = sampler.columns(run), np.flatnonzero(run.weights)
        counted = alive[fig.spaced(len(alive), max(_MAX_COUNTED // len(matrix), 1))]
        shares = run.weights[counted] / run.weights[counted].sum()
        frame.replace["matching.matching"] = graph.matching(columns[run.weights.argmax()])
        frame.replace["chances.cells"] = {"z": chances.of_particles(columns[counted], shares)}
        return frame

    return Inspector(
        partial(sampler.start, **options),
        panels,
        draw,
        truth,
        sampler.log_offset,
        quantity="permanent",
        step_name="row",
        label=_label(method, options),
    ).show()


def permanent_repeats(
    matrix: np.ndarray, method: str, options: dict[str, Any], repeats: int
) -> Show:
    if settled := without_particles(matrix):
        return settled
    sampler = prepare(matrix, method=method, keep_columns=False)

    def task(seed: np.random.SeedSequence) -> float:
        seeded: dict[str, Any] = {**options, "seed": seed}
        return sampler.log_estimate(sampler.start(**seeded).advance())

    truth = permanent_truth(matrix)
    return repeat_study(task, repeats, options["seed"], truth, _label(method, options))


@remembered
def permanent_truth(matrix: np.ndarray, alpha: float = 1) -> Truth | None:
    """The exact value if that is quick, else a longer guided run if that can be trusted."""
    if exact := quick_exact(matrix, alpha):
        return Truth(exact.log_value)
    particles = min(2000, int(3e7 / len(matrix) ** 2) + 16)
    reference = permanent(matrix, alpha, method="guided", n_particles=particles, seed=2**31)
    return (
        Truth(reference.log_value, "reference", reference.std_error) if reference.reliable else None
    )


def without_particles(matrix: np.ndarray) -> Show | None:
    """The answer in words, for a matrix that particles cannot or need not work on."""
    exact = quick_exact(matrix)
    if (matrix < 0).any():
        if exact is None:
            try:
                exact = permanent(matrix, method="exact")
            except InputError as error:
                raise InputError(f"Particles cannot weigh negative entries. {error}") from None
        caption = (
            "Particles cannot weigh negative entries, so this comes from the **exact** method."
        )
    elif exact and exact.log_value == -math.inf:
        caption = (
            "No matching gives every row a column of its own, so the permanent is **exactly 0**."
        )
    else:
        return None
    panels = {"matching": Bipartite(matrix).panel("The non-zero entries", 12)}
    return still(panels, Frame(caption, {"exact permanent": exact.digits()}))


def _label(method: str, options: dict[str, Any]) -> str:
    return f"{method}, N = {options['n_particles']:,}"


def warm_up() -> None:
    for method in METHODS:
        list(permanent_run(generators.random(12, 0.5, 1), method, {"n_particles": 2}))
    for matrix in (generators.derangements(20), generators.banded(40), generators.k100()[:20, :20]):
        exact_if_quick(matrix)
