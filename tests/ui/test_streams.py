import json
import threading
from itertools import count

import networkx as nx
import numpy as np

from smc_core import InputError
from smc_core.engine.progress import checkpoint
from smc_core.ui import streams
from smc_core.ui.streams import Stream, fingerprint


def collect(stream, offset, wanted):
    while True:
        reply = stream.reply(offset, wanted)
        items = json.loads(reply["items"])
        if len(items) == wanted - offset or reply["done"]:
            return items, reply


def test_a_show_runs_only_as_far_as_it_is_asked_and_can_be_rebuilt():
    numbers = count()
    stream = Stream(lambda: numbers, "run")
    assert collect(stream, 0, 3)[0] == [0, 1, 2]
    assert collect(stream, 2, 5)[0] == [2, 3, 4]
    assert next(numbers) == 5
    assert collect(Stream(count, "run", offset=4), 4, 6)[0] == [4, 5]


def test_bad_input_reaches_the_browser_and_a_fault_does_not():
    def failing(error):
        yield 0
        raise error

    assert (
        collect(Stream(lambda: failing(InputError("too big")), ""), 0, 5)[1]["error"] == "too big"
    )
    assert (
        "secret" not in collect(Stream(lambda: failing(KeyError("secret")), ""), 0, 5)[1]["error"]
    )


def test_work_that_nobody_asks_about_stops(monkeypatch):
    monkeypatch.setattr(streams, "ABANDONED_SECONDS", 0.5)
    ended = threading.Event()

    def endless():
        try:
            while not ended.wait(0.01):
                checkpoint("Busy", 0.5)
        finally:
            ended.set()

    Stream(endless, "").reply(0, 1)
    assert ended.wait(60)


def test_a_fingerprint_sees_every_entry():
    matrix = np.zeros((800, 800))
    before = fingerprint(matrix)
    matrix[417, 333] = 1
    assert fingerprint(matrix) != before == fingerprint(np.zeros((800, 800)))
    assert fingerprint(nx.path_graph(3)) != fingerprint(nx.cycle_graph(3))
    assert fingerprint([[1], 2]) != fingerprint([[1, 2]])
