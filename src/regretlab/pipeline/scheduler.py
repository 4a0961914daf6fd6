"""Runs Snakemake in this process, and turns what it complains of into a `Failure`."""

import contextlib
import io
import logging
import os
import re
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from regretlab.core.sources import shipped
from regretlab.pipeline import failures, supervisor
from regretlab.pipeline.dag import Dag, output_of
from regretlab.pipeline.failures import FailedJob, Failure
from regretlab.pipeline.session import Session

_PATIENCE_SECONDS = 5


class _Listener(logging.Filter):
    """Hears all that Snakemake logs, whatever --quiet hides. A handler would be removed."""

    def __init__(self) -> None:
        super().__init__()
        self.screen = sys.stderr
        self.about: dict[Path, str] = {}
        self.errors: list[str] = []
        self.failed: dict[Path, FailedJob] = {}
        self.has_lost_its_reader = False

    def filter(self, record: logging.LogRecord) -> bool:
        """Notes errors, and lets every `record` through but that of a closed pipe."""
        message = record.getMessage()
        if found := re.fullmatch(r"SLURM run ID: (\S+)", message):
            # Snakemake's own cancelling misses a job that it is submitting or asking about.
            supervisor.tell(cancel_command=["scancel", f"--name={found[1]}"])
        elif getattr(record, "event", None) == "job_error":
            logs = {Path(log) for log in getattr(record, "log", [])}
            said = _gist(getattr(record, "rule_msg", None) or "")
            for log in (logs & self.about.keys()) - self.failed.keys():
                self.failed[log] = FailedJob(self.about[log], log, said, sorted(logs - {log}))
                if len(self.failed) == 1:
                    threading.Timer(_PATIENCE_SECONDS, self._announce, [self.failed[log]]).start()
        elif record.levelno >= logging.ERROR:
            if _without_traceback(message.strip()).startswith(BrokenPipeError.__name__):
                self.has_lost_its_reader = True
                return False
            self.errors.append(message.strip())
        return True

    def _announce(self, job: FailedJob) -> None:
        """Snakemake lets the other jobs finish, which can take long. Until then, this is news."""
        below_the_bar = "\n" if self.screen.isatty() else ""
        print(f"{below_the_bar}regretlab: {failures.from_jobs([job], '').cause}", file=self.screen)
        print("Waiting for any jobs that are under way. Ctrl-C stops them.", file=self.screen)


def _gist(message: str) -> str:
    return re.split(r"sbatch call:|For further error details", message)[0].strip()


class Snakemake:
    """A command line for Snakemake, checked. `flags` are the user's; with them it may speak.

    For example, `Snakemake(["--cores", "2"], ["-R", "draw"]).run(plan_for)`.
    """

    def __init__(self, options: list[str], flags: list[str]) -> None:
        from snakemake.cli import parse_args, parse_config

        self.flags, self.has_answered = flags, False
        snakefile = ["--snakefile", str(shipped() / "Snakefile")]
        profile = ["--workflow-profile", str(shipped() / "profiles" / "default")]
        try:
            with contextlib.redirect_stderr(io.StringIO()) as printed:
                self._parser, given = parse_args([*options, *profile, *snakefile, *flags])
            if 0 in (given.cores, given.jobs):
                raise ValueError("with no cores or no jobs, it would wait forever")
            if given.configfile or given.directory:
                raise ValueError("before --, give the config as CONFIG and the folder as --out")
            self.overrides = parse_config(given.config)
        except (Exception, SystemExit) as error:
            if isinstance(error, SystemExit) and not error.code:  # --help or --version
                self.has_answered = True
                return
            raise _refusal(error, printed.getvalue(), flags) from None
        self._arguments = given
        self.has_remote_jobs = given.executor not in (None, "local")
        views = (given.dag, given.rulegraph, given.filegraph, given.summary, given.detailed_summary)
        self.only_looks = any((given.dryrun, given.lint, given.list_rules, *views))
        self.has_own_targets = bool(set(given.targets) - {"all", "check", output_of("check")})
        if not self.has_own_targets and not self.only_looks:
            # The caller does the work of `check` itself, to choose its exit code.
            given.targets = ["published"]

    def run(self, plan_for: Callable[[Any], Dag]) -> None:
        """Runs in the current folder, or raises. `plan_for` gives the jobs for a workflow."""
        from snakemake.cli import args_to_api
        from snakemake.logging import logger

        transcript, listener, flags = io.StringIO(), _Listener(), self.flags

        def planned(workflow: Any) -> Dag:
            try:
                dag = plan_for(workflow)
            except Exception as error:
                raise _PlanningFailed(error) from None
            listener.about = {job.log: job.about for job in dag.jobs.values() if job.about}
            return dag

        supervisor.tell(has_remote_jobs=self.has_remote_jobs)
        logger.addFilter(listener)
        Session.launched = planned
        try:
            with contextlib.redirect_stderr(sys.stderr if flags else transcript):
                succeeded = args_to_api(self._arguments, self._parser)
        except _PlanningFailed as carrier:
            raise carrier.code from None  # type: ignore[misc]
        except (Exception, SystemExit) as error:
            if isinstance(error, OSError):
                raise
            raise _refusal(error, transcript.getvalue(), flags) from None
        finally:
            Session.launched = None
            logger.removeFilter(listener)
            # The scheduler leaves wake-up timers behind, and Python would wait for them to ring.
            for thread in threading.enumerate():
                if isinstance(thread, threading.Timer):
                    thread.cancel()
        if listener.has_lost_its_reader and not listener.failed:  # as after `| head`
            raise BrokenPipeError
        has_shown_lints = self._arguments.lint and not listener.errors
        if succeeded or has_shown_lints:
            return
        details = transcript.getvalue() + "\n".join(listener.errors if flags else [])
        if listener.failed:
            raise failures.from_jobs(list(listener.failed.values()), details)
        cause = next(iter(listener.errors), "it gave no reason")
        raise Failure(f"Snakemake stopped: {_without_traceback(cause)}", failures.FAILED, details)


class _PlanningFailed(SystemExit):
    """Carries an error out through Snakemake, which would reword an ordinary exception."""


def _without_traceback(message: str) -> str:
    lines = message.splitlines()
    return lines[-1] if message.startswith("Traceback") else " ".join(lines[:4])


def _refusal(error: BaseException, printed: str, flags: list[str]) -> Failure:
    """Snakemake did not start. Only the user's flags or profile can be at fault."""
    given = [f"the flags {' '.join(flags)}"] if flags else []
    if profile := os.environ.get("SNAKEMAKE_PROFILE"):
        given.append(f"SNAKEMAKE_PROFILE={profile}")
    unexpected = failures.from_exception(error)
    if not given:
        return unexpected
    reason = str(error)
    if isinstance(error, SystemExit):
        reason = re.split(r"(?i)\berror: ", printed)[-1].strip()
    cause = f"Snakemake cannot start with {' and '.join(given)}: {reason}"
    return Failure(cause, failures.BAD_INPUT, printed + unexpected.details)
