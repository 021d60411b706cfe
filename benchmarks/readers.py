"""Check the readers on published files, then time them and their refusals under a memory cap.

The samples come from other projects, and are not ours to ship. The memory cap needs Linux.
"""

import gzip
import io
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import networkx as nx
import numpy as np
import openpyxl
import scipy.io
import scipy.sparse

import smc_core as smc
from benchmarks.harness import report
from smc_core import files

MEMORY_CAP = 2**30  # on top of what the imports take
SLOWEST_REFUSAL = 1.0  # seconds

# Graphs: nodes, edges. Matrices: rows, non-zeros. Series: length, first value. Points: shape.
EXPECTED = {
    "graph": {
        "graphs/G-c-elegans.txt": (3869, 7815),
        "graphs/out.moreno_propro_propro.txt": (1870, 2203),
        "graphs/YeastS.net": (2361, 6646),
        "graphs/yeast-1.3.gexf": (2361, 6646),
        "graphs/galFiltered.sif": (330, 358),
        "graphs/galFiltered.gml": (331, 361),
        "graphs/herpesvirus.edgelist": (174, 194),
        "graphs/adjacency_matrix.csv": (152, 459),
        "graphs/string_interactions.tsv": (68, 891),
        "graphs/phy_ppi_test.gml": (51, 55),
        "graphs/ppi_network.json": (49, 459),
        "graphs/miserables.json": (77, 254),
        "graphs/karate_club.graphml": (34, 78),
    },
    "matrix": {
        "matrices/jgl009.mtx": (9, 50),
        "matrices/can___24.mtx": (24, 160),
        "matrices/will57.mtx": (57, 281),
        "matrices/cage5.mtx": (37, 233),
        "matrices/full_symmetric.mtx": (4, 16),
        "matrices/ibm32.mtx": (32, 126),
        "matrices/ENZYMES_g192.edges": (31, 132),
        "matrices/kou_mccullagh_A1.csv": (20, 400),
        "matrices/kou_mccullagh_A2.csv": (20, 367),
        "matrices/kou_mccullagh_A3.csv": (15, 225),
        "matrices/kou_mccullagh_A4.csv": (15, 202),
    },
    "series": {
        "series/Nile.csv": (100, 1120),
        "series/sv.dat": (945, -0.35553),
        "series/GBP_vs_USD_9798.txt": (751, 0.59296),
        "series/earthquakes.txt": (107, 13),
    },
    "points": {"series/coal.csv": (191, 1), "points/redwood.csv": (62, 2)},
}
SUMMARIES: dict[str, Callable] = {
    "graph": lambda graph: (len(graph), graph.number_of_edges()),
    "matrix": lambda matrix: (len(matrix), np.count_nonzero(matrix)),
    "series": lambda series: (len(series), round(series[0], 5)),
    "points": np.shape,
}


def samples(shared: Path) -> None:
    """Published files, against what their sources say that they hold."""
    wrong = [
        f"{name} gave {found}"
        for kind, expectations in EXPECTED.items()
        for name, expected in expectations.items()
        if (found := SUMMARIES[kind](getattr(smc, f"read_{kind}")(shared / "samples" / name)))
        != expected
    ]
    report(
        not wrong, f"{sum(map(len, EXPECTED.values()))} samples, {len(wrong)} wrong {wrong or ''}"
    )


def matrix_csv(side: int) -> bytes:
    return files.dump_matrix(np.random.default_rng(0).integers(0, 10_000, (side, side)))


def matrix_market(side: int) -> bytes:
    stream = io.BytesIO()
    scipy.io.mmwrite(stream, scipy.sparse.random(side, side, 0.12, rng=0))
    return stream.getvalue()


def series_csv(length: int, spelling: dict[int, int] | None = None) -> bytes:
    values = np.random.default_rng(0).normal(size=length)
    table = files.dump_table({"t": np.arange(length), "y": values})
    return table.decode().translate(spelling or {}).encode()


def series_xlsx(length: int) -> bytes:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for step in range(length):
        sheet.append([step, step % 7 / 3])
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def edge_list(n_nodes: int, n_edges: int) -> bytes:
    return files.dump_matrix(np.random.default_rng(0).integers(0, n_nodes, (n_edges, 2)))


def graphml(n_nodes: int) -> bytes:
    return files.dump_graph(nx.gnm_random_graph(n_nodes, 5 * n_nodes, seed=0))


def gml(n_nodes: int) -> bytes:
    return "\n".join(nx.generate_gml(nx.gnm_random_graph(n_nodes, 5 * n_nodes, seed=0))).encode()


def huge_market() -> bytes:
    return b"%%MatrixMarket matrix coordinate real general\n1000000000 1000000000 1\n1 1 1\n"


def entity_bomb() -> bytes:
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    return f'<!DOCTYPE g [<!ENTITY e0 "x">{entities}]><graphml>&e9;</graphml>'.encode()


Case = tuple[str, str, Callable[[], bytes]]
READINGS: list[Case] = [
    ("matrix", "CSV, 20 × 20", lambda: matrix_csv(20)),
    ("matrix", "CSV, 632 × 632", lambda: matrix_csv(632)),
    ("matrix", "CSV, 2,000 × 2,000", lambda: matrix_csv(2000)),
    ("matrix", "Matrix Market, 480,000 entries", lambda: matrix_market(2000)),
    ("series", "CSV, 10,000 rows", lambda: series_csv(10_000)),
    ("series", "CSV, 100,000 rows", lambda: series_csv(100_000)),
    ("series", "the same, decimal commas", lambda: series_csv(100_000, str.maketrans(",.", ";,"))),
    ("series", ".xlsx, 100,000 rows", lambda: series_xlsx(100_000)),
    (
        "points",
        "CSV, 2,000 points",
        lambda: files.dump_points(np.random.default_rng(0).random((2000, 2))),
    ),
    (
        "points",
        "CSV, 100,000 points",
        lambda: files.dump_points(np.random.default_rng(0).random((100_000, 2))),
    ),
    ("graph", "100 edges", lambda: edge_list(50, 100)),
    ("graph", "100,000 edges", lambda: edge_list(20_000, 100_000)),
    ("graph", "1,000,000 edges", lambda: edge_list(20_000, 1_000_000)),
    ("graph", "GraphML, 100,000 edges", lambda: graphml(20_000)),
    ("graph", "GML, 100,000 edges", lambda: gml(20_000)),
]
REFUSALS: list[Case] = [
    ("series", "a file of 21 MB", lambda: b"1\n" * (21 * 2**19)),
    ("series", "gzip of 4 GB", lambda: gzip.compress(bytes(2**20)) * 4096),
    ("series", "10,000,000 rows", lambda: b"1\n" * 10**7),
    ("series", "100,001 rows", lambda: series_csv(100_001)),
    ("series", ".xlsx, 150,000 rows", lambda: series_xlsx(150_000)),
    ("series", "10,000,000 values on a line", lambda: b"1 " * 10**7),
    ("matrix", "CSV, 2,001 × 2,001", lambda: matrix_csv(2001)),
    ("matrix", "text, 3,000 × 3,000", lambda: (b"1 " * 3000 + b"\n") * 3000),
    ("matrix", "a declared side of 10⁹", huge_market),
    ("graph", "1,000,000 edges on too many nodes", lambda: edge_list(10**6, 10**6)),
    ("graph", "5,000,000 edges", lambda: b"1 2\n" * (5 * 10**6)),
    ("graph", "GraphML, 30,000 nodes", lambda: graphml(30_000)),
    ("graph", "10⁹ declared vertices", lambda: b"*vertices 1000000000\n"),
    ("graph", "XML entities", entity_bomb),
]


def megabytes(field: str) -> float:
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status[field].split()[0]) / 1024


def measure(kind: str, path: Path) -> tuple[float, float, bool]:
    """Processor seconds, added peak megabytes, and whether the file was refused."""
    files.load_series(b"1")  # Imports are not what is being timed.
    cap = int(megabytes("VmSize") * 2**20) + MEMORY_CAP
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    memory_before, start = megabytes("VmHWM"), time.process_time()
    refused = False
    try:
        getattr(smc, f"read_{kind}")(path)
    except smc.InputError:
        refused = True
    return time.process_time() - start, megabytes("VmHWM") - memory_before, refused


def time_cases(cases: list[Case], *, must_refuse: bool) -> None:
    context = multiprocessing.get_context("forkserver")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as fresh_process,
    ):
        path = Path(folder, "input")
        for kind, title, make in cases:
            size = path.write_bytes(make()) / 2**20
            seconds, memory, refused = fresh_process.submit(measure, kind, path).result()
            report(
                refused == must_refuse and not (refused and seconds > SLOWEST_REFUSAL),
                f"{kind}, {title}: a file of {size:.1f} MB, {seconds:.3f} s, {memory:.0f} MB",
            )


def readings(shared: Path) -> None:
    """Processor time and added peak memory."""
    time_cases(READINGS, must_refuse=False)


def refusals(shared: Path) -> None:
    """Inputs past a limit, each to be refused within a second under a cap of 1 GB."""
    time_cases(REFUSALS, must_refuse=True)


PARTS = [samples, readings, refusals]
