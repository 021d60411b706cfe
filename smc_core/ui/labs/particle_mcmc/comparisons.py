"""Several samplers side by side on one posterior, each with its trace above its histogram."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from smc_core import mcmc
from smc_core.engine.mcmc.grid import Marginal
from smc_core.engine.progress import checkpoint
from smc_core.ui.labs.particle_mcmc import drawing
from smc_core.ui.labs.particle_mcmc.inputs import label
from smc_core.ui.labs.particle_mcmc.problems import Problem
from smc_core.ui.labs.particle_mcmc.reference import exact_target, reference, reference_label
from smc_core.ui.labs.particle_mcmc.running import RATE, distrusted, is_due, stride
from smc_core.ui.scenes import Frame, Scene, Show
from smc_core.ui.wording import measured

Arms = dict[str, mcmc.Chains]
Posteriors = dict[str, mcmc.Posterior]

N_CHAINS = 2
_WORK = 1e7  # microseconds, for all the arms
_FEWEST_DRAWS = 400
_EXACT_WORK = 12_000  # for one exact likelihood
_TELLING_NOISE = 1.6


def particle_counts(
    problem: Problem, options: dict[str, Any], watched: str, most_draws: int
) -> Show:
    checkpoint("Starting the chains")
    target, exact = problem.target(), exact_target(problem.build)
    options = {**options, "n_chains": N_CHAINS}
    arms = {f"N = {n}": mcmc.Chains(target, **options, n_particles=n) for n in (5, 50, 500)}
    if exact and exact.work < _EXACT_WORK:
        arms["Exact likelihood"] = mcmc.Chains(exact, **options)

    def explain(posteriors: Posteriors, _: Marginal | None) -> Frame:
        noises = [
            f"{own.noise.level:.2g} at {name}" for name, own in posteriors.items() if own.noise
        ]
        text = (
            "All of these have the same posterior in the long run. N sets only how long that is: "
            f"the noise of log Ẑ is {', '.join(noises)}."
        )
        flawed = [name for name, own in posteriors.items() if distrusted(own)]
        text += f" **Do not trust {' or '.join(flawed)}.**" if flawed else ""
        if any(own.verdict.state == "not yet" for own in posteriors.values()):
            text += " “Not yet” needs more draws, for R-hat or for the tails."
        return Frame(
            text,
            {
                f"accepted at {name}": f"{posteriors[name].acceptance:.0%}"
                for name in ("N = 5", "N = 500")
            },
        )

    yield from _side_by_side(problem, arms, watched, most_draws, explain)


def tempting_mistake(
    problem: Problem, options: dict[str, Any], watched: str, most_draws: int
) -> Show:
    """Unless N is given, it is small enough for the mistake to show."""
    checkpoint("Choosing the number of particles")
    target, options = problem.target(), {**options, "n_chains": N_CHAINS}
    if options["n_particles"] is None:
        noise = mcmc.Chains(target, **options).warm().ladder[-1]
        share = min(noise.level / _TELLING_NOISE, 1) ** 2
        options["n_particles"] = max(1, round(noise.n_particles * share))
    arms = {
        "Right: keep the estimate": mcmc.Chains(target, **options),
        "Wrong: estimate it afresh": mcmc.Chains(target, **options, sampler="re-estimate"),
    }

    def explain(posteriors: Posteriors, exact: Marginal | None) -> Frame:
        right, wrong = (own.summary[watched].sd for own in posteriors.values())
        spreads = {"s.d., kept": right, "s.d., afresh": wrong}
        spreads |= {"exact s.d.": exact.sd} if exact else {}
        return Frame(
            "Estimating the current state afresh never sticks, and **samples the wrong "
            f"distribution**. With N = {options['n_particles']:,} it spreads {label(watched)} "
            f"{wrong / (right or np.nan):.2f} times as widely as when the estimate is kept. The "
            "error grows with the noise of log Ẑ.",
            {name: measured(sd, wrong / 3) for name, sd in spreads.items()},
        )

    yield from _side_by_side(problem, arms, watched, most_draws, explain)


def in_step(arms: Arms, most_draws: int) -> Iterator[tuple[int, Posteriors]]:
    """Run the arms to one length. Gives that length and, when newly judged, their posteriors."""

    def work() -> float:
        return sum(chains.work for chains in arms.values())

    n_draws = int(min(max(_WORK / work(), _FEWEST_DRAWS), most_draws))
    length, latest, last = 0, None, False
    while not last:
        slowest = max(arms.values(), key=lambda chains: chains.warm_up)
        count = min(stride(length, work()), slowest.warm_up + n_draws - length)
        for chains in arms.values():
            chains.advance(count)
        length += count
        slowest = max(arms.values(), key=lambda chains: chains.warm_up)
        end, posteriors = slowest.warm_up + n_draws, {}
        last = length == end
        if last or is_due(slowest, latest):
            posteriors = {name: chains.posterior() for name, chains in arms.items()}
            latest = min(posteriors.values(), key=lambda own: own.n_draws)
        yield end, posteriors


def scoreboard(arms: Arms, posteriors: Posteriors) -> dict[str, str]:
    return dict.fromkeys(arms, "warming up") | {
        name: f"{own.verdict.state}, ESS {own.ess:,.0f}" for name, own in posteriors.items()
    }


def _side_by_side(
    problem: Problem,
    arms: Arms,
    watched: str,
    most_draws: int,
    explain: Callable[[Posteriors, Marginal | None], Frame],
) -> Show:
    width, column = 12 // len(arms), problem.names.index(watched)
    text, exact_name = (
        f"Two chains' draws of {label(watched)}.",
        reference_label(len(problem.names)),
    )
    panels = {
        f"trace{k}": drawing.trace_panel(name, N_CHAINS, width, 195, text)
        for k, name in enumerate(arms)
    }
    for k in range(len(arms)):
        panel = drawing.posterior_panel("Draws", label(watched), exact_name, width, 195)
        panels[f"posterior{k}"] = panel
    yield Scene(panels, rate=RATE, label="earlier")

    extent, caption, stats = drawing.Extent(), "Warming up.", scoreboard(arms, {})
    for end, posteriors in in_step(arms, most_draws):
        changes: drawing.Changes = {}
        if posteriors:
            known = reference(problem.build)
            exact = known.marginals[watched] if known else None
            extent.cover(np.hstack([own.draws[watched] for own in posteriors.values()]), exact)
            finding = explain(posteriors, exact)
            caption, stats = finding.caption, scoreboard(arms, posteriors) | finding.stats
            for k, own in enumerate(posteriors.values()):
                changes |= drawing.draw_posterior(
                    f"posterior{k}", own.draws[watched], extent.ends, exact, distrusted(own)
                )
        for k, chains in enumerate(arms.values()):
            traces = chains.history("values")[..., column]
            changes |= drawing.draw_traces(f"trace{k}", traces, chains.warm_up, end)
            if np.isfinite(extent.ends[0]):
                changes[f"trace{k}.layout"]["yaxis.range"] = extent.ends
        length = traces.shape[1]
        yield Frame(caption, stats, changes, cursor=length, position=f"iteration {length:,}")
