"""Tells the tests about the game that their values come from."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import numpy as np

from regretlab.core.context import holding
from regretlab.core.types import Array

NO_LIMITS = (-math.inf, math.inf)


@dataclass(frozen=True)
class Game:
    """What the tests may know of the game behind the values that a claim hands them.

    Attributes:
        is_random: False if every replicate is certainly the same game.
        regrets: The arrays that are its regret.
        regret_limits: Gives the least and the most that its regret can be.

    Example:
        >>> Game(is_random=False).is_exact(np.array([2.0, 2.0]))
        True
    """

    is_random: bool = True
    regrets: tuple[Array, ...] = ()
    regret_limits: Callable[[], tuple[float, float]] = lambda: NO_LIMITS

    def limits(self, values: Array) -> tuple[float, float]:
        """The least and the most that these values can be. They are known only for the regret."""
        return self.regret_limits() if any(values is one for one in self.regrets) else NO_LIMITS

    def is_exact(self, values: Array) -> bool:
        """Whether these values are one number that no chance has touched."""
        return not self.is_random and bool(np.all(values == values[0]))


_game = ContextVar("game", default=Game())  # noqa: B039 (it is frozen)


_strain_only = ContextVar("strain_only", default=False)


def is_strain_only() -> bool:
    """Whether the tests are inside `strain_only`."""
    return _strain_only.get()


@contextmanager
def strain_only() -> Iterator[None]:
    """Lets the tests inside skip their statistics. Only the `strain` of their results is valid.

    Example:
        >>> with strain_only():
        ...     is_strain_only()
        True
    """
    with holding(_strain_only, True):
        yield


def current_game() -> Game:
    """The game that the innermost `about` named, or else a random one without known limits."""
    return _game.get()


@contextmanager
def about(game: Game) -> Iterator[None]:
    """Tells the tests inside which game they are about, so that no claim has to.

    Args:
        game: What is known of the game.

    Example:
        >>> with about(Game(is_random=False)):
        ...     current_game().is_random
        False
    """
    with holding(_game, game):
        yield
