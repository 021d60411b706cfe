"""One observation and one set of particles, seen in more and more dimensions."""

import math

import numpy as np

from smc_core.engine.repeats import child_seed, parallel_map
from smc_core.models.collapse import reveal, weight_collapse
from smc_core.models.collapse.needed import power_of_ten
from smc_core.models.collapse.prototype import Revealed
from smc_core.ui import figures as fig
from smc_core.ui.labs.collapse.drawing import WEIGHT_AXIS, asymptote_lines, level, log_axis
from smc_core.ui.scenes import Frame, Panel, Scene, Show
from smc_core.ui.streams import remembered
from smc_core.ui.wording import amount, share

MOST_DIMENSIONS = 1_000_000
_ROUND = [digit * 10**power for power in range(6) for digit in (1, 2, 3, 5, 7)]
# Dense where the weights change fastest.
_DIMENSIONS = sorted(
    {*range(1, 21), *range(22, 50, 2), *range(50, 100, 5), 120, 150, 250, 400, *_ROUND, 10**6}
)
_SURVEYED = np.array(
    sorted({*_ROUND[:10], 15, 40, *(d for d in _ROUND if str(d)[0] in "13"), 10**6})
)
_DIMENSION_AXIS = log_axis("dimension d", 1, MOST_DIMENSIONS)
_DRAWN, _RANKED = 300, 20
_SURVEY_DRAWS, _FEWEST_REPEATS = 400_000, 30
_POSTERIOR_RADIUS = math.sqrt(-math.log(0.05))  # holds 95% of N(y/2, I/2) in the plane


def watch(n_particles: int, seed: int, data_seed: int) -> Show:
    """The player's clock is the dimension."""
    draw = _draw(_DIMENSIONS, n_particles, seed, data_seed)
    panels = {"cloud": _cloud_panel(draw), "ranks": _ranks_panel(), "top": _top_panel(n_particles)}
    yield Scene(panels, "play", len(_DIMENSIONS), 6, f"B = {n_particles:,}")
    for dimension, weights in zip(_DIMENSIONS, draw.weights, strict=True):
        order = np.argsort(-weights)
        # The heaviest, and a fixed handful of the rest so that the prior stays in sight.
        shown = np.union1d(order[: _DRAWN // 2], np.arange(min(n_particles, _DRAWN // 2)))
        x, y = draw.points[shown].T.astype("f")
        sizes = (3 + 70 * np.sqrt(weights[shown])).round(1)
        top, ess = weights[order[0]], 1 / (weights @ weights)
        frame = Frame(_story(dimension, n_particles, top, ess), cursor=dimension)
        frame.position = f"d = {dimension:,}"
        frame.stats = _stats(dimension, weights) | {"heaviest particle": f"no. {order[0] + 1:,}"}
        frame.replace = {
            "cloud.particles": {"x": x, "y": y, "marker.size": sizes},
            "ranks.weights": {"y": weights[order[:_RANKED]].astype("f")},
        }
        frame.extend["top.draw"] = {"x": [dimension], "y": [top]}
        yield frame


def why(dimension: int, n_particles: int, seed: int, data_seed: int) -> Show:
    dimensions = dimensions_with(dimension)
    draw, row = _draw(dimensions, n_particles, seed, data_seed), dimensions.index(dimension)
    order = np.argsort(-draw.log_weights[row])
    logs, weights = draw.log_weights[row, order], draw.weights[row, order]
    spread, gap = logs.std(), logs[0] - logs[1]
    panels = {
        "logs": _logs_panel(logs - logs[0]),
        "nearest": _nearest_panel(np.sqrt(-2 * logs), weights),
        "growth": _growth_panel(n_particles, dimension, spread, gap),
    }
    yield Scene(panels, "still")
    ratio = f"{math.exp(gap):,.3g}" if gap < 6.9 else power_of_ten(gap / math.log(10))
    nearest, next_nearest = np.sqrt(-2 * logs[:2])
    caption = (
        f"The particle nearest to y is {1 - nearest / next_nearest:.2%} nearer than the next. But "
        f"weight falls as exp(−distance²/2), so it is **{ratio} times** as heavy. The spread of "
        "the log-weights grows as √d, and the gap between the top two grows with it."
    )
    gaps = {"s.d. of log-weights": amount(spread), "gap between top two": amount(gap)}
    yield Frame(caption, _stats(dimension, weights) | gaps)


def dimensions_with(dimension: int) -> list[int]:
    return sorted({*_DIMENSIONS, dimension})


@remembered
def _draw(dimensions: list[int], n_particles: int, seed: int, data_seed: int) -> Revealed:
    return reveal(dimensions, n_particles, seed=child_seed(seed, 0), data_seed=data_seed)


@remembered
def _survey(n_particles: int) -> tuple[np.ndarray, np.ndarray]:
    """(dimensions, repeats): the largest weights and the gaps of many other draws."""
    repeats = int(np.clip(_SURVEY_DRAWS // n_particles, _FEWEST_REPEATS, 2000))
    studies = parallel_map(
        lambda d: weight_collapse(d, n_particles, repeats=repeats, seed=d), _SURVEYED.tolist()
    )
    return np.array([one.max_weight for one in studies]), np.array([one.gap for one in studies])


def _stats(dimension: int, weights: np.ndarray) -> dict[str, str]:
    return {
        "dimension": f"{dimension:,}",
        "largest weight": share(weights.max()),
        "ESS": f"{amount(1 / (weights @ weights))} of {len(weights):,}",
    }


def _story(dimension: int, n_particles: int, top: float, ess: float) -> str:
    if top > 0.5:
        verdict = f"one particle of {n_particles:,} holds **{share(top)}** of the weight"
    elif ess < 0.05 * n_particles:
        verdict = f"{n_particles:,} particles are worth only **{amount(ess)}** exact draws"
    else:
        verdict = f"the weight is well shared: the heaviest particle has **{share(top)}**"
    return (
        f"At d = {dimension:,}, {verdict}. The particles never change; more of their coordinates "
        "are compared with the observation. Drag the bar above to set the dimension."
    )


def _cloud_panel(draw: Revealed) -> Panel:
    turn = np.linspace(0, 2 * np.pi, 60)
    ring = draw.y[:, None] / 2 + _POSTERIOR_RADIUS * np.array([np.cos(turn), np.sin(turn)])
    reach = max(3.5, abs(draw.y).max() + 0.3)
    traces = {
        "particles": fig.dots("area = weight", fig.faded(fig.ESTIMATE, 0.7), hoverinfo="skip"),
        "exact": fig.line("exact posterior, 95%", fig.TRUTH, *ring, hoverinfo="skip"),
        "y": fig.dots("y", fig.DATA, *draw.y[:, None], size=13, symbol="diamond"),
    }
    x = fig.axis("coordinate 1", -reach, reach)
    y = fig.axis("coordinate 2", -reach, reach, scaleanchor="x")
    text = f"The first two coordinates of up to {_DRAWN} particles, the heaviest among them."
    return Panel("Particles", traces, x, y, 4, 340, help=text)


def _ranks_panel() -> Panel:
    traces = {"weights": fig.bars(x=np.arange(1, _RANKED + 1))}
    x, y = fig.axis("rank", 0.3, _RANKED + 0.7), fig.axis("weight", 0, 1.03)
    return Panel(f"The {_RANKED} heaviest", traces, x, y, 3, 340, help="Weights sum to 1.")


def _top_panel(n_particles: int) -> Panel:
    largest = _survey(n_particles)[0]
    low, high = np.quantile(largest, [0.1, 0.9], axis=1)
    dense = np.geomspace(1, MOST_DIMENSIONS, 120)
    traces = {
        "band": fig.area("", fig.TRUTH, **fig.band(_SURVEYED, low, high)),
        "mean": fig.line("mean and 80% of draws", fig.TRUTH, _SURVEYED, largest.mean(axis=1)),
        **asymptote_lines(dense, math.log(n_particles) / dense),
        "draw": fig.line("this draw"),
    }
    text = f"The band is from {largest.shape[1]:,} other draws. s = √(0.8 log B / d)."
    return Panel(
        "Collapse",
        traces,
        _DIMENSION_AXIS,
        WEIGHT_AXIS,
        5,
        340,
        timeline=True,
        pinned=("draw",),
        help=text,
    )


def _logs_panel(logs: np.ndarray) -> Panel:
    counts, edges = np.histogram(logs, 40)
    upright = [0, 0.6 * counts.max()]
    traces = {
        "all": fig.area("", width=1.5, **fig.staircase(edges, counts)),
        "second": fig.line("second", fig.DATA, [logs[1]] * 2, upright),
        "first": fig.line("first", fig.FLAWED, [0, 0], upright),
    }
    x = fig.axis("log-weight, below the largest", *fig.padded(logs))
    y = fig.axis("particles", 0, 1.05 * counts.max())
    text = "A particle 5 below the largest has under 1% of its weight."
    return Panel("1. Log-weights spread", traces, x, y, 4, 350, help=text)


def _nearest_panel(distances: np.ndarray, weights: np.ndarray) -> Panel:
    shown = np.union1d(fig.spaced(len(weights), _DRAWN), np.arange(min(len(weights), 50)))[1:]
    traces = {
        "rest": fig.dots("", fig.faded(fig.ESTIMATE, 0.6), distances[shown], weights[shown]),
        "first": fig.dots("nearest to y", fig.FLAWED, distances[:1], weights[:1], size=12),
    }
    x = fig.axis("distance to y", *fig.padded(distances), nticks=5, exponentformat="none")
    y = fig.axis("weight", -0.03 * weights[0], 1.06 * weights[0])
    text = "In many dimensions every particle is almost equally far from y."
    return Panel("2. The nearest wins", traces, x, y, 4, 350, help=text)


def _growth_panel(n_particles: int, dimension: int, spread: float, gap: float) -> Panel:
    typical = np.median(_survey(n_particles)[1], axis=1)
    traces = {
        "tenfold": level("a tenfold lead", fig.DATA, _SURVEYED, math.log(10), width=1, dash="dot"),
        "spread": fig.line("spread √(5d/2)", fig.THEORY, _SURVEYED, np.sqrt(2.5 * _SURVEYED)),
        "gap": fig.line("median gap", fig.TRUTH, _SURVEYED, typical),
        "draw": fig.dots("this draw", fig.ESTIMATE, [dimension] * 2, [spread, gap], size=11),
    }
    text = "Once the gap passes the dotted line, the best outweighs the next ten to one."
    y = log_axis("log-weight", 0.01, 3000)
    return Panel("3. The gap grows", traces, _DIMENSION_AXIS, y, 4, 350, help=text)
