"""What the Snakefile asks of a study. Importing this must stay cheap.

Snakemake tells what it was asked to do only after it has read the Snakefile. So the study is
planned when the first rule asks about a job, and nothing is written unless jobs are to run.
"""

import atexit
import contextlib
import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from regretlab.core.errors import InputError
from regretlab.core.notices import say_once
from regretlab.pipeline import files
from regretlab.pipeline.dag import STAGES, Dag, Job, output_of, products_of
from regretlab.pipeline.logs import JobLog


class Session:
    """One use of Snakemake. `regretlab run` sets `launched` to the function that plans its run."""

    launched: ClassVar[Callable[[Any], Dag] | None] = None

    def __init__(self, workflow: Any) -> None:
        self.workflow = workflow
        self._dag: Dag | None = None

    @property
    def dag(self) -> Dag:
        """The study's jobs, planned on first use."""
        if self._dag is None:
            if not self.workflow.is_main_process:
                self._dag = Dag.read()
            else:
                self._dag = (Session.launched or _plan_for_plain_snakemake)(self.workflow)
                # Snakemake cannot see that a file is outdated: that rests on digests, not times.
                outdated = filter(_is_outdated, self._dag.jobs.values())
                self.workflow.dag.forcefiles.update(job.output for job in outdated)
                _lift_rate_limit(self.workflow)
        return self._dag

    def _job(self, rule: str, wildcards: Any) -> Job:
        name = ".".join(wildcards)
        if output_of(rule, name) not in self.dag.jobs:
            known = ", ".join(job.name for job in self.dag.jobs.values() if job.rule == rule)
            raise InputError(f"the study has no {name!r} for the rule {rule}, only: {known}")
        return self.dag.jobs[output_of(rule, name)]

    def inputs(self, rule: str) -> Callable[[Any], list[str]]:
        """A rule's input function, as in `input: study.inputs("draw")`.

        The inputs of a job that is up to date are `ancient`, so that their times never cause a
        rerun. But if Snakemake remakes an ancient input, it skips every job that follows, even a
        target that is missing. So no input is ancient that it might remake.
        """
        from snakemake.io import ancient
        from snakemake.settings.enums import RerunTrigger

        def paths(wildcards: Any) -> list[str]:
            job = self._job(rule, wildcards)
            if job.is_due:
                return job.needs + job.after
            current = job.needs + [path for path in job.after if not self.dag.jobs[path].is_due]
            may_remake_any = set(self.workflow.rerun_triggers) - {RerunTrigger.MTIME}
            return current if may_remake_any else [ancient(path) for path in current]

        return paths

    def megabytes(self, rule: str) -> Callable[[Any, int], int]:
        """A rule's `mem_mb`, which grows with each attempt."""
        return lambda wildcards, attempt: attempt * self._job(rule, wildcards).megabytes

    def minutes(self, rule: str) -> Callable[[Any, int], int]:
        """A rule's `runtime`, which grows with each attempt."""
        return lambda wildcards, attempt: attempt * self._job(rule, wildcards).minutes

    def priority(self, rule: str) -> Callable[[Any], int]:
        """A rule's `priority`."""
        return lambda wildcards: self._job(rule, wildcards).priority

    def publish(self, output: str, log: str) -> None:
        """Publishes the files of the job with this `output`, and lists them in `log`."""
        from regretlab.pipeline.publish import publish_some

        written = publish_some(products_of(self.dag.jobs[output]))
        Path(log).write_text("".join(f"{path}\n" for path in written))

    def check(self, log: str) -> None:
        """Shows the verdicts, also in `log`, and raises unless all are as expected."""
        with contextlib.redirect_stdout(io.StringIO()) as shown:
            status = conclude(self.dag)
        Path(log).write_text(shown.getvalue(), encoding="utf-8")
        if status:
            raise AssertionError(f"a verdict is not as expected; see {log}")
        print(shown.getvalue(), end="")


def _lift_rate_limit(workflow: Any) -> None:
    """Snakemake's default of 100 jobs a second protects clusters, and one machine never reaches it.

    To enforce it, each finished job makes the scheduler go through all the waiting ones once more
    every second, which soon takes much of a core.
    """
    settings = workflow.scheduling_settings
    limit = settings and settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1) and not workflow.non_local_exec:
        settings.max_jobs_per_timespan = None


def _is_outdated(job: Job) -> bool:
    """Whether it is due, yet may have files in place. Those that publish have several files."""
    return job.is_due and (job.rule not in STAGES or Path(job.output).exists())


def conclude(dag: Dag) -> int:
    """Publishes, shows the verdicts, notes a pass for the rule `check`, and gives the exit code."""
    from regretlab.pipeline.gate import gate

    for job in dag.work():
        for notice in JobLog.read(job.log).notices:
            say_once(notice)
    status, passed = gate(dag), Path(output_of("check"))
    if status:
        passed.unlink(missing_ok=True)
    elif not files.holds(passed, dag.certificate()):
        files.write(passed, dag.certificate())
    return status


def _plan_for_plain_snakemake(workflow: Any) -> Dag:
    from regretlab.pipeline.launch import Run, default_config
    from regretlab.pipeline.overrides import read_with_overrides

    configs = [Path(path) for path in workflow.configfiles] or [default_config()]
    try:
        run = Run(read_with_overrides(configs, workflow.config_settings.config), configs[0], [])
        atexit.register(run.close)
        return run.plan_for(workflow)
    except InputError as error:
        print(f"regretlab: {error}", file=sys.stderr)
        sys.exit(2)
