"""Lets a forked child do part of the compiling, where the caller says that a core is spare.

The child only leaves whole files in the compile cache. This process does for itself whatever it
does not find there, so no result depends on how far the child gets.
"""

import contextlib
import multiprocessing
import os
from collections.abc import Callable, Iterator
from contextvars import ContextVar

from regretlab.core.context import holding

_is_lent = ContextVar("is_lent", default=False)


@contextlib.contextmanager
def lent(is_spare: bool) -> Iterator[None]:
    """Compiling uses one core, except inside this."""
    with holding(_is_lent, is_spare):
        yield


def is_lent() -> bool:
    return _is_lent.get()


@contextlib.contextmanager
def meanwhile(work: Callable[[], object], patience: float = 0.0) -> Iterator[None]:
    """Does `work` in a child if a core is lent. Afterwards it gets `patience` seconds to finish."""
    child = multiprocessing.get_context("fork").Process(target=_quietly, args=(work,))
    if is_lent():
        with contextlib.suppress(OSError):  # as when memory is short
            child.start()
    try:
        yield
        if child.is_alive():
            child.join(patience)
    finally:
        if child.is_alive():
            child.kill()
            child.join()


def _quietly(work: Callable[[], object]) -> None:
    """The parent will meet the same errors and notices, and tell the user."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)
    with lent(False), contextlib.suppress(Exception):
        work()
