"""How long work reports on itself, and how it is stopped.

Long work calls `checkpoint` between pieces of a few hundredths of a second. Whoever is `watching`
hears of it, and may raise an exception there to cancel. With nobody watching it costs nothing.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str | None, float | None], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def checkpoint(doing: str | None = None, fraction: float | None = None) -> None:
    """A place where work may be cancelled. It may say what it is doing, and how far along it is."""
    if watcher := _watcher.get():
        watcher(doing, fraction)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
