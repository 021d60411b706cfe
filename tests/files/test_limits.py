import gzip
import io
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from smc_core import InputError, limits
from smc_core.files import load_graph, load_matrix, load_series

HUGE = 10**9


def npy_header(shape):
    stream = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(stream, header)
    return stream.getvalue()


def zip_bomb():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("sheet.xml", bytes(limits.MAX_UNPACKED_BYTES + 1))
    return stream.getvalue()


TOO_LARGE = {
    "file": (load_series, lambda: bytes(limits.MAX_FILE_BYTES + 1)),
    "gzip": (load_series, lambda: gzip.compress(bytes(2**20)) * 1000),
    "workbook": (load_series, zip_bomb),
    "observations": (load_series, lambda: b"1\n" * (limits.MAX_OBSERVATIONS + 1)),
    "one long line": (load_series, lambda: b"1 " * (limits.MAX_OBSERVATIONS + 1)),
    "cells": (load_matrix, lambda: (b"1," * 2999 + b"1\n") * 3000),
    "npy": (load_matrix, lambda: npy_header((HUGE, HUGE))),
    "market": (load_matrix, lambda: b"%%MatrixMarket matrix array real general\n2001 2001\n"),
    "entries": (
        load_graph,
        lambda: b"%%MatrixMarket matrix coordinate real general\n9 9 9999999\n",
    ),
    "adjacency": (load_matrix, lambda: b"*vertices 2001"),
    "nodes": (load_graph, lambda: b"".join(b"0 %d\n" % n for n in range(limits.MAX_NODES + 1))),
    "pajek": (load_graph, lambda: b"*vertices %d" % HUGE),
    "graph6": (load_graph, lambda: b">>graph6<<~}}}"),
}


@pytest.mark.parametrize("case", TOO_LARGE)
def test_input_past_a_limit_is_refused(case):
    load, make = TOO_LARGE[case]
    with pytest.raises(InputError, match="limit"):
        load(make())


def test_input_at_a_limit_is_read():
    series = load_series(b"value\n" + b"1\n" * limits.MAX_OBSERVATIONS).value
    assert len(series) == limits.MAX_OBSERVATIONS
    star = b"".join(b"0 %d\n" % node for node in range(limits.MAX_NODES))
    assert len(load_graph(star).value) == limits.MAX_NODES


def test_xml_entities_are_refused():
    with pytest.raises(InputError, match="entities"):
        load_graph(b'<!DOCTYPE g [<!ENTITY a "aaaa">]><graphml><node id="&a;"/></graphml>')


def test_pickled_arrays_are_refused():
    stream = io.BytesIO()
    np.save(stream, np.array([[{}]], dtype=object))
    with pytest.raises(InputError, match="object"):
        load_matrix(stream.getvalue())


def test_parsers_are_imported_only_when_needed():
    script = "import sys, smc_core; print({'bs4', 'openpyxl', 'scipy.io'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_long_sheet_is_refused_before_it_is_parsed():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("[Content_Types].xml", "")
        archive.writestr("sheet.xml", "<row></row>" * 2 * limits.MAX_OBSERVATIONS)
    with pytest.raises(InputError, match="200,000 rows"):
        load_series(stream.getvalue())
