"""The last step of a run: publish, show the verdicts, and choose the exit code."""

import json
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from regretlab.core.text import plural, short
from regretlab.pipeline.dag import Dag
from regretlab.pipeline.files import RESULTS
from regretlab.pipeline.publish import publish
from regretlab.results.comparison import allowed
from regretlab.results.outcome import Outcome, tally
from regretlab.results.searches import SearchOutcome, config_file, searches_in


def _about(search: SearchOutcome) -> str:
    headline, *details = search.paragraphs
    experiment = search.check.experiment
    details.append(f"To repeat it: {(RESULTS / config_file(experiment)).resolve()}")
    return "\n  ".join([f"Search {experiment} ({search.check.cell}): {headline}", *details])


def gate(dag: Dag) -> int:
    """Publishes the run's files and prints the verdicts. Returns 1 if any is a failure, or 0."""
    publish(dag.products)
    outcome = Outcome(json.loads((RESULTS / "study.json").read_bytes()))
    table = Table("claim", "verdict", "measured", "claimed", "cells", "", box=None)
    for claim in outcome.by_name:
        note = "" if claim.verdict == "holds" else "as expected"
        numbers = [short(claim.telling.statistic), allowed(claim.telling)]
        cells = [claim.verdict, *numbers, claim.counts, note if claim.met else "UNEXPECTED"]
        table.add_row(Text(claim.claim), *cells, style=None if claim.met else "red")
    console = Console(markup=False, highlight=False, emoji=False, width=160)
    if outcome.claims:
        console.print(table)
        print(f"{plural(len(outcome.checks), 'check')}: {tally(outcome.checks)}.")
    else:
        print("The config names no claims, so nothing was checked.")
    if outcome.faults:
        caught = outcome.faults_caught
        print(f"{caught} of {plural(len(outcome.faults), 'planted fault')} caught.")
    for search in searches_in(outcome):
        print(_about(search))
    for failure in outcome.failures:
        print(f"FAILED: {failure}")
    print(f"Report: {Path(RESULTS, 'report.html').resolve()}")
    return 1 if outcome.failures else 0
