"""What a user waits for, beside the first release: compiling, and small studies with a plug-in."""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import heading, row

RELEASE = "dfd603e"
ROOT = Path(__file__).resolve().parent.parent
LEARNER = '''
import math

import numpy as np

import regretlab as rl
from regretlab import convex


@convex.learner(bodies=("ball",))
class Descent(convex.SeesOneValue):
    """One-point descent."""

    def __init__(self, known):
        self.delta, self.step, self.w = 0.1, known.T**-0.75, np.zeros(known.d)

    def play(self, s, point):
        for i in range(len(s)):
            point[i] = self.w[i] + self.delta * s[i]

    def update(self, s, value):
        rl.add(self.w, -3 * self.step * value, s)
        rl.project(self.w, 1 - self.delta)


@convex.bound
def three_quarters(s):
    """The regret grows no faster than T^(3/4)."""
    return 5 * math.sqrt(s.d) * s.T**0.75
'''
SMALL = {"learner": "descent", "loss": "distance", "dimension": 3, "horizon": [1e3, 1e4, 1e5]}
SMALL |= {"replicates": 32, "claims": ["three-quarters"]}
# Each edit replaces one text of the plug-in with another.
STUDIES = {
    "a small study with a plug-in learner": {
        "after an edit to the learner": ("-3 *", "-4 *"),
        "after an edit to the bound": ("return 5", "return 6"),
    },
    "the starter": {
        "after an edit to the loss": ("-(z**3)", "-z * z * z"),
        "after an edit to the bound": ("10 * s.B", "11 * s.B"),
    },
}
SWEEPS = {
    "explore-exploit": {"learner": "explore-exploit", "loss": "linear", "claims": ["lemma-1"]},
    "barrier-ftrl": {"learner": "barrier-ftrl", "loss": "distance"},
    "a plug-in learner": {"learner": "descent", "loss": "distance"},
}
_COMPILE = """
import json, sys, time
import regretlab as rl
import conjectures

cell = json.loads(sys.argv[1])
if cell["learner"] == "descent":
    cell["learner"] = conjectures.Descent
for d in map(int, sys.argv[2:]):
    setting = rl.setting(**cell, dimension=d, horizon=1000)
    wall, cpu = time.perf_counter(), time.process_time()
    setting.play(range(1), 1)
    print(time.perf_counter() - wall, time.process_time() - cpu)
"""


class Seconds(NamedTuple):
    wall: float
    cpu: float


class Version:
    """A source tree, with a compile cache of its own."""

    def __init__(self, tree, scratch):
        self.scratch = scratch
        scratch.mkdir()
        self.variables = {
            "PYTHONPATH": str(tree / "src"),
            "REGRETLAB_CACHE": str(scratch / "cache"),
        }
        self.python(scratch, "-m", "compileall", "-q", tree / "src")
        if tree == ROOT:  # the release has no trial, and an installation takes it only once
            self.python(scratch, "-c", "import regretlab.jit.fallback as f; f.trial_failure()")

    def python(self, folder, *words):
        command = [sys.executable, *map(str, words)]
        variables = os.environ | self.variables
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stdout + done.stderr)
        return done.stdout

    def new_study(self, name):
        for kernel in self.scratch.glob("cache/**/*.nbc"):
            kernel.unlink()
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        if name == "the starter":
            shutil.copytree(ROOT / "src/regretlab/starter", folder, dirs_exist_ok=True)
        else:
            config = {"plugins": ["conjectures.py"], "experiments": {"small": SMALL}}
            (folder / "config.yaml").write_text(json.dumps(config))
            (folder / "conjectures.py").write_text(LEARNER)
        return folder

    def run(self, folder):
        wall, cpu = time.perf_counter(), _cpu_of_children()
        self.python(folder, "-m", "regretlab", "run")
        return Seconds(time.perf_counter() - wall, _cpu_of_children() - cpu)

    def runs(self, name):
        folder = self.new_study(name)
        yield f"{name}, first run", self.run(folder)
        plugin = folder / "conjectures.py"
        for label, (old, new) in STUDIES[name].items():
            assert old in plugin.read_text()
            plugin.write_text(plugin.read_text().replace(old, new))
            yield label, self.run(folder)

    def very_first_run(self, name):
        shutil.rmtree(self.scratch / "cache")
        yield f"{name}, an installation's very first run", self.run(self.new_study(name))

    def compilations(self, name):
        folder = self.new_study(name)

        def in_one_process(*dimensions):
            printed = self.python(folder, "-c", _COMPILE, json.dumps(SWEEPS[name]), *dimensions)
            return [Seconds(*map(float, line.split())) for line in printed.splitlines()]

        first, *later = in_one_process(2, 3, 4, 5)
        yield f"compiling {name}, the first kernel of an empty cache", first
        means = (sum(column) / len(later) for column in zip(*later, strict=True))
        yield "each further dimension", Seconds(*means)
        yield "a further dimension in a new process", *in_one_process(6)


def _cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def released_source(folder):
    """The release's source, or None if this clone's history lacks it."""
    try:
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    except FileNotFoundError:
        return None
    if archive.returncode:
        return None
    folder.mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def _compare(measure, name, versions):
    """The versions take turns, so that a change in the machine's load falls on both."""
    for (label, now), *earlier in zip(*(measure(one, name) for one in versions), strict=True):
        cells = [f"{now.wall:.2f} ({now.cpu:.2f})"]
        for _, then in earlier:
            cells.append(f"{then.wall:.2f} ({then.cpu:.2f})")
            cells.append(f"{now.wall / then.wall:.2f}x ({now.cpu / then.cpu:.2f}x)")
        row(label, *cells)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        versions = [Version(ROOT, Path(scratch, "present"))]
        if tree := released_source(Path(scratch, "source")):
            versions.append(Version(tree, Path(scratch, "released")))
        else:
            print(f"\n{RELEASE} is not in this clone's history, so only the present is measured.")
        heading("work", "seconds (of CPU)", *([f"at {RELEASE}", "ratio"] if tree else []))
        for name in SWEEPS:
            _compare(Version.compilations, name, versions)
        for name in STUDIES:
            _compare(Version.runs, name, versions)
        _compare(Version.very_first_run, next(iter(STUDIES)), versions)
