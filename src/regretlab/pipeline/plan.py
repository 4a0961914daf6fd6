"""Works out where each of a study's results is stored, and which of them are missing."""

import contextlib
import dataclasses
import functools
import hashlib
import json
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from regretlab.core.cell import Cell
from regretlab.core.errors import under
from regretlab.core.packages import engine_versions
from regretlab.core.parts import Definition
from regretlab.core.reach import Reached, reached
from regretlab.core.reads import variables
from regretlab.core.text import slug
from regretlab.pipeline import tasks
from regretlab.pipeline.code import CodeDigests
from regretlab.pipeline.dag import PLAYING
from regretlab.pipeline.files import STORE
from regretlab.pipeline.keys import Keys, Surroundings
from regretlab.pipeline.provenance import provenance, versions
from regretlab.pipeline.search_plan import PlannedSearch, plan_judging, plan_search, top_level_keys
from regretlab.pipeline.store import Store
from regretlab.pipeline.supervisor import doing
from regretlab.pipeline.tasks import Task, Watch
from regretlab.results.figure_kinds import module_of
from regretlab.results.presentation import presentation_modules
from regretlab.results.records import FigureSpec
from regretlab.study import judge, preflight
from regretlab.study.allowance import Allowance
from regretlab.study.anytime.work import most_seconds
from regretlab.study.blame import written_by_user
from regretlab.study.config import Study
from regretlab.study.evaluate import describe
from regretlab.study.experiment import Entry, Experiment
from regretlab.study.plugins import last_load
from regretlab.study.repeatable import require_repeatable

MAX_JOB_SECONDS = 600
_MAX_PIECE = 5_000
_SHOW_VERDICTS = {"faults", "instance"}


def _digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, default=str).encode()).hexdigest()[:20]


class Plan:
    """`later` holds the tasks after simulating; `products` says where their files go."""

    def __init__(self, study: Study, store: Store) -> None:
        self.study, self.store = study, Store(store.out.absolute())
        self._forced: set[str] = set()
        self._forced_searches: set[str] = set()
        self._loaded = last_load(study.plugins)
        self._inputs = self._loaded.inputs()
        self.code = CodeDigests(self._loaded.parts)
        surroundings = Surroundings(study.folder, self._loaded.start, variables())
        self.keys = Keys(self.store.out, surroundings)
        self.later: dict[Path, Task] = {}
        self.products: dict[str, list[str]] = {}
        self.replicates: dict[str, int] = {}
        self.searches: dict[str, list[PlannedSearch]] = {}
        self.figures: dict[str, Path] = {}
        self.drawn_from: dict[str, list[str]] = {}
        self.notebooks: dict[Path, Path] = {}
        self.judged = {name: self._judge(name, one) for name, one in study.experiments.items()}
        self._render()

    @staticmethod
    def _simulation_roots(cell: Cell) -> tuple[Any, ...]:
        return (Cell, cell.family, *cell.definitions())

    def _users_parts(self, roots: tuple[Any, ...]) -> dict[Definition, Reached]:
        parts = written_by_user(root for root in roots if isinstance(root, Definition))
        return {part: self._loaded.parts.get(part) or reached(part, self._loaded) for part in parts}

    def _watch(self, key: str, roots: tuple[Any, ...], builds_on: list[str]) -> Watch:
        return Watch(key, builds_on, self._users_parts(roots), self._inputs, self.keys.surroundings)

    @functools.cache  # noqa: B019 (a plan lives as long as its process)
    def key(self, cell: Cell) -> str:
        """Where a cell's simulations are stored, or are to be."""
        parts = {key: choice.identity for key, choice in cell.parts.items()}
        spec = json.dumps(cell.spec | parts, sort_keys=True)
        confidence = (cell.delta, cell.tau) if cell.monitors else None  # only they can read it
        roots = self._simulation_roots(cell)
        users = self._users_parts(roots)
        if any(found.is_open for found in users.values()):
            # An option may name a claim for a part to look up.
            roots += tuple(one for one in self._loaded.parts if f'"{one.source.__name__}"' in spec)
        measured = (confidence, cell.keeps_envelope)
        key = _digest(spec, cell.seed, measured, self.code(roots), engine_versions())
        return self.keys.current(key, lambda one: bool(self.store.pieces(one))) if users else key

    def _add(
        self,
        run: Callable[..., Any],
        arguments: tuple[Any, ...],
        roots: tuple[Any, ...],
        identity: Any,
        seconds: float,
        needs: list[Path],
        about: str = "",
    ) -> Path:
        def output(key: str) -> Path:
            return STORE / run.__name__ / f"{key}.zip"

        is_shown = run.__name__ not in PLAYING
        roots = (run, *roots, *(presentation_modules() if is_shown else ()))
        code, watch = self.code(roots), None
        key = _digest(identity, code)
        if run is tasks.notebook or self._users_parts(roots):
            key = self.keys.current(key, lambda one: (self.store.out / output(one)).exists())
            watch = self._watch(key, roots, [need.stem for need in needs])
        self.later[output(key)] = Task(
            run, arguments, output(key), roots, code, seconds, needs, about=about, watch=watch
        )
        return output(key)

    def _judge(self, name: str, experiment: Experiment) -> Path:
        if experiment.searches:
            with contextlib.chdir(self._loaded.start), under("experiments", name):
                self.searches[name] = [
                    plan_search(self._add, name, search, self.study.level)
                    for search in experiment.searches
                ]
            return plan_judging(self._add, name, self.searches[name])
        series, claims = experiment.series(), sorted(experiment.claims, key=lambda one: one.name)
        keys = [[self.key(entry.cell) for entry in entries] for entries in series]
        identity: list[Any] = [(describe(claim), claim.identity) for claim in claims]
        for entry in sum(series, []):
            cell, key = entry.cell, self.key(entry.cell)
            self.replicates[key] = max(self.replicates.get(key, 0), entry.replicates)
            labels = [choice.label for choice in cell.parts.values()]
            summary = cell.fault and cell.fault.summary
            identity.append(
                (
                    key,
                    entry.replicates,
                    entry.label,
                    labels,
                    cell.settings,
                    cell.delta,
                    cell.tau,
                    summary,
                )
            )
        # Judging builds each setting again, so it runs the user's parts as well as the claims.
        parts = (part for entry in sum(series, []) for part in entry.cell.definitions())
        users = sorted(dict.fromkeys(written_by_user(parts)), key=lambda part: part.name)
        roots = (judge.judge, *(claim.definition for claim in claims), *users)
        needs = [Store.runs_folder(key) for key in sum(keys, [])]
        seconds = 0.2 + 0.01 * experiment.count_checks() + most_seconds(experiment)
        arguments = (series, claims, keys)
        return self._add(tasks.judge, arguments, roots, identity, seconds, needs, name)

    def _render(self) -> None:
        outline, judged = self.study.outline(), self.judged
        roots: tuple[str, ...] = ("regretlab.render.tables", "regretlab.render.found")
        arguments: tuple[Any, ...] = (outline, judged, top_level_keys(self.study, self.store.out))
        tables = self._add(tasks.tabulate, arguments, roots, arguments, 0.5, list(judged.values()))
        self.products[tables.as_posix()] = ["results/"]
        figures = {name: self._figure(name, outline) for name in self.study.figures}
        shown = dict(self.products)
        roots = ("regretlab.render.report", "regretlab.render.latex")
        arguments = (tables, figures, provenance(self.study))
        report = self._add(
            tasks.report, arguments, roots, arguments, 1, [tables, *figures.values()]
        )
        self.products[report.as_posix()] = ["results/"]
        self.tables, self.figures, self.report = tables, figures, report
        for path in self.study.notebooks:
            source, needs = path.read_bytes(), list(map(Path, shown))
            arguments = (source, path, self.study.folder, shown)
            place = os.path.relpath(path, self.study.folder)
            identity = (source, place, sorted(shown.items()), engine_versions(), versions("pandas"))
            seconds = 5 + min(len(source) / 500, 25)  # a guess, by which the longest starts first
            executed = self._add(
                tasks.notebook, arguments, ("regretlab",), identity, seconds, needs, path.name
            )
            self.notebooks[path] = executed
            self.products[executed.as_posix()] = [f"results/notebooks/{slug(path.stem)}"]

    def _figure(self, name: str, outline: dict[str, Any]) -> Path:
        spec = self.study.figures[name]
        judged = {experiment: self.judged[experiment] for experiment in spec["experiments"]}
        self.drawn_from[name] = list(judged)
        kinds = sorted({panel.kind for panel in FigureSpec(**spec).each_panel()})
        users = {kind: one for kind, one in self.study.figure_kinds.items() if kind in kinds}
        # A figure gets only what it draws, so that an edit elsewhere leaves it alone.
        shown = ("expected", "titles", "places")
        own = {
            "style": outline["style"],
            "level": outline["level"] if users or _SHOW_VERDICTS & set(kinds) else 0.0,
            "experiments": {
                one: {key: outline["experiments"][one][key] for key in shown} for one in judged
            },
        }
        roots = ("regretlab.render.figure", *(users.get(kind) or module_of(kind) for kind in kinds))
        arguments = (own, judged, spec, users)
        identity = ((own, judged, spec), versions("matplotlib", "seaborn"))
        path = self._add(tasks.draw, arguments, roots, identity, 1, list(judged.values()), name)
        self.products.setdefault(path.as_posix(), []).append(f"figures/{slug(name)}")
        return path

    def in_use(self) -> tuple[set[Path], dict[Path, int]]:
        """The stored files that this study needs, and its replicates in each folder of runs."""
        counts = {Store.runs_folder(key): count for key, count in self.replicates.items()}
        return {*self.later, *self.keys.records}, counts

    def is_missing(self, path: Path) -> bool:
        """Whether the store lacks this archive."""
        return not (self.store.out / path).exists()

    def is_judged(self, name: str) -> bool:
        """Whether an experiment's simulations and verdicts are all stored and up to date."""
        has_gaps = any(self.gaps(entry) for entry in self.study.experiments[name].entries)
        return not has_gaps and not self.is_missing(self.judged[name])

    def stages_due(self) -> set[str]:
        """The rules that have results to make, unless more are forced."""
        due = {task.stage for path, task in self.later.items() if self.is_missing(path)}
        has_gaps = any(self.store.missing(key, count) for key, count in self.replicates.items())
        return due | {"simulate"} if has_gaps else due

    def simulate_again(self, name: str) -> None:
        """Counts all of an experiment's replicates as missing."""
        self._forced |= {self.key(entry.cell) for entry in self.study.experiments[name].entries}

    def search_again(self, name: str) -> None:
        """Has an experiment's searches tried out and estimated, even if they are stored."""
        self._forced_searches.add(name)

    def gaps(self, entry: Entry) -> list[range]:
        """The replicates of an entry's cell that are to be simulated."""
        key = self.key(entry.cell)
        wanted = self.replicates[key]
        if wanted and key in self._forced:
            return [range(wanted)]
        return self.store.missing(key, wanted)

    def missing_tasks(self, experiments: Collection[str] = ()) -> list[Task]:
        """The tasks to do, with the simulations of `experiments` alone if it names any.

        Also checks every cell that is about to be used, so that bad input stops here.
        """
        with contextlib.chdir(self._loaded.start):
            return self._missing_tasks(experiments or self.study.experiments)

    def _missing_tasks(self, names: Collection[str]) -> list[Task]:
        work: dict[str, tuple[str, Entry, float, int]] = {}
        total, searching, unjudged = 0.0, 0.0, {}
        for name, experiment in self.study.experiments.items():
            if name not in names:
                continue
            is_new = self.is_missing(self.judged[name])
            with under("experiments", name), doing(f"planning {name}"):
                # The pilot of the longest game serves the shorter ones too.
                for entry in sorted(experiment.entries, key=lambda entry: -entry.cell.horizon):
                    gaps, key = self.gaps(entry), self.key(entry.cell)
                    if key not in work and (gaps or (is_new and not entry.replicates)):
                        setting = preflight.checked_setting(entry.cell)
                        work[key] = (name, entry, setting.seconds(), setting.lanes)
                        total += work[key][2] * sum(map(len, gaps))
                        unjudged[name] = experiment
                searching += self._estimate_searches(name)
                self.study.require_affordable(total + searching)
            if is_new and experiment.entries:
                unjudged[name] = experiment
        for name, experiment in unjudged.items():
            with under("experiments", name), doing(f"planning {name}"):
                cells = [one.cell for one in experiment.entries if self.key(one.cell) in work]
                require_repeatable(cells, self.study.plugins)
                preflight.try_out(experiment, lambda cell: self.key(cell) in work)
        for name in names:
            with under("experiments", name), doing(f"planning {name}"):
                for planned in self.searches.get(name, ()):
                    if self.is_missing(planned.found):
                        planned.outlook.try_out(self.study.plugins)
        limit = job_seconds(total)
        simulations = [task for one in work.values() for task in self._simulations(*one, limit)]
        return simulations + [task for path, task in self.later.items() if self.is_missing(path)]

    def _estimate_searches(self, name: str) -> float:
        """Gives the tasks of an experiment's searches that are due their seconds, and sums them."""
        total = 0.0
        for planned in self.searches.get(name, ()):
            for path in (planned.found, *planned.played):
                if self.is_missing(path) or name in self._forced_searches:
                    seconds = planned.seconds(path)
                    kernel = planned.outlook.search.template.family.name  # they share most
                    task = dataclasses.replace(self.later[path], seconds=seconds, kernel=kernel)
                    self.later[path] = task
                    total += seconds
        return total

    @functools.cached_property
    def _allowances(self) -> dict[str, Allowance]:
        hours = self.study.model.max_core_hours
        return {name: Allowance.of(one, hours) for name, one in self.study.experiments.items()}

    def _simulations(
        self, name: str, entry: Entry, seconds: float, lanes: int, limit: float
    ) -> list[Task]:
        cell = entry.cell
        size = max(lanes, int(limit / seconds) // lanes * lanes)
        size = max(1, min(size, _MAX_PIECE, int(MAX_JOB_SECONDS / seconds)))
        roots = self._simulation_roots(cell)
        code = self.code(roots)
        kernel = f"{code} {cell.dimension}"
        watch = self._watch(self.key(cell), roots, []) if self._users_parts(roots) else None
        fault = f" with {cell.fault.name}" if cell.fault else ""
        pieces = [
            gap[at : at + size] for gap in self.gaps(entry) for at in range(0, len(gap), size)
        ]
        return [
            Task(
                tasks.simulate,
                (cell, piece, self._allowances[name]),
                Store.piece_path(self.key(cell), piece),
                roots,
                code,
                0.01 + seconds * len(piece),
                kernel=kernel,
                about=f"{name} ({entry.label}{fault})",
                watch=watch,
                experiment=name,
            )
            for piece in pieces
        ]


def job_seconds(total: float) -> float:
    """Long enough to outweigh a job's start, and short enough to spread over the cores."""
    return min(max(total / 40, 2.0), MAX_JOB_SECONDS)
