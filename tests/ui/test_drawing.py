import networkx as nx
import numpy as np
import pytest
from toys import Scripted

import smc_core as smc
from smc_core.ui import figures
from smc_core.ui.genealogy import Genealogy
from smc_core.ui.graph_layout import edge_indices, positions


@pytest.mark.parametrize("chunk", [1, 3])
def test_the_pruned_tree_counts_the_surviving_founders(chunk):
    model = Scripted(*np.random.default_rng(0).normal(0, 0.5, (30, 200)))
    run, family = smc.Run(model, 200, threshold=0.8, origins=True).advance(1), Genealogy()
    while not run.done:
        family.grow(run.step, run.origins, run.weights > 0)
        assert family.n_founders == len(set(run.particles))
        run.advance(chunk)
    assert family.n_founders < 100


def test_thinning_a_curve_keeps_its_spikes():
    values = np.zeros(100_001)
    values[[777, 54_321, 99_999]] = 5, np.nan, -5
    kept = figures.extremes(values, 100)
    assert len(kept) <= 100 and {777, 99_999} <= set(kept)


@pytest.mark.parametrize("size", [0, 1, 2, 3, 40])
@pytest.mark.parametrize("make", [nx.empty_graph, nx.path_graph, nx.complete_graph])
def test_any_graph_is_laid_out_in_the_square(make, size):
    places = positions(make(size))
    assert len(np.unique(places, axis=0)) == size and (np.abs(places) <= 1).all()


def test_neighbours_are_drawn_near_each_other():
    graph = nx.grid_2d_graph(40, 40)
    ends = positions(graph)[edge_indices(graph)]
    assert np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1).max() < 0.2
