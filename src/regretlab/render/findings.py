"""A study's findings as sentences. Every number and verdict word comes from the results."""

from collections import Counter

from regretlab.core.text import plural, short
from regretlab.core.verdicts import VERDICTS
from regretlab.render.view import span
from regretlab.results.outcome import Outcome, Row


def slack(check: Row) -> float | None:
    """How many times the measured regret a bound on regret is."""
    if check["baseline"] is None or not check["bound"] or (check["statistic"] or 0) <= 0:
        return None
    return check["bound"] / check["statistic"]


def findings(outcome: Outcome) -> list[tuple[str, str]]:
    """Each finding as a headline and its detail."""
    found = [("Unexpected.", f"{failure}.".replace("`", "")) for failure in outcome.failures]
    return found + _verdicts(outcome) + _violations(outcome) + _slack(outcome) + _faults(outcome)


def _verdicts(outcome: Outcome) -> list[tuple[str, str]]:
    claims = outcome.by_name
    if not claims:
        return [("Nothing was checked.", "The config names no claims.")]
    counts = Counter(claim.verdict for claim in claims)
    tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
    met = sum(claim.met for claim in claims)
    headline = f"{met} of {plural(len(claims), 'claim')} got the expected verdict."
    detail = f"By verdict: {tally}. They rest on {plural(len(outcome.checks), 'check')}"
    return [(headline, f"{detail} in {plural(len(outcome.cells), 'cell')}.")]


def _violations(outcome: Outcome) -> list[tuple[str, str]]:
    found = []
    for claim in outcome.by_name:
        if claim.verdict == "violated":
            described, check = outcome.descriptions[claim.claim], claim.telling
            detail = f"{described['source']}: " if described["source"] else ""
            detail += f"{check['reason']} ({check['cell']})."
            for other in outcome.by_name:
                if outcome.descriptions[other.claim]["corrects"] == claim.claim:
                    detail += (
                        f" Its corrected form, {other.claim}, has the verdict {other.verdict}."
                    )
            found.append((f"{claim.claim} is {claim.verdict}.", detail))
    return found


def _slack(outcome: Outcome) -> list[tuple[str, str]]:
    bounds = [check for check in outcome.checks if check["baseline"] is not None]
    ratios = [ratio for check in bounds if check["verdict"] == "holds" and (ratio := slack(check))]
    vacuous = [check for check in bounds if check["verdict"] == "vacuous"]
    found = []
    if ratios:
        middle = sorted(ratios)[len(ratios) // 2]
        headline = f"Where a bound on regret holds, it is {span(ratios)} times the measured regret."
        found.append((headline, f"The median is {short(middle, 2)}."))
    if vacuous:
        headline = f"{len(vacuous)} of {plural(len(bounds), 'check')} of a bound came out vacuous."
        longest = short(max(check["horizon"] for check in vacuous))
        detail = f"A learner that never learns would pass there, at horizons of up to {longest}."
        found.append((headline, detail))
    return found


def _faults(outcome: Outcome) -> list[tuple[str, str]]:
    if not outcome.faults:
        return []
    bounds = {name for name, claim in outcome.descriptions.items() if claim["form"] == "bound"}
    caught = sum(bool(fault.caught_by) for fault in outcome.faults)
    by_bounds = sum(bool(bounds & set(fault.caught_by)) for fault in outcome.faults)
    headline = f"The checks catch {caught} of {plural(len(outcome.faults), 'planted fault')}."
    return [(headline, f"The bounds on regret alone catch {by_bounds}.")]
