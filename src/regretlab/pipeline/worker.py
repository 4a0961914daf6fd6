"""Hands jobs to the worker: a process that imports the libraries once, and forks for each job.

`serving.py` is the worker's side. Each message to it is one byte, a rule's place in `RULES`. Alone,
it says that such jobs will come. With a socket attached it is a job, whose details go through that
socket and whose exit code comes back. Importing this must stay cheap.
"""

import contextlib
import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Collection, Iterator

from regretlab.core.hash_seed import HASH_SEED
from regretlab.pipeline.dag import STAGES

RULES = list(STAGES)
OBJECTS_BETWEEN_COLLECTIONS = 1_000_000
"""For Python's garbage collector. Importing and compiling make many objects and little garbage."""
# Jobs share the cores, and a sum split over threads would depend on how many there are.
_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "GOTO", "NUMEXPR")
} | {"VECLIB_MAXIMUM_THREADS": "1"}


class _Worker:
    def __init__(self) -> None:
        self.channel, its_end = socket.socketpair()
        with its_end:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "regretlab.pipeline.serving"],
                stdin=its_end.fileno(),
                stdout=subprocess.DEVNULL,
                env=os.environ | _ONE_THREAD | {"PYTHONHASHSEED": HASH_SEED},
            )

    def begin(self, rule: str) -> socket.socket:
        """The socket of a new job, which closes however the job ends. Raises if the worker has."""
        ours, its_end = socket.socketpair()
        with its_end:
            socket.send_fds(self.channel, [bytes([RULES.index(rule)])], [its_end.fileno()])
            if not self.channel.recv(1):
                raise ConnectionResetError
        return ours

    def stop(self) -> None:
        self.process.kill()  # it has no job, but it may still be importing
        self.process.wait()
        self.channel.close()


_worker: _Worker | None = None
_lock = threading.Lock()


def _running() -> _Worker:
    global _worker
    _worker = _worker or _Worker()
    return _worker


@contextlib.contextmanager
def early_worker() -> Iterator[None]:
    """Starts the worker before its first job, so that it imports while the run is planned."""
    expect_jobs({"judge", "draw", "report"})  # nearly any edit leads to these
    try:
        yield
    finally:
        stop_worker()


def has_worker() -> bool:
    """Before the first job, it has one only if a core is spare."""
    return _worker is not None


def expect_jobs(rules: Collection[str]) -> None:
    """Has the worker import what the jobs of these `rules` will need."""
    last_first = sorted(map(RULES.index, rules), reverse=True)
    with contextlib.suppress(ConnectionError):
        _running().channel.sendall(bytes(last_first))


def run_job(rule: str, output: str, log: str) -> None:
    """Makes a job's `output`, in any thread. It raises if the job fails, and `log` says why.

    For example, `run_job("draw", "results/store/staged/draw/a.pdf", "a.log")`.
    """
    with _lock:
        try:
            job = _running().begin(rule)
        except ConnectionError:  # it was killed, as when memory runs out
            stop_worker()
            job = _running().begin(rule)
    with job, contextlib.suppress(ConnectionError):
        job.sendall(json.dumps([os.getcwd(), output, log]).encode() + b"\n")
        if job.recv(1) == bytes([0]):
            return
    raise ChildProcessError(f"the job failed; {log} says why")


def stop_worker() -> None:
    """Ends the worker, which has the variables and the code of one run."""
    global _worker
    if _worker:
        _worker.stop()
    _worker = None
