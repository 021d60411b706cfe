"""The Networks lab."""

import networkx as nx

from smc_core.models.network import Theta
from smc_core.ui.labs.networks.curves import likelihood
from smc_core.ui.labs.networks.growth import growth
from smc_core.ui.labs.networks.histories import ages, peel
from smc_core.ui.labs.networks.inputs import (
    choose_axes,
    choose_data_seed,
    choose_method,
    choose_problem,
    choose_theta,
)
from smc_core.ui.labs.networks.problem import Problem
from smc_core.ui.labs.networks.scripts import curve_script, repeat_script, run_script
from smc_core.ui.labs.networks.studies import cost, methods, repeats, sizes

__all__ = [
    "ages",
    "choose_axes",
    "choose_data_seed",
    "choose_method",
    "choose_problem",
    "choose_theta",
    "cost",
    "curve_script",
    "growth",
    "likelihood",
    "methods",
    "peel",
    "repeat_script",
    "repeats",
    "run_script",
    "sizes",
    "warm_up",
]


def warm_up() -> None:
    problem = Problem(nx.bull_graph(), Theta(0.5, 0.5, 0.5, 0.5))
    for method in ("guided", "smc", "dpf"):
        list(peel(problem, method, {}, {"n_particles": 2}))
    list(likelihood(problem, "p", "q", 0.5, 2, 0))
