"""How each feature scales, and what it takes through the API, a notebook and the command.

python -m benchmarks.features csv search
"""

import contextlib
import json
import logging
import multiprocessing
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat

import regretlab as rl
from benchmarks.feature_cases import CASES
from benchmarks.timing import heading, row, timed
from regretlab.render.notebook import executed

PLUGIN = "feature_parts.py"
_NOTEBOOK_CELL = """
import time
import regretlab as rl
rl.simulate(**{warm_up!r})
start = time.perf_counter()
results = rl.simulate(**{keys!r})
display(results, results.draw().figure)
print("seconds", time.perf_counter() - start)
"""


def arguments(case, size, T=None, **changes):
    return case.keys(size, T or case.T) | changes | {"plugins": [PLUGIN]}


def warm_up_arguments(case):
    """It needs the same kernel, but leaves no file or schedule of the timed sizes remembered."""
    return arguments(case, case.size if case.is_dimension else max(2, case.size // 2))


def in_a_fork(function, *given):
    """No case then finds what another has left in memory."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(function, given)


def compile_kernels(names):
    for case in map(CASES.get, names):
        rl.simulate(**warm_up_arguments(case))
        if case.is_dimension:
            rl.simulate(**arguments(case, 10 * case.size, T=20))


def through_the_api(name):
    """The seconds of the small input, and the ratios of CPU time and of peak memory."""
    case = CASES[name]

    def cpu_and_clock(keys):
        start = time.process_time()
        seconds, _ = timed(lambda: repr(rl.simulate(**keys)))
        return time.process_time() - start, seconds

    def peak_memory(T):
        Path("/proc/self/clear_refs").write_text("5")  # Linux then forgets the peak so far
        rl.simulate(**arguments(case, case.size, T, replicates=2))
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])

    rl.simulate(**warm_up_arguments(case))
    small, seconds = cpu_and_clock(arguments(case, case.size))
    at_first, at_last = peak_memory(case.longest // 10), peak_memory(case.longest)
    large, _ = cpu_and_clock(arguments(case, 10 * case.size))
    return seconds, large / small, at_last / at_first


def through_the_command(case, size):
    keys = arguments(case, size)
    config = {"plugins": keys.pop("plugins"), "experiments": {"one": keys}}
    config["figures"] = case.figures(size) if case.figures else {}
    Path("config.yaml").write_text(json.dumps(config))
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "regretlab", "run", "config.yaml", "--out", out]
        seconds, done = timed(lambda: subprocess.run(command, capture_output=True, text=True))
    if done.returncode not in (0, 1):  # a vacuous bound exits 1, and takes as long as any other
        sys.exit(done.stderr)
    return seconds


def through_a_notebook(cases):
    """One kernel runs a cell for each case, which simulates, shows the results and draws them."""
    sources = [
        _NOTEBOOK_CELL.format(warm_up=warm_up_arguments(case), keys=arguments(case, case.size))
        for case in cases
    ]
    first = "import matplotlib.pyplot, seaborn"
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, [first, *sources])])
    done = executed(nbformat.writes(notebook).encode(), "features.ipynb", b"{}", Path.cwd())
    cells = nbformat.reads(done[".ipynb"], as_version=4).cells
    printed = (output.get("text", "") for cell in cells for output in cell.outputs)
    return [float(text.split()[1]) for text in printed if text.startswith("seconds ")]


def main(names=()):
    names = list(names or CASES)
    logging.getLogger("regretlab").setLevel(logging.ERROR)  # one learner is meant not to compile
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        shutil.copy(Path(__file__).with_name(PLUGIN), scratch)
        in_a_fork(compile_kernels, names)
        rl.simulate(**warm_up_arguments(CASES[names[0]]))  # the forks then have less to import
        notebook = through_a_notebook([CASES[name] for name in names])
        ways = ("API, s", "notebook, s", "command, s")
        heading("feature", "small input", *ways, "time at 10x the input", "memory at 10 T")
        for name, in_notebook in zip(names, notebook, strict=True):
            case = CASES[name]
            api, growth, memory = in_a_fork(through_the_api, name)
            command = through_the_command(case, case.size)
            if case.figures:
                growth = through_the_command(case, 10 * case.size) / command
            seconds = (f"{one:.2f}" for one in (api, in_notebook, command))
            small = f"{case.size:,} {case.unit}"
            row(case.feature, small, *seconds, f"{growth:.1f}x", f"{memory:.2f}x")


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(CASES):
        sys.exit(f"there is no case {unknown.pop()}; choose from {', '.join(CASES)}")
    main(sys.argv[1:])
