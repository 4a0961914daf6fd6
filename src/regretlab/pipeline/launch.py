"""Starts a run: locks the output folder, plans, and hands what is missing to Snakemake."""

import contextlib
import dataclasses
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from regretlab.core.frozen import frozen_code
from regretlab.core.sources import shipped
from regretlab.core.text import duration, plural
from regretlab.jit import spare_core
from regretlab.pipeline import files, logs
from regretlab.pipeline.dag import Dag
from regretlab.pipeline.graph import Graph, Request
from regretlab.pipeline.head_start import HeadStart
from regretlab.pipeline.overrides import read_with_overrides
from regretlab.pipeline.plan import Plan
from regretlab.pipeline.progress import progress
from regretlab.pipeline.publish import hand_over
from regretlab.pipeline.scheduler import Snakemake
from regretlab.pipeline.session import conclude
from regretlab.pipeline.store import Store
from regretlab.pipeline.supervisor import doing
from regretlab.pipeline.tasks import dump_batch
from regretlab.pipeline.usage import Usage, record_run
from regretlab.pipeline.worker import expect_jobs, has_worker, stop_worker
from regretlab.study.config import Study, read_study

_MOST_LOGS_NAMED = 3


def default_config() -> Path:
    """./config.yaml if there is one, and otherwise the shipped study."""
    return Path("config.yaml") if Path("config.yaml").exists() else shipped() / "config.yaml"


def read_selection(config: Path, selection: list[str]) -> Study:
    """The experiments of `config` that `selection` names, or all if it is empty."""
    with doing(f"reading {config}"):
        study = read_study(config)
    return study.only(selection) if selection else study


class Run:
    """A study in the current folder. `dag` is set once it is planned for real, under the lock."""

    def __init__(self, study: Study, config: Path, selection: list[str]) -> None:
        self.study, self.config, self.selection = study, config, selection
        self.dag: Dag | None = None
        self._stack = contextlib.ExitStack()

    def close(self) -> None:
        """Ends the worker and frees the folder."""
        stop_worker()
        self._stack.close()

    def _plan(self) -> Plan:
        """With a selection, the other experiments stay in the study if they are up to date."""
        whole = Plan(self.study, Store())
        if not self.selection:
            return whole
        names = self.study.experiments
        kept = [name for name in names if name in self.selection or whole.is_judged(name)]
        study = self.study.only(kept)
        if len(kept) == len(names):
            stored = [path for path, one in whole.notebooks.items() if not whole.is_missing(one)]
            study = dataclasses.replace(study, notebooks=stored)
        return Plan(study, Store())

    def prepare(self, request: Request, head_start: HeadStart | None = None) -> Dag:
        """Locks the folder, heals the store, and writes what the jobs will read.

        With a `head_start`, Snakemake is not running yet, and will run only if there is work.
        """
        self._stack.callback(Store().lock().release)
        plan = self._plan()
        usage = Usage.of(plan)
        for path in plan.store.remove_damaged(filter(usage.covers, plan.store.stored())):
            print(f"{path} was damaged, so it is made again.", file=sys.stderr)
        # Trying out a user's parts comes next, which takes seconds and mostly one core.
        if head_start and has_worker() and (due := plan.stages_due()):
            expect_jobs(due)
            head_start.begin()
        with spare_core.lent(has_worker()):
            graph = Graph(plan, request, self.selection)
        plan.store.clear_work()
        hand_over(self.config.resolve())  # it may be one that a search of this folder wrote
        covered = list(plan.study.experiments) if self.selection else []
        outputs = [*usage.archives, *(task.output for task in graph.missing)]
        record_run(self.config, covered, usage, outputs)
        graph.stage_what_is_stored()
        for job in graph.dag.work():
            job.log.unlink(missing_ok=True)
        logs.RUN_LOG.unlink(missing_ok=True)
        if not head_start or graph.dag.work():
            # For every job, since a flag such as --rerun-triggers can make Snakemake run any.
            for output, tasks in graph.tasks.items():
                files.write(graph.dag.jobs[output].task_file, dump_batch(plan.study.plugins, tasks))
            graph.dag.write()
        self.dag = graph.dag
        return graph.dag

    def plan_for(self, workflow: Any) -> Dag:
        """The DAG for what Snakemake's `workflow` was asked. It writes only if jobs are to run."""
        if self.dag:
            return self.dag
        asked = workflow.dag
        request = Request(
            set() if asked.targetrules else set(map(str, asked.targetfiles)),
            {rule.name for rule in asked.forcerules},
            set(map(str, asked.forcefiles)),
        )
        with doing(f"planning {self.config.name}"):
            if workflow.executor_plugin is None or workflow.dryrun or workflow.touch:
                return Graph(self._plan(), request, self.selection).dag
            return self.prepare(request)


@frozen_code()
def run(
    config: Path, selection: list[str], out: Path, cores: int | None, slurm: bool, flags: list[str]
) -> int:
    """Does `regretlab run` and returns its exit code.

    `selection` names the experiments to run, or is empty for all, and `flags` go to Snakemake.
    For example, `run(Path("config.yaml"), [], Path("out"), 2, False, ["-R", "draw"])`.
    """
    # On a cluster, Snakemake's --cores does not limit the jobs that it submits.
    options = ["--jobs" if slurm else "--cores", str(cores)] if cores else []
    if slurm:
        options += ["--profile", str(shipped() / "profiles" / "slurm")]
    snakemake = Snakemake(options, flags) if flags else None
    if snakemake and snakemake.has_answered:
        return 0
    with doing(f"reading {config}"):
        study = read_with_overrides([config], snakemake.overrides if snakemake else {})
    if selection:
        study.only(selection)  # refuses an unknown name before anything is written
    this = Run(study, config.resolve(), selection)
    only_looks = bool(snakemake and snakemake.only_looks)
    with _inside(out, only_looks), contextlib.closing(this):
        if snakemake:
            snakemake.run(this.plan_for)
        else:
            _do_what_is_due(this, options)
        if this.dag is None:
            return 0
        _point_to_prints(this.dag)
        is_complete = all(Path(product).exists() for product in this.dag.products)
        if snakemake and (snakemake.has_own_targets or not is_complete):
            print("Snakemake stopped before the verdicts, as asked.", file=sys.stderr)
            return 0
        with doing("publishing the results"):
            return conclude(this.dag)


def _do_what_is_due(this: Run, options: list[str]) -> None:
    with contextlib.closing(HeadStart(options)) as snakemake:
        with doing(f"planning {this.config.name}"):
            dag = this.prepare(Request(), snakemake)
        if dag.work():
            work = duration(sum(job.seconds for job in dag.work()))
            count = plural(len(dag.work()), "job")
            print(f"{count} to run, about {work} of one core.", file=sys.stderr)
            with progress(dag):
                snakemake.run(dag)


@contextlib.contextmanager
def _inside(out: Path, only_looks: bool) -> Iterator[None]:
    """Enters the output folder. A mere look leaves neither it nor a new .snakemake behind."""
    with contextlib.ExitStack() as stack:
        if not only_looks:
            Store(out).lock().release()  # makes the folder, or says why it cannot
        elif not out.exists():
            out = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        elif not (out / ".snakemake").exists():
            stack.callback(shutil.rmtree, out.absolute() / ".snakemake", ignore_errors=True)
        stack.enter_context(contextlib.chdir(out))
        yield


def _point_to_prints(dag: Dag) -> None:
    printed = [job.log for job in dag.work() if logs.JobLog.read(job.log).last_printed]
    if len(printed) > _MOST_LOGS_NAMED:
        print(f"{len(printed)} jobs printed to logs in {logs.LOGS.resolve()}", file=sys.stderr)
    else:
        for log in printed:
            print(f"A job printed to {log.resolve()}", file=sys.stderr)
