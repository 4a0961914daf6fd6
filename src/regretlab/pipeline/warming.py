"""What the worker does once, so that none of its jobs has to. A job that finds a step undone does
that work itself, so no result depends on any of this."""

import contextlib
import importlib
import sys
from collections.abc import Callable

Step = Callable[[], object] | str
"""A function, or the name of a module to import."""


def _digest(*roots: object) -> None:
    """Each job checks its code against the plan, and reading that code is most of the work."""
    from regretlab.pipeline.code import CodeDigests

    CodeDigests({})(roots)


def _read_built_in_parts() -> None:
    from regretlab.core.families import built_in_modules

    list(built_in_modules())


def _digest_games() -> None:
    from regretlab.core.cell import Cell
    from regretlab.core.families import families

    _digest(Cell, *(family.setting for family in families().values()))


def _start_numba() -> None:
    from numba.core.registry import cpu_target

    from regretlab.jit import registries
    from regretlab.jit.fallback import compiler_digest

    compiler_digest()
    registries.load(cpu_target.target_context)


def _digest_judging() -> None:
    from regretlab.pipeline import tasks

    _digest(tasks.judge, tasks.judging.judge)


def _import_seaborn() -> None:
    """Without its optional imports, which no figure uses and which take longer than drawing."""
    unused = {"ipywidgets", "scipy.stats", "scipy.cluster"} - sys.modules.keys()
    sys.modules.update(dict.fromkeys(unused))  # type: ignore[arg-type]
    try:
        importlib.import_module("seaborn")
    finally:
        for name in unused:
            del sys.modules[name]


def _prepare_drawing() -> None:
    from matplotlib.mathtext import MathTextParser

    from regretlab.pipeline import tasks

    _digest(tasks.draw, "regretlab.render.figure")
    MathTextParser("path").parse("$1$")


_FOR_ALL: list[Step] = ["psutil", "ctypes", "regretlab.pipeline.tasks", _read_built_in_parts]
_FOR_PLAYING: list[Step] = [_digest_games, "regretlab.jit.kernel", _start_numba]
_FOR_SEARCHING: list[Step] = [*_FOR_PLAYING, "regretlab.pipeline.search_tasks"]
_STEPS: dict[str, list[Step]] = {
    "simulate": _FOR_PLAYING,
    "search": _FOR_SEARCHING,
    "confirm": _FOR_SEARCHING,
    "judge": ["scipy.special", "scipy.optimize", "scipy.integrate", _digest_judging],
    "draw": [
        _import_seaborn,
        "regretlab.render.figure",
        "regretlab.render.kinds.regret",
        *(f"matplotlib.backends.backend_{name}" for name in ("agg", "pdf", "svg")),
        _prepare_drawing,
    ],
    "report": ["regretlab.render.report", "regretlab.render.latex"],
    "notebook": ["regretlab.render.notebook"],
}


class WarmUp:
    """Takes each step once: for a job that is waiting, or ahead of those that are expected."""

    def __init__(self) -> None:
        self._expected: list[Step] = []
        self._taken: set[Step] = set()

    def expect(self, rule: str) -> None:
        """Notes that jobs of this `rule` will come, before those that were expected so far."""
        self._expected = _FOR_ALL + _STEPS.get(rule, []) + self._expected

    def take_a_step(self) -> bool:
        """Returns False if none is left."""
        left = [step for step in self._expected if step not in self._taken]
        if left:
            self._take(left[0])
        return bool(left)

    def finish(self, rule: str) -> None:
        """Takes the steps that every job of this `rule` needs."""
        for step in _FOR_ALL + _STEPS.get(rule, []):
            if step not in self._taken:
                self._take(step)

    def _take(self, step: Step) -> None:
        self._taken.add(step)
        with contextlib.suppress(Exception):  # the job will meet the same, and say what is wrong
            importlib.import_module(step) if isinstance(step, str) else step()
