"""The verdicts of a study, whether each claim met its expectation, and which faults were caught."""

import dataclasses
import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from regretlab.core.errors import InputError
from regretlab.core.text import short
from regretlab.core.verdicts import VERDICTS, Verdict, decide, meets

FORMAT = 1
Row = dict[str, Any]


def require_known_format(found: object, where: object) -> None:
    if found != FORMAT:
        raise InputError(f"{where} has format {found}, but this regretlab reads format {FORMAT}")


def assemble(outline: dict[str, Any], judged: dict[str, Row]) -> dict[str, Any]:
    """The whole study as one plain value: what `study.json` holds."""
    experiments = {name: outline["experiments"][name] | one for name, one in judged.items()}
    return {"format": FORMAT} | outline | {"experiments": experiments}


@dataclass(frozen=True)
class ClaimOutcome:
    """One claim in one experiment, or in several together."""

    experiment: str
    claim: str
    expected: Verdict
    checks: list[Row]
    met: bool

    @property
    def counts(self) -> str:
        counts = Counter(check["verdict"] for check in self.checks)
        return ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])

    @property
    def telling(self) -> Row:
        return most_telling(self.checks)

    @property
    def verdict(self) -> Verdict:
        return self.telling["verdict"]


def pooled(claims: list[ClaimOutcome]) -> list[ClaimOutcome]:
    """Each claim once. Where it missed its expectation, only those experiments speak for it."""
    found = []
    for name in dict.fromkeys(claim.claim for claim in claims):
        same = [claim for claim in claims if claim.claim == name]
        same = [claim for claim in same if not claim.met] or same
        checks = [check for claim in same for check in claim.checks]
        found.append(dataclasses.replace(same[0], checks=checks))
    return found


def most_telling(checks: list[Row]) -> Row:
    """The check that says most: by verdict, then the longest horizon, then the closest call or the
    plainest violation."""
    order = ("violated", "holds", "inconclusive", "vacuous", "not-applicable")

    def rank(check: Row) -> tuple[float, ...]:
        ratio = abs((check["statistic"] or 0) / (check["bound"] or 1))
        distance = abs(math.log(max(ratio, 1e-300)))
        sign = -1 if check["verdict"] == "violated" else 1
        return order.index(check["verdict"]), -check["horizon"], sign * distance

    return min(checks, key=rank)


@dataclass(frozen=True)
class FaultOutcome:
    """`caught_by` are the claims that it makes violated in a cell where they otherwise are not."""

    fault: str
    summary: str
    family: str
    tried: list[str]
    caught_by: list[str]


class Outcome:
    def __init__(self, study: dict[str, Any]) -> None:
        require_known_format(study.get("format"), "these results")
        self.study, self.experiments = study, study["experiments"]

    @cached_property
    def all_cells(self) -> list[Row]:
        return [
            {"experiment": name} | cell
            for name, experiment in self.experiments.items()
            for cell in experiment["cells"]
        ]

    @property
    def cells(self) -> list[Row]:
        return [cell for cell in self.all_cells if not cell["fault"]]

    @cached_property
    def all_checks(self) -> list[Row]:
        cells = {(c["experiment"], c["cell"], c["fault"]): c for c in self.all_cells}
        return [
            self._judged(check, cells[name, check["last_cell"], check["fault"]])
            for name, experiment in self.experiments.items()
            for check in experiment["checks"]
        ]

    @cached_property
    def checks(self) -> list[Row]:
        return [check for check in self.all_checks if not check["fault"]]

    def _judged(self, check: Row, cell: Row) -> Row:
        facts = {key: check[key] for key in ("applies", "p_value", "vacuous", "supported")}
        verdict, reason = decide(**facts, level=self.study["level"]), check["reason"]
        if verdict == "vacuous":
            horizon = check.get("informative_from")
            remedy = f"until T = {short(horizon, 2)}" if horizon else "at any T up to 1e18"
            reason = f"the bound is not below the baseline of {short(check['baseline'])} {remedy}"
        elif verdict == "inconclusive":
            remedy = f"about {check['needed']} replicates would do"
            reason += f"; {remedy if check['needed'] else 'more replicates would not settle it'}"
        return check | {
            "experiment": cell["experiment"],
            "dimension": cell["settings"]["dimension"],
            "horizon": cell["settings"]["horizon"],
            "replicates": cell["replicates"],
            "gamma": cell["facts"].get("gamma"),
            "rho": cell["facts"].get("rho"),
            "verdict": verdict,
            "reason": reason,
        }

    @cached_property
    def claims(self) -> list[ClaimOutcome]:
        grouped: dict[tuple[str, str], list[Row]] = {}
        for check in self.checks:
            grouped.setdefault((check["experiment"], check["claim"]), []).append(check)
        found = []
        for name, experiment in self.experiments.items():
            for claim, expected in experiment["expected"].items():
                checks = grouped[name, claim]
                met = meets(expected, [check["verdict"] for check in checks])
                found.append(ClaimOutcome(name, claim, expected, checks, met))
        return found

    @cached_property
    def by_name(self) -> list[ClaimOutcome]:
        return pooled(self.claims)

    @cached_property
    def descriptions(self) -> dict[str, Row]:
        return {
            claim: experiment["claims"][claim]
            for experiment in self.experiments.values()
            for claim in experiment["expected"]
        }

    def description(self, claim: ClaimOutcome) -> Row:
        """Both families may have a claim of this name."""
        return self.experiments[claim.telling["experiment"]]["claims"][claim.claim]

    @cached_property
    def regret_bounds(self) -> set[str]:
        return {name for name, claim in self.descriptions.items() if claim["form"] == "bound"}

    @cached_property
    def faults(self) -> list[FaultOutcome]:
        def place(check: Row) -> tuple[str, ...]:
            return check["experiment"], check["cell"], check["claim"]

        already = {place(check) for check in self.checks if check["verdict"] == "violated"}
        found = {
            fault: FaultOutcome(fault, summary, experiment["family"], [], [])
            for experiment in self.experiments.values()
            for fault, summary in experiment["faults"].items()
        }
        for check in self.all_checks:
            if fault := found.get(check["fault"]):
                caught = check["verdict"] == "violated" and place(check) not in already
                for claims in (fault.tried, fault.caught_by)[: 1 + caught]:
                    if check["claim"] not in claims:
                        claims.append(check["claim"])
        return list(found.values())

    @property
    def faults_caught(self) -> int:
        return sum(bool(fault.caught_by) for fault in self.faults)

    @property
    def faults_caught_by_bounds(self) -> int:
        return sum(bool(self.regret_bounds & set(fault.caught_by)) for fault in self.faults)

    @property
    def failures(self) -> list[str]:
        unmet = [
            f"{one.experiment}: {one.claim} was expected to be `{one.expected}`, but is"
            f" `{one.verdict}` ({one.telling['cell']}: {one.telling['reason']})"
            for one in self.claims
            if not one.met
        ]
        return unmet + [f"no claim caught {one.fault}" for one in self.faults if not one.caught_by]
