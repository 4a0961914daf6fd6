"""Tells the user, once, why a run is slower than it could be."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from regretlab.core.context import holding
from regretlab.core.errors import at_line
from regretlab.core.fingerprint import Memo
from regretlab.core.text import short

LOGGER = "regretlab"
_said = Memo()
_TIMING = re.compile(r"about [\d.,e+-]+")
"""Each job measures its own, and its notice is no news for that."""


def say_once(text: str, topic: str = "") -> None:
    """Logs a warning, unless this process already has on this topic, or with this text."""
    names = (_TIMING.sub("", text), topic or text)
    if not any(name in _said for name in names):
        _said[names[0]] = _said[names[1]] = True
        logging.getLogger(LOGGER).warning(text)


@dataclass(frozen=True)
class Uncompiled:
    """The line of a user's because of which a game runs as plain Python."""

    file: str
    line: int
    reason: str

    def announce(self, seconds: float, usual_seconds: float) -> None:
        """Says so, with the time of a step and that of a step with built-in parts."""
        cost = (
            f"this cannot be compiled ({self.reason}), so its games run as plain Python. The"
            f" verdicts are the same, but a step takes about {short(1e6 * seconds, 2)}"
            f" microseconds, where built-in parts take about {short(1e6 * usual_seconds, 1)}."
            " See docs/compiled-code.md."
        )
        say_once(at_line(self.file, self.line, cost))


_causes: ContextVar[list[Uncompiled]] = ContextVar("causes")


def note_uncompiled(cause: Uncompiled) -> None:
    _causes.get([]).append(cause)


@contextmanager
def noting_uncompiled() -> Iterator[list[Uncompiled]]:
    """Lists the cause for each game inside that could not be compiled."""
    with holding(_causes, []):
        yield _causes.get()
