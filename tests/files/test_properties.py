"""Round trips, and that any bytes give a result or an InputError."""

import csv
import gzip
import io

import networkx as nx
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_array_equal

from smc_core import InputError, files

seeded = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
FINITE = st.floats(allow_nan=False, allow_infinity=False)
SHAPES = array_shapes(min_dims=2, max_dims=2)
LABELS = st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"]), max_size=5)
WORDS = [
    *'01259,,;;\t  \n\n\n."#%-e[]{}|:',
    *["1.5", "1,5", "NA", "a", "b", "x", "ë", "²", "\r\n", "1e999", "9" * 20, "source", "target"],
]
VALID_FILES = [
    b",a,b,c\na,0,1,1\nb,1,0,0\nc,1,0,0\n",
    b"A title\ntime;value\n1;1,5\n2;NA\n3;2\n",
    b"Source,Target,Weight\na,b,1\nb,c,2\n",
    b"%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 1.5\n3 3 2\n",
    b"%%MatrixMarket matrix array integer general\n2 1\n2\n3\n",
    b'*vertices 2\n1 "a"\n*edges\n1 2\n*matrix\n0 1\n1 0\n',
    b'graph [ node [ id 0 label "a" ] edge [ source 0 target 0 ] ]',
    b'{"nodes": [{"id": "a"}, 1], "links": [{"source": "a", "target": 1}]}',
    b">>graph6<<Bw",
    b"\x93NUMPY\x01\x00;\x00{'descr': '|u1', 'fortran_order': False, 'shape': (2, 2), }1234",
    files.dump_graph(nx.path_graph(2)),
    gzip.compress(b"1 2\n3 4\n", mtime=0),
]


@seeded
@given(arrays(np.int64, SHAPES) | arrays(float, SHAPES, elements=FINITE))
def test_a_matrix_loads_again_unchanged(matrix):
    assert files.load_matrix(files.dump_matrix(matrix)).value.tolist() == matrix.tolist()


@seeded
@given(st.lists(FINITE | st.just(np.nan), min_size=1).filter(lambda y: not np.isnan(y).all()))
def test_a_series_loads_again_unchanged(series):
    assert_array_equal(files.load_series(files.dump_series(series)).value, series)


@seeded
@given(arrays(float, st.tuples(st.integers(1, 8), st.integers(1, 2)), elements=FINITE))
def test_points_load_again_unchanged(points):
    assert_array_equal(files.load_points(files.dump_points(points)).value, points, strict=True)


@seeded
@given(
    st.lists(LABELS, min_size=1), st.lists(st.lists(LABELS, min_size=2, max_size=2, unique=True))
)
def test_a_graph_loads_again_unchanged(nodes, edges):
    graph = nx.Graph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(edges)
    again = files.load_graph(files.dump_graph(graph)).value
    assert list(again) == list(graph)
    assert nx.utils.graphs_equal(again, graph)


def test_text_stays_text_in_a_spreadsheet():
    table = files.dump_table({"=β": ["=1+1", "@a", "007", "Zoë"], "n": np.array([-1.5, 0.1])})
    assert list(csv.reader(io.StringIO(table.decode("utf-8-sig")))) == [
        ["'=β", "n"],
        ["'=1+1", "-1.5"],
        ["'@a", "0.1"],
        ["'007", ""],
        ["Zoë", ""],
    ]


@st.composite
def damaged_files(draw):
    data = draw(st.sampled_from(VALID_FILES))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        patch = draw(st.sampled_from(["", *WORDS])).encode()
        data = data[:start] + patch + data[start + draw(st.integers(0, 4)) :]
    return data


@pytest.mark.parametrize("kind", ["graph", "matrix", "series", "points"])
@settings(seeded, max_examples=300)
@given(
    data=st.binary()
    | st.lists(st.sampled_from(WORDS)).map("".join).map(str.encode)
    | damaged_files(),
    name=st.sampled_from(["", "", "", "a.mtx", "a.sif", "a.gml", "a.edges"]),
)
def test_any_bytes_give_a_result_or_an_input_error(kind, data, name):
    try:
        value = getattr(files, f"load_{kind}")(data, name).value
    except InputError as error:
        assert str(error)
        return
    assert len(value) > 0
    if kind == "graph":
        assert all(isinstance(node, str) for node in value)
        assert nx.number_of_selfloops(value) == 0
    else:
        assert value.ndim == (1 if kind == "series" else 2)
        assert not np.isinf(value).any()
