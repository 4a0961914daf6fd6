"""Draws any figure: onto given axes, or into the files of a paper."""

import dataclasses
import importlib
import io
import itertools
import math
import re
import warnings
from collections.abc import Mapping, Sequence

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from regretlab.core.errors import InputError
from regretlab.core.parts import Definition
from regretlab.render import legends, style, ticks
from regretlab.render.looks import COLOURS, Looks
from regretlab.render.names import literal, pieces
from regretlab.render.panels import MAX_CURVES, panels_of, split
from regretlab.render.spreadsheet import csv_text
from regretlab.render.view import Drawing, NothingToDraw, Panel, TooManyCurves, View
from regretlab.results.figure_kinds import module_of
from regretlab.results.outcome import Outcome
from regretlab.results.records import FigureSpec, Json
from regretlab.study.blame import blame

Kinds = Mapping[str, Definition]
"""The user's own kinds of figure, by name."""
_USUAL_WIDTH, _NARROWEST_PANEL, _MOST_COLUMNS = 3.5, 1.6, 4


def draw(outcome: Outcome, spec: FigureSpec, axes: Sequence[Axes], own: Kinds) -> Drawing:
    """Draws a figure on the caller's axes, one for each panel, in the style that is in force."""
    panels = panels_of(outcome, spec, most_curves=None)
    if len(panels) != len(axes):
        problem = f"this figure needs one pair of axes for each panel, which makes {len(panels)}"
        raise InputError(f"{problem}, not {len(axes)}", "ax")
    used = {to_hex(line.get_color()) for ax in axes for line in ax.lines}
    looks = Looks(_learners(outcome, panels), style.palette(), used)
    drawings = [
        _draw_panel(View(outcome, panel, looks), ax, own)
        for panel, ax in zip(panels, axes, strict=True)
    ]
    for panel, ax in zip(panels, axes, strict=True):
        if title := panel.spec.title or (spec.title if len(axes) == 1 else None):
            ax.set_title(title)
        legends.on_axes(ax, spec.legend or "inside")
        if matplotlib.rcParams["text.usetex"]:
            _escape_for_latex(ax)
    return _together(spec, drawings, [])


def drawn_to_fit(outcome: Outcome, spec: FigureSpec, figure: Figure, own: Kinds) -> Drawing:
    """Fills a new figure of the study's width, as tall as its panels and legend need."""
    panels, notes = panels_of(outcome, spec, MAX_CURVES), []
    drawings: list[Drawing] = []
    while len(drawings) < len(panels):  # a panel that proves too full is split, and all start again
        width, columns = _width_and_columns(outcome, spec, len(panels))
        rows = math.ceil(len(panels) / columns)
        figure.clear()
        figure.set_size_inches(width, width)
        figure.set_layout_engine("constrained")
        grid = figure.add_gridspec(rows, columns)
        axes = [figure.add_subplot(grid[place]) for place in range(len(panels))]
        looks, drawings = Looks(_learners(outcome, panels), style.palette()), []
        try:
            for panel, ax in zip(panels, axes, strict=True):
                drawings.append(_draw_panel(View(outcome, panel, looks), ax, own))
        except TooManyCurves as crowd:
            place = len(drawings)
            panels[place : place + 1], note = split(outcome, panels[place], crowd.rows)
            notes.append(note)
    _relate(panels, axes, columns, width / columns)
    # Curves that were dealt out to panels may repeat a colour, which one legend cannot show.
    labels = {label for ax in axes for label in ax.get_legend_handles_labels()[1]}
    is_crowded = any(panel.window for panel in panels) and len(labels) > len(COLOURS)
    usual = "inside" if is_crowded else "below" if spec.title else "above"
    extra = legends.on_figure(figure, axes, spec.legend or usual, spec.title)
    # Narrow panels need to be taller than their share, and wide ones flatter.
    each = max(one.aspect for one in drawings) * math.sqrt(_USUAL_WIDTH * width / columns)
    each += 0.15 if len(panels) > 1 else 0
    figure.set_size_inches(width, spec.height or round(rows * each + extra, 2))
    return _together(spec, drawings, notes)


def _learners(outcome: Outcome, panels: Sequence[Panel]) -> dict[str, int]:
    cells = (cell for panel in panels for cell in View(outcome, panel).cells)
    return {cell.columns["learner"]: outcome.place_of(cell.columns["learner"]) for cell in cells}


def _width_and_columns(outcome: Outcome, spec: FigureSpec, count: int) -> tuple[float, int]:
    column, page = outcome.study.style.width, outcome.study.style.page
    asked = spec.width or ("column" if min(count, spec.columns or count) == 1 else "page")
    width = {"column": column, "page": page}[asked] if isinstance(asked, str) else asked
    most = max(1, min(_MOST_COLUMNS, int(width / _NARROWEST_PANEL)))
    return width, min(count, spec.columns or math.ceil(count / math.ceil(count / most)))


def _draw_panel(view: View, ax: Axes, own: Kinds) -> Drawing:
    spec = view.spec
    try:
        if spec.kind in own:
            drawing = _draw_users_kind(own[spec.kind], view, ax)
        else:
            drawing = importlib.import_module(module_of(spec.kind)).draw(view, ax)
    except NothingToDraw as reason:
        ax.set_axis_off()
        ax.text(0.5, 0.5, "Nothing to draw", ha="center", transform=ax.transAxes)
        return Drawing([], f"Nothing to draw: {reason}.", 0.1)
    for line in ax.lines:  # a colour such as C1 would follow whatever style is in force later
        if re.fullmatch(r"C\d+", str(line.get_color())):
            line.set_color(to_hex(line.get_color()))
    for axis, label, scale, limits in (
        ("x", spec.xlabel, spec.xscale, spec.xlim),
        ("y", spec.ylabel, spec.yscale, spec.ylim),
    ):
        reaches_zero = any(limit is not None and limit <= 0 for limit in limits or ())
        if not scale and reaches_zero and getattr(ax, f"get_{axis}scale")() == "log":
            scale = "linear"
        for key, value in (("label", label), ("scale", scale), ("lim", limits)):
            if value is not None:
                ax.set(**{axis + key: value})
    ticks.thin_out(ax.xaxis)
    return drawing


def _draw_users_kind(kind: Definition, view: View, ax: Axes) -> Drawing:
    with blame([kind]):
        try:
            drawing = kind.source(view, ax)
        except (NothingToDraw, TooManyCurves) as signal:  # these are no mistakes of the user's
            drawing = signal
        else:
            rows = drawing.rows if isinstance(drawing, Drawing) else None
            if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
                raise InputError(f"{kind.name} must return rl.Drawing(a list of dicts, a caption)")
    if isinstance(drawing, Exception):
        raise drawing
    return drawing


def _letter(place: int) -> str:
    return chr(ord("a") + place) if place < 26 else str(place + 1)


def _relate(panels: Sequence[Panel], axes: Sequence[Axes], columns: int, inches: float) -> None:
    """Letters the panels, gives one scale to those that were split apart, and drops repeats."""
    if len(panels) == 1:
        return
    for place, (panel, ax) in enumerate(zip(panels, axes, strict=True)):
        words = panel.spec.title or ax.get_title("left") or ax.get_title()
        letter = f"({_letter(place)})"
        title = f"{letter} {words.removeprefix(letter).strip()}".strip()
        ax.set_title("", loc="center")
        points = matplotlib.rcParams["font.size"]
        ax.set_title(legends.wrapped(title, inches - 0.25, points))

    def origin(place: int) -> object:
        panel = panels[place]
        if not (panel.in_title or panel.window) or not axes[place].axison:
            return place
        spec = dataclasses.replace(panel.spec, where={}, title=None)
        return spec, axes[place].get_yscale()

    for _, places in itertools.groupby(range(len(panels)), origin):
        group = [axes[place] for place in places]
        limits = [ax.get_ylim() for ax in group]
        if len(group) > 1 and all(low < high for low, high in limits):
            for ax in group:
                ax.set_ylim(min(low for low, _ in limits), max(high for _, high in limits))
    labels = [ax.get_ylabel() for ax in axes]
    for place in range(len(axes)):
        if place % columns and labels[place] == labels[place - 1]:
            axes[place].set_ylabel("")


def _escape_for_latex(ax: Axes) -> None:
    legend = ax.get_legend()
    texts = [ax.title, ax.xaxis.label, ax.yaxis.label, *ax.texts, *(legend.texts if legend else ())]
    for text in texts:
        parts = pieces(text.get_text())
        parts[::2] = [re.sub(r"(?<!\\)([%#&_])", r"\\\1", part) for part in parts[::2]]
        text.set_text("$".join(parts))


def _together(spec: FigureSpec, drawings: Sequence[Drawing], notes: Sequence[str]) -> Drawing:
    """The numbers and the caption of a whole figure."""
    rows, sentences = drawings[0].rows, [drawings[0].caption]
    if len(drawings) > 1:
        lettered = [(_letter(place), one) for place, one in enumerate(drawings)]
        rows = [{"panel": letter} | row for letter, one in lettered for row in one.rows]
        sentences = [f"({letter}) {one.caption}" for letter, one in lettered]
    sentences += dict.fromkeys([*(note for one in drawings for note in one.notes), *notes])
    # A stray dollar sign must not pair up with one in the next sentence.
    closed = [one if len(pieces(one)) % 2 else literal(one) for one in (spec.caption, *sentences)]
    return Drawing(rows, " ".join(filter(None, closed)))


def figure_files(outcome: Outcome, spec: Json, own: Kinds) -> dict[str, bytes | str]:
    """The PDF, PNG, numbers and caption of a figure. `spec` has the fields of a FigureSpec."""
    png, pdf, svg = io.BytesIO(), io.BytesIO(), io.BytesIO()
    with (
        matplotlib.style.context(["default", style.settings(outcome.study.style)]),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure()
        drawing = drawn_to_fit(outcome, FigureSpec(**spec), figure, own)
        figure.savefig(png, format="png", dpi=300, metadata={"Software": None})
        # The others keep the layout just found. With "none", each would still be drawn twice.
        figure.set_layout_engine(None)
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        with matplotlib.rc_context({"svg.hashsalt": "regretlab"}):  # or its ids are random
            figure.savefig(svg, format="svg", dpi=300, metadata={"Date": None})
    columns = list(dict.fromkeys(column for row in drawing.rows for column in row))
    return {
        ".pdf": pdf.getvalue(),
        ".png": png.getvalue(),
        ".csv": csv_text(drawing.rows, columns),
        "_svg": svg.getvalue(),  # for the report
        "_caption": drawing.caption,
        "_columns": "2" if figure.get_figwidth() > outcome.study.style.width else "1",
    }
