"""Runs one job under a supervisor, and keeps its log and its benchmark."""

import contextlib
import io
import logging
import os
import sys
import time
from pathlib import Path

from regretlab.core import notices
from regretlab.core.frozen import frozen_code
from regretlab.pipeline import failures, logs, supervisor
from regretlab.pipeline.benchmark import write_benchmark
from regretlab.pipeline.dag import Dag


class _NoticeWriter(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(logs.entry(logs.NOTICE, record.getMessage()), end="")


def _run(output: str) -> None:
    from regretlab.pipeline.tasks import load_batch, perform

    job = Dag.read().jobs[output]
    batch = load_batch(job.task_file)
    with frozen_code():
        for task in batch:
            print(logs.entry(logs.STARTED, f"{task.stage} {task.about}"), end="")
            perform(task)
    job.stage()


def _work(output: str, log: Path) -> None:
    try:
        with log.open("wb") as file:
            for descriptor in (1, 2):
                os.dup2(file.fileno(), descriptor)
        # Unbuffered, so that a crash loses none of a plug-in's prints.
        sys.stdout = sys.stderr = io.TextIOWrapper(
            io.FileIO(1, "w"), "utf-8", "backslashreplace", write_through=True
        )
        logging.getLogger(notices.LOGGER).addHandler(_NoticeWriter())
        _run(output)
        supervisor.tell(status=0)
    except BaseException as error:
        failure = failures.from_exception(error)
        supervisor.tell(status=failure.status, problem=failure.cause)
        with contextlib.suppress(OSError):  # the disk may be what failed
            print(failure.details, end="")


def _conclude(ending: supervisor.Ending, log: Path) -> int:
    status, problem = ending.notes.status, ending.notes.problem
    if status is None:
        failure = failures.from_ending(ending)
        status, problem = failure.status, failure.cause
    kind = {0: logs.DONE, failures.BAD_INPUT: logs.BAD_INPUT, failures.FAILED: logs.FAILED}[status]
    try:
        with log.open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(ending.stack + logs.entry(kind, problem))
    except OSError as error:
        print(f"regretlab: {log} could not be written: {error.strerror}", file=sys.stderr)
        print(problem, file=sys.stderr)
    return status


def run(output: str, log: str) -> int:
    """Makes the job's `output` in a supervised child, and returns the exit code."""
    start = time.monotonic()
    ending = supervisor.supervise()
    if ending is None:
        _work(output, Path(log))
        os._exit(0)
    with contextlib.suppress(OSError):  # the disk may be what failed
        write_benchmark(Path(log), time.monotonic() - start)
    return _conclude(ending, Path(log))
