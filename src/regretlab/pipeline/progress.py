"""Shows how far a run is, by its jobs' logs."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

from regretlab.pipeline.dag import Dag
from regretlab.pipeline.logs import DONE, JobLog

_LOG_SECONDS = 15


@contextmanager
def progress(dag: Dag) -> Iterator[None]:
    """Shows a bar while the block runs the DAG, or a line now and then without a terminal."""
    console, stop = Console(file=sys.stderr), threading.Event()
    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    jobs = dag.work()
    waiting = {job.log: job for job in jobs}
    total = sum(job.seconds for job in jobs)
    task = bar.add_task("starting", total=total)

    def watch() -> None:
        logged = time.monotonic()
        while not stop.wait(0.5):
            # Only the few jobs that are under way have a log that can change.
            logs = {log: JobLog.read(log) for log in waiting if os.path.exists(log)}
            for log in [log for log, found in logs.items() if found.ending == DONE]:
                del waiting[log], logs[log]
            left = list(waiting.values())
            done = total - sum(job.seconds for job in left)
            done += sum(waiting[log].seconds * found.share_done for log, found in logs.items())
            stage = left[0].rule if left else "done"
            text = f"{stage}: {len(jobs) - len(left)} of {len(jobs)} jobs"
            bar.update(task, completed=done, description=text)
            if not console.is_terminal and time.monotonic() > logged + _LOG_SECONDS:
                logged = time.monotonic()
                console.print(f"{done / total:4.0%} {text}", highlight=False)

    watcher = threading.Thread(target=watch, daemon=True)
    with bar:
        watcher.start()
        try:
            yield
        finally:
            stop.set()
            watcher.join()
