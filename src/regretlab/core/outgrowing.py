"""A compiled game outgrows its slots if an array changes shape or a whole number gets too long.

Plain Python then plays that replicate. Whoever must know the cost first can have it stop instead.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from regretlab.core.context import holding
from regretlab.core.notices import Uncompiled

_stops = ContextVar("stops_if_outgrown", default=False)


class Outgrown(Exception):
    """Compiled code could not go on at the line `cause`, after so many `steps`."""

    def __init__(self, cause: Uncompiled, steps: int) -> None:
        super().__init__(cause, steps)
        self.cause, self.steps = cause, steps


@contextmanager
def stopping_if_outgrown() -> Iterator[None]:
    """A game inside raises `Outgrown`, where it would otherwise turn to plain Python."""
    with holding(_stops, True):
        yield


def stops_if_outgrown() -> bool:
    return _stops.get()
