"""The Weight collapse lab."""

from smc_core.models.collapse import weight_collapse
from smc_core.ui.labs.collapse.inputs import VIEWS

__all__ = ["VIEWS", "warm_up"]


def warm_up() -> None:
    weight_collapse(2, 2, repeats=1)
