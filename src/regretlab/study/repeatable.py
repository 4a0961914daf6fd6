"""Refuses a user's part that would give another result on another run.

A part is built twice here. If its code mentions anything that can differ between processes, it is
also built in a witness: a fresh process with another hash seed, and a clock set far ahead.
"""

import datetime
import functools
import io
import json
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from regretlab.core.cell import Cell
from regretlab.core.errors import InputError
from regretlab.core.fingerprint import fingerprint
from regretlab.core.hash_seed import HASH_SEED
from regretlab.core.parts import Choice, Definition
from regretlab.core.reach import SET, Loaded, reached
from regretlab.jit.layout import flatten
from regretlab.study.blame import blame, written_by_user
from regretlab.study.plugins import last_load, load_plugins
from regretlab.study.settings import is_schedule

_SET_WITNESSES = 4  # a small set often has the same order under two seeds
_SETS = {SET, "set", "frozenset"}
_PROCESS = {"hash", "__hash__", "id", "getpid", "time", "time_ns", "datetime", "date", "monotonic"}
_ENTROPY = {"random", "default_rng", "rvs", "sample", "qmc", "secrets", "urandom", "uuid", "uuid4"}
_CLOCK_SHIFT = 400 * 86_400 + 3_600 + 61.5
_ADVICE = (
    "Seed every generator with a fixed number, as in np.random.default_rng(7). The time, hash() of"
    " a text and the order of a set all change from run to run; sorted() fixes an order"
)
_accepted: set[str] = set()


def require_repeatable(cells: Iterable[Cell], plugins: Sequence[Path] = ()) -> None:
    """Refuses a user's part in these cells that would differ from one run to the next."""
    loaded = last_load(plugins)
    chosen: dict[str, Cell] = {}
    for cell in sorted(cells, key=lambda cell: cell.horizon):
        if written_by_user(cell.definitions()) and not cell.fault:
            chosen.setdefault(json.dumps(cell.spec | {"horizon": 0, "dimension": 0}), cell)
    trials = list(chosen.values())
    parts = [part for cell in trials for part in written_by_user(cell.definitions())]
    found = {part: loaded.parts.get(part) or reached(part, loaded) for part in parts}
    # Scratch arrays hold whatever was in memory, so such a learner is judged by its first plays.
    by_plays = any(one.names & {"empty", "empty_like"} for one in found.values())
    here = _samples(trials, loaded, by_plays)
    _compare(trials, here, _samples(trials, loaded, by_plays))
    names = {name for one in found.values() for name in one.names}
    on_import = loaded.names_used_on_import() if parts else set()
    doubtful = (names | on_import) & (_SETS | _PROCESS) or on_import & _ENTROPY
    question = fingerprint(here, [one.digest for one in found.values()])
    if doubtful and question not in _accepted:
        for number in range(_SET_WITNESSES if (names | on_import) & _SETS else 1):
            answer = _ask_witness(trials, plugins, loaded, by_plays, int(HASH_SEED) + number)
            _compare(trials, here, answer or here)
        _accepted.add(question)


def _samples(cells: list[Cell], loaded: Loaded, by_plays: bool) -> list[dict[str, str]]:
    return [
        {
            key: _sample(cell, choice, loaded, by_plays)
            for key, choice in cell.parts.items()
            if written_by_user(choice.definitions())
        }
        for cell in cells
    ]


def _sample(cell: Cell, choice: Choice, loaded: Loaded, by_plays: bool) -> str:
    """A digest of a part's globals, and of what it builds."""
    built: Any = choice.spec
    with blame(choice.definitions()):
        if choice.definition.kind == "learner":
            setting: Any = cell.setting()
            plays = by_plays and setting.play(range(1), 12, compiled=False)
            built = plays or flatten(setting.learner)[1]
        elif choice.definition.kind == "environment":
            setting = cell.setting()
            built = flatten(setting.environment)[1], setting.losses.rows
        elif is_schedule(cell, choice):
            lengths, items = choice(cell.horizon)
            if choice.definition.kind == "schedule":
                items = [getattr(item, "_definition", item) for item in items]
                items = [item.spec if isinstance(item, Choice) else item.name for item in items]
            built = (lengths, items)
    code = [loaded.parts[part].digest for part in choice.definitions() if part in loaded.parts]
    return fingerprint(built, code)


def _compare(cells: list[Cell], first: list[dict[str, str]], second: list[dict[str, str]]) -> None:
    for cell, one, other in zip(cells, first, second, strict=True):
        for key in reversed(one):  # a learner is told of the loss, so it comes last
            if one[key] != other[key]:
                part = written_by_user(cell.parts[key].definitions())[0]
                with blame([part]):
                    raise InputError(f"{part.name} is not the same on every run. {_ADVICE}", key)


def _ask_witness(
    cells: list[Cell], plugins: Sequence[Path], loaded: Loaded, by_plays: bool, hash_seed: int
) -> list[dict[str, str]] | None:
    """None if the parts cannot be carried to another process, as some of a notebook's cannot."""
    try:
        parcel = pickle.dumps((list(plugins), loaded.folder, by_plays)) + _pickled(cells, loaded)
    except (pickle.PicklingError, TypeError):
        return None
    variables = {"PYTHONHASHSEED": str(hash_seed), "PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(
        [sys.executable, "-P", "-c", f"from {__name__} import witness; witness()"],
        input=parcel,
        capture_output=True,
        env=os.environ | variables,
    )
    return None if done.returncode else json.loads(done.stdout)


def _pickled(cells: list[Cell], loaded: Loaded) -> bytes:
    """A part from a notebook's cell has no module to be found in, so it goes with its code."""
    from cloudpickle import Pickler

    class PartPickler(Pickler):
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, Definition) and written_by_user([value]):
                if value not in loaded.parts:
                    return object.__new__, (Definition,), vars(value)
                return NotImplemented
            return super().reducer_override(value)

    buffer = io.BytesIO()
    PartPickler(buffer).dump(cells)
    return buffer.getvalue()


def _set_clock_ahead() -> None:
    """The stand-ins keep their names, so that a digest of code that uses them stays the same."""
    now, local_time, format_time = time.time, time.localtime, time.strftime

    def later() -> float:
        return now() + _CLOCK_SHIFT

    stand_ins: dict[str, Any] = {
        "time": later,
        "time_ns": lambda: int(later() * 1e9),
        "localtime": lambda at=None: local_time(later() if at is None else at),
        "strftime": lambda form, at=None: format_time(form, at or local_time(later())),
    }
    for name, stand_in in stand_ins.items():
        setattr(time, name, functools.wraps(getattr(time, name))(stand_in))
    moment = type("datetime", (datetime.datetime,), {"__module__": "datetime"})
    moment.now = classmethod(lambda cls, tz=None: cls.fromtimestamp(later(), tz))  # type: ignore[attr-defined]
    datetime.datetime = moment  # type: ignore[misc, assignment]


def witness() -> None:
    """The witness's side: cells come in on standard input, and their samples go out."""
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a plug-in may print
    _set_clock_ahead()
    plugins, folder, by_plays = pickle.load(sys.stdin.buffer)
    loaded = load_plugins(plugins, folder)
    loaded.digest_parts()
    with answer:
        json.dump(_samples(pickle.load(sys.stdin.buffer), loaded, by_plays), answer)
