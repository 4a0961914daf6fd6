"""The jobs of one run, as the Snakefile sees them. Importing this must stay cheap."""

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path

from regretlab.pipeline import files
from regretlab.pipeline.files import STAGED, WORK
from regretlab.pipeline.logs import LOGS

_FILE = WORK / "dag.json"
# Each rule's first output, as in workflow/rules/.
_OUTPUTS = {
    "simulate": f"{STAGED}/simulate/{{}}.txt",
    "search": f"{STAGED}/search/{{}}.json",
    "confirm": f"{STAGED}/confirm/{{}}.txt",
    "judge": f"{STAGED}/judge/{{}}.json",
    "draw": f"{STAGED}/draw/{{}}.pdf",
    "tabulate": f"{STAGED}/verdicts.csv",
    "report": f"{STAGED}/report.html",
    "notebook": f"{STAGED}/notebook/{{}}.html",
    "publish_figure": "figures/{}.pdf",
    "publish_notebook": "results/notebooks/{}.html",
    "publish_results": "results/report.html",
    "check": f"{STAGED}/passed.json",
}
# The rules that compute, and the member of its stored archive that each one stages.
STAGES = {
    "simulate": "",
    "search": "found.json",
    "confirm": "played.txt",
    "judge": "judged.json",
    "draw": ".pdf",
    "tabulate": "verdicts.csv",
    "report": "report.html",
    "notebook": ".html",
}
PLAYING = ("simulate", "search", "confirm")
"""The rules that play games."""


def output_of(rule: str, name: str = "") -> str:
    """The file by which a job is known: `output_of("publish_figure", "a")` is figures/a.pdf."""
    return _OUTPUTS[rule].format(name)


@dataclass
class Job:
    """One job of a rule. `name` is its wildcards joined by dots, and other jobs go by output."""

    rule: str
    name: str = ""
    needs: list[str] = field(default_factory=list)
    stored: list[str] = field(default_factory=list)
    """What it puts in the store, or publishes from there."""
    is_due: bool = False
    after: list[str] = field(default_factory=list)
    """Jobs that must succeed first, though it does not use their results."""
    seconds: float = 0
    megabytes: int = 0
    about: str = ""
    shares_a_kernel: bool = False
    """Whether an earlier job compiles the first kernel that it needs."""

    @property
    def output(self) -> str:
        """The file that the job makes, or the first of them."""
        return output_of(self.rule, self.name)

    @property
    def log(self) -> Path:
        """Where the job's prints and its ending are written."""
        return Path(f"{LOGS / self.rule / self.name}.log")

    @property
    def task_file(self) -> Path:
        """Where a run leaves the job's pickled tasks."""
        return Path(f"{WORK / self.rule / self.name}.job")

    @property
    def minutes(self) -> int:
        """Three times the estimate, for a slow node, and five minutes to import and compile."""
        return 5 + math.ceil(3 * self.seconds / 60)

    @property
    def priority(self) -> int:
        """Long jobs go first, so that no core idles at the end.

        Two that start together would both compile a kernel that they share, so one hangs back.
        """
        return round(self.seconds * (5 if self.shares_a_kernel else 10))

    def stage(self) -> None:
        """Writes the job's output from the store."""
        if member := STAGES[self.rule]:
            content = files.unpack(Path(self.stored[0]))[member]
        else:
            content = "".join(f"{path}\n" for path in self.stored).encode()
        if not files.holds(Path(self.output), content):
            files.write(Path(self.output), content)


def products_of(job: Job) -> dict[str, list[str]]:
    """A publishing job's archives, each with the prefix of its published files."""
    prefix = job.output.rpartition(".")[0] if job.name else "results/"
    return {archive: [prefix] for archive in job.stored}


@dataclass(frozen=True)
class Dag:
    """`jobs` are keyed by output, needs first. `products` maps each stored archive to the
    prefixes under which its members are published."""

    jobs: dict[str, Job]
    products: dict[str, list[str]]

    def write(self) -> None:
        """Leaves the DAG in the output folder, for jobs in other processes."""
        files.write(_FILE, json.dumps(asdict(self)).encode())

    @classmethod
    def read(cls) -> "Dag":
        """The DAG of the run that is under way in this folder."""
        content = json.loads(_FILE.read_bytes())
        return cls({name: Job(**job) for name, job in content["jobs"].items()}, content["products"])

    def work(self) -> list[Job]:
        """The jobs that have something to compute."""
        return [job for job in self.jobs.values() if job.is_due and job.rule in STAGES]

    def certificate(self) -> bytes:
        """What the rule `check` writes when these results pass."""
        return json.dumps(self.products, indent=1).encode()
