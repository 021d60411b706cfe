"""The Boson process lab."""

from smc_core.ui.labs.boson.inputs import choose_model, choose_pattern, edit_pattern
from smc_core.ui.labs.boson.likelihood import likelihood_show
from smc_core.ui.labs.boson.scripts import script
from smc_core.ui.labs.boson.shows import clustering_show, intensity_show, warm_up

__all__ = [
    "choose_model",
    "choose_pattern",
    "clustering_show",
    "edit_pattern",
    "intensity_show",
    "likelihood_show",
    "script",
    "warm_up",
]
