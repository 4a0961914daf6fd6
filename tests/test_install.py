"""Installs into a clean environment outside the checkout, from a wheel and from a git URL."""

import os
import shutil
import subprocess
import sys

import pytest

from regretlab.core.sources import shipped

pytestmark = pytest.mark.slow


def run(*words, cwd):
    env = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "VIRTUAL_ENV")}
    done = subprocess.run(list(map(str, words)), cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_runs_the_starter_and_the_shipped_study(tmp_path, origin):
    uv = shutil.which("uv") or shipped() / ".uv/bin/uv"
    requirement = f"regretlab @ git+{shipped().as_uri()}"
    if origin == "wheel":
        run(uv, "build", "--wheel", "--out-dir", tmp_path / "dist", cwd=shipped())
        [requirement] = (tmp_path / "dist").glob("*.whl")
    env = tmp_path / "an environment"
    run(uv, "venv", "--python", sys.executable, env, cwd=tmp_path)
    run(uv, "pip", "install", "--compile-bytecode", "--python", env, requirement, cwd=tmp_path)
    command = env / "bin" / "regretlab"

    run(command, "init", "starter", cwd=tmp_path)
    output = run(command, "run", cwd=tmp_path / "starter")
    assert "violated" in output and "as expected" in output

    assert "counter-example" in run(command, "run", "--dry-run", cwd=tmp_path)
    assert "theorem-3-weighted" in run(command, "run", "-e", "weighted-drift", cwd=tmp_path)
    assert (tmp_path / "figures" / "weighted-drift.pdf").exists()
