"""The `regretlab` command. Each action imports what it needs, so that --help is instant."""

import argparse
import gc
import io
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from regretlab.core.errors import InputError

if TYPE_CHECKING:
    from regretlab.study.config import Study

_EXIT_CODES = """exit codes:
  0  every claim got the verdict expected of it, and every planted fault was caught
  1  one did not; the report is still written
  2  bad input, or another run is using the folder; earlier results are untouched
  3  a job failed or was interrupted; the same command resumes"""
_CONFIG = "the study (default: ./config.yaml if there is one, else the shipped study)"


def _cores(text: str) -> int:
    if not text.isdigit() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="regretlab",
        description="Simulate regret theorems, check their bounds, and draw the figures.",
        epilog="To start a study of your own: regretlab init DIR; cd DIR; regretlab run",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    actions = parser.add_subparsers(title="commands", metavar="COMMAND")
    run = actions.add_parser(
        "run",
        help="simulate what is missing, judge the claims, write figures and a report",
        usage="regretlab run [CONFIG] [options] [-- SNAKEMAKE FLAGS]",
        epilog=_EXIT_CODES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    clean = actions.add_parser("clean", help="free stored results that the config no longer uses")
    for action, handler in ((run, _run), (clean, _clean)):
        action.set_defaults(handler=handler)
        action.add_argument("config", nargs="?", type=Path, metavar="CONFIG", help=_CONFIG)
        where = "where results/ and figures/ go (default: here)"
        action.add_argument("--out", type=Path, default=Path(), metavar="DIR", help=where)
    run.add_argument(
        "--cores", type=_cores, metavar="N", help="jobs at a time (default: all cores)"
    )
    only = "run and report only this experiment; may be repeated"
    run.add_argument("-e", "--experiment", action="append", metavar="NAME", help=only)
    dry = "list the cells, their cost and the bounds that will be vacuous; write nothing"
    run.add_argument("-n", "--dry-run", action="store_true", help=dry)
    run.add_argument("--slurm", action="store_true", help="submit the jobs to SLURM")
    init = actions.add_parser("init", help="write a small working study with a plug-in")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.set_defaults(handler=_init)
    listing = actions.add_parser("list", help="show the learners, losses, bodies and claims")
    listing.add_argument(
        "word", nargs="?", metavar="WORD", help="only kinds or names with this word"
    )
    plugins = "also list this study's plug-ins (default: ./config.yaml if there is one)"
    listing.add_argument("--config", type=Path, metavar="CONFIG", help=plugins)
    listing.set_defaults(handler=_list)
    schema = actions.add_parser("schema", help="print the JSON Schema of a config, for editors")
    schema.set_defaults(handler=_schema)
    return parser


def _study(arguments: argparse.Namespace) -> "Study":
    from regretlab.pipeline.launch import default_config
    from regretlab.study.config import read_study

    if arguments.out.exists() and not arguments.out.is_dir():
        raise InputError(f"{arguments.out} is a file, not a folder", "--out")
    return read_study(arguments.config or default_config())


def _run(arguments: argparse.Namespace) -> int:
    from importlib.util import find_spec

    from regretlab.pipeline import launch, plan, preview, store

    if arguments.slurm and not find_spec("snakemake_executor_plugin_slurm"):
        raise InputError("install regretlab with its `slurm` extra first", "--slurm")
    study = _study(arguments)
    study = study.only(arguments.experiment) if arguments.experiment else study
    if not arguments.dry_run:
        return launch.run(study, arguments.out, arguments.cores, arguments.slurm, arguments.flags)
    cores = arguments.cores or os.cpu_count() or 1
    for line in preview.preview(plan.Plan(study, store.Store(arguments.out)), cores):
        print(line)
    return 0


def _clean(arguments: argparse.Namespace) -> int:
    from regretlab.core.text import plural
    from regretlab.pipeline.launch import clean

    count, size = clean(_study(arguments), arguments.out)
    print(f"Removed {plural(count, 'stored result')}, freeing {size / 1e6:.1f} MB.")
    return 0


def _init(arguments: argparse.Namespace) -> int:
    from regretlab.study.scaffold import write_starter

    for path in write_starter(arguments.folder):
        print(f"Wrote {path}")
    print("Next, in that folder: regretlab run")
    return 0


def _list(arguments: argparse.Namespace) -> int:
    from regretlab.study.catalogue import catalogue
    from regretlab.study.config import plugins_of

    config = arguments.config or Path("config.yaml")
    plugins = plugins_of(config) if arguments.config or config.exists() else []
    print(catalogue(plugins, arguments.word))
    return 0


def _schema(arguments: argparse.Namespace) -> int:
    from regretlab.study.schema import schema_text

    print(schema_text(), end="")
    return 0


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    split = words.index("--") if "--" in words else len(words)
    parser = _parser()
    arguments = parser.parse_args(words[:split], argparse.Namespace(flags=words[split + 1 :]))
    if arguments.version:
        from importlib.metadata import version

        print(f"regretlab {version('regretlab')}")
        return 0
    if "handler" not in arguments:
        parser.print_help()
        return 2
    # Jobs share the cores, and a sum split over threads would depend on how many there are.
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    gc.set_threshold(200_000)  # imports make many objects and little garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return arguments.handler(arguments)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 3
    except (InputError, OSError) as error:
        print(f"regretlab: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 3
    except KeyboardInterrupt:
        return 3
