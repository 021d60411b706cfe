"""Chains that are run a frame at a time, and the words that go with each frame."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from smc_core import mcmc
from smc_core.engine.mcmc.chains import is_settled
from smc_core.engine.progress import checkpoint
from smc_core.ui.labs.particle_mcmc.export import remember_latest
from smc_core.ui.labs.particle_mcmc.problems import Problem
from smc_core.ui.scenes import Frame
from smc_core.ui.wording import decimal

RATE = 20
_FRAME_WORK = 60_000  # microseconds
_PAUSES = (10_000, 100_000, 500_000)  # in draws; the last is the end
_FIRST_JUDGED = 30


class Moment(NamedTuple):
    chains: mcmc.Chains
    posterior: mcmc.Posterior | None  # as last judged
    judged: bool  # whether that was just now
    hold: bool


def stride(length: int, work: float) -> int:
    """Iterations for the next frame: a few at first, and later a fixed share of those so far."""
    return max(1, int(min(max(8, 0.025 * length), _FRAME_WORK / work)))


def is_due(chains: mcmc.Chains, latest: mcmc.Posterior | None) -> bool:
    """Diagnostics read every draw, so they are renewed only as the draws grow by a fixed share."""
    n_draws = chains.length - chains.warm_up
    if latest is None:
        return n_draws >= _FIRST_JUDGED
    return n_draws >= latest.n_draws * 1.3


def moments(problem: Problem, options: dict[str, Any]) -> Iterator[Moment]:
    """They pause where `sample_posterior` would stop, and then at each round number of draws."""
    checkpoint("Starting the chains")
    chains, posterior, settled = mcmc.Chains(problem.target(), **options), None, False
    while (n_draws := chains.length - chains.warm_up) < _PAUSES[-1]:
        stop = next(stop for stop in (_PAUSES if settled else chains.checks()) if stop > n_draws)
        chains.advance(min(stride(chains.length, chains.work), stop - n_draws))
        hold = chains.length == chains.warm_up + stop
        if judged := hold or is_due(chains, posterior):
            posterior = chains.posterior()
            remember_latest(problem, options, posterior)
            if hold and not settled:
                settled = hold = is_settled(posterior)
        yield Moment(chains, posterior, judged, hold)


def describe(moment: Moment, finding: str = "") -> Frame:
    """A frame with the verdict and the headline numbers, and no drawing yet."""
    chains, posterior = moment.chains, moment.posterior
    frame = Frame(position=f"iteration {chains.length:,}", cursor=chains.length, hold=moment.hold)
    blank = ("R-hat", "effective draws", "of them a second", "accepted")
    frame.stats = {"verdict": "warming up", **dict.fromkeys(blank, "…")}
    if not chains.target.exact:
        frame.stats["particles"] = f"{chains.n_particles:,}"
    if chains.noise:
        frame.stats["noise of log Ẑ"] = f"{chains.noise.level:.2f}".replace("inf", "∞")
    if posterior is None:
        frame.caption = (
            "**Warming up.** Each chain starts from the prior and finds the posterior, while its "
            "proposal is tuned. These draws, on the grey ground, are thrown away."
        )
        return frame
    state, reason = posterior.verdict
    frame.stats |= {
        "verdict": state,
        "R-hat": decimal(posterior.r_hat) if posterior.r_hat < 1e3 else "none",
        "effective draws": f"{posterior.ess:,.0f}",
        "of them a second": f"{posterior.ess / posterior.seconds:,.0f}",
        "accepted": f"{posterior.acceptance:.0%}",
    }
    frame.warning = distrusted(posterior)
    frame.caption = f"**{state.capitalize()}:** {reason} "
    frame.caption += "These draws are not a posterior." if frame.warning else finding
    if moment.hold and posterior.n_draws < _PAUSES[-1]:
        frame.caption += " Press Play for more draws."
    return frame


def distrusted(posterior: mcmc.Posterior) -> bool:
    return posterior.verdict.state not in ("converged", "not yet")
