"""A show on a worker thread, run only as far as the browser asks and only while it keeps asking."""

import dataclasses
import hashlib
import logging
import threading
from collections.abc import Callable
from functools import partial
from time import monotonic, sleep
from typing import Any

import numpy as np
import orjson
from cachetools import LRUCache, cached
from numba.core.compiler_lock import global_compiler_lock

from smc_core.engine.compiling import Function
from smc_core.engine.progress import checkpoint, watching
from smc_core.errors import InputError
from smc_core.ui.scenes import Show

ABANDONED_SECONDS = 5.0
_BATCH_SECONDS = 0.05
_PATIENCE_SECONDS = 0.25
_REMEMBERED = 8
_RIGHT_OF_WAY_SECONDS = 0.7
_LONGEST_WAIT_SECONDS = 0.25

_starting: set["Stream"] = set()  # of all visitors: working towards a first frame


class _Stopped(BaseException):
    """Unwinds a show from its next checkpoint."""


class Stream:
    """Item 0 is the scene and the rest are frames. Those before `offset` are made and dropped."""

    def __init__(self, show: Callable[[], Show], identity: str, offset: int = 0) -> None:
        self.identity, self.offset, self.stopped = identity, offset, False
        self._show, self._items = show, iter(())  # type: Callable[[], Show], Show
        self._ready: list[bytes] = []
        self._made = self._wanted = 0
        self._done = self._working = False
        self._error = self._doing = ""
        self._fraction: float | None = None
        self._born = self._asked_at = monotonic()
        self._changed = threading.Condition()

    def reply(self, offset: int, wanted: int) -> dict[str, Any]:
        """The items from `offset` that are ready after a short wait, and how the work stands."""
        with self._changed:
            del self._ready[: offset - self.offset]
            self.offset, self._wanted, self._asked_at = offset, wanted, monotonic()
            if not (self._working or self._done or self.stopped):
                self._working = True
                threading.Thread(target=self._work, name="smc-show", daemon=True).start()
            self._changed.wait_for(lambda: not self._working, _BATCH_SECONDS)
            self._changed.wait_for(
                lambda: not self._working or self._made > max(offset, 1), _PATIENCE_SECONDS
            )
            return {
                "offset": offset,
                "items": (b"[" + b",".join(self._ready) + b"]").decode(),
                "done": self._done,
                "error": self._error,
                "doing": self._doing,
                "fraction": self._fraction,
                "compiling": self._working and _is_compiling(),
            }

    def _work(self) -> None:
        try:
            with watching(self._hear):
                if self._made == 0:
                    _starting.add(self)
                    self._items = self._show()
                while self._wants_more():
                    checkpoint()
                    self._keep(to_json(next(self._items)))
            return
        except StopIteration:
            pass
        except _Stopped:
            self.stopped = True
        except InputError as error:
            self._error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("A show failed")
            self._error = "This run hit a fault in SMC Lab. The server's log has the details."
        finally:
            _starting.discard(self)
        with self._changed:
            self._done, self._working = not self.stopped, False
            self._changed.notify_all()

    def _wants_more(self) -> bool:
        with self._changed:
            self._working = self._made < self._wanted
            self._changed.notify_all()
            return self._working

    def _keep(self, item: bytes) -> None:
        with self._changed:
            if self._made >= self.offset:
                self._ready.append(item)
            self._made += 1
            if self._made > 1:
                _starting.discard(self)
            self._doing, self._fraction = "", None

    def _hear(self, doing: str | None, fraction: float | None) -> None:
        if self.stopped or monotonic() - self._asked_at > ABANDONED_SECONDS:
            raise _Stopped
        if doing is not None:
            self._doing, self._fraction = doing, fraction
        # Work that is under way stands aside, briefly, for anyone who has just moved a slider.
        until = monotonic() + _LONGEST_WAIT_SECONDS
        while not self._urgent() and any(map(Stream._urgent, [*_starting])) and monotonic() < until:
            sleep(0.01)

    def _urgent(self) -> bool:
        return self in _starting and monotonic() - self._born < _RIGHT_OF_WAY_SECONDS


def _is_compiling() -> bool:
    free = global_compiler_lock._lock.acquire(blocking=False)
    if free:
        global_compiler_lock._lock.release()
    return not free


def to_json(value: Any) -> bytes:
    """NaN and ±∞ become null, which plotly draws as a gap."""
    return orjson.dumps(value, lambda other: other.tolist(), orjson.OPT_SERIALIZE_NUMPY)


def fingerprint(value: Any) -> str:
    """A hash of the whole of a value. Streamlit's own looks at only a sample of a large array."""
    digest = hashlib.sha256()

    def add(part: Any) -> None:
        digest.update(type(part).__name__.encode())
        if isinstance(part, np.ndarray) and part.dtype != object:
            digest.update(f"{part.dtype}{part.shape}".encode())
            digest.update(np.ascontiguousarray(part).data)
        elif isinstance(part, np.ndarray):
            add(part.tolist())
        elif isinstance(part, tuple | list):
            digest.update(f"{len(part)}:".encode())
            for item in part:
                add(item)
        elif isinstance(part, dict):
            add(list(part.items()))
        elif isinstance(part, partial):
            add((part.func, part.args, part.keywords))
        elif hasattr(part, "__qualname__"):
            add((part.__module__, part.__qualname__))
        elif dataclasses.is_dataclass(part):
            add([getattr(part, field.name) for field in dataclasses.fields(part)])
        elif hasattr(part, "edges"):
            digest.update(repr((list(part.nodes), list(part.edges))).encode())
        else:
            digest.update(repr(part).encode())

    add(value)
    return digest.hexdigest()[:16]


def remembered(function: Function) -> Function:
    """Keep a function's last few results, such as an exact answer that no slider changes.

    Arguments are compared by `fingerprint`. Results are shared, so they must not be changed.
    """

    def key(*arguments: Any, **keywords: Any) -> str:
        return fingerprint((arguments, keywords))

    return cached(LRUCache(_REMEMBERED), key, threading.Lock())(function)  # type: ignore[return-value]
