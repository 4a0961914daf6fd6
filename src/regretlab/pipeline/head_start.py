"""Lets Snakemake start in a child, on another core, while this process tries out a user's parts."""

import multiprocessing
import os
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from regretlab.pipeline import failures, supervisor
from regretlab.pipeline.dag import Dag
from regretlab.pipeline.scheduler import Snakemake


class HeadStart:
    """Snakemake with these `options`. Unless `begin` is called, it simply runs in this process."""

    def __init__(self, options: list[str]) -> None:
        self._options = options
        self._child: BaseProcess | None = None

    def begin(self) -> None:
        """Forks the child, in the folder where the jobs are to run."""
        self._pipe, its_end = multiprocessing.Pipe()
        arguments = (self._options, its_end, os.getpid())
        self._child = multiprocessing.get_context("fork").Process(target=_serve, args=arguments)
        with its_end:
            self._child.start()

    def run(self, dag: Dag) -> None:
        """Runs the jobs that are due, or raises."""
        try:
            if self._child and self._pipe.recv():
                self._pipe.send(dag)
                if failure := self._pipe.recv():
                    raise failure
                return
        except (EOFError, ConnectionError):
            raise failures.Failure("Snakemake was killed, as when memory runs out") from None
        Snakemake(self._options, []).run(lambda _: dag)

    def close(self) -> None:
        """Ends the child, which may still be waiting."""
        if self._child:
            self._child.kill()
            self._child.join()
            self._pipe.close()


def _serve(options: list[str], parent: Connection, parents_id: int) -> None:
    supervisor.end_with(parents_id)
    try:
        snakemake = Snakemake(options, [])
    except failures.Failure:  # the parent will meet the same, and say so
        parent.send(False)
        return
    # Only the supervisor's own child is told to cancel remote jobs, which a profile can ask for.
    parent.send(not snakemake.has_remote_jobs)
    dag = parent.recv()
    supervisor.tell(doing="")
    try:
        snakemake.run(lambda _: dag)
        parent.send(None)
    except BaseException as error:
        parent.send(failures.from_exception(error))
