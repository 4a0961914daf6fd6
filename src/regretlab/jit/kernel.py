"""Compiles a loop for one layout, and keeps the machine code on disk under its digest."""

import os
import types
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import FunctionCache

from regretlab.core.fingerprint import fingerprint
from regretlab.core.sources import source_digest
from regretlab.jit import functions, objects, streams
from regretlab.jit.layout import Layout

_kernels: dict[str, Any] = {}
loop: Any = None
as_lanes: Any = None
as_streams: Any = None


def _entry(slots: Any, generators: Any, *arguments: Any) -> Any:
    # Each kernel is a copy of this function with its own three globals.
    return loop(as_lanes(slots), as_streams(generators), *arguments)


def cache_folder() -> Path:
    return Path(os.environ.get("REGRETLAB_CACHE") or platformdirs.user_cache_dir("regretlab"))


def kernel(function: Any, layout: Layout, lanes: int) -> Any:
    """`function(objects, generators, ...)` as `kernel(slots, addresses, ...)`."""
    digest = fingerprint(function, layout, lanes, source_digest(__name__), numba.__version__)
    if digest not in _kernels:
        scope = {
            "__name__": __name__,
            "loop": functions.compiled(function),
            "as_lanes": objects.lanes_reader(layout, lanes),
            "as_streams": streams.as_streams,
        }
        entry = types.FunctionType(_entry.__code__, scope)
        # Numba names its files after this. With one kernel to a name, and files renamed into
        # place, nothing is stale after an edit and concurrent jobs cannot mix their entries.
        entry.__qualname__ = f"kernel_{digest}"
        dispatcher = numba.jit(no_cfunc_wrapper=True, nogil=True)(entry)
        shared, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
        try:
            dispatcher._cache = FunctionCache(entry)
        finally:
            numba.config.CACHE_DIR = shared
        _kernels[digest] = dispatcher
    return _kernels[digest]
