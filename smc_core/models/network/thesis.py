"""The estimators of Wang's thesis. They are unbiased, and on large graphs nearly always too low.

- "is" proposes each removal in proportion to ω at a driving value, and never resamples.
- "smc" adds resampling.
- "dpf" keeps distinct histories, thinned by their weight so far. It may `merge` equal sets.
- "smc+dpf" is SMC while the branching is wide, and the DPF for the last `dpf_steps` removals.

Every node must be removed in the end, so preferring a large ω now only postpones the small ones.
The histories that carry the likelihood are then almost never seen.
"""

from typing import Any

from smc_core import limits
from smc_core.engine.run import Run, require_count
from smc_core.errors import InputError
from smc_core.models.network.growth import Theta, as_theta
from smc_core.models.network.guide import uniform_guide
from smc_core.models.network.network import as_network
from smc_core.models.network.peeling import peeling
from smc_core.models.network.sampling import history_work

THESIS_METHODS = ("is", "smc", "dpf", "smc+dpf")
PROPOSALS = ("thesis", "uniform")


class ThesisLikelihood:
    """Without a `driving` value, the thesis's proposal uses the θ that is being estimated."""

    def __init__(
        self,
        graph: Any,
        method: str = "smc",
        *,
        proposal: str = "thesis",
        driving: Any = None,
        merge: bool = False,
        dpf_steps: int | None = None,
    ) -> None:
        if method not in THESIS_METHODS:
            raise InputError(
                f"The thesis has no method {method!r}; use {', '.join(THESIS_METHODS)}."
            )
        if proposal not in PROPOSALS:
            raise InputError(f"Unknown proposal {proposal!r}; use {' or '.join(PROPOSALS)}.")
        if driving is not None and (proposal == "uniform" or "dpf" in method):
            raise InputError("A driving value belongs to IS and SMC with the thesis's proposal.")
        if merge and (proposal == "uniform" or "dpf" not in method):
            raise InputError(
                "Merging belongs to a DPF that thins by ω, not to a uniform one or SMC."
            )
        self.network = as_network(graph)
        self.method, self.proposal, self.merge = method, proposal, merge
        self.driving = None if driving is None else as_theta(driving)
        n_steps = self.network.n_steps
        if dpf_steps is None:
            dpf_steps = min(max(n_steps // 2, 1), 20)
        dpf_steps = require_count(dpf_steps, "DPF steps", limits.MAX_NODES)
        self.dpf_from = {"dpf": 0, "smc+dpf": max(n_steps - dpf_steps, 0)}.get(method)
        self._guide = uniform_guide(self.network)

    def start(self, theta: Any, n_particles: int = 1000, seed: Any = 0, **options: Any) -> Run:
        """A run with one step for each removal, before its first. The options are `Run`'s."""
        theta = as_theta(theta)
        driving = self._driving_for(theta)
        model = peeling(self.network, theta, self._guide, driving=driving, stepwise=True)
        if self.method == "is":
            options["threshold"] = 0
        return Run(
            model, n_particles, seed=seed, dpf_from=self.dpf_from, merge=self.merge, **options
        )

    def log_likelihood(self, theta: Any, n_particles: int = 1000, seed: Any = 0) -> float:
        """The log of one unbiased estimate."""
        return self.start(theta, n_particles, seed).advance().log_evidence

    def _driving_for(self, theta: Theta) -> Theta | None:
        if self.proposal == "uniform":
            return None
        if self.driving is not None:
            require_cover(self.driving, theta)
        return self.driving or theta

    @property
    def work(self) -> float:
        """Roughly what one particle costs, in nanoseconds."""
        network = self.network
        n_branchings = 0 if self.dpf_from is None else network.n_steps - self.dpf_from
        branching = n_branchings * (500 + network.n_nodes + 10 * n_branchings)
        return history_work(network, self.proposal == "thesis") + branching


def require_cover(driving: Theta, theta: Theta) -> None:
    """Refuse a driving value that never proposes some history which is possible at θ."""
    if theta.pi == driving.pi == 0:
        names: tuple[str, ...] = ("r",)
    elif not driving.forbids_removals:
        return
    else:
        names = ("pi", "p", "q") if driving.pi == 1 else Theta._fields
    for name in names:
        if getattr(driving, name) in (0, 1) and getattr(driving, name) != getattr(theta, name):
            raise InputError(
                f"A driving value with {name} = {getattr(driving, name):g} never proposes some of "
                f"the histories that count at {name} = {getattr(theta, name):g}."
            )
