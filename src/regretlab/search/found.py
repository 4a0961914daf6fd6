"""What a search hands back. None of it is a verdict: the winner has yet to be judged."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from regretlab.results.sketch import Sketch

Progress = Callable[[int, int], None]
"""Is told how many candidates have been tried, and how many will be."""


@dataclass(frozen=True)
class Found:
    """The worst instance that a search met."""

    keys: dict[str, Any] | None
    """`problem.filled(values)` for the winner, whose values are plain data that JSON and YAML keep
    exactly. It meets the claim's assumptions at the problem's horizon. None if no candidate did."""
    candidates: int
    """How many were tried."""
    admissible: int
    """How many of those were valid instances that met the claim's assumptions."""
    strain: float | None = None
    """The winner's share of what the claim allows, as measured at `horizon`."""
    horizon: int | None = None
    """The longest at which the winner was played."""
    first_over: int | None = None
    """The shortest horizon at which it was seen over the bound, in real play."""
    words: str = ""
    """The instance in a sentence or two."""
    picture: list[Sketch] = field(default_factory=list)
    """One to three panels."""
    obstacle: str = ""
    """Where no candidate was admissible, the commonest reason."""

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return replace(cls(**data), picture=[Sketch.from_json(one) for one in data["picture"]])
