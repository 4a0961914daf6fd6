"""What a job cost, in the format of Snakemake's benchmarks. Its own would measure only itself."""

import datetime
import resource
import sys
from pathlib import Path

from regretlab.pipeline.files import STORE
from regretlab.pipeline.logs import LOGS

_BLOCKS_IN_A_MEGABYTE = 2048
_RSS_UNITS_IN_A_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


def write_benchmark(log: Path, seconds: float) -> None:
    """For the job with this `log`, which was this process's only child and took these `seconds`."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = usage.ru_utime + usage.ru_stime
    columns = {
        "s": f"{seconds:.2f}",
        "h:m:s": str(datetime.timedelta(seconds=int(seconds))),
        "max_rss": f"{usage.ru_maxrss / _RSS_UNITS_IN_A_MEGABYTE:.2f}",
        "max_vms": "NA",
        "max_uss": "NA",
        "max_pss": "NA",
        "io_in": f"{usage.ru_inblock / _BLOCKS_IN_A_MEGABYTE:.2f}",
        "io_out": f"{usage.ru_oublock / _BLOCKS_IN_A_MEGABYTE:.2f}",
        "mean_load": f"{100 * cpu_seconds / seconds:.2f}",
        "cpu_time": f"{cpu_seconds:.2f}",
    }
    file = STORE / "benchmarks" / log.relative_to(LOGS).with_suffix(".tsv")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\t".join(columns) + "\n" + "\t".join(columns.values()) + "\n")
