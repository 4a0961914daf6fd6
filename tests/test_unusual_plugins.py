"""Plug-ins that work in a notebook also work through the jobs of the command."""

import contextlib
from pathlib import Path

import pytest
import stages

from regretlab.core.errors import InputError
from regretlab.study.config import read_study

CONFIG = """
plugins: [mine.py]
experiments:
  a: {learner: explore-exploit, loss: linear, dimension: 2, horizon: 100, simulate: false,
      claims: [low, high]}
"""
FACTORY = """
import regretlab as rl
from regretlab import sphere

def make(name, limit, **traits):
    @sphere.check(name, **traits)
    def small(s, runs):
        return rl.evidence.on_every_path([s.d], limit, 0)
    return small

first, second = make("low", 1, needs="nothing"), make("high", 3, needs="nothing")
"""


def test_parts_that_a_function_made_reach_their_job(tmp_path):
    stages.write(tmp_path, {"config.yaml": CONFIG, "mine.py": FACTORY})
    planned = stages.plan(tmp_path)
    job = stages.job(planned, [one for one in planned.missing_tasks() if one.stage == "judge"])
    [task] = stages.load_batch(job)
    limits = {
        claim.name: claim.definition.source.__closure__[0].cell_contents
        for claim in task.arguments[1]
    }
    assert limits == {"low": 1, "high": 3}


def test_a_part_that_no_variable_holds_is_named():
    from regretlab import convex
    from regretlab.core.reach import Loaded
    from regretlab.pipeline.pickling import pickled

    @convex.monitor
    class Hidden(convex.Monitor):
        pass

    with pytest.raises(InputError, match="the monitor hidden is made inside a function"):
        pickled([Hidden], Loaded())


WANDERER = """
import os
import numpy as np
from regretlab import convex

os.chdir(os.path.join(os.path.dirname(__file__), "elsewhere"))

@convex.learner
class Wanderer(convex.SeesGradient):
    def __init__(self, known):
        os.chdir(os.path.join(os.path.dirname(__file__), "elsewhere"))
        self.w = np.zeros(known.d)

    def play(self):
        return self.w

    def update(self, gradient):
        self.w -= gradient / 100
"""


def test_a_plug_in_that_changes_the_folder_does_not_move_the_results(tmp_path):
    cell = "{learner: wanderer, loss: linear, dimension: 1, horizon: 9}"
    config = f"plugins: [mine.py]\nexperiments: {{a: {cell}}}"
    stages.write(tmp_path, {"config.yaml": config, "mine.py": WANDERER, "elsewhere/note": ""})
    with contextlib.chdir(tmp_path):
        read_study(Path("config.yaml"))
        assert Path.cwd() == tmp_path
