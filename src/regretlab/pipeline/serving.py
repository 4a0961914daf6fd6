"""The worker of `worker.py`. It runs no user's code itself, so that no job can affect another.

Between messages it warms up. It ends when the other side closes its standard input.
"""

import contextlib
import gc
import json
import os
import select
import signal
import socket

from regretlab.pipeline import job
from regretlab.pipeline.warming import WarmUp
from regretlab.pipeline.worker import OBJECTS_BETWEEN_COLLECTIONS, RULES

_children: set[int] = set()


def serve(channel: socket.socket) -> None:
    """Answers the messages on `channel` until it closes."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGCHLD, _bury_children)
    warm_up = WarmUp()
    while True:
        while not select.select([channel], [], [], 0)[0] and warm_up.take_a_step():
            pass
        message, attached, _, _ = socket.recv_fds(channel, 1, 1)
        if not message:
            return
        rule = RULES[message[0]]
        if attached:
            with socket.socket(fileno=attached[0]) as caller:
                channel.sendall(message)
                warm_up.finish(rule)
                _fork(caller)
        else:
            warm_up.expect(rule)


def _fork(caller: socket.socket) -> None:
    gc.freeze()  # or each job's collector would go through all that is imported, and copy it
    if child := os.fork():
        _children.add(child)
        return
    try:
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        caller.set_inheritable(False)
        folder, output, log = json.loads(caller.makefile().readline())
        os.chdir(folder)
        caller.sendall(bytes([job.run(output, log)]))
    finally:
        os._exit(0)  # tearing the libraries down is slow


def _bury_children(*_: object) -> None:
    """Waits for those that have ended, so that `time` counts their work."""
    for child in list(_children):
        with contextlib.suppress(ChildProcessError):  # this handler may interrupt itself
            if os.waitpid(child, os.WNOHANG)[0]:
                _children.discard(child)


if __name__ == "__main__":
    gc.disable()  # imports make many objects and little garbage
    with contextlib.suppress(ConnectionError):
        serve(socket.socket(fileno=0))
    os._exit(0)
