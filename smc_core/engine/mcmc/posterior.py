"""The draws of some chains after warm-up, with a verdict on them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from smc_core.engine.mcmc.diagnostics import Summary, Verdict, judge, summarise
from smc_core.engine.mcmc.tuner import MOST_NOISE, Noise
from smc_core.errors import InputError

if TYPE_CHECKING:
    import xarray

    from smc_core.engine.mcmc.chains import Chains

_MIN_RENEWALS = 100  # of each hidden state, over all the chains


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    """Arrays have the shape (chains, draws, ...). It does not change when its chains go on."""

    chains: "Chains"
    draws: dict[str, np.ndarray]
    warm_up: dict[str, np.ndarray]
    log_likelihoods: np.ndarray  # the estimates that were held
    accepted: np.ndarray
    paths: np.ndarray | None
    renewal: np.ndarray | None  # (steps,): the share of iterations that gave each a new state
    n_particles: int
    noise: Noise | None  # of log Ẑ, at the posterior's centre
    seconds: float  # spent on these draws

    @property
    def n_draws(self) -> int:
        return self.accepted.shape[1]

    @property
    def acceptance(self) -> float:
        return float(self.accepted.mean()) if self.n_draws else math.nan

    @cached_property
    def summary(self) -> dict[str, Summary]:
        return {name: summarise(values) for name, values in self._watched.items()}

    @property
    def ess(self) -> float:
        """The least bulk ESS of any parameter."""
        return min(summary.ess for summary in self.summary.values())

    @property
    def r_hat(self) -> float:
        """The largest of any parameter."""
        return float(np.max([summary.r_hat for summary in self.summary.values()]))

    @property
    def noisy(self) -> bool:
        return self.noise is not None and self.noise.level > MOST_NOISE

    @property
    def _watched(self) -> dict[str, np.ndarray]:
        return self.draws or {"log_likelihood": self.log_likelihoods}

    @cached_property
    def verdict(self) -> Verdict:
        if self.chains.method == "re-estimate" and not self.chains.target.exact:
            reason = "re-estimating the current state samples a different, wider distribution."
            return Verdict("wrong", f"{reason} No diagnostic of the draws can show it.")
        verdict = judge(self._watched, self.summary)
        noise, count = self.noise, f"N = {self.n_particles:,}"
        if noise and self.noisy:
            cause = f"log Ẑ varies by {noise.spread:.1f} at {count}, and should vary by about 1."
            if noise.deaths > 0.5:
                cause = f"every particle dies in {noise.deaths:.0%} of the estimates at {count}."
            elif noise.spread <= MOST_NOISE and noise.shortfall:
                cause = f"log Ẑ is about {noise.shortfall:.1f} below a trusted value at {count}."
            cause += " Use more particles or a better estimator."
            if verdict.state == "stuck":
                return Verdict("stuck", f"{verdict.reason} The cause: {cause}")
            return Verdict("too noisy", cause)
        if self.renewal is not None and self.n_draws >= _MIN_RENEWALS:
            step, share = int(self.renewal.argmin()), float(self.renewal.min())
            if share * self.accepted.size < _MIN_RENEWALS and verdict.state != "stuck":
                reason = f"the hidden state at step {step + 1} is new in only {share:.1%} of draws."
                return Verdict("stuck" if share < 0.01 else "not yet", reason)
        return verdict

    @property
    def reliable(self) -> bool:
        return self.verdict.state == "converged"

    def interval(self, name: str, level: float = 0.9) -> tuple[float, float]:
        """The central credible interval."""
        if name not in self.draws or not 0 < level < 1:
            names = ", ".join(self.draws)
            raise InputError(f"An interval needs one of {names}, and a level between 0 and 1.")
        if not self.n_draws:
            raise InputError("There are no draws yet: the chains have not passed their warm-up.")
        low, high = np.quantile(self.draws[name], [(1 - level) / 2, (1 + level) / 2])
        return float(low), float(high)

    def extend(self, n_draws: int) -> "Posterior":
        """The same chains with `n_draws` more each, exactly as if they had never paused."""
        return self.chains.advance(n_draws).posterior()

    def to_datatree(self) -> "xarray.DataTree":
        """ArviZ's layout. `.to_netcdf(path)` writes a file for `arviz.from_netcdf`."""
        import xarray

        def group(arrays: dict[str, np.ndarray]) -> xarray.Dataset:
            axes = ("chain", "draw", "step", "component")
            named = {name: (axes[: array.ndim], array) for name, array in arrays.items()}
            data = xarray.Dataset(named, attrs=about)
            return data.assign_coords({axis: np.arange(size) for axis, size in data.sizes.items()})

        about: dict[str, Any] = {
            "inference_library": "smc_core",
            "sampler": self.chains.method,
            "n_particles": self.n_particles,
            "verdict": str(self.verdict),
        }
        stats = {"log_likelihood_estimate": self.log_likelihoods, "acceptance_rate": self.accepted}
        paths = {} if self.paths is None else {"path": self.paths}
        groups = {"posterior": self.draws | paths, "sample_stats": stats}
        groups["warmup_posterior"] = self.warm_up
        return xarray.DataTree.from_dict({name: group(part) for name, part in groups.items()})

    def __repr__(self) -> str:
        count = "exact likelihood" if self.chains.target.exact else f"N = {self.n_particles:,}"
        lines = [f"{len(self.accepted)} chains of {self.n_draws:,} draws, {count}"]
        for name, (mean, sd, mcse, ess, _, r_hat) in self.summary.items():
            lines.append(
                f"{name}: mean {mean:.4g} ± {mcse:.2g}, s.d. {sd:.3g}, "
                f"ESS {ess:,.0f}, R-hat {r_hat:.3f}"
            )
        return "\n".join([*lines, str(self.verdict)])
