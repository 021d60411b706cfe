"""Five filters on the ring: through time, across dimensions, and site by site."""

from typing import Any

import numpy as np

from smc_core.engine.repeats import child_seed, parallel_map, timed
from smc_core.models.ring import RingRun, block_edges
from smc_core.ui import figures as fig
from smc_core.ui.labs.cures.field import (
    COLORS,
    NAMES,
    Contest,
    entrant,
    method_line,
    settled,
    squared_errors,
)
from smc_core.ui.scenes import Frame, Panel, Scene, Show

_SIZES = (4, 8, 16, 32, 64, 125, 200, 500, 1000)
_DRAWN_SITES, _DRAWN_PARTICLES = 60, 6
_TICKS = [float(f"{digit}e{power}") for power in range(-3, 4) for digit in (1, 2, 5)]
_LOG: dict[str, Any] = {"type": "log", "exponentformat": "none"}


def watch(contest: Contest, shown: str) -> Show:
    runs = {method: contest.start(method) for method in NAMES}
    truth, sites = contest.truth, np.arange(min(contest.ring.n_sites, _DRAWN_SITES))
    best = squared_errors(truth.means, truth.states)
    label = f"{NAMES[shown]}, {contest.ring.n_sites:,} sites"
    yield Scene(_watch_panels(contest, shown, best), "play", contest.n_steps, 4, label)
    for step in range(contest.n_steps):
        parallel_map(lambda run: run.advance(1), runs.values())
        errors = {name: squared_errors(run.means, truth.states) for name, run in runs.items()}
        ratios = {
            name: settled(error) / settled(best[: step + 1]) for name, error in errors.items()
        }
        run = runs[shown]
        # Evenly spaced by weight, so that a collapsed filter shows one particle many times.
        marks = (np.arange(_DRAWN_PARTICLES) + 0.5) / _DRAWN_PARTICLES
        fields = run.run.particles[run.run.weights.cumsum().searchsorted(marks)][:, sites]
        reach = np.sqrt(truth.variances[step]) * np.array([[-2], [2]])
        frame = Frame(_watch_caption(contest, runs, ratios), cursor=step + 1)
        frame.position = f"step {step + 1} of {contest.n_steps}"
        frame.stats = {
            entrant(name, run.n_particles): f"{ratios[name]:.2f}×" for name, run in runs.items()
        }
        frame.replace = {
            "field.particles": {
                "x": np.tile(np.r_[sites + 1, np.nan], _DRAWN_PARTICLES),
                "y": np.c_[fields, np.full(_DRAWN_PARTICLES, np.nan)].ravel().round(2),
            },
            "field.state": {"y": truth.states[step, sites].round(2)},
            "field.best": fig.band(sites + 1, *(truth.means[step, sites] + reach).round(2)),
            "field.mean": {"y": run.means[step, sites].round(2)},
        }
        for name, run in runs.items():
            frame.extend[f"error.{name}"] = {"x": [step + 1], "y": [errors[name][step]]}
            if name != "enkf":
                frame.extend[f"ess.{name}"] = {"x": [step + 1], "y": [run.ess[step]]}
        yield frame


def race(contest: Contest) -> Show:
    sizes = [*(size for size in _SIZES if size < contest.ring.n_sites), contest.ring.n_sites]
    yield Scene(_race_panels(contest, sizes), "fill", len(sizes))
    for size in sizes:
        heat = contest.heat(size)
        truth = heat.truth
        results = parallel_map(timed(RingRun.advance), [heat.start(method) for method in NAMES])
        best = settled(squared_errors(truth.means, truth.states))
        frame, ratios = Frame(position=f"{size:,} sites"), {}
        frame.extend["error.best"] = {"x": [size], "y": [best]}
        for name, (run, seconds) in zip(NAMES, results, strict=True):
            error = settled(squared_errors(run.means, truth.states))
            distance = settled(squared_errors(run.means, truth.means))
            frame.extend[f"error.{name}"] = {"x": [size], "y": [error]}
            frame.extend[f"distance.{name}"] = {"x": [size], "y": [distance]}
            ratios[name] = error / best
            milliseconds = 1e3 * seconds / heat.n_steps
            score = f"{ratios[name]:.2f}× in {milliseconds:.1f} ms"
            frame.stats[entrant(name, run.n_particles)] = score
        winner = min(ratios, key=ratios.__getitem__)
        frame.caption = (
            f"On {size:,} sites the bootstrap filter's error is **{ratios['bootstrap']:.1f} "
            f"times** the {contest.best}'s, and the lowest is {ratios[winner]:.2f} times "
            f"({NAMES[winner]}). The times are for one observation."
        )
        yield frame


def error_map(contest: Contest, methods: list[str], repeats: int) -> Show:
    """Averaging over repeats removes the noise and leaves the bias."""
    truth, sides = contest.truth, dict(zip(("left", "right"), methods, strict=True))
    edges = block_edges(contest.ring.n_sites, contest.options["block"]["block_size"])
    on_edge = np.isin(np.arange(contest.ring.n_sites), [edges[:-1], edges[1:] - 1])
    ends = np.unique(np.geomspace(1, repeats, 10).round().astype(int)).tolist()
    yield Scene(_map_panels(contest, sides, edges), "fill", len(ends))

    def means(number: int) -> list[np.ndarray]:
        seed = child_seed(contest.seed, number)
        return [contest.start(method, seed).advance().means for method in methods]

    sums = np.zeros((2, *truth.means.shape))
    for done, end in zip([0, *ends], ends, strict=False):
        sums += np.sum(parallel_map(means, range(done, end)), axis=0)
        misses = abs(sums / end - truth.means)
        profiles = np.sqrt(np.square(misses).mean(axis=1))
        frame = Frame(position=f"{end:,} of {repeats:,} runs")
        for (side, method), miss, profile in zip(sides.items(), misses, profiles, strict=True):
            frame.replace[f"{side}.cells"] = {"z": miss.round(4), "zmax": 2 * profiles.max()}
            frame.replace[f"{side}_sites.profile"] = {"y": profile}
            frame.replace[f"{side}_sites.layout"] = {"yaxis.range": [0, 1.1 * profiles.max()]}
            for place, chosen in (("edges", on_edge), ("inside", ~on_edge)):
                if chosen.any():
                    frame.stats[f"{NAMES[method]}, {place}"] = f"{profile[chosen].mean():.4f}"
        frame.caption = f"How far the mean of {end:,} runs is from the {contest.best}."
        if "block" in methods and len(edges) > 2 and not on_edge.all():
            profile = profiles[methods.index("block")]
            ratio = profile[on_edge].mean() / profile[~on_edge].mean()
            frame.caption += (
                f" The block filter is **{ratio:.1f} times** as far off at the edges of its blocks "
                "as inside them. "
            )
            frame.caption += (
                "Noise averages away, but that bias stays."
                if ratio > 1.3
                else "Any bias there is hidden by noise; more runs or more coupling bring it out."
            )
        yield frame


def _watch_caption(contest: Contest, runs: dict[str, RingRun], ratios: dict[str, float]) -> str:
    bootstrap, tempering = runs["bootstrap"], runs["tempering"]
    return (
        f"The figures above are mean squared errors so far, as multiples of the "
        f"{contest.best}'s. The bootstrap filter's {bootstrap.n_particles:,} particles are worth "
        f"**{bootstrap.ess[-1]:,.1f}**, and its error is {ratios['bootstrap']:.1f} times the best. "
        f"Tempering takes {tempering.run.step / tempering.time:.1f} stages an observation."
    )


def _watch_panels(contest: Contest, shown: str, best: np.ndarray) -> dict[str, Panel]:
    truth, color = contest.truth, COLORS[shown]
    sites = np.arange(1, min(contest.ring.n_sites, _DRAWN_SITES) + 1)
    steps, clock = np.arange(1, contest.n_steps + 1), fig.axis("step", 0.5, contest.n_steps + 0.5)
    field = {
        "particles": fig.line("some particles", fig.faded(color, 0.25), width=1, hoverinfo="skip"),
        "best": fig.area(f"{contest.best} ± 2 s.d.", fig.TRUTH),
        "mean": fig.line(NAMES[shown], color, sites),
        "state": fig.dots("true state", fig.DATA, sites),
    }
    errors = {"best": fig.line(contest.best.split()[0], fig.TRUTH, steps, best, width=4)}
    errors |= {method: method_line(method) for method in NAMES}
    title = f"The first {len(sites)} of {contest.ring.n_sites:,} sites"
    # One draw from the field's own law has twice its variance as its error.
    worst = 3 * max(truth.states.var(), best.max())
    return {
        "field": Panel(
            title if len(sites) < contest.ring.n_sites else "The field",
            field,
            fig.axis("", 0.5, len(sites) + 0.5),
            fig.axis("field", *fig.padded(truth.states[:, sites - 1])),
            12,
            170,
            help="The ring, cut open. Every site is observed at every step.",
        ),
        "error": Panel(
            "Error",
            errors,
            clock,
            fig.axis(
                "squared error",
                0.8 * best.min(),
                worst,
                **_LOG,
                tickvals=_TICKS,
                ticktext=[f"{tick:g}" for tick in _TICKS],
            ),
            8,
            185,
            timeline=True,
            pinned=(shown,),
            help="Against the true state, averaged over sites.",
        ),
        "ess": Panel(
            "Effective sample size",
            {method: method_line(method, False) for method in NAMES if method != "enkf"},
            clock,
            fig.axis("ESS", 0.8, 1.3 * contest.budget, type="log", dtick=1),
            4,
            185,
            timeline=True,
            help="Tempering's is for its last stage, and the block filter's is for a block.",
        ),
    }


def _race_panels(contest: Contest, sizes: list[int]) -> dict[str, Panel]:
    x = fig.axis("sites d", sizes[0] / 1.1, sizes[-1] * 1.1, **_LOG, tickvals=sizes)
    marked = {"mode": "lines+markers"}
    errors = {"best": fig.line(contest.best, fig.TRUTH, width=5, **marked)}
    errors |= {method: method_line(method, True, **marked) for method in NAMES}
    distances = {method: method_line(method, False, **marked) for method in NAMES}
    return {
        "error": Panel(
            "Error against the true state",
            errors,
            x,
            fig.axis(
                "mean squared error",
                **_LOG,
                tickvals=_TICKS,
                ticktext=[f"{tick:g}" for tick in _TICKS],
            ),
            7,
            350,
            help="No filter can beat the exact one, except by luck.",
        ),
        "distance": Panel(
            f"Distance from the {contest.best}",
            distances,
            x,
            fig.axis("mean squared distance", type="log", dtick=1, exponentformat="power"),
            5,
            350,
            help="The part of the error that a better filter could remove.",
        ),
    }


def _map_panels(contest: Contest, sides: dict[str, str], edges: np.ndarray) -> dict[str, Panel]:
    d, maps, profiles = contest.ring.n_sites, {}, {}
    sites, ends = np.arange(1, d + 1), (0.5, d + 0.5)
    hover = "site %{x}, step %{y}: %{z}<extra></extra>"
    for side, method in sides.items():
        cells = fig.heatmap(x0=1, y0=1, z=[[]], zmin=0, hovertemplate=hover)
        steps = fig.axis("step", 0.5, contest.n_steps + 0.5, showgrid=False)
        x = fig.axis("", *ends, showgrid=False)
        maps[side] = Panel(NAMES[method], {"cells": cells}, x, steps, 6, 230)
        traces = {"profile": fig.line("", COLORS[method], sites)}
        if method == "block":
            upright = fig.segments(np.zeros(len(edges)), np.full(len(edges), 1e3))
            across = fig.segments(edges + 0.5, edges + 0.5)
            traces["edges"] = fig.line(
                "block edges", fig.DATA, across, upright, width=1, dash="dot"
            )
        x, y = fig.axis("site", *ends, showgrid=False), fig.axis("distance", 0, 1, nticks=3)
        layout = {"margin": {"r": 60}}  # in line with the map, which has a colour bar
        profiles[f"{side}_sites"] = Panel(
            f"{NAMES[method]}, all steps", traces, x, y, 6, 125, layout
        )
    return maps | profiles
