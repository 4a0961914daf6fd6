"""Does work in a child process, under a small parent that can stop it and say how it ended.

Python cannot act on a signal while it is inside compiled code, and cannot report its own crash.
The parent runs nobody's code, so it can always do both. Importing this must stay cheap.
"""

import contextlib
import faulthandler
import json
import mmap
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

_WIND_DOWN_SECONDS = 0.7
_CANCEL_SECONDS = 20
_NOTES_BYTES = 1 << 20
_PR_SET_CHILD_SUBREAPER = 36


@dataclass
class Notes:
    """What the child tells its parent. They share memory, so this works on a full disk too."""

    doing: str = ""
    status: int | None = None
    """The exit code that the child chose. None until it has finished."""
    problem: str = ""
    has_remote_jobs: bool = False
    cancel_command: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Ending:
    notes: Notes
    exit_code: int
    """Negative for the signal that killed the child."""
    interruption: signal.Signals | None
    stack: str
    """Where the child was, if it crashed."""


_notes = Notes()
_shared = mmap.mmap(-1, _NOTES_BYTES)


def tell(**changes: object) -> None:
    """Sets fields of the parent's `Notes`."""
    vars(_notes).update(changes)
    content = json.dumps(asdict(_notes)).encode() + b"\0"
    _shared[: len(content)] = content


@contextlib.contextmanager
def doing(activity: str) -> Iterator[None]:
    """Names the work inside. After a failure the name stays, for the message."""
    outer = _notes.doing
    tell(doing=activity)
    yield
    tell(doing=outer)


def notes() -> Notes:
    """What the child has told so far."""
    try:
        return Notes(**json.loads(_shared[: _shared.find(b"\0", 0)]))
    except ValueError:  # nothing was told, or the child was killed while telling
        return Notes()


def supervise() -> Ending | None:
    """Forks. Returns None in the child at once, and in the parent once the child has ended."""
    global _shared
    _shared = mmap.mmap(-1, _NOTES_BYTES)  # anew, since a worker supervises many jobs
    stops = {signal.SIGINT, signal.SIGTERM}
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        stops.add(signal.SIGHUP)
    # These stay blocked in the parent, so that a second Ctrl-C cannot cut the stopping short.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {*stops, signal.SIGCHLD})
    signal.signal(signal.SIGCHLD, lambda *_: None)
    stack_reader, stack_writer = os.pipe()
    parent = os.getpid()
    child = os.fork()
    if not child:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGUSR1, _wind_down)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        faulthandler.enable(stack_writer, all_threads=False)
        end_with(parent)
        return None
    exit_code, interruption = _watch(child, stops)
    os.set_blocking(stack_reader, False)
    with open(stack_reader, "rb", buffering=0) as reader:
        stack = (reader.read() or b"").decode(errors="replace")
    return Ending(notes(), exit_code, interruption, stack)


def _watch(child: int, stops: set[signal.Signals]) -> tuple[int, signal.Signals | None]:
    import ctypes

    import psutil

    # A shell can hand over children of its own, such as the tee of `> >(tee log)`.
    spared = {one for one in psutil.Process().children() if one.pid != child}
    if sys.platform == "linux":
        # Adopts orphans, such as a notebook's kernel, so that they can still be found.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    exit_code, interruption = 0, None
    while (received := signal.sigwait({*stops, signal.SIGCHLD})) not in stops:
        ended, wait_status = os.waitpid(child, os.WNOHANG)
        if ended:
            exit_code = os.waitstatus_to_exitcode(wait_status)
            break
    else:
        interruption = signal.Signals(received)
        if notes().has_remote_jobs:
            os.kill(child, signal.SIGUSR1)
            time.sleep(_WIND_DOWN_SECONDS)
    if interruption or notes().status not in (0, 1):
        psutil.wait_procs(_kill_descendants(spared), timeout=0.5)
        _cancel_remote_jobs()
    return exit_code, interruption


def _wind_down(*_: object) -> None:
    """Lets Snakemake's executor cancel its jobs. The parent does the talking from here on."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)
    raise KeyboardInterrupt


def end_with(parent: int) -> None:
    """Ends this process and all below it once `parent` is gone, as SIGKILL lets it stop nothing."""
    threading.Thread(target=_end_when_orphaned, args=(parent,), daemon=True).start()


def _end_when_orphaned(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.1)
    _kill_descendants(set())
    os.kill(os.getpid(), signal.SIGKILL)


def _kill_descendants(spared: "set[psutil.Process]") -> "set[psutil.Process]":
    """Every file is written whole or not at all, so nothing needs time to tidy up."""
    import psutil

    # Frozen first, so that none can start another or hide it by dying.
    frozen: set[psutil.Process] = set()
    while found := set(psutil.Process().children(recursive=True)) - spared - frozen:
        for process in found:
            with contextlib.suppress(psutil.Error):
                process.suspend()
        frozen |= found
    for process in frozen:
        with contextlib.suppress(psutil.Error):
            process.kill()
    return frozen


def _cancel_remote_jobs() -> None:
    if command := notes().cancel_command:
        try:
            subprocess.run(command, check=True, timeout=_CANCEL_SECONDS)
        except (OSError, subprocess.SubprocessError):
            advice = f"jobs may still be queued; cancel them with: {' '.join(command)}"
            print(f"regretlab: {advice}", file=sys.stderr)
