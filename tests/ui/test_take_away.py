import json
import runpy
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

import smc_core as smc
from smc_core.ui import scripts
from smc_core.ui.take_away import load_saved


def test_a_script_holds_its_inputs_exactly_and_labels_stay_text(tmp_path):
    labels = ["');raise SystemExit#", '"""', "Zoë\n  x", "a\u2028b\\", "x" * 200, "lonely"]
    graph = nx.empty_graph(labels)
    graph.add_edges_from(pairwise(labels[:5]))
    y = np.r_[np.random.default_rng(0).normal(size=50), np.nan, -np.inf]
    model = smc.PoissonHMM([1, 0], [[0.5, 0.5], [0.25, 0.75]], [1, 3])
    path = tmp_path / "script.py"
    path.write_text(scripts.write({"graph": graph, "y": y, "model": model}, "", {}), "utf-8")
    found = runpy.run_path(path)
    assert list(found["graph"]) == labels and nx.utils.graphs_equal(found["graph"], graph)
    assert np.array_equal(found["y"], y, equal_nan=True)
    assert np.array_equal(found["model"].transition, model.transition)


def test_a_version_1_file_opens():
    saved = b'{"format": "smc-lab", "version": 1, "lab": "filters", "settings": {"n": "37"}}'
    assert load_saved(saved, ["filters"]) == ("filters", {"n": "37"})


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"format": "other"}, "not saved from"),
        ({"version": 2}, "newer"),
        ({"lab": "../app"}, "damaged"),
        ({"lab": []}, "damaged"),
        ({"settings": {"n": 5}}, "damaged"),
    ],
)
def test_a_bad_saved_file_names_its_cause(change, cause):
    saved = {"format": "smc-lab", "version": 1, "lab": "filters", "settings": {}} | change
    with pytest.raises(smc.InputError, match=cause):
        load_saved(json.dumps(saved).encode(), {"filters"})
