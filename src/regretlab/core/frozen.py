"""Remembers facts about code for as long as nobody can edit it, as in one job, call or search.

In a notebook a function's globals can change between two calls, so they cannot be kept for good.
"""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar, cast

from regretlab.core.context import holding

Function = TypeVar("Function", bound=Callable[..., Any])
_facts: ContextVar[dict[Any, Any] | None] = ContextVar("facts", default=None)


@contextmanager
def frozen_code() -> Iterator[None]:
    """Inside, each function marked `once_if_frozen` runs once for each set of arguments."""
    with holding(_facts, {}):
        yield


def once_if_frozen(function: Function) -> Function:
    """Marks a function that only inspects code. It takes hashable arguments, by position."""

    @functools.wraps(function)
    def remembering(*arguments: Any) -> Any:
        facts, key = _facts.get(), (function, *arguments)
        if facts is None:
            return function(*arguments)
        if key not in facts:
            facts[key] = function(*arguments)
        return facts[key]

    return cast(Function, remembering)
