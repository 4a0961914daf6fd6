"""Runs one job for Snakemake: `python -m regretlab.pipeline.job JOB_FILE RECEIPT`."""

import contextlib
import gc
import os
import pickle
import sys
import traceback
from pathlib import Path

from regretlab.core.errors import InputError
from regretlab.pipeline import files
from regretlab.pipeline.tasks import CodeDigests
from regretlab.study.registry import load_plugins

BAD_INPUT = "Bad input: "


def run(job_file: Path) -> None:
    with job_file.open("rb") as file:
        load_plugins(pickle.load(file))
        tasks = pickle.load(file)
    digests = CodeDigests()
    if any(digests(task.roots) != task.code for task in tasks):
        raise InputError(
            "the code is not what it was when this run began. Run again; if you did not edit it,"
            " a plug-in has a global that differs from one import to the next"
        )
    for task in tasks:
        files.write(task.output, files.pack(task.run(*task.arguments)))


def main(job_file: str, receipt: str) -> int:
    try:
        run(Path(job_file))
        files.write(Path(receipt), b"")
        return 0
    except InputError as error:
        message = f"{BAD_INPUT}{error}"
    except OSError as error:
        message = str(error)
    except Exception:
        message = traceback.format_exc()
    print(message, file=sys.stderr)
    with contextlib.suppress(OSError):  # the disk may be what failed
        files.write(Path(receipt).with_suffix(".error"), message.encode())
    return 1


if __name__ == "__main__":
    # Most of a short job is importing and exiting. Seaborn's optional imports, which no figure
    # uses, take longer than drawing; so do collecting garbage and tearing the libraries down.
    if Path(sys.argv[1]).parent.name == "draw":
        sys.modules.update(dict.fromkeys(("ipywidgets", "scipy.stats", "scipy.cluster")))  # type: ignore[arg-type]
    gc.set_threshold(200_000)
    status = main(*sys.argv[1:])
    sys.stdout.flush()
    os._exit(status)
