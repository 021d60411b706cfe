"""The Tempering lab's shows and the chain on matchings, at the ends of their controls."""

import networkx as nx
import numpy as np
import pytest

from smc_core import Schedule
from smc_core.models.permanent import generators
from smc_core.models.tempering import Sampler, gaussian, ising, mixture
from smc_core.ui.graph_layout import positions
from smc_core.ui.labs import permanents, tempering
from smc_core.ui.labs.permanents.cooling import Cooling
from smc_core.ui.labs.tempering.inputs import Problem
from smc_core.ui.schedule_editor import Choice
from smc_core.ui.streams import to_json

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

FLAT = [[0.2, 0.0], [0.6, 1.0]]
CHOICES = {
    "one stage": Choice("linear", Schedule.linear(1)),
    "flat at both ends": Choice("drawn", Schedule.drawn(10, FLAT), FLAT),
    "adaptive": Choice("ess", Schedule.adaptive(0.5)),
    "even": Choice("even", Schedule.linear(6)),
}


def spins(graph, coupling):
    return Problem("ising", ising(graph, coupling), graph=graph, places=positions(graph))


ONE_MODE = np.array([[10, -10, 1, 0.05]])
PROBLEMS = {
    "one narrow mode in a corner": Problem("mixture", mixture(ONE_MODE), ONE_MODE),
    "gaussian": Problem("gaussian", gaussian(2, 0.05, langevin=False)),
    "one node": spins(nx.empty_graph(1), -1.0),
    "no coupling": spins(nx.path_graph("abc"), 0.0),
    "frustrated": spins(nx.complete_graph(5), -2.0),
}


def last_frame(show):
    items = list(show)
    assert to_json(items)
    assert "nan" not in f"{items[-1].caption} {items[-1].stats}"
    return items[-1]


def printed(script, capsys):
    exec(script, {})
    return [float(line.rsplit(": ", 1)[1]) for line in capsys.readouterr().out.splitlines()]


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


@pytest.mark.parametrize("n_particles", [1, 40])
@pytest.mark.parametrize("choice", CHOICES.values(), ids=CHOICES)
@pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)
def test_every_view_and_its_script_agree_on_a_run(problem, choice, n_particles, capsys):
    sampler = Sampler(problem.target, choice.schedule, 2)
    setup = tempering.Setup(problem, choice, sampler, choice.kind == "even", n_particles, 3)
    shown = last_frame(tempering.tempering_run(setup)).stats["log Ẑ"]
    assert last_frame(tempering.tempering_inspection(setup)).stats["log evidence"] == shown
    scripted = printed(tempering.run_script(setup), capsys)[0]
    assert scripted == pytest.approx(number(shown), abs=1e-3)
    race = last_frame(tempering.tempering_race(setup, list(tempering.RIVALS), 3))
    assert sum("log Ẑ" in label for label in race.stats) == 6
    assert "maximum" in last_frame(tempering.annealing_run(setup, 20, 1.0)).caption


@pytest.mark.parametrize("frozen", [True, False])
@pytest.mark.parametrize("method", permanents.CHAIN_METHODS)
@pytest.mark.parametrize("choice", CHOICES.values(), ids=CHOICES)
@pytest.mark.parametrize(("size", "n_particles"), [(1, 1), (4, 1), (4, 50)])
def test_cooling_and_its_script_agree(size, n_particles, choice, method, frozen, capsys):
    cooling = Cooling(generators.staircase(size), method, choice, 3, frozen, 3)
    shown = last_frame(permanents.cooling_run(cooling, n_particles, None)).stats["this run"]
    scripted = printed(permanents.cooling_script(cooling, n_particles, 0), capsys)[0]
    assert scripted == pytest.approx(number(shown), rel=1e-4)


def test_the_scripts_of_repeat_studies(capsys):
    problem, choice = PROBLEMS["gaussian"], CHOICES["adaptive"]
    setup = tempering.Setup(problem, choice, Sampler(problem.target, choice.schedule), True, 50, 1)
    cooling = Cooling(generators.staircase(4), "adaptive", choice, 5, True, 1)
    for show, script in [
        (tempering.tempering_repeats(setup, 10), tempering.repeat_script(setup, 10)),
        (permanents.cooling_repeats(cooling, 50, 10), permanents.cooling_script(cooling, 50, 10)),
    ]:
        shown = number(last_frame(show).stats["log of the mean"])
        assert printed(script, capsys)[0] == pytest.approx(shown, abs=1e-3)
