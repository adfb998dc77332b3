"""How each check of a report stands, as one text, so that a class is counted and searched without its reports."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from grader.report.model import CheckStatus, Report


class CheckOutcome(NamedTuple):
    check: str
    status: CheckStatus
    bug: str | None


def outcomes_of(report: Report) -> str:
    """A line for each check."""
    return "\n".join(json.dumps(CheckOutcome(check.id, check.status, check.bug)) for check in report.checks)


def count_outcomes(texts: Iterable[str]) -> dict[CheckOutcome, int]:
    lines: Counter[str] = Counter()
    by_frequency: dict[int, list[str]] = {}
    # Much of a class fares alike, so each distinct text is split once.
    for text, times in Counter(texts).items():
        by_frequency.setdefault(times, []).extend(text.splitlines())
    for times, found in by_frequency.items():
        lines.update({line: times * count for line, count in Counter(found).items()})
    return {CheckOutcome(*json.loads(line)): lines[line] for line in sorted(lines)}


def fragment(failed: str | None, bug: str | None) -> str:
    """What a text holds if that check has failed, or that bug was named, or the one with the other."""
    start = f'[{json.dumps(failed)}, "failed"' if failed else ""
    return start + (f", {json.dumps(bug)}]" if bug else "")
