"""One thin function for each stage. Each returns the files that its task stores."""

import contextlib
import importlib
import io
import json
import pickle
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from regretlab.core.cell import Cell
from regretlab.core.parts import Choice, Definition
from regretlab.core.reach import Reached
from regretlab.core.reads import Read, Recording
from regretlab.pipeline import files, publish
from regretlab.pipeline.code import require_unchanged
from regretlab.pipeline.dag import PLAYING
from regretlab.pipeline.keys import Surroundings, keep_record
from regretlab.pipeline.pickling import pickled
from regretlab.pipeline.store import Store
from regretlab.pipeline.workspace import Workspace
from regretlab.results.outcome import Outcome
from regretlab.results.records import assemble
from regretlab.study import judge as judging
from regretlab.study import preflight
from regretlab.study.allowance import UNLIMITED, Allowance
from regretlab.study.experiment import Entry
from regretlab.study.plugins import last_load, load_plugins

Files = dict[str, Any]
# One for a whole job: a later task may use what an earlier one read and remembered.
_recording = Recording()


@dataclass(frozen=True)
class Watch:
    """For a task that runs a user's code: what the plan saw, and where the record goes."""

    key: str
    builds_on: list[str]
    parts: dict[Definition, Reached]
    inputs: dict[Read, str]
    surroundings: Surroundings


@dataclass(frozen=True)
class Task:
    """`code` is the digest of `roots`: objects, or the names of modules too slow to import."""

    run: Callable[..., Files]
    arguments: tuple[Any, ...]
    output: Path
    roots: tuple[Any, ...]
    code: str
    seconds: float
    needs: list[Path] = field(default_factory=list)
    kernel: str = ""
    """Tasks with the same kernel are batched together, so that it is compiled once."""
    about: str = ""
    """What to call the task in a message, such as its experiment and cell."""
    watch: Watch | None = None
    experiment: str = ""
    """The first experiment that needs a simulation."""

    @property
    def stage(self) -> str:
        """The name of the rule that does this task."""
        return self.run.__name__

    @property
    def runs_parts(self) -> bool:
        """Whether it may need the study's plug-ins."""
        return self.stage in (*PLAYING, "judge") or bool(self.watch and self.watch.parts)


def dump_batch(plugins: list[Path], batch: list[Task]) -> bytes:
    """The content of a job's file, for `load_batch`."""
    # The plug-ins come first: the tasks cannot be unpickled until they are loaded.
    loaded = last_load(plugins)
    needed = plugins if any(task.runs_parts for task in batch) else []
    start = loaded.start if needed else Path()
    return pickle.dumps((needed, loaded.folder, start)) + pickled(batch, loaded)


def load_batch(job_file: Path) -> list[Task]:
    """Loads a job's plug-ins and tasks, and refuses code that changed since it was planned."""
    global _recording
    _recording = Recording()
    with job_file.open("rb") as file:
        plugins, folder, start = pickle.load(file)
        with contextlib.chdir(start):
            loaded = load_plugins(plugins, folder)
            batch: list[Task] = pickle.load(file)
            watches = [task.watch for task in batch if task.watch]
            parts = {part: found for watch in watches for part, found in watch.parts.items()}
            inputs = watches[0].inputs if watches else {}
            digests = [(task.roots, task.code) for task in batch]
            # Checking runs the imports inside functions, which may read files.
            with _recording.active() if parts else contextlib.nullcontext():
                require_unchanged(parts, inputs, loaded, digests)
    return batch


def perform(task: Task) -> None:
    """Called in the output folder. A user's parts run in the folder where the command started."""
    watch = task.watch
    # These stages need the store once the folder has changed.
    needs_store = task.stage in ("confirm", "judge", "draw")
    arguments = (*task.arguments, Store(Path.cwd())) if needs_store else task.arguments
    if watch and watch.parts:
        with contextlib.chdir(watch.surroundings.start), _recording.active():
            made = task.run(*arguments)
        reads = _recording.states()
        if not any(found.may_import_anything for found in watch.parts.values()):
            # The digest of the parts already covers as much of these modules as they use.
            followed = [read for read in watch.inputs if read.kind == "module"]
            reads = {read: seen for read, seen in reads.items() if read not in followed}
    else:
        made = task.run(*arguments)
        reads = made.pop("_reads", {})
    if watch:
        lines = [watch.surroundings.line(read, seen) for read, seen in reads.items()]
        keep_record(watch.key, lines, watch.builds_on)
    files.write(task.output, files.pack(made))


def simulate(cell: Cell, replicates: range, allowance: Allowance = UNLIMITED) -> Files:
    """Plays these `replicates` of a `cell`, and returns an array for each measurement."""
    members = {}
    for name, values in preflight.play(cell.setting(), replicates, allowance).items():
        buffer = io.BytesIO()
        np.save(buffer, values)
        members[f"{name}.npy"] = buffer.getvalue()
    return members


def judge(
    series: list[list[Entry]], claims: list[Choice], keys: list[list[str]], store: Store
) -> Files:
    """Checks `claims` on an experiment's `series`, whose runs `store` holds under `keys`."""
    key_of = dict(zip(map(id, sum(series, [])), sum(keys, []), strict=True))
    judged = judging.judge(series, claims, lambda e: store.load(key_of[id(e)], e.replicates))
    return {"judged.json": json.dumps(judged)}


def _outcome(outline: dict[str, Any], judged: dict[str, Path]) -> Outcome:
    loaded = {name: json.loads(files.unpack(path)["judged.json"]) for name, path in judged.items()}
    return Outcome(assemble(outline, loaded))


def _renderer(name: str) -> Any:
    # By name, so that one stage neither imports nor depends on another's libraries.
    return importlib.import_module(f"regretlab.render.{name}")


def tabulate(outline: dict[str, Any], judged: dict[str, Path], top_level: dict[str, Any]) -> Files:
    """The tables of a study, from its `outline` and each experiment's `judged` archive.

    With them come the configs that repeat what searches found, which get the `top_level` keys.
    """
    outcome = _outcome(outline, judged)
    tables = _renderer("tables").table_files(outcome)
    return tables | _renderer("found").found_files(outcome, top_level)


def draw(
    outline: dict[str, Any],
    judged: dict[str, Path],
    spec: dict[str, Any],
    own: dict[str, Definition],
    store: Store,
) -> Files:
    """The files of the figure `spec`, from the `judged` archives and the user's `own` kinds."""
    archives = {name: store.out / path for name, path in judged.items()}
    return _renderer("figure").figure_files(_outcome(outline, archives), spec, own)


def report(tables: Path, figures: dict[str, Path], provenance: dict[str, Any]) -> Files:
    """The report and the LaTeX files, from the archives of the `tables` and `figures`."""
    outcome = Outcome(json.loads(files.unpack(tables)["study.json"]))
    drawn = {name: files.unpack(path) for name, path in figures.items()}
    captions = {name: members["_caption"].decode() for name, members in drawn.items()}
    wide = [name for name, members in drawn.items() if members["_columns"] == b"2"]
    return {
        "report.html": _renderer("report").report(outcome, drawn, provenance),
        "provenance.json": json.dumps(provenance, indent=1),
    } | _renderer("latex").paper_files(outcome, captions, wide)


def notebook(source: bytes, path: Path, study: Path, products: dict[str, list[str]]) -> Files:
    """`products` maps stored archives to their prefixes, as for publishing."""
    outputs = publish.outputs_of(products)
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(Path(scratch), path.resolve().parent, study.resolve(), Path.cwd())
        workspace.fill(outputs, {name for name, _ in publish.published_earlier()})
        results = outputs["results/study.json"]
        made = _renderer("notebook").executed(source, path.name, results, workspace.folder)
        made["_reads"] = workspace.real_reads(made["_reads"])
        workspace.keep_new_files()
    return made
