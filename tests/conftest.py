import os
import shutil
from pathlib import Path

import command
import hypothesis
import matplotlib
import pytest
from filelock import FileLock

os.environ.setdefault("REGRETLAB_CACHE", str(Path(__file__).parent.parent / ".kernel_cache"))
matplotlib.use("agg")
hypothesis.settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, database=None
)
hypothesis.settings.load_profile("quick")


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A small study, run once for all workers. Do not change it: use `study`."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "finished"
    with FileLock(f"{folder}.lock"):
        if not (folder / "results" / "report.html").exists():
            command.regretlab(command.write_study(folder), "run")
    return folder


@pytest.fixture
def study(finished, tmp_path):
    """A copy of the finished study, moved to a path with spaces and without `.snakemake`."""
    ignore = shutil.ignore_patterns(".snakemake")
    return shutil.copytree(finished, tmp_path / "site-packages moved {here} & é", ignore=ignore)


@pytest.fixture
def plain(monkeypatch):
    """Games and their replays run as plain Python, which spares the compiling."""
    monkeypatch.setattr("regretlab.jit.runner._prepared", lambda setup, *_: ("python", None, setup))
