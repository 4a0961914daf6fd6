"""A failure names its cause, its experiment and a log, and never exits 1."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from command import COMMAND, edit, published, regretlab, with_statement

from regretlab import cli
from regretlab.pipeline import launch

slow = pytest.mark.slow
DEATHS = [
    ("import ctypes; ctypes.string_at(0)", r"SIGSEGV .* at .*mine.py, line \d+", 3),
    pytest.param("os.kill(os.getpid(), 9)", "SIGKILL.*memory", 3, marks=slow),
    pytest.param("os._exit(0)", "exited with code 0", 3, marks=slow),
    pytest.param("import sys; sys.exit(1)", r"mine.py, line \d+: SystemExit", 2, marks=slow),
]


def logs_named(done):
    return [Path(path).read_text() for path in re.findall(r"log: (.*)", done.stderr)]


@pytest.mark.parametrize(
    "statement, cause, status",
    [*DEATHS, pytest.param("os.kill(os.getppid(), 9); time.sleep(60)", "SIGKILL", 3, marks=slow)],
)
def test_a_job_that_dies(study, finished, statement, cause, status):
    with_statement(study, f"print('last words', end=''); {statement}", in_job=True)
    done = regretlab(study, "run", status=status)
    assert re.search(f"regretlab: judge.*{cause}", done.stderr), done.stderr
    assert "last words" in logs_named(done)[0] and "resumes" not in done.stderr
    assert published(study) == published(finished)


@slow
@pytest.mark.parametrize("statement, cause, status", DEATHS)
def test_a_plugin_that_dies_while_the_run_is_planned(study, statement, cause, status):
    with_statement(study, f"print('last words'); {statement}", in_job=False)
    done = regretlab(study, "run", status=status)
    assert re.search(cause, done.stderr) and "last words" in done.stdout
    assert status == 2 or re.search(cause, logs_named(done)[0])


@slow
def test_what_a_plugin_prints_outlives_later_runs(study):
    with_statement(study, "print('for my eyes')", in_job=True)
    [log] = re.findall("printed to (.*/judge/.*)", regretlab(study, "run").stderr)
    edit(study / "config.yaml", "experiments:", "title: Another\nexperiments:")
    regretlab(study, "run")
    assert "for my eyes" in Path(log).read_text()


@slow
@pytest.mark.parametrize(
    "flags, env, cause",
    [
        (["--", "--no-such-flag"], {}, "unrecognized arguments: --no-such-flag"),
        (["--", "--cores", "many"], {}, "many"),
        (["--", "--cores", "0"], {}, "no cores"),
        ([], {"SNAKEMAKE_PROFILE": "nowhere"}, "SNAKEMAKE_PROFILE=nowhere"),
    ],
)
def test_what_snakemake_refuses_is_bad_input(study, flags, env, cause):
    edit(study / "mine.py", "5 * s.T", "6 * s.T")
    done = regretlab(study, "run", *flags, env=env, status=2)
    assert cause in done.stderr and cause in logs_named(done)[0]
    assert len(done.stderr.splitlines()) < 10


@slow
def test_a_reader_that_leaves_early_ends_the_command_quietly(study):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, "run", "--", "--dag"]
    done = subprocess.run(command, cwd=study, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.returncode == 3 and "Error" not in done.stderr and "regretlab:" not in done.stderr


@slow
def test_a_home_that_cannot_be_written_is_not_needed(study, finished, tmp_path):
    (tmp_path / "home").write_text("not even root can make a folder in a file")
    unset = dict.fromkeys(("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "REGRETLAB_CACHE"), "")
    edit(study / "config.yaml", "replicates: 8", "replicates: 9")
    done = regretlab(study, "run", env=unset | {"HOME": str(tmp_path / "home")})
    assert "printed to" not in done.stderr and any(study.glob(".snakemake/cache/regretlab/*"))


def test_an_output_folder_that_cannot_be_made(finished, capsys):
    config = finished / "config.yaml"
    assert cli.main(["run", str(config), "--out", str(config / "out")]) == 2
    assert "cannot write to" in capsys.readouterr().err


@pytest.mark.parametrize(
    "error, cause",
    [
        (KeyError("oops"), "unexpected KeyError"),
        (SystemExit(1), "unexpected SystemExit"),
        (MemoryError(), "memory ran out"),
        (OSError(28, "No space left on device"), "free some space"),
    ],
)
def test_a_fault_in_regretlab_itself(tmp_path, monkeypatch, capsys, error, cause):
    def broken(*_):
        raise error

    monkeypatch.setattr(launch, "run", broken)
    assert cli.main(["run", "--out", str(tmp_path)]) == 3
    shown, log = capsys.readouterr().err, tmp_path / "results/store/logs/run.log"
    assert cause in shown and str(log) in shown and "Traceback" not in shown
    assert "Traceback" in log.read_text()
