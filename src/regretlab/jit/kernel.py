"""Compiles a loop for one layout, and keeps the machine code on disk under its digest."""

import types
from typing import Any

import numba

from regretlab.core.fingerprint import fingerprint
from regretlab.core.packages import engine_versions
from regretlab.core.sources import source_digest
from regretlab.jit import functions, objects, streams
from regretlab.jit.fallback import NOT_KEPT, cache_folder, say_once
from regretlab.jit.heap import KernelPipeline
from regretlab.jit.layout import Layout

_kernels: dict[str, Any] = {}
loop: Any = None
as_lanes: Any = None
as_streams: Any = None


def _entry(slots: Any, generators: Any, *arguments: Any) -> Any:
    # Each kernel is a copy of this function with its own three globals.
    return loop(as_lanes(slots), as_streams(generators), *arguments)


def kernel(function: Any, layout: Layout, lanes: int, keep: bool = True) -> Any:
    """`function(objects, generators, ...)` as `kernel(slots, states, ...)`.

    The slots have a column for each of the `lanes`. With `keep`, the machine code is kept on disk.
    """
    digest = fingerprint(function, layout, lanes, source_digest(__name__), engine_versions())
    if digest not in _kernels:
        scope = {
            "__name__": __name__,
            "loop": functions.compiled(function),
            "as_lanes": objects.lanes_reader(layout, lanes),
            "as_streams": streams.as_streams,
        }
        entry = types.FunctionType(_entry.__code__, scope)
        # Numba names the machine code's symbols after this.
        entry.__qualname__ = f"kernel_{digest}"
        dispatcher = numba.jit(no_cfunc_wrapper=True, nogil=True, pipeline_class=KernelPipeline)(
            entry
        )
        if keep:
            _keep_on_disk(dispatcher, digest)
        _kernels[digest] = dispatcher
    return _kernels[digest]


def _keep_on_disk(dispatcher: Any, digest: str) -> None:
    try:
        from regretlab.jit.kernel_cache import KernelCache
    except ImportError as error:
        say_once(NOT_KEPT, error)
    else:
        dispatcher._cache = KernelCache(cache_folder(), digest)
