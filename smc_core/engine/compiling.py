"""All the numba plumbing: one decorator for kernels, and models as arguments of a cached loop.

numba's disk cache does not notice a change to a callee in another file, and would return the old
answer. So the cache folder is named after a hash of every numerical source.

Functions passed as arguments miss that cache, so a model is a `NamedTuple` with plain methods.
The loops reach those methods through `model_method`, which numba resolves when it compiles.
"""

import hashlib
import os
import threading
from collections.abc import Callable
from functools import cache, partial, wraps
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, overload

import numba
import numba.extending
from platformdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parents[1]
# Reordering sums lets them use vector lanes. The flags that assume away ∞ and NaN stay off.
_FAST_FLAGS = {"reassoc", "contract", "nsz", "arcp"}
# No kernel is passed as a C pointer, and that wrapper is slow to compile.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_naming_cache = threading.Lock()


def _source_hash() -> str:
    digest = hashlib.sha256(numba.__version__.encode())
    for folder in ("engine", "models"):
        for path in sorted((_PACKAGE / folder).rglob("*.py")):
            digest.update(path.read_bytes())
    # numba also keys its files on where and when the sources were installed.
    digest.update(f"{__file__} {Path(__file__).stat().st_mtime}".encode())
    return digest.hexdigest()[:16]


CACHE_FOLDER = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("smc-lab")) / _source_hash()


@overload
def kernel(function: Function) -> Function: ...
@overload
def kernel(*, fast: bool = ..., inline: bool = ...) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, *, fast: bool = False, inline: bool = False) -> Any:
    """Compile a function that releases the GIL and is cached on disk.

    `fast` lets sums be reordered. `inline` is for small functions called inside vector loops.
    """
    if function is None:
        return partial(kernel, fast=fast, inline=inline)
    compiled = _compile(function, fast=fast, inline=inline)
    with _naming_cache:
        # numba reads its one global setting here; other libraries must keep their own folder.
        previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE_FOLDER)
        try:
            compiled.enable_caching()
        finally:
            numba.config.CACHE_DIR = previous
    return compiled


def _compile(function: Any, *, fast: bool = False, inline: bool = False) -> Any:
    flags = _FAST_FLAGS if fast else False
    return numba.njit(function, nogil=True, fastmath=flags, forceinline=inline, **_OPTIONS)


def model_method(default: Function) -> Function:
    """Declare a method of models. `name(model, ...)` then works in Python and in kernels alike.

    It calls the model's own method of that name or, if there is none, the decorated body.
    """

    @wraps(default)
    def call(model: Any, *arguments: Any) -> Any:
        return getattr(type(model), default.__name__, default)(model, *arguments)

    @numba.extending.overload(call, strict=False, jit_options={"forceinline": True, **_OPTIONS})
    def resolve(model: Any, *arguments: Any) -> Any:
        method = getattr(model.instance_class, default.__name__, default)
        if numba.extending.is_jitted(method):
            return lambda model, *arguments: method(model, *arguments)
        return method

    return call  # type: ignore[return-value]


def specialise(loop: Function, model: Any) -> Function:
    """The copy of `loop` that runs this kind of model.

    Our own models get a cached copy each. An outside `NamedTuple` gets an uncached one, since
    its class would poison the cache for later processes. Anything else runs as plain Python.
    """
    return _specialise(loop, _classes(model))


def _classes(model: Any) -> tuple[type, ...]:
    """The model's class, and those of the models that it wraps."""
    parts = model if isinstance(model, tuple) else ()
    inner = [part for part in parts if hasattr(part, "_fields") or hasattr(part, "__dict__")]
    return (type(model), *(found for part in inner for found in _classes(part)))


@cache
def _specialise(loop: Any, classes: tuple[type, ...]) -> Any:
    if not all(issubclass(kind, tuple) for kind in classes):
        return loop
    copy = FunctionType(loop.__code__, loop.__globals__, loop.__name__)
    names = " ".join(f"{kind.__module__}.{kind.__qualname__}" for kind in classes)
    copy.__qualname__ = f"{loop.__name__}_{hashlib.sha256(names.encode()).hexdigest()[:12]}"
    ours = all(kind.__module__.startswith("smc_core.") for kind in classes)
    return kernel(copy) if ours else _compile(copy)
