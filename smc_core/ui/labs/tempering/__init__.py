"""The Tempering lab."""

import networkx as nx

from smc_core.models.tempering import Sampler, anneal, gaussian, ising, mixture
from smc_core.ui.labs.tempering.inputs import (
    TARGETS,
    Setup,
    choose_freezing,
    choose_problem,
    choose_sampler,
    choose_target_schedule,
    mode_editor,
)
from smc_core.ui.labs.tempering.optimiser import annealing_run
from smc_core.ui.labs.tempering.race import RIVALS, race_table, tempering_race
from smc_core.ui.labs.tempering.scripts import (
    annealing_script,
    inspection_script,
    repeat_script,
    run_script,
)
from smc_core.ui.labs.tempering.shows import tempering_inspection, tempering_repeats, tempering_run

__all__ = [
    "RIVALS",
    "TARGETS",
    "Setup",
    "annealing_run",
    "annealing_script",
    "choose_freezing",
    "choose_problem",
    "choose_sampler",
    "choose_target_schedule",
    "inspection_script",
    "mode_editor",
    "race_table",
    "repeat_script",
    "run_script",
    "tempering_inspection",
    "tempering_race",
    "tempering_repeats",
    "tempering_run",
]


def warm_up() -> None:
    for target in (mixture(), ising(nx.path_graph(3), 1), gaussian(2)):
        anneal(Sampler(target), 4)
