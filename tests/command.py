"""Runs the real command in a folder, and sees what it stored."""

import contextlib
import os
import signal
import subprocess
import sys
import time

SMALL = """\
plugins: [mine.py]
experiments:
  sphere:
    learner: explore-exploit
    loss: mine
    dimension: 3
    horizon: [1e6, 1e7]
    replicates: 8
    claims: [generous]
  ball:
    learner: {name: barrier-ftrl, tuning: linear}
    loss: linear
    dimension: 2
    horizon: [1e4, 1e5]
    replicates: 4
    claims: [linear-bound]
"""
PLUGIN = """\
from regretlab import sphere

@sphere.loss
def mine(z):
    return -0.9 * z

@sphere.bound
def generous(s):
    return 5 * s.T ** (2 / 3)
"""
COMMAND = [sys.executable, "-m", "regretlab"]


def write_study(folder, config=SMALL):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.yaml").write_text(config, encoding="utf-8")
    (folder / "mine.py").write_text(PLUGIN)
    return folder


def regretlab(folder, *words, status=0, env=None, **options):
    done = subprocess.run(
        [*COMMAND, *words],
        cwd=folder,
        capture_output=True,
        text=True,
        env=os.environ | (env or {}),
        **options,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def stored(folder):
    store = folder / "results" / "store"
    files = [*store.glob("*/*.zip"), *store.glob("simulate/*/*.npz")]
    return {(file.relative_to(store), file.stat().st_mtime_ns) for file in files}


def rerun(folder, *words, **options):
    """Runs, and counts the tasks of each stage that were done anew."""
    before, counts = stored(folder), {}
    regretlab(folder, "run", *words, **options)
    for path, _ in stored(folder) - before:
        counts[path.parts[0]] = counts.get(path.parts[0], 0) + 1
    return counts


def published(folder):
    """The tables and figures, as bytes."""
    files = [*folder.glob("results/*.csv"), *folder.glob("figures/*")]
    assert files
    return {file.relative_to(folder): file.read_bytes() for file in files}


def with_statement(folder, statement, in_job):
    """Makes the plug-in's bound run a statement, either in its job or while the run is planned."""
    condition = f"sys.argv[0].endswith('serving.py') == {in_job}"
    edit(folder / "mine.py", "    return 5 *", "    mishap()\n    return 5 *")
    with (folder / "mine.py").open("a") as file:
        file.write("\ndef mishap():\n    import os, sys, time\n")
        file.write(f"    if {condition}:\n        {statement}\n")


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextlib.contextmanager
def running(folder, *words, env=None):
    """The command in a process group of its own, which is killed afterwards."""
    process = subprocess.Popen(
        [*COMMAND, "run", *words],
        cwd=folder,
        env=os.environ | (env or {}),
        start_new_session=True,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        process.stderr.close()
