"""The Forgetting lab."""

from smc_core import CategoricalHMM
from smc_core.models.series import forgetting
from smc_core.ui.labs.forgetting.inputs import choose_chain
from smc_core.ui.labs.forgetting.scripts import long_script, starts_script
from smc_core.ui.labs.forgetting.shows import long_run, two_starts

__all__ = ["choose_chain", "long_run", "long_script", "starts_script", "two_starts", "warm_up"]


def warm_up() -> None:
    forgetting.long_run(CategoricalHMM([1], [[1]], [[1]]), [0, 0], n_particles=2, repeats=1)
