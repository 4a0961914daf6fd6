"""The `regretlab` command. Each action imports what it needs, so that --help is instant."""

import argparse
import contextlib
import gc
import io
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from regretlab.core.errors import InputError

_EXIT_CODES = """exit codes:
  0  every claim got the verdict expected of it, and every planted fault was caught
  1  one did not; the report is still written
  2  bad input, or another run is using the folder; earlier results are untouched
  3  the run failed or was interrupted; what was finished stays stored"""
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
    clean = actions.add_parser("clean", help="free stored results that no config uses")
    whose = "a config whose last run need not be kept, if it has been edited since"
    for action, handler, text in ((run, _run, _CONFIG), (clean, _clean, whose)):
        action.set_defaults(handler=handler)
        action.add_argument("config", nargs="?", type=Path, metavar="CONFIG", help=text)
        where = "where results/ and figures/ go (default: here)"
        action.add_argument("--out", type=Path, default=Path(), metavar="DIR", help=where)
    unclaimed = "also free the results of configs that are gone, or of which there is no record"
    clean.add_argument("--unclaimed", action="store_true", help=unclaimed)
    run.add_argument(
        "--cores", type=_cores, metavar="N", help="jobs at a time (default: all cores)"
    )
    only = "run only this experiment, and keep the others that are up to date; may be repeated"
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


@contextlib.contextmanager
def _output_folder(out: Path, is_written: bool) -> Iterator[None]:
    """Checks --out, and finds room for the caches before any library looks for its own."""
    import tempfile

    from regretlab.pipeline.caches import ensure_writable_caches

    if os.path.exists(out) and not out.is_dir():
        raise InputError(f"{out} is a file, not a folder", "--out")
    if is_written:
        ensure_writable_caches(out.absolute() / ".snakemake" / "cache")
        yield
    else:
        with tempfile.TemporaryDirectory() as spare:
            ensure_writable_caches(Path(spare))
            yield


def _run(arguments: argparse.Namespace) -> int:
    from importlib.util import find_spec

    from regretlab.pipeline.worker import early_worker

    if arguments.slurm and not find_spec("snakemake_executor_plugin_slurm"):
        raise InputError("install regretlab with its `slurm` extra first", "--slurm")
    out, cores, selection = arguments.out, arguments.cores, arguments.experiment or []
    has_spare_core = (cores or os.cpu_count() or 1) > 1
    plays_here = not (arguments.dry_run or arguments.slurm or arguments.flags)
    with (
        _output_folder(out, is_written=not arguments.dry_run),
        early_worker() if plays_here and has_spare_core else contextlib.nullcontext(),
    ):
        from regretlab.pipeline import launch, plan, preview, store

        config = arguments.config or launch.default_config()
        if not arguments.dry_run:
            return launch.run(config, selection, out, cores, arguments.slurm, arguments.flags)
        planned = plan.Plan(launch.read_selection(config, selection), store.Store(out))
        for line in preview.preview(planned, cores or os.cpu_count() or 1):
            print(line)
    return 0


def _clean(arguments: argparse.Namespace) -> int:
    with _output_folder(arguments.out, is_written=False):
        from regretlab.pipeline.cleaning import clean

        print("\n".join(clean(arguments.config, arguments.out, arguments.unclaimed)))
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


def _act(arguments: argparse.Namespace, log: Path | None) -> int:
    from regretlab.pipeline import failures, supervisor

    try:
        status = arguments.handler(arguments)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return failures.FAILED
    except BaseException as error:
        # Bad input says where it is by itself.
        doing = "" if isinstance(error, InputError) else supervisor.notes().doing
        return failures.report(failures.from_exception(error), doing, log)


def _act_under_supervision(arguments: argparse.Namespace, log: Path | None) -> int:
    from regretlab.pipeline import failures, supervisor

    ending = supervisor.supervise()
    if ending is None:
        status = _act(arguments, log)
        supervisor.tell(status=status)
        gc.freeze()  # or Python would spend a second collecting garbage on its way out
        return status
    if ending.notes.status is not None and not ending.interruption:
        return ending.notes.status
    if sys.stderr.isatty():
        print("\x1b[?25h", file=sys.stderr)  # the progress bar hides the cursor
    if not ending.interruption:
        return failures.report(failures.from_ending(ending), ending.notes.doing, log)
    resumes = " The same command resumes the run." if log else ""
    print(f"regretlab: interrupted by {ending.interruption.name}.{resumes}", file=sys.stderr)
    return failures.FAILED


def main(argv: list[str] | None = None) -> int:
    """With `argv`, the caller keeps its process and its signals: there is no supervisor."""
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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    from regretlab.pipeline.logs import RUN_LOG
    from regretlab.pipeline.worker import OBJECTS_BETWEEN_COLLECTIONS

    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    writes = arguments.handler is _run and not arguments.dry_run
    log = arguments.out.absolute() / RUN_LOG if writes else None
    return _act_under_supervision(arguments, log) if argv is None else _act(arguments, log)
