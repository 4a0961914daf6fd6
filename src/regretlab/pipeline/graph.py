"""Turns a plan into named jobs, and works out which of them are due. It writes nothing."""

import math
import resource
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from regretlab.core.text import slug
from regretlab.pipeline import files
from regretlab.pipeline.batches import batches
from regretlab.pipeline.dag import PLAYING, STAGES, Dag, Job, output_of, products_of
from regretlab.pipeline.plan import Plan
from regretlab.pipeline.publish import outputs_of
from regretlab.pipeline.tasks import Task

_SIMULATION_MEGABYTES, _OTHER_MEGABYTES = 1000, 2000


@dataclass(frozen=True)
class Request:
    """What Snakemake was asked for. No `targets` means the whole study."""

    targets: set[str] = field(default_factory=set)
    forced_rules: set[str] = field(default_factory=set)
    forced_files: set[str] = field(default_factory=set)

    def forces(self, rule: str, name: str) -> bool:
        """Whether -F, -R or -f asks for this job."""
        outputs = {output_of(rule, name)}
        if rule == "draw":  # whoever forces a figure wants it drawn again, not just copied
            outputs |= _figure_files(name)
        return rule in self.forced_rules or bool(outputs & self.forced_files)


def _figure_files(name: str) -> set[str]:
    return {f"figures/{name}.{suffix}" for suffix in ("pdf", "png", "csv")}


class Graph:
    """`dag` has every job of the study, and `tasks` has what each computes, by its output.

    Only the experiments that `request` needs are checked and batched. Forcing simulates the
    experiments in `selection` again, or all if it is empty.
    """

    def __init__(self, plan: Plan, request: Request, selection: list[str]) -> None:
        self.plan, self.request = plan, request
        self.dag = Dag({}, plan.products)
        self.tasks: dict[str, list[Task]] = {}
        self._kernels: set[str] = set()
        figures = self._figures_asked_for()
        for name in selection or plan.study.experiments:
            if request.forces("simulate", f"{slug(name)}.1"):
                plan.simulate_again(name)
        for name in plan.searches:
            if any(request.forces(*job) for job in self._jobs_of_searches(name)):
                plan.search_again(name)
        wanted = [name for figure in figures for name in plan.drawn_from[figure]]
        self.missing = plan.missing_tasks(wanted)
        makers = self._add_simulations()
        self._add_later_stages(makers)
        self._add_publishing(figures)

    def _figures_asked_for(self) -> list[str]:
        """The targets' figures, or none if anything else is a target too."""
        figure_of = {path: name for name in self.plan.figures for path in _figure_files(slug(name))}
        if not self.request.targets <= figure_of.keys():
            return []
        return sorted({figure_of[target] for target in self.request.targets})

    def _add(self, job: Job) -> str:
        is_forced = self.request.forces(job.rule, job.name)
        job.is_due |= is_forced or any(self.dag.jobs[need].is_due for need in job.needs)
        self.dag.jobs[job.output] = job
        return job.output

    def _add_work(self, job: Job, tasks: list[Task]) -> str:
        job.megabytes = _megabytes(job.rule)
        job.about = f"{job.rule} {tasks[0].about if tasks else job.name}".strip()
        if len(tasks) > 1:
            job.about += f" (and {len(tasks) - 1} more in its job)"
        job.shares_a_kernel = bool(tasks) and tasks[0].kernel in self._kernels
        self._kernels |= {task.kernel for task in tasks if task.kernel}
        self.tasks[job.output] = tasks
        return self._add(job)

    def _add_simulations(self) -> dict[Path, set[str]]:
        """Returns the jobs that add to each folder of runs."""
        makers: dict[Path, set[str]] = defaultdict(set)
        counts: Counter[str] = Counter()
        for batch, seconds in batches([one for one in self.missing if one.stage == "simulate"]):
            experiment = batch[0].experiment
            counts[experiment] += 1
            name = f"{slug(experiment)}.{counts[experiment]}"
            pieces = [str(task.output) for task in batch]
            self._add_work(Job("simulate", name, [], pieces, True, seconds=seconds), batch)
            for task in batch:
                makers[task.output.parent].add(output_of("simulate", name))
        for experiment, judged in self.plan.judged.items():
            # It keeps a job, so that the DAG is whole after a run too.
            if not counts[experiment] and experiment not in self.plan.searches:
                folders = [str(folder) for folder in self.plan.later[judged].needs]
                self._add_work(Job("simulate", f"{slug(experiment)}.1", [], folders), [])
        return makers

    def _add_task(self, name: str, archive: Path, needs: list[str]) -> str:
        task, is_missing = self.plan.later[archive], self.plan.is_missing(archive)
        job = Job(task.stage, name, needs, [str(archive)], is_missing, seconds=task.seconds)
        return self._add_work(job, [task])

    def _jobs_of_searches(self, experiment: str) -> dict[tuple[str, str], Path]:
        """The archive of each job, by its rule and name. A search comes before its own batches."""
        jobs = {}
        for number, planned in enumerate(self.plan.searches.get(experiment, ()), start=1):
            name = f"{slug(experiment)}.{number}"
            jobs["search", name] = planned.found
            for batch, archive in enumerate(planned.played, start=1):
                jobs["confirm", f"{name}.{batch}"] = archive
        return jobs

    def _add_searches(self, experiment: str) -> set[str]:
        """Returns the jobs that play the winners."""
        confirming = set()
        for (rule, name), archive in self._jobs_of_searches(experiment).items():
            if rule == "search":
                search = self._add_task(name, archive, [])
            else:
                confirming.add(self._add_task(name, archive, [search]))
        return confirming

    def _add_later_stages(self, makers: dict[Path, set[str]]) -> None:
        plan, judged, drawn = self.plan, {}, []
        for name, archive in plan.judged.items():
            needs = {job for folder in plan.later[archive].needs for job in makers[folder]}
            needs = needs or self._add_searches(name) or {output_of("simulate", f"{slug(name)}.1")}
            judged[name] = self._add_task(slug(name), archive, sorted(needs))
        for name, archive in plan.figures.items():
            shown = [judged[experiment] for experiment in plan.drawn_from[name]]
            drawn.append(self._add_task(slug(name), archive, shown))
        tables = self._add_task("", plan.tables, list(judged.values()))
        self._add_task("", plan.report, [tables, *drawn])
        for path, archive in plan.notebooks.items():
            self._add_task(slug(path.stem), archive, [tables, *drawn])

    def _add_publishing(self, figures: list[str]) -> None:
        jobs = list(self.dag.jobs.values())
        # Nothing is published until all that was asked for has succeeded.
        last = [output_of("draw", slug(name)) for name in figures]
        last = last or [job.output for job in jobs if job.rule in ("report", "notebook")]
        sources = [("publish_results", [job for job in jobs if job.rule in ("tabulate", "report")])]
        sources += [("publish_figure", [job]) for job in jobs if job.rule == "draw"]
        sources += [("publish_notebook", [job]) for job in jobs if job.rule == "notebook"]
        published = []
        for rule, staged in sources:
            needs = [one.output for one in staged]
            job = Job(rule, staged[0].name, needs, [one.stored[0] for one in staged])
            job.after = [output for output in last if output not in needs]
            job.is_due = not _is_published(products_of(job))
            published.append(self._add(job))
        has_passed = files.holds(Path(output_of("check")), self.dag.certificate())
        self._add(Job("check", needs=published, is_due=not has_passed))

    def stage_what_is_stored(self) -> None:
        """Gives each job that need not run its output, which may be lost or another config's."""
        for job in self.dag.jobs.values():
            if job.rule in STAGES and not job.is_due:
                job.stage()


def _is_published(products: dict[str, list[str]]) -> bool:
    try:
        outputs = outputs_of(products)
    except OSError:  # not stored yet, or damaged
        return False
    return all(files.holds(Path(path), content) for path, content in outputs.items())


def _megabytes(rule: str) -> int:
    """Planning has loaded the plug-ins and data and tried each cell, so its peak is the guide."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    least = _SIMULATION_MEGABYTES if rule in PLAYING else _OTHER_MEGABYTES
    return max(least, 500 * math.ceil(2 * peak / 500))
