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
from smc_core.ui.labs.particle_mcmc.running import RATE, distrusted, figure, is_due, stride
from smc_core.ui.scenes import Frame, Scene, Show

Arms = dict[str, mcmc.Chains]
Posteriors = dict[str, mcmc.Posterior]

N_CHAINS = 2
_WORK = 1e7  # microseconds, for all the arms
_DRAWS = 400, 12_000
_EXACT_WORK = 12_000  # for one exact likelihood
_TELLING_NOISE = 1.6


def particle_counts(problem: Problem, options: dict[str, Any], watched: str) -> Show:
    checkpoint("Starting the chains")
    target, exact = problem.target(), exact_target(problem.build)
    options = {**options, "n_chains": N_CHAINS}
    arms = {f"N = {n}": mcmc.Chains(target, **options, n_particles=n) for n in (5, 50, 500)}
    if exact and exact.work < _EXACT_WORK:
        arms["Exact likelihood"] = mcmc.Chains(exact, **options)

    def explain(posteriors: Posteriors, _: Marginal | None) -> str:
        noises = [f"{own.noise.level:.2g}" for own in posteriors.values() if own.noise]
        accepted = [f"{own.acceptance:.0%}" for own in posteriors.values()]
        text = (
            "All of these have the same posterior in the long run. N sets only how long that is: "
            f"the noise of log Ẑ is {', '.join(noises)}, and they accept {', '.join(accepted)}."
        )
        flawed = [name for name, own in posteriors.items() if distrusted(own)]
        return f"{text} **Do not trust {' or '.join(flawed)}.**" if flawed else text

    yield from _side_by_side(problem, arms, watched, explain)


def tempting_mistake(problem: Problem, options: dict[str, Any], watched: str) -> Show:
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

    def explain(posteriors: Posteriors, exact: Marginal | None) -> str:
        right, wrong = (own.summary[watched].sd for own in posteriors.values())
        truth = f" The exact value is {figure(exact.sd, exact.sd / 3)}." if exact else ""
        return (
            "Estimating the current state afresh never sticks, and **samples the wrong "
            f"distribution**. With N = {options['n_particles']:,} it gives {label(watched)} an "
            f"s.d. of {figure(wrong, wrong / 3)}, against {figure(right, wrong / 3)} when the "
            f"estimate is kept.{truth} The error grows with the noise of log Ẑ."
        )

    yield from _side_by_side(problem, arms, watched, explain)


def in_step(arms: Arms) -> Iterator[tuple[int, Posteriors]]:
    """Run the arms to one length. Gives that length and, when newly judged, their posteriors."""

    def work() -> float:
        return sum(chains.work for chains in arms.values())

    n_draws, length, latest, last = int(np.clip(_WORK / work(), *_DRAWS)), 0, None, False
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
    explain: Callable[[Posteriors, Marginal | None], str],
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
    for end, posteriors in in_step(arms):
        changes: drawing.Changes = {}
        if posteriors:
            known = reference(problem.build)
            exact = known.marginals[watched] if known else None
            extent.cover(np.hstack([own.draws[watched] for own in posteriors.values()]), exact)
            caption, stats = explain(posteriors, exact), scoreboard(arms, posteriors)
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
