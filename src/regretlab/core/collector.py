"""Pauses Python's garbage collector."""

import contextlib
import gc
from collections.abc import Iterator

_MANY_OBJECTS = 200_000


@contextlib.contextmanager
def without_collecting() -> Iterator[None]:
    """For work that makes a million objects, which the collector would go through many times."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if gc.get_count()[0] > _MANY_OBJECTS:
            # Most are here to stay, and this makes them old without a look at each.
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()
