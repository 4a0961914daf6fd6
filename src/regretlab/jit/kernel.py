"""Compiles a loop for one layout, and keeps the machine code on disk under its digest."""

import functools
import inspect
import types
from typing import Any

import numba

from regretlab.core.fingerprint import fingerprint, names_in
from regretlab.jit import functions, objects, spare_core, streams
from regretlab.jit.fallback import NOT_KEPT, cache_folder, compiler_digest, say_once
from regretlab.jit.heap import KernelPipeline
from regretlab.jit.homes import with_arrays_at_home
from regretlab.jit.kinds import LanesType
from regretlab.jit.layout import Layout

_kernels: dict[str, Any] = {}
loop: Any = None
as_lanes: Any = None
as_streams: Any = None


def _entry(slots: Any, generators: Any, *arguments: Any) -> Any:
    # Each kernel is a copy of this function with its own globals.
    return loop(as_lanes(slots), as_streams(generators), *arguments)


def kernel(function: Any, layout: Layout, lanes: int, keep: bool = True) -> Any:
    """`function(objects, generators, ...)` as `kernel(slots, states, ...)`.

    The slots have a column for each of the `lanes`. With `keep`, the machine code is kept on disk.
    """
    digest = fingerprint(function, layout, lanes, compiler_digest())
    if digest not in _kernels:
        scope = {
            "__name__": __name__,
            "loop": functions.compiled(function),
            "as_lanes": objects.lanes_reader(layout, lanes),
            "as_streams": streams.as_streams,
            "later_methods": functools.partial(_compile_from_the_end, function, layout, lanes),
        }
        entry = types.FunctionType(_entry.__code__, scope)
        # Numba names the machine code's symbols after this.
        entry.__qualname__ = f"kernel_{digest}"
        dispatcher = numba.jit(no_cfunc_wrapper=True, nogil=True, pipeline_class=_Shared)(entry)
        if keep:
            _keep_on_disk(dispatcher, digest)
        _kernels[digest] = dispatcher
    return _kernels[digest]


class _Shared(KernelPipeline):
    """Numba takes a loop's calls from first to last, so a spare core starts at the other end."""

    def compile_extra(self, entry: Any) -> Any:
        with spare_core.meanwhile(entry.__globals__["later_methods"]):
            return super().compile_extra(entry)


def _compile_from_the_end(function: Any, layout: Layout, lanes: int) -> None:
    """Only the methods without arguments, since the types of the others' are not known yet."""
    game = LanesType(with_arrays_at_home(layout), lanes).item
    for name in reversed(names_in(function.__code__)["attribute"]):
        method = inspect.getattr_static(layout.cls, name, None)
        if isinstance(method, types.FunctionType) and method.__code__.co_argcount == 1:
            functions.compiled(method).compile((game,))


def _keep_on_disk(dispatcher: Any, digest: str) -> None:
    try:
        from regretlab.jit.kernel_cache import KernelCache
    except ImportError as error:
        say_once(NOT_KEPT, error)
    else:
        dispatcher._cache = KernelCache(cache_folder(), digest)
