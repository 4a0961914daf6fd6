"""The regret among arms of any prefix, against the best arm for its own rounds."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from regretlab.core.prefixes import Prefixes, Replay, paths_to
from regretlab.core.totals import totals_until
from regretlab.core.types import Integers, Record
from regretlab.jit.playback import Playback

if TYPE_CHECKING:
    from regretlab.arms.setting import ArmsSetting

_PAID, _TOTALS = ("total",), ("dealer", "totals")


class ArmsReplay(Replay):
    def __init__(
        self, s: "ArmsSetting", runs: Record, replicates: range, names: Sequence[str]
    ) -> None:
        self.schedule, self.rows, self.paths = s.losses.runs, s.losses.rows, paths_to(s, names)
        if len(self.rows) == 1:  # one arm is the best throughout
            self.rows = self.rows.min(keepdims=True)
        shapes = {_PAID: (1,)} | {path: runs[name].shape[1:] for name, path in self.paths.items()}
        if s.cell.parts["loss"].definition.kind == "environment":
            shapes[_TOTALS] = (s.K,)
        self.playback = Playback(s.setup(s.monitors), s.cell, replicates, shapes)
        self.width = len(replicates) * (self.playback.size + 2) + self.rows.shape[1]

    def at(self, rounds: Integers) -> Prefixes:
        read = self.playback.read(rounds)
        totals = read.get(_TOTALS)
        if totals is None:
            totals = totals_until(self.schedule, self.rows, rounds)
        regret = read[_PAID][..., 0] - totals.min(axis=-1)
        entries = {name: read[path] for name, path in self.paths.items()}
        return Prefixes(rounds, regret, regret, entries)
