"""Effective dimension: a shaped spectrum, a curved surface, and a visitor's own ensemble."""

import numpy as np

from smc_core.engine.repeats import child_seed
from smc_core.models import collapse
from smc_core.models.collapse import Spectrum, weight_collapse
from smc_core.ui import figures as fig
from smc_core.ui.labs.collapse.drawing import TALL, half_line, level, log_axis
from smc_core.ui.scenes import Frame, Panel, Scene, Show, Trace
from smc_core.ui.streams import remembered
from smc_core.ui.wording import amount

# Small counts are cheap, so they get more repeats: each tier's counts, and its repeats.
_TIERS = (([1, 2, 3, 5, 10, 20, 50], 4000), ([100, 200, 500], 1000), ([1500, 4000, 10_000], 250))
_COUNTS = [count for counts, _ in _TIERS for count in counts]
_DRAWS = 20_000_000  # for measuring one count needed
_MEAN_WEIGHT = fig.axis("mean largest weight", -0.03, 1.03)
_SURFACES = (1, 2, 3, 5, 8, 12, 20, 30, 50, 100)
_SPACES = (2, 3, 5, 10, 20, 50, 100, 200, 500, 1000)


def shaped(eigenvalues: np.ndarray, seed: int) -> Show:
    spectrum, d = Spectrum.of(eigenvalues), len(eigenvalues)
    like = int(np.clip(round(spectrum.effective_dimension), 1, 10**12))
    curves = {
        "full": _curve(f"prototype, d = {d:,}", fig.DATA, d, seed),
        "like": _curve(f"equal τ², d = {like:,}", fig.TRUTH, like, seed, dash="dash"),
        "prior": _curve("this prior", fig.ESTIMATE, spectrum, seed, width=3),
    }
    values = {"prior": _spectrum_line("", fig.ESTIMATE, eigenvalues, width=3)}
    yield Scene(
        {"spectrum": _spectrum_panel(values, d), "weights": _weights_panel(curves)}, "still"
    )
    needed = collapse.particles_needed(spectrum, budget=_DRAWS, seed=seed)
    stats = {
        "variables": f"{d:,}",
        "τ²": amount(spectrum.tau_squared),
        "effective dimension 2τ²/5": amount(spectrum.effective_dimension),
        "particles needed": str(needed),
    }
    caption = (
        f"These {d:,} variables spread the log-weights as **{amount(spectrum.effective_dimension)} "
        "dimensions** of the prototype would. That is a guide and no more: at equal τ², many faint "
        "directions need more particles than a few strong ones."
    )
    yield Frame(caption, stats)


def surface(k: int, d: int, curvature: float, growing: bool, n_particles: int, seed: int) -> Show:
    """If `growing`, each variable has the prototype's variance, so the surface grows with d."""

    def measure(k: int, d: int) -> float:
        members = collapse.surface_samples(n_particles + 1, k, d, curvature=curvature, seed=seed)
        noise_sd = (k / d) ** 0.5 if growing else 1
        return collapse.ensemble_max_weights(members, noise_sd, seed=child_seed(seed, k, d)).mean()

    def prototype(name: str, dimensions: list[int]) -> Trace:
        studies = [weight_collapse(n, n_particles, repeats=300, seed=n) for n in dimensions]
        means = [study.max_weight.mean() for study in studies]
        return fig.line(name, fig.TRUTH, dimensions, means, width=3)

    here = measure(k, d)
    surfaces = sorted({k, *(size for size in _SURFACES if size <= d)})
    spaces = sorted({d, *(size for size in _SPACES if size >= k)})
    panels = {"samples": _samples_panel(k, d, curvature, seed)}
    for name, title, sizes in (("k", f"d = {d:,}", surfaces), ("d", f"k = {k}", spaces)):
        traces = {
            "flat": prototype(f"prototype in {name}", sizes),
            "curved": fig.dots("surface", size=10),
        }
        space = "surface's dimension k" if name == "k" else "number of variables d"
        x = log_axis(space, sizes[0] / 1.3, sizes[-1] * 1.3)
        panels[f"by_{name}"] = Panel(
            f"At {title}", traces, x, _MEAN_WEIGHT, 4, 340, pinned=("curved",)
        )
    tasks = [("k", size, d) for size in surfaces] + [("d", k, size) for size in spaces]
    yield Scene(panels, "fill", len(tasks), label=f"k = {k}, d = {d:,}")
    flat, full = (weight_collapse(n, n_particles).max_weight.mean() for n in (k, d))
    stats = {
        "mean largest weight": f"{here:.3f}",
        f"prototype in k = {k}": f"{flat:.3f}",
        f"prototype in d = {d:,}": f"{full:.3f}",
    }
    caption = (
        f"All {d:,} variables are observed, and the prior is known only through {n_particles:,} "
        "samples. "
    )
    if growing:
        caption += (
            "Each variable adds signal, so the posterior narrows as d grows. The particles needed "
            "now grow about as **d to the power k/2**: a polynomial, where the prototype's is not."
        )
    else:
        caption += "Yet **collapse follows k**, since the surface keeps its size as d grows."
    for number, (name, small, large) in enumerate(tasks, 1):
        point = {"x": [small if name == "k" else large], "y": [measure(small, large)]}
        position = f"{number} of {len(tasks)}"
        yield Frame(caption, stats, extend={f"by_{name}.curved": point}, position=position)


def ensemble(members: np.ndarray, noise_sd: float, truth: np.ndarray | None, seed: int) -> Show:
    """`truth` holds the prior's variances, where the ensemble was simulated."""
    found, (n, d) = collapse.diagnose(members, noise_sd), members.shape
    fitted = np.sort(np.repeat(found.spectrum.variances, found.spectrum.sizes.round().astype(int)))
    own = collapse.ensemble_max_weights(members, noise_sd, seed=seed).mean()
    needed = collapse.particles_needed(found.spectrum, budget=_DRAWS, seed=seed)
    values = {
        "sample": _spectrum_line("sample", fig.FLAWED, found.sample_eigenvalues, dash="dot"),
        "fitted": _spectrum_line("fitted", fig.ESTIMATE, fitted[::-1], width=3),
    }
    curves = {
        "prior": _curve("fitted Gaussian", fig.ESTIMATE, found.spectrum, seed, width=3),
        "own": fig.dots("these members", fig.RESAMPLING, [n - 1], [own], size=13),
    }
    stats = {
        "members × variables": f"{n:,} × {d:,}",
        "τ²": f"{amount(found.tau_squared)} ± {amount(found.std_error)}",
    }
    if truth is not None:
        spectrum = Spectrum.of(truth / noise_sd**2)
        values["exact"] = _spectrum_line("true", fig.TRUTH, truth / noise_sd**2)
        curves["exact"] = _curve("true prior", fig.TRUTH, spectrum, seed)
        stats["true τ²"] = amount(spectrum.tau_squared)
    stats |= {
        "effective dimension": amount(found.effective_dimension),
        "particles needed": str(needed),
    }
    yield Scene(
        {"spectrum": _spectrum_panel(values, d), "weights": _weights_panel(curves)}, "still"
    )
    caption = (
        f"Used as particles, these members would give the heaviest **{own:.0%}** of the weight on "
        f"average. Their sample eigenvalues would put τ² at {amount(found.naive_tau_squared)}; the "
        "figure above is unbiased. The count is for the fitted Gaussian, so read it roughly."
    )
    yield Frame(caption, stats)


@remembered
def _mean_largest(prior: int | Spectrum, seed: int) -> np.ndarray:
    studies = [weight_collapse(prior, counts, repeats=n, seed=seed) for counts, n in _TIERS]
    return np.concatenate([study.max_weight.mean(axis=1) for study in studies])


def _curve(
    name: str, color: str, prior: int | Spectrum, seed: int, width: int = 2, dash: str = "solid"
) -> Trace:
    return fig.line(name, color, _COUNTS, _mean_largest(prior, seed), width=width, dash=dash)


def _spectrum_line(
    name: str, color: str, values: np.ndarray, width: int = 2, dash: str = "solid"
) -> Trace:
    values = values[values > 1e-12 * values[0]]
    steps = np.flatnonzero(values[1:] < 0.8 * values[:-1]) + 1
    ranks = np.unique(np.r_[np.geomspace(1, len(values), 150).round(), steps, steps + 1]).astype(
        int
    )
    trace = fig.line(name, color, ranks, values[ranks - 1], width=width, dash=dash)
    return trace | {"mode": "lines+markers"} if len(values) <= 10 else trace


def _spectrum_panel(traces: dict[str, Trace], d: int) -> Panel:
    values = np.concatenate([[1.0], *(trace["y"] for trace in traces.values())])
    y = log_axis("variance / noise variance", max(values.min(), 1e-6) / 2, values.max() * 2)
    noise = level("the noise", fig.DATA, [0.9, 1.2 * d], 1, width=1, dash="dot")
    text = "The prior's variance along each principal direction."
    x = log_axis("direction", 0.9, 1.2 * d)
    y["exponentformat"] = "power"
    return Panel("Spectrum", {"noise": noise, **traces}, x, y, 5, TALL, help=text)


def _weights_panel(traces: dict[str, Trace]) -> Panel:
    most = max(np.max(trace["x"]) for trace in traces.values())
    x, text = log_axis("particles B", 1, most), "Enough particles bring the curve under ½."
    return Panel(
        "Collapse", {"half": half_line([1, most]), **traces}, x, _MEAN_WEIGHT, 7, TALL, help=text
    )


def _samples_panel(k: int, d: int, curvature: float, seed: int) -> Panel:
    members = collapse.surface_samples(400, k, d, curvature=curvature, seed=seed)
    members -= members.mean(axis=0)
    sizes, directions = np.linalg.eigh(members @ members.T)
    scores = (directions * np.sqrt(sizes.clip(0)))[:, ::-1]
    traces = {
        "samples": fig.dots("", fig.faded(fig.ESTIMATE, 0.6), scores[:, 0], scores[:, k], size=5)
    }
    x, y = fig.axis("principal direction 1"), fig.axis(f"principal direction {k + 1}")
    text = f"A flat surface would have no spread at all in direction {k + 1}."
    return Panel("Samples from the surface", traces, x, y, 4, 340, help=text)
