"""Reads a config file into a study."""

import contextlib
import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from regretlab.core.errors import InputError, under, unknown
from regretlab.core.parts import Definition
from regretlab.core.text import duration
from regretlab.core.verdicts import rejection_level
from regretlab.results.figure_kinds import kinds
from regretlab.study.experiment import Experiment, count_cells, expand
from regretlab.study.figures import figure_specs
from regretlab.study.models import (
    MAX_CELLS,
    MAX_TOTAL_REPLICATES,
    ConfigModel,
    FigureModel,
    PanelModel,
)
from regretlab.study.proofs import proof_of
from regretlab.study.registry import Registry
from regretlab.study.titles import titles
from regretlab.study.yamlfile import read_yaml


@dataclass(frozen=True)
class Study:
    model: ConfigModel
    folder: Path
    text: str
    plugins: list[Path]
    notebooks: list[Path]
    experiments: dict[str, Experiment]
    figures: dict[str, dict[str, Any]]
    level: float
    """A check is `violated` at a p-value this small."""
    figure_kinds: dict[str, Definition]
    """Those that its plug-ins add."""
    learners: list[str]
    """Their names, in the order in which the whole config first has them."""
    file_name: str = "config.yaml"

    def only(self, names: list[str]) -> "Study":
        """These experiments alone, judged as strictly as in the whole study."""
        for name in names:
            if name not in self.experiments:
                raise InputError(unknown("experiment", name, self.experiments), "--experiment")
        kept = {name: one for name, one in self.experiments.items() if name in names}
        whole = {
            name: figure
            for name, figure in self.model.figures.items()
            if set(figure.drawn_from) <= set(names)
        }
        figures = figure_specs(whole, kept, self.figure_kinds)
        return dataclasses.replace(self, experiments=kept, figures=figures, notebooks=[])

    def require_affordable(self, seconds: float) -> None:
        """Refuses a study that would take more `seconds` of one core than its config allows."""
        limit = self.model.max_core_hours
        if seconds > 3600 * limit:
            raise InputError(
                f"the study needs about {duration(seconds)} of one core, past the limit of"
                f" {limit:g} h; lower horizon or replicates, or raise max_core_hours"
            )

    def outline(self) -> dict[str, Any]:
        """What the results need to know of the config, as plain data."""
        shown = titles(self.experiments)
        return {
            "title": self.model.title,
            "about": self.model.about,
            "seed": self.model.seed,
            "level": self.level,
            "style": self.model.style.model_dump(),
            "figures": self.figures,
            "experiments": {
                name: {
                    "section": one.section,
                    "about": one.about,
                    "expected": one.expected,
                    "titles": shown[name],
                    "places": {key: self.learners.index(key) for key in _learners([one])},
                    "proofs": {claim.name: proof_of(claim.definition) for claim in one.claims},
                }
                for name, one in self.experiments.items()
            },
        }


def read_study(path: Path) -> Study:
    """The study in a config file. Raises InputError if anything in it is wrong."""
    content, text = read_yaml(path)
    study = build_study(content, path.resolve().parent, text)
    return dataclasses.replace(study, file_name=path.name)


def plugins_of(path: Path) -> list[Path]:
    """Also of a config that is still wrong elsewhere, which is when one looks names up."""
    content, _ = read_yaml(path)
    names = (content.get("plugins") if isinstance(content, dict) else None) or []
    folder = _where_paths_start(content, path.parent)
    return [folder / str(name) for name in (names if isinstance(names, list) else [names])]


def _where_paths_start(content: Any, folder: Path) -> Path:
    given = content.get("folder") if isinstance(content, dict) else None
    return (folder / str(given)).resolve() if given else folder


def build_study(content: Any, folder: Path, text: str = "") -> Study:
    """The study in a config's `content`, whose paths start from `folder`. `text` is its YAML."""
    model = ConfigModel.checked(content)
    if len(model.experiments) < len(content["experiments"]):
        raise InputError("two experiments have the same name", "experiments")
    folder = _where_paths_start(content, folder)
    plugins = [folder / name for name in model.plugins]
    registry = Registry(plugins, folder)
    experiments, cells, replicates = {}, 0, 0
    for name, experiment in model.experiments.items():
        # This builds a user's parts, which may change the working folder.
        with under("experiments", name), contextlib.chdir("."):
            experiments[name] = expand(experiment, registry, model.seed)
            cells += count_cells(experiment)
            replicates += sum(entry.replicates for entry in experiments[name].entries)
            if cells > MAX_CELLS:
                raise InputError(f"with it the study passes the limit of {MAX_CELLS:,} cells")
            if replicates > MAX_TOTAL_REPLICATES:
                problem = f"the study passes the limit of {MAX_TOTAL_REPLICATES:,} in all"
                raise InputError(problem, "replicates")
    claims = list(dict.fromkeys(c.definition for one in experiments.values() for c in one.claims))
    experiments = {name: one.among(claims) for name, one in experiments.items()}
    declared = {name: _with_table_name(one, experiments) for name, one in model.figures.items()}
    model = model.model_copy(update={"figures": declared})
    notebooks = [folder / name for name in model.notebooks]
    for notebook in notebooks:
        if not notebook.is_file():
            raise InputError(f"there is no file {notebook}", "notebooks")
    if len({notebook.stem for notebook in notebooks}) < len(notebooks):
        raise InputError("two notebooks have the same name", "notebooks")
    level = rejection_level(sum(experiment.count_checks() for experiment in experiments.values()))
    own, learners = _own_kinds(registry), _learners(experiments.values())
    figures = figure_specs(model.figures, experiments, own)
    return Study(
        model, folder, text, plugins, notebooks, experiments, figures, level, own, learners
    )


def _learners(experiments: Iterable[Experiment]) -> list[str]:
    entries = (entry for experiment in experiments for entry in experiment.entries)
    return list(dict.fromkeys(entry.cell.parts["learner"].name for entry in entries))


def _own_kinds(registry: Registry) -> dict[str, Definition]:
    found: dict[str, Definition] = {}
    for kind in registry.parts("figure"):
        if kind.name in (*kinds(), *found):
            raise InputError(f"there already is a kind of figure named {kind.name}", "plugins")
        found[kind.name] = kind
    return found


def _with_table_name(figure: FigureModel, experiments: dict[str, Experiment]) -> FigureModel:
    """A figure may name its claim in either way, whichever the tables use."""

    def renamed(panel: PanelModel, drawn_from: list[str]) -> dict[str, str]:
        shown = [one for name, one in experiments.items() if name in drawn_from]
        names = {
            claim.name
            for experiment in shown
            for claim in experiment.claims
            if panel.claim in (claim.definition.name, claim.definition.qualified_name)
        }
        return {"claim": names.pop()} if len(names) == 1 else {}

    panels = [
        panel.model_copy(update=renamed(panel, panel.experiments or figure.experiments))
        for panel in figure.panels
    ]
    return figure.model_copy(update={"panels": panels, **renamed(figure, figure.drawn_from)})
