"""The shows of the first two labs, at the far ends of their controls."""

import numpy as np
import pytest

from smc_core.models.importance import TARGETS, Problem, normal, student
from smc_core.models.offspring import as_weights
from smc_core.ui.labs import importance, resampling
from smc_core.ui.streams import to_json

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def last_frame(show):
    items = list(show)
    assert to_json(items) and len(items) == items[0].n_frames + 1
    assert "nan" not in f"{items[-1].caption} {items[-1].stats}".replace("variance", "")
    return items[-1]


@pytest.mark.parametrize("quantity", ["square", "tail"])
@pytest.mark.parametrize("target", TARGETS.values())
@pytest.mark.parametrize(
    "proposal", [None, normal(-5, 0.2), normal(5, 0.5), normal(5, 0.75), normal(), student(5, 4)]
)
def test_any_proposal_can_be_shown(target, proposal, quantity):
    problem = Problem(target, proposal or target, quantity, 5)
    last_frame(importance.draw_once(problem, 30, 0))
    last_frame(importance.error_rate(problem, 30, 10, 0))
    last_frame(importance.walks(problem, 3, {"n_particles": 30, "threshold": 0}))


@pytest.mark.parametrize("weights", [[0, 1], [1, 1], [1e-300, 1e300, 0], np.arange(10)])
@pytest.mark.parametrize("end", [0, 1])
def test_any_weights_can_be_shown(weights, end):
    weights = as_weights(weights)
    last_frame(resampling.side_by_side(weights, [1, 16][end], 0))
    last_frame(resampling.rounds(weights, 4 * end, 5, 0))
    last_frame(resampling.step_by_step(weights, 4 * end, "residual", 0))
