"""Whole commands on all cores: start-up, scaling and memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import heading, row

SPHERE = {"learner": "explore-exploit", "loss": "linear", "dimension": 4, "horizon": 2e7}
SPHERE |= {"replicates": 32, "claims": ["theorem-1"]}
BALL = {"learner": "barrier-ftrl", "loss": "distance", "dimension": 3, "replicates": 16}
_PEAK = (
    "import regretlab as rl; rl.simulate(**{!r});"
    " print(int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]) // 1024)"
)


def timed(*words, **environment):
    start = time.perf_counter()
    command = [sys.executable, "-m", "regretlab", *map(str, words)]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
    return f"{time.perf_counter() - start:.2f}"


def main():
    with tempfile.TemporaryDirectory() as scratch:

        def study(name, **changes):
            config = Path(scratch, f"{name}.yaml")
            config.write_text(json.dumps({"experiments": {"one": SPHERE | changes}}))
            return "run", config, "--out", Path(scratch, name)

        def cells(count):
            return {"horizon": [2e7 + 1e4 * i for i in range(count)]}

        cache = {"REGRETLAB_CACHE": str(Path(scratch, "cache"))}
        heading("command", "seconds")
        row("`--help`", timed("--help"))
        row("one cell, with an empty compile cache", timed(*study("cold"), **cache))
        row("one cell", timed(*study("warm"), **cache))
        row("the same again, with nothing to do", timed(*study("warm"), **cache))
        for count in (1_000, 10_000):
            row(f"{count:,} replicates", timed(*study(f"r{count}", replicates=count), **cache))
        for count in (30, 300):
            row(f"{count} cells", timed(*study(f"c{count}", **cells(count)), **cache))
        row("300 cells again, with nothing to do", timed(*study("c300", **cells(300)), **cache))

    heading("simulation", "peak MB at T", "at 10 T")
    for name, cell, horizon in (
        ("sphere, T = 1e11", SPHERE | {"replicates": 1}, 1e11),
        ("ball, T = 1e6", BALL, 1e6),
    ):
        scripts = [_PEAK.format(cell | {"horizon": t}) for t in (10, horizon, 10 * horizon)]
        peaks = [int(subprocess.check_output([sys.executable, "-c", script])) for script in scripts]
        row(name, *peaks[1:])  # the first only compiles
