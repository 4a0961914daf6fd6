"""Gives a dispatcher its cache on disk, which costs nothing until the function is first needed."""

import functools
from typing import Any

from regretlab.core.fingerprint import fingerprint
from regretlab.jit.fallback import cache_folder, compiler_digest


class KeptOnDisk:
    """Stands for a `MethodCache`. `identity` is all that decides the function's code."""

    def __init__(self, dispatcher: Any, identity: tuple[Any, ...]) -> None:
        self._function, self._no_cache = dispatcher.py_func, dispatcher._cache
        self._identity = identity

    @functools.cached_property
    def _cache(self) -> Any:
        try:
            from regretlab.jit.method_cache import MethodCache
        except ImportError:  # the kernel's own cache tells the user
            return self._no_cache
        digest = fingerprint(*self._identity, compiler_digest())
        return MethodCache(cache_folder(), digest, self._function)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cache, name)
