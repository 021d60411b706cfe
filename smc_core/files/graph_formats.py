"""Graph formats that announce themselves: GraphML, GEXF, GML, Pajek, graph6 and JSON."""

import csv
import io
import json
import re
from collections.abc import Callable
from typing import Any

from smc_core import limits
from smc_core.errors import InputError
from smc_core.files.network import Network
from smc_core.files.reading import quoted
from smc_core.files.source import Source, parsing

_GML_GRAPH = re.compile(r"^[ \t]*graph\s*\[", re.MULTILINE)
_GRAPH6 = re.compile(r"\s*(?:>>graph6<<)?([?-~]+)\s*")
_SIGNATURES = {
    "XML": re.compile(r"\A\s*<(\?xml|!|graphml|gexf|html)", re.IGNORECASE),
    "JSON": re.compile(r'\A\s*(/[/*].*\n\s*)*(\{|\[\s*\{|\[\s*\[\s*")'),
    "Pajek": re.compile(r"^[ \t]*\*vertices\b", re.IGNORECASE | re.MULTILINE),
    "GML": _GML_GRAPH,
    "graph6": re.compile(r"\A\s*>>graph6<<"),
    "DOT": re.compile(r"^(strict )?(di)?graph\b[^\n{]{0,80}\n?\{", re.MULTILINE),
    "sparse6": re.compile(r"\A(>>sparse6<<)?:[?-~]+\s*\Z"),
}
_SUFFIXES = {".graphml": "XML", ".gexf": "XML", ".gml": "GML", ".g6": "graph6", ".graph6": "graph6"}
_NAME_KEYS = ("name", "label")
_WEIGHT_KEYS = {"weight", "value"}


def declared_format(source: Source) -> str | None:
    """The name of the file's graph format, or None for a table."""
    start = source.text[: 2**14]
    found = (name for name, signature in _SIGNATURES.items() if signature.search(start))
    return next(found, _SUFFIXES.get(source.suffix) if start else None)


def read_declared(text: str, format_name: str) -> Network:
    if format_name not in _READERS:
        raise InputError(f"{format_name} files are not read. Save the graph as GraphML.")
    with parsing(format_name):
        return _READERS[format_name](text)


def _read_xml(text: str) -> Network:
    """GraphML and GEXF. Streaming only the structure is quick, and odd attributes cannot hurt."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import iterparse

    network = Network()
    meaning_of_key = {}
    tag = ""
    try:
        for _, element in iterparse(io.StringIO(text.lstrip())):
            tag, attributes = element.tag.rpartition("}")[2], element.attrib
            if tag == "key":
                meaning_of_key[attributes["id"]] = attributes.get("attr.name", "").lower()
            elif tag == "graph":
                default = attributes.get("edgedefault") or attributes.get("defaultedgetype")
                network.directed |= default == "directed"
            elif tag == "hyperedge":
                raise InputError("The graph has hyperedges, which are not read.")
            elif tag in ("node", "edge"):
                fields = {meaning_of_key.get(child.get("key")): child.text for child in element}
                _add_record(network, fields | attributes, is_edge=tag == "edge")
                element.clear()
    except DefusedXmlException:
        raise InputError("The file declares XML entities, which are not read.") from None
    if tag not in ("graphml", "gexf"):
        raise InputError(f"The file is XML of the kind {quoted(tag)}, not GraphML or GEXF.")
    return network


def _add_record(network: Network, record: dict[Any, Any], *, is_edge: bool) -> None:
    if is_edge:
        network.edges.append((str(record["source"]), str(record["target"])))
        network.weighted |= not _WEIGHT_KEYS.isdisjoint(record)
        network.directed |= record.get("type") == "directed" or record.get("directed") == "true"
    else:
        network.declare(record["id"], next(filter(None, map(record.get, _NAME_KEYS)), None))


def _read_gml(text: str) -> Network:
    import networkx as nx

    limits.require_at_most(len(re.findall(r"node\s*\[", text)), limits.MAX_NODES, "nodes")
    # Files repeat edges without declaring a multigraph, which networkx would refuse.
    graph = nx.parse_gml(_GML_GRAPH.sub(r"\g<0> multigraph 1 ", text, count=1), label=None)
    network = Network(directed=graph.is_directed())
    for node, fields in graph.nodes(data=True):
        _add_record(network, fields | {"id": node}, is_edge=False)
    for source, target, fields in graph.edges(data=True):
        _add_record(network, fields | {"source": source, "target": target}, is_edge=True)
    return network


def _read_json(text: str) -> Network:
    """Node-link and Cytoscape documents, or a bare list of edges."""
    n_items = text.count("{") + text.count("[")
    limits.require_at_most(n_items, limits.MAX_EDGES + limits.MAX_NODES, "JSON objects and lists")
    document = json.loads(text)
    is_object = isinstance(document, dict)
    content = document.get("elements", document) if is_object else document
    if isinstance(content, list):
        records = [_record(item, ("source", "target")) for item in content]
        nodes = [record for record in records if "source" not in record]
        edges = [record for record in records if "source" in record]
    elif edge_key := next((key for key in ("links", "edges") if key in content), None):
        nodes = [_record(item, ("id",)) for item in content.get("nodes", [])]
        edges = [_record(item, ("source", "target")) for item in content[edge_key]]
    elif content is not document:  # Cytoscape leaves out an empty list of edges.
        nodes, edges = [_record(item, ("id",)) for item in content["nodes"]], []
    else:
        raise InputError("The JSON has no list of “links”, “edges” or “elements”.")

    network = Network(directed=is_object and document.get("directed") is True)
    ends = [edge[end] for edge in edges for end in ("source", "target")]
    by_position = bool(ends) and all(isinstance(end, int) for end in ends)
    if by_position and {str(end) for end in ends} <= {str(node.get("id")) for node in nodes}:
        by_position = False
    for position, node in enumerate(nodes):
        name = node["id"] if "id" in node else node.get("name", position)
        _add_record(
            network,
            {"name": name} | node | {"id": position if by_position else name},
            is_edge=False,
        )
    for edge in edges:
        _add_record(network, edge, is_edge=True)
    return network


def _record(item: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    """A node or an edge as a dictionary, however the document writes it."""
    if isinstance(item, dict):
        return item | item["data"] if isinstance(item.get("data"), dict) else item
    return dict(zip(keys, item[:2] if isinstance(item, list) else [item], strict=True))


def _read_pajek(text: str) -> Network:
    """networkx reads only one section of edges and needs every vertex listed; files do neither."""
    limits.require_at_most(text.count("\n"), limits.MAX_EDGES + limits.MAX_NODES, "lines")
    network = Network()
    section, matrix_row = "", 0
    for number, line in enumerate(text.split("\n"), 1):
        words = line.split()
        if not words or words[0].startswith("%"):
            continue
        if words[0].startswith("*"):
            section, matrix_row = words[0].lower(), 0
            network.directed |= section in ("*arcs", "*arcslist")
            if section == "*vertices" and not network.nodes:
                limits.require_at_most(int(words[1]), limits.MAX_NODES, "nodes")
                network.nodes = [str(vertex + 1) for vertex in range(int(words[1]))]
            elif section == "*network" and network.nodes:
                raise InputError(f"Line {number} starts a second network. Save each by itself.")
            elif section in ("*partition", "*vector"):
                break
        elif (
            section == "*vertices" and words[0].isdecimal() and int(words[0]) <= len(network.nodes)
        ):
            cells = next(
                csv.reader([line.replace("\t", " ").strip()], delimiter=" ", skipinitialspace=True)
            )
            network.names[words[0]] = cells[1] if len(cells) > 1 else words[0]
        elif section in ("*edges", "*arcs") and len(words) > 1:
            network.edges.append((words[0], words[1]))
            network.weighted |= len(words) > 2
        elif section in ("*edgeslist", "*arcslist"):
            network.edges += [(words[0], target) for target in words[1:]]
        elif section == "*matrix" and len(words) == len(network.nodes):
            matrix_row += 1
            row = zip(network.nodes, map(float, words), strict=True)
            network.edges += [(str(matrix_row), target) for target, weight in row if weight]
        elif section:
            raise InputError(f"Line {number}: {quoted(line)} does not fit {quoted(section)}.")
        limits.require_at_most(len(network.edges), limits.MAX_EDGES, "edges")
    return network


def is_bare_graph6(text: str) -> bool:
    """Whether the text is one word of just the length that its first letter calls for."""
    word = _GRAPH6.fullmatch(text)
    if not word or len(word[1]) < 2:
        return False
    n_nodes, size_length = _graph6_size(word[1])
    return len(word[1]) == size_length + (n_nodes * (n_nodes - 1) // 2 + 5) // 6


def _graph6_size(word: str) -> tuple[int, int]:
    """The number of nodes, and how many letters spell it."""
    if word[0] != "~":
        return ord(word[0]) - 63, 1
    return sum((ord(letter) - 63) << 6 * place for place, letter in enumerate(word[3:0:-1])), 4


def _read_graph6(text: str) -> Network:
    import networkx as nx

    if not (word := _GRAPH6.fullmatch(text)):
        raise InputError("A graph6 file must hold exactly one graph, on one line.")
    n_nodes, size_length = _graph6_size(word[1])
    limits.require_at_most(n_nodes, limits.MAX_MATRIX_SIDE, "nodes in graph6")
    n_edges = sum((ord(letter) - 63).bit_count() for letter in word[1][size_length:][: n_nodes**2])
    limits.require_at_most(n_edges, limits.MAX_EDGES, "edges")
    graph = nx.from_graph6_bytes(word[1].encode())
    return Network(list(map(str, graph)), [(str(u), str(v)) for u, v in graph.edges])


_READERS: dict[str, Callable[[str], Network]] = {
    "XML": _read_xml,
    "GML": _read_gml,
    "JSON": _read_json,
    "Pajek": _read_pajek,
    "graph6": _read_graph6,
}
