"""Independent pieces of work on one bounded thread pool, and the seeds that keep them apart.

Repeat k always gets child k of the seed, so results do not depend on the number of threads, on
the executor, or on how the repeats are split into batches.
"""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextvars import copy_context
from numbers import Integral
from time import thread_time
from typing import Any, TypeVar

import numpy as np

from smc_core.engine.progress import checkpoint
from smc_core.errors import InputError

Seed = int | np.random.SeedSequence
Result = TypeVar("Result")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
N_THREADS = max(1, int(os.environ.get("SMC_LAB_THREADS") or min(_CORES, 8)))
_pool = ThreadPoolExecutor(N_THREADS, thread_name_prefix="smc-pool")


def child_seed(seed: Seed, *path: int) -> np.random.SeedSequence:
    """The seed's descendant along `path`. Unlike `spawn`, this leaves the seed as it was."""
    if isinstance(seed, np.random.SeedSequence):
        return np.random.SeedSequence(seed.entropy, spawn_key=(*seed.spawn_key, *path))
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"The seed must be a whole number, zero or more, not {seed!r}.")
    return np.random.SeedSequence(int(seed), spawn_key=path)


def generator(seed: Seed | np.random.Generator) -> np.random.Generator:
    if isinstance(seed, np.random.Generator):
        return seed
    return np.random.Generator(np.random.SFC64(child_seed(seed)))


def repeat(
    task: Callable[[np.random.SeedSequence], Result],
    repeats: int | range,
    seed: Seed = 0,
    executor: Executor | None = None,
) -> list[Result]:
    """`task(seed)` for independent seeds. A range picks out one batch of a longer study."""
    numbers = repeats if isinstance(repeats, range) else range(repeats)
    return parallel_map(task, [child_seed(seed, k) for k in numbers], executor)


def timed(task: Callable[[Any], Result]) -> Callable[[Any], tuple[Result, float]]:
    """The task with the processor seconds of its thread, which a busy machine does not inflate."""

    def run(argument: Any) -> tuple[Result, float]:
        started = thread_time()
        return task(argument), thread_time() - started

    return run


def parallel_map(
    function: Callable[[Any], Result], items: Iterable[Any], executor: Executor | None = None
) -> list[Result]:
    """`function` of each item, in order, on the shared pool or on `executor`."""
    if executor is not None:
        return list(executor.map(function, items))
    items = list(items)
    results: list[Any] = [None] * len(items)
    pending = iter(range(len(items)))
    failed = threading.Event()

    def work() -> None:
        try:
            for k in pending:
                if failed.is_set():
                    return
                checkpoint()
                results[k] = function(items[k])
        except BaseException:
            failed.set()
            raise

    # The caller works too and never waits for a helper that has not started. So nested maps
    # cannot deadlock, and a pool kept busy by one visitor does not hold up another.
    helpers: list[Future[None]] = [
        _pool.submit(copy_context().run, work) for _ in range(min(N_THREADS, len(items)) - 1)
    ]
    try:
        work()
    finally:
        started = [helper for helper in helpers if not helper.cancel()]
    for helper in started:
        helper.result()
    return results
