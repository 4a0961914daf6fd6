"""The logs of a run. A job's log holds what it printed, between marked lines of regretlab's own."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from regretlab.pipeline.files import STORE

LOGS = STORE / "logs"
RUN_LOG = LOGS / "run.log"
STARTED, FAILED, BAD_INPUT, DONE = "started", "failed", "bad input", "done"
NOTICE = "notice"
PROGRESS = "progress"
"""Its text starts with "DONE of TOTAL"."""
_MARK = "[regretlab] "


def entry(kind: str, text: str = "") -> str:
    """Starts on a new line, since a plug-in's last print may not have ended its own."""
    return "".join(f"\n{_MARK}{kind}: {line}" for line in text.splitlines() or [""]) + "\n"


@dataclass
class JobLog:
    task: str = ""
    """The last that was started."""
    ending: str = ""
    problem: str = ""
    last_printed: str = ""
    share_done: float = 0.0
    """By the job's own last report, if it makes any."""
    notices: list[str] = field(default_factory=list)
    """What the job would have told the user, had it had the terminal."""

    @classmethod
    def read(cls, path: Path) -> "JobLog":
        """Sums up the log at `path`. A missing log counts as empty."""
        log, problem = cls(), []
        if path.is_file():
            with path.open(encoding="utf-8", errors="replace") as lines:
                for line in filter(None, map(str.rstrip, lines)):
                    kind, _, text = line.removeprefix(_MARK).partition(":")
                    if not line.startswith(_MARK):
                        log.last_printed = line
                    elif kind == STARTED:
                        log.task = text.strip()
                    elif kind == PROGRESS:
                        if counts := re.match(r" (\d+) of ([1-9]\d*) ", text):  # or half-written
                            log.share_done = min(int(counts[1]) / int(counts[2]), 1.0)
                    elif kind == NOTICE and text.startswith("  ") and log.notices:
                        log.notices[-1] += f"\n{text[1:]}"  # the line of code that it quotes
                    elif kind == NOTICE:
                        log.notices.append(text.strip())
                    else:
                        log.ending = kind
                        problem.append(text[1:])
        log.problem = "\n".join(problem)
        return log
