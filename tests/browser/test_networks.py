import networkx as nx
import numpy as np
import pytest
from playwright.sync_api import expect

import smc_core as smc

THETA = (0.8, 0.5, 0.6, 0.9)


def test_guided_particles_land_on_the_exact_value_and_the_exact_ages(open_lab):
    lab = open_lab("networks?nodes=14&n=5000").finish()
    exact = smc.network_likelihood(smc.grow_network(14, THETA, seed=19), THETA).log_value
    assert lab.number("exact") == round(exact, 3)
    assert lab.number("log likelihood") == pytest.approx(exact, abs=0.05)
    ages = lab.traces("ages")
    assert ages["inferred"]["y"] == pytest.approx(ages["best"]["y"], abs=0.4)
    assert len(lab.traces("first")["core"]["x"]) == 1


def test_the_thesis_is_called_out_on_a_larger_graph(open_lab):
    lab = open_lab("networks?nodes=50&method=smc%2Bdpf&n=50").finish()
    assert "far too low" in lab.caption
    assert lab.number("log likelihood") < lab.number("reference") - 2


@pytest.mark.parametrize(
    ("link", "words", "value"),
    [
        ("graph_source=petersen", "its own core", "0"),
        ("nodes=1&view=curve", "one node", "0"),
        ("graph_source=karate&pi=0&view=methods", "no node is a duplicate", "−∞"),
    ],
)
def test_a_degenerate_case_gets_its_value_and_its_reason(open_lab, link, words, value):
    lab = open_lab(f"networks?{link}").finish()
    assert words in lab.caption
    assert lab.stats["log likelihood"] == value


def test_an_edit_changes_the_likelihood_and_undo_restores_it(open_lab):
    lab = open_lab("networks?graph_source=cycle&graph_size=5").ready()
    lab.unfold("Edit the graph")
    with lab.new_run():
        lab.page.get_by_label("Graph editor").click(position={"x": 8, "y": 8})
    graph = nx.cycle_graph(5)
    graph.add_node(5)
    assert lab.finish().number("exact") == round(smc.network_likelihood(graph, THETA).log_value, 3)
    expect(lab.page.locator(".smc-legend")).to_contain_text("removable")
    with lab.new_run():
        lab.press("Undo")
    assert "its own core" in lab.finish().caption
    with lab.new_run():
        lab.press("Clear")
    assert "empty graph" in lab.finish().caption


def test_the_curve_and_the_surface(open_lab):
    lab = open_lab("networks?view=curve&graph_source=florentine&along=q&n=2000").finish()
    curve = lab.traces("curve")
    thetas = [(0.8, 0.5, q, 0.9) for q in curve["exact"]["x"]]
    exact = [point.log_value for point in smc.network_curve(nx.florentine_families_graph(), thetas)]
    assert curve["exact"]["y"][1:-1] == pytest.approx(exact[1:-1])
    assert curve["guided"]["y"][1:-1] == pytest.approx(exact[1:-1], abs=0.2)
    assert lab.number("best q") == pytest.approx(thetas[np.argmax(exact)][2])
    assert np.max(lab.traces("surface")["heights"]["z"]) == 0


def test_growth_ends_at_the_graph_and_a_label_stays_text(open_lab):
    lab = open_lab("networks?view=growth&nodes=10").finish()
    assert lab.number("links") == len(smc.grow_network(10, THETA, seed=19).edges)
    lab.choose("Graph", "Your own")
    lab.view("Ages")
    lab.type("Or paste it", "<b>hub</b> a\n<b>hub</b> b\n<b>hub</b> c")
    expect(lab.plot("graph")).to_contain_text("<b>hub</b>")


@pytest.mark.parametrize(
    ("view", "panel", "trace"),
    [("methods", "runs", "m6"), ("size", "variance", "exact"), ("cost", "error", "m6")],
)
def test_each_study_fills_in(open_lab, view, panel, trace):
    lab = open_lab(f"networks?view={view}&nodes=6&n=10&repeats=10").finish()
    assert len(lab.traces(panel)[trace]["x"]) >= 5
