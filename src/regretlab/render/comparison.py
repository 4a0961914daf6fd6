"""For each figure that compares learners, a table of them by horizons, in LaTeX and CSV."""

import json
import math
import re

import numpy as np

from regretlab.core.means import Estimate
from regretlab.core.text import exact, slug
from regretlab.render.latex_text import number, scientific, tabulars, with_formulas
from regretlab.render.spreadsheet import csv_text
from regretlab.render.view import NothingToDraw, Panel, View
from regretlab.results.outcome import Outcome
from regretlab.results.records import FigureSpec, JudgedCell

_COLUMNS = ("series", "experiment", "cell", "horizon", "replicates", "mean", "low", "high")
_LETTER, _GAP = 4.8, 12  # in points, at a font size of 10


def entry(mean: float, half_width: float | None) -> str:
    """In LaTeX, to two digits of the interval but at most five of the mean."""
    if not half_width:
        return number(mean, 4)
    size = math.floor(math.log10(max(abs(mean), half_width)))
    power = size if size >= 5 or size < -3 else 0
    last = max(math.floor(math.log10(half_width)) - 1, size - 4)
    decimals, unit = max(0, power - last), 10.0**power
    # Rounded up, so that a narrow interval does not read as none.
    width = math.ceil(round(half_width / unit * 10**decimals, 6)) / 10**decimals
    text = rf"{mean / unit:.{decimals}f} \pm {width:.{decimals}f}"
    return rf"$({text})\times 10^{{{power}}}$" if power else f"${text}$"


def _points(latex: str) -> float:
    """About how wide a column with this entry is."""
    spaced = re.sub(r"\\pm|\\times|=", "...", latex.replace(r"\ensuremath", ""))
    return _GAP + _LETTER * len(re.sub(r"[${}^_]", "", re.sub(r"\\[a-zA-Z]+", "x", spaced)))


def _fitted(rows: list[list[str]], inches: float) -> tuple[str, int]:
    """The columns of a tabular that fits this width, and how many horizons stand side by side."""
    page, labels = 72 * inches, max(_points(row[0]) for row in rows)
    first = "l"
    if labels > 0.45 * page:
        labels = 0.45 * page
        first = rf"p{{{labels - _GAP:.0f}pt}}"
    columns = [*zip(*rows, strict=True)][1:]
    widths = [max(_points(one.replace(" ", "")) for one in column) for column in columns]
    for blocks in range(1, len(widths) + 1):
        abreast = math.ceil(len(widths) / blocks)
        if labels + sum(max(widths[place::abreast]) for place in range(abreast)) <= page:
            break
    return first + "r" * abreast, abreast


def problem_of(cell: JudgedCell) -> str:
    """What two cells share if only their learners and horizons differ."""
    return json.dumps(cell.settings | {"learner": None, "horizon": None})


def _compared(outcome: Outcome, spec: FigureSpec) -> list[JudgedCell]:
    """The figure's cells, problem by problem, or none unless two learners meet the same one."""
    cells: dict[str, JudgedCell] = {}
    learners: dict[str, set[str]] = {}
    for panel in spec.each_panel():
        try:
            shown = View(outcome, Panel(panel)).simulated()
        except NothingToDraw:
            continue
        for cell in shown:
            key = json.dumps(cell.settings)
            cells[key] = max(cells.get(key, cell), cell, key=lambda one: one.replicates)
            learners.setdefault(problem_of(cell), set()).add(json.dumps(cell.settings["learner"]))
    if all(len(met) == 1 for met in learners.values()):
        return []
    places = {problem: place for place, problem in enumerate(learners)}
    return sorted(cells.values(), key=lambda cell: places[problem_of(cell)])


def comparison_files(outcome: Outcome) -> dict[str, str]:
    """The text of each file, by its name in `results/paper/`."""
    files: dict[str, str] = {}
    for name, spec in outcome.study.figures.items():
        if not (cells := _compared(outcome, spec)):
            continue
        view, horizons = View(outcome, Panel(spec)), sorted({cell.horizon for cell in cells})
        lines, rows = [], []
        for label, curve in view.curves(cells, "horizon").items():
            entries = dict.fromkeys(horizons, "--")
            for cell in curve:
                estimate = Estimate.of_mean(np.array(cell.regret))
                mean, half = estimate.value, estimate.half_width if estimate.n > 1 else None
                entries[cell.horizon] = entry(mean, half)
                ends = (None, None) if half is None else (mean - half, mean + half)
                values = (label, cell.experiment, cell.cell, cell.horizon, cell.replicates, mean)
                rows.append(dict(zip(_COLUMNS, (*values, *ends), strict=True)))
            lines.append([with_formulas(view.name(label).typeset), *entries.values()])
        header = ["Learner", *(f"$T = {scientific(exact(one))}$" for one in horizons)]
        stem = f"comparison-{slug(name)}"
        columns, abreast = _fitted([header, *lines], outcome.study.style.page)
        files |= tabulars(stem, columns, header, lines, abreast)
        files[f"tables/{stem}.csv"] = csv_text(rows, _COLUMNS)
    return files
