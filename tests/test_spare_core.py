"""A child that compiles on a spare core saves this process work, and decides nothing."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import with_broken_numba

import regretlab as rl
from regretlab.jit import spare_core

GAME = "convex plug-in"
# It waits for each child before it goes on, so that no race decides what is left to do.
LEND = """
import atexit, contextlib
from regretlab.jit import spare_core
meanwhile, lending = spare_core.meanwhile, spare_core.lent(True)
lending.__enter__()

@contextlib.contextmanager
def beforehand(work, patience=0):
    with meanwhile(work, patience=300):
        pass
    yield

spare_core.meanwhile = beforehand
"""
LIST_WHAT_IS_COMPILED = """
compile_extra = compiler.compile_extra

def listing(typing_context, context, function, *others, **named):
    print(function.__qualname__, file=sys.stderr)
    return compile_extra(typing_context, context, function, *others, **named)

compiler.compile_extra = listing
"""


def test_a_child_works_only_where_a_core_is_lent(tmp_path):
    for name, is_spare in [("one-core", False), ("two-cores", True)]:
        with spare_core.lent(is_spare), spare_core.meanwhile((tmp_path / name).touch, patience=60):
            pass
    with spare_core.meanwhile((tmp_path / "afterwards").touch, patience=60):
        pass
    assert [file.name for file in tmp_path.iterdir()] == ["two-cores"]


def test_a_child_says_nothing_and_does_not_outlast_an_error(capfd):
    def fail():
        os.write(2, b"a notice")
        raise ValueError

    before = set(psutil.Process().children())
    with spare_core.lent(True):
        with spare_core.meanwhile(fail, patience=60):
            pass
        with pytest.raises(KeyError), spare_core.meanwhile(lambda: time.sleep(600), patience=600):
            raise KeyError
    assert set(psutil.Process().children()) <= before
    assert capfd.readouterr() == ("", "")


def said_with_a_spare_core(cache: Path, code: str) -> str:
    done = subprocess.run(
        [sys.executable, with_broken_numba.__file__, code + LEND, GAME],
        env=os.environ | {"REGRETLAB_CACHE": str(cache)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    usual = rl.simulate(**with_broken_numba.GAMES[GAME], replicates=3).regret.regret
    assert json.loads(done.stdout)[GAME] == pytest.approx(list(usual), rel=1e-10)
    return done.stderr


@pytest.mark.slow
def test_the_trial_and_the_later_methods_are_left_to_a_child(tmp_path):
    compiled_here = set(said_with_a_spare_core(tmp_path, LIST_WHAT_IS_COMPILED).split())
    assert "play" in compiled_here
    assert not {"_Learner.update", "Wary.update", "Wary.play"} & compiled_here
    assert list(tmp_path.glob("*.passed"))


@pytest.mark.slow
def test_a_kernel_that_was_compiled_beside_a_failing_trial_is_not_used(tmp_path):
    said = said_with_a_spare_core(tmp_path, "superseded(typed_passes, 'NativeLowering')")
    assert said.count("use Numba's stock compiler") == 1
    assert not list(tmp_path.glob("*.passed"))
