"""A class on one server, on loopback: how fast sliders are answered, and how memory holds.

Thirty browsers do not fit beside the server on two cores. So each visitor is a client that speaks
Streamlit's protocol as the player does: it keeps frames buffered, moves a slider every few seconds,
and now and then goes to another lab. One more visitor runs the heaviest jobs throughout.
"""

import asyncio
import json
import random
from collections import defaultdict
from itertools import count
from time import monotonic

import numpy as np
import psutil
import websockets
from driving import serving
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.harness import PAGES, report

HEAVIEST = "filters?view=repeat&model=change&method=dpf&n=100000&steps=100000&repeats=10000"
THINKING_SECONDS = (4, 16)
MOVES_A_VISIT = 8
SIDEBAR = 1


class Visitor:
    def __init__(self, socket, link, faults):
        self.socket, self.faults = socket, faults
        self.page, _, self.query = link.partition("?")
        self.message, self.numbers = BackMsg(), count(1)
        self.slider = self.reply = None

    async def rerun(self, widget=None, fragment="", **value):
        """Send one change, and read until the script has finished."""
        state = self.message.rerun_script
        state.page_name, state.query_string, state.fragment_id = self.page, self.query, fragment
        if widget:
            widgets = [other for other in state.widget_states.widgets if other.id != widget]
            del state.widget_states.widgets[:]
            state.widget_states.widgets.extend(widgets)
            state.widget_states.widgets.add(id=widget, **value)
        await self.socket.send(self.message.SerializeToString())
        slider = player = None
        while True:
            message = ForwardMsg.FromString(await asyncio.wait_for(self.socket.recv(), 120))
            element = message.delta.new_element
            kind = element.WhichOneof("type")
            if message.HasField("navigation"):
                state.page_script_hash = message.navigation.page_script_hash
            elif kind == "slider" and message.metadata.delta_path[0] == SIDEBAR:
                self.slider = slider = slider or element.slider
            elif kind == "bidi_component" and "player" in element.bidi_component.id and not player:
                player = self.player = (element.bidi_component.id, message.delta.fragment_id)
                self.receive(json.loads(json.loads(element.bidi_component.json)["json"]))
            elif kind == "exception" or (kind == "alert" and element.alert.format == Alert.ERROR):
                self.faults.append(f"{self.page}: {element}")
            finished = message.WhichOneof("type") == "script_finished"
            if finished and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return

    def receive(self, reply):
        if not self.reply or reply["run"] != self.reply["run"]:
            self.received, self.scene, self.held, self.began = 0, None, False, monotonic()
        items = json.loads(reply["items"])
        self.scene = self.scene or (items[0] if items else None)
        self.received = max(self.received, reply["offset"] + len(items))
        self.held |= any(item.get("hold") for item in items)
        self.reply = reply
        if reply["error"]:
            self.faults.append(f"{self.page}: {reply['error']}")

    async def ask(self, wanted):
        request = {"run": self.reply["run"], "offset": self.received, "wanted": wanted}
        value = json.dumps({"request": request | {"number": next(self.numbers)}})
        await self.rerun(*self.player, json_value=value)

    async def first_frame(self):
        while self.received < 2 and not self.reply["done"]:
            await self.ask(12)

    async def watch(self, seconds):
        until = monotonic() + seconds
        while monotonic() < until:
            playing = self.scene and self.scene["kind"] == "play"
            rate = self.scene["rate"] if playing else 0
            position = (monotonic() - self.began) * rate
            if (
                self.reply["done"]
                or self.held
                or (playing and self.received > position + 1.5 * rate)
            ):
                await asyncio.sleep(0.1)
            else:
                await self.ask(int(position + 3 * rate) + 3 if playing else self.received + 10)

    async def move_slider(self, notches):
        """Set the first slider this many notches from where the page opened."""
        slider = self.slider
        self.home = getattr(self, "home", slider.default[0])
        place = float(np.clip(self.home + notches * slider.step, slider.min, slider.max))
        if slider.options:
            await self.rerun(slider.id, string_array_value={"data": [slider.options[int(place)]]})
        else:
            await self.rerun(slider.id, double_array_value={"data": [place]})
        await self.first_frame()


def connect(address):
    url = address.replace("http", "ws") + "/_stcore/stream"
    return websockets.connect(url, subprotocols=["streamlit"], max_size=None, proxy=None)


async def student(address, number, times, faults):
    rng = random.Random(number)
    await asyncio.sleep(rng.uniform(0, THINKING_SECONDS[1]))
    async with connect(address) as socket:
        for visit in count(number):
            visitor = Visitor(socket, PAGES[visit % len(PAGES)], faults)
            await visitor.rerun()
            notches = 0
            for _ in range(MOVES_A_VISIT if visitor.reply else 0):
                await visitor.watch(rng.uniform(*THINKING_SECONDS))
                if visitor.slider:
                    notches = rng.choice([k for k in range(-2, 3) if k != notches])
                    started = monotonic()
                    await visitor.move_slider(notches)
                    times[visitor.page].append(monotonic() - started)


async def hog(address, faults):
    while True:
        async with connect(address) as socket:
            visitor = Visitor(socket, HEAVIEST, faults)
            await visitor.rerun()
            while not visitor.reply["done"]:
                await visitor.watch(5)


async def lecture(address, visitors, minutes):
    server, times, faults, memory = psutil.Process().children()[0], defaultdict(list), [], []
    for page in PAGES:  # as a lecturer would, before the room arrives
        async with connect(address) as socket:
            visitor = Visitor(socket, page, faults)
            await visitor.rerun()
            if visitor.reply:
                await visitor.first_frame()
    tasks = [asyncio.create_task(student(address, k, times, faults)) for k in range(visitors)]
    tasks.append(asyncio.create_task(hog(address, faults)))
    for _ in range(round(minutes * 60)):
        await asyncio.sleep(1)
        memory.append(server.memory_info().rss / 2**20)
    faults += [repr(task.exception()) for task in tasks if task.done()]
    for task in tasks:
        task.cancel()

    everything = [time for page in times.values() for time in page]
    for page, seconds in {**dict(sorted(times.items())), "all": everything}.items():
        middle, tail = np.quantile(seconds, [0.5, 0.95])
        report(
            tail <= 1 if page == "all" else None,
            f"{page:18} {len(seconds):5} moves, median {middle:.2f} s, 95% in {tail:.2f} s, "
            f"{np.mean(np.array(seconds) < 1):.1%} within 1 s",
        )
    fifths = ", ".join(f"{part.mean():.0f}" for part in np.array_split(memory, 5))
    peak = max(memory)
    report(peak < 2048, f"memory by fifths of the run: {fifths} MB; peak {peak:.0f} (target 2,048)")
    report(not faults, f"{len(faults)} errors {sorted(set(faults)) or ''}")


def load(shared, visitors=30, minutes=15):
    """Thirty visitors for 15 minutes. 95% of slider moves must be answered within a second."""
    with serving() as address:
        asyncio.run(lecture(address, visitors, minutes))


PARTS = [load]
