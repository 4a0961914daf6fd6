"""Runs a small learner as plain Python and compiled, straight through `jit/`."""

import contextlib
import copy
import importlib.util
import re
import sys
import warnings

import numpy as np

from regretlab.core.errors import InputError
from regretlab.jit.kernel import kernel
from regretlab.jit.layout import flatten, read, restore
from regretlab.jit.rehearsal import with_slots
from regretlab.jit.states import table_of
from regretlab.jit.tray import Tray
from regretlab.study.blame import blame

D = 3


class Game:
    """Like a real game, it overwrites one array `s` each round, and hands it over on a tray."""

    def __init__(self, learner):
        self.learner, self.s, self.tray = learner, np.zeros(D), Tray(learner, D)

    def round(self, rng):
        for i in range(D):
            self.s[i] = 2 * rng.random() - 1
        self.learner.update(self.tray.copy(self.s), rng.random() - 0.5, rng)


def loop(games, generators, count, rounds):
    for _ in range(rounds):
        for lane in range(count):
            games[lane].round(generators[lane])


def load(file, source):
    file.write_text(source)
    spec = importlib.util.spec_from_file_location("learner_under_test", file)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    exec(compile(source, str(file), "exec"), vars(module))
    return module


def generators(count):
    return [np.random.Generator(np.random.SFC64(lane)) for lane in range(count)]


class Failure(Exception):
    """What a user would be told."""

    def __init__(self, error):
        super().__init__(str(error))
        self.file, line = re.match(r"(.*), line (\d+): ", str(error)).groups()
        self.line, self.is_refusal = int(line), "cannot be compiled" in str(error)


def plain(learner, rounds, lanes=2):
    """The games after these rounds in Python."""
    games = [copy.deepcopy(Game(learner)) for _ in range(lanes)]
    try:
        with blame(), warnings.catch_warnings(action="ignore"):
            loop(games, generators(lanes), lanes, rounds)
    except InputError as error:
        raise Failure(error) from None
    return games


def rehearsed(learner, rounds):
    """The learner with a slot for each attribute that these rounds of one replicate give it."""
    game = copy.deepcopy(Game(learner))
    with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
        loop([game], generators(1), 1, rounds)
    return with_slots(learner, [vars(game.learner)])


def compiled(learner, rounds, lanes=2, calls=1):
    """The same from a kernel, which goes on from its slots at each call."""
    game, streams = Game(learner), table_of(generators(lanes))
    layout, start = flatten(game)
    slots = np.repeat(start[:, None], lanes, axis=1)
    try:
        with blame():
            for part in np.array_split(np.arange(rounds), calls):
                kernel(loop, layout, lanes)(slots, streams, lanes, len(part))
    except InputError as error:
        raise Failure(error) from None
    return [restore(game, layout, row) for row in slots.T]


def assert_same(games, others):
    for game, other in zip(games, others, strict=True):
        expected, found = (read(layout, row[None]) for layout, row in map(flatten, (game, other)))
        for name, values in expected["learner"].items():
            exact = values.dtype.kind == "i"
            np.testing.assert_allclose(
                found["learner"][name], values, rtol=1e-9, atol=0 if exact else 1e-12, err_msg=name
            )
            assert not exact or np.array_equal(found["learner"][name], values), name
