import gzip
import json

import networkx as nx
import pytest

from smc_core import InputError
from smc_core.files import load_graph

NODES = {"Zoë", "NA", "007", "lone"}
EDGES = {frozenset(["Zoë", "NA"]), frozenset(["NA", "007"])}


def parts(graph):
    return set(graph), set(map(frozenset, graph.edges))


def graph(text, **options):
    return load_graph(text.encode(), **options).value


@pytest.mark.parametrize(
    "text",
    [
        "Zoë NA\nNA 007\nlone",
        "Zoë NA\nNA Zoë\nNA 007\nlone lone",
        "# Nodes: 4\n# FromNodeId\tToNodeId\nZoë\tNA\r\nNA\t007\r\n\r\nlone\r\n",
        "% sym weighted\nZoë NA 0,5\nNA 007 1,5\nlone",
        "Zoë NA {'weight': 1, 'kind': 2}\nNA 007 {}\nlone # no partner known",
        "Our network\nId,Source,Target,Weight\n0,Zoë,NA,1\n1,NA,007,2\n2,lone,,\nTotal,,,3",
        "#node1\tnode2\tscore\nZoë\tNA\t0.9\nNA\t007\t0.4\nlone\tlone\t1",
        "who;whom;times\nZoë;NA;3\nNA;007;4\nlone;lone;1",
        '"","from","to"\n"1","Zoë","NA"\n"2","NA","007"\n"3","lone","lone"',
        "A list of friends\nZoë, NA\nNA, 007\nlone,\nSource: a survey",
        "NA pp Zoë 007\nlone",
        "[('Zoë', 'NA'), ('NA', '007'), ('lone', 'lone')]",
        ",Zoë,NA,007,lone\nZoë,1,1,0,0\nNA,1,1,1,0\n007,0,1,1,0\nlone,0,0,0,1",
        ",lone,007,NA,Zoë\nZoë,0,0,2,0\nNA,0,5,0,0\n007,0,0,0,0\nlone,0,0,0,0",
        "Zoë NA 007 lone\n0 1 0 0\n1 0 1 0\n0 1 0 0\n0 0 0 0",
        '*Vertices 4\n1 "Zoë" 0.1 0.2\n2 NA\n3 "007"\n4 lone\n*Arcs\n1 2 5\n*Edgeslist\n2 3 1',
        'graph [ directed 1 node [id 0 label "Zoë"] node [id 1 label "NA"] node [id 2 label "007"]'
        ' node [id 3 label "lone"] edge [source 0 target 1] edge [source 0 target 1]'
        " edge [source 1 target 2] ]",
        '{"nodes": [{"name": "Zoë"}, {"name": "NA"}, {"name": "007"}, {"name": "lone"}],'
        ' "links": [{"source": 0, "target": 1}, {"source": 1, "target": 2}]}',
        '[["Zoë", "NA"], ["NA", "007"], ["lone", "lone"]]',
    ],
)
def test_every_spelling_gives_the_same_graph(text):
    assert parts(graph(text)) == (NODES, EDGES)


@pytest.mark.parametrize(
    "write",
    [
        lambda g: "\n".join(nx.generate_graphml(g)),
        lambda g: "\n".join(nx.generate_gexf(g)),
        lambda g: "\n".join(nx.generate_gml(g)),
        lambda g: "\n".join(nx.generate_pajek(g)),
        lambda g: json.dumps(nx.node_link_data(g, edges="edges")),
        lambda g: json.dumps(nx.cytoscape_data(g)),
    ],
)
def test_what_networkx_writes_is_read_whatever_its_name(write):
    original = nx.Graph(map(tuple, EDGES))
    original.add_nodes_from(NODES)
    data = gzip.compress(write(original).encode())
    assert parts(load_graph(data, "wrong.gml.gz").value) == (NODES, EDGES)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("label", ["Zoë", "ë", "€–’", "Åse"])
def test_short_files_in_each_encoding_of_excel(encoding, label):
    assert list(load_graph(f"{label},b".encode(encoding)).value) == [label, "b"]


@pytest.mark.parametrize(
    ("text", "nodes", "n_edges"),
    [
        ("a#1 b\na#2 b", ["a#1", "b", "a#2"], 2),
        ("a b\nc", ["a", "b", "c"], 1),
        ("gene A,gene B", ["gene A", "gene B"], 1),
        ("node1 node2\nnode2 node3", ["node1", "node2", "node3"], 2),
        ('"a b" "c,d"\n"a b" e', ["a b", "c,d", "e"], 2),
        ("1 2\n2 3", ["1", "2", "3"], 2),
        ("a -> b", ["a", "b"], 1),
        ("(0, 0) (0, 1) {}\n(0, 0) (1, 0) {}", ["(0, 0)", "(0, 1)", "(1, 0)"], 2),
        ("1,2\n2,3\n01,3", ["1", "2", "3", "01"], 3),
        ("i j\n1 2\n2 3", ["1", "2", "3"], 2),
        ("1 2 5\n2 3 7\n3 4 1", ["1", "2", "3", "4"], 3),
        ("0 1 0\n1 0 0\n0 0 0", ["1", "2", "3"], 1),
        ("%%MatrixMarket matrix coordinate real general\n3 3 2\n2 1 4\n3 1 0", ["1", "2", "3"], 1),
        ("*vertices 3\n*edges\n1 2", ["1", "2", "3"], 1),
        ("Bw", ["0", "1", "2"], 3),
        (">>graph6<<B_\n", ["0", "1", "2"], 1),
    ],
)
def test_labels_and_counts(text, nodes, n_edges):
    assert (list(graph(text)), graph(text).number_of_edges()) == (nodes, n_edges)


def test_a_workbook_of_edges(workbook):
    rows = [["Source", "Target"], ["Zoë", "NA"], ["NA", "007"], ["lone"]]
    assert parts(load_graph(workbook(rows)).value) == (NODES, EDGES)


def test_nodes_that_share_a_name_stay_apart():
    assert list(graph('*vertices 2\n1 "x"\n2 "x"\n*edges\n1 2').edges) == [("1", "2")]


def test_notes_say_what_was_changed():
    notes = load_graph(b"*vertices 3\n*arcs\n1 2 0.5\n2 1 1\n3 3 1").notes
    assert notes == (
        "Ignored the direction of the edges.",
        "Ignored the weights of the edges.",
        "Dropped 1 loop from a node to itself.",
        "Merged 1 repeated or reversed edge.",
        "Kept 1 node with no edges.",
    )


def test_columns_can_be_chosen():
    data = b"when,who,whom\nMay,a,b\nJune,b,c"
    reading = load_graph(data, columns=["who", "whom"])
    assert list(reading.value.edges) == [("a", "b"), ("b", "c")]
    assert (reading.columns, reading.chosen) == (("when", "who", "whom"), ("who", "whom"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a b\nb c d\nc d", "Line 2 has 3 cells"),
        ("a,b\nb c\nc,d", "Line 2: “b c”"),
        ("a b\nb,c\nc d", "Line 2: “b,c”"),
        ("0 1 0 1\n1 0 0 0\n0 0 0 1", "square"),
        (",a,b,c\na,0,2,1\nb,2,0,x\nc,1,0,0", "Line 3, column 4"),
        (",a,a,c\na,0,1,1\na,1,0,0\nc,1,0,0", "“a” is on more than one"),
        ("Source,Target", "no nodes"),
        ('<graphml><node id="a"/><edge source="a" target="b"/></graphml>', "“b”"),
        ("<graphml>\n<node>", "not valid XML"),
        ("<html></html>", "not GraphML or GEXF"),
        ('// a remark\n{"links": []}', "not valid JSON.*line 1"),
        ("*vertices 2\n*edges\n1", "Line 3"),
        ("digraph {\na -> b\n}", "DOT"),
        ("\x00\x01\x02", "not text"),
    ],
)
def test_a_fault_is_named(text, message):
    with pytest.raises(InputError, match=message):
        graph(text)
