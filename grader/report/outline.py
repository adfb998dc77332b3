"""What a report says and in what order, for both the terminal and the page."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from grader.report.model import CheckResult, CheckStatus, Finding, Report, RunLog
from grader.report.pictures import Picture
from grader.report.text import counted, number

Item = TypeVar("Item")

HIDDEN = "hidden from the student"
PRACTICE = "This is a practice report, on the public instances only. It does not count."

_NO_SCORE = {
    "queued": "Waiting to be graded",
    "running": "Being graded",
    "rejected": "Rejected, with no score",
    "error": "No score: the fault is the grader's",
}
_ENDINGS = {
    "returned": "finished",
    "raised": "raised an error",
    "unsupported": "used a feature that the grader lacks",
    "exited": "exited with no result",
    "garbled": "wrote on the grader's channel",
    "cpu": "ran out of CPU time",
    "wall": "ran out of time",
    "memory": "ran out of memory",
    "output": "printed too much",
    "disk": "ran out of disk space",
    "processes": "started too many processes",
    "steps": "used up its steps",
    "bad-action": "took an action that does not exist",
    "no-reset": "stepped outside an episode",
}


@dataclass(frozen=True)
class Case:
    """The subjects on which the same was expected and the same was found."""

    subjects: str
    expected: str
    found: str
    pictures: tuple[tuple[str, tuple[Picture, ...]], ...]  # each distinct set, with its subjects


@dataclass(frozen=True)
class FindingGroup:
    """Findings that say the same. The message and hint are empty where they have been said already."""

    subjects: str
    hidden: bool
    status: CheckStatus
    message: str
    hint: str
    cases: tuple[Case, ...]


def headline(report: Report) -> str:
    if report.score is None:
        return _NO_SCORE[report.status]
    return f"{number(report.score)} of {number(report.max_score)}"


def caveat(report: Report) -> str:
    """What must follow the headline, so that nobody takes an unfinished score for a final one."""
    if report.score is None:
        return ""
    parts = []
    if report.open_points > 0:
        verb = "awaits" if report.open_points == 1 else "await"
        parts.append(f"so far; {counted(report.open_points, 'point')} {verb} a TA")
    waiting = [c.id for c in report.checks if c.status == "review" and c.score >= c.max_score]
    if waiting:
        parts.append(f"{'' if parts else 'so far; '}a TA has yet to confirm {', '.join(waiting)}")
    bonus = sum(check.score for check in report.checks if not check.max_score)
    if bonus > 0:
        parts.append(f"{'this includes' if parts else 'including'} a bonus of {number(bonus)}")
    return "; ".join(parts)


def points(check: CheckResult) -> str:
    if check.max_score:
        undecided = check.status == "review" and not check.score
        return f"{'?' if undecided else number(check.score)} / {number(check.max_score)}"
    if check.score:
        return f"+{number(check.score)}"
    return "" if check.multiplier is None else "bonus"


def ending(run: RunLog) -> str:
    return _ENDINGS.get(run.ending, run.ending)


def run_name(run: RunLog) -> str:
    return f"{run.run} on {run.instance}" if run.instance else run.run


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def finding_groups(check: CheckResult) -> list[FindingGroup]:
    """The check's findings with nothing said twice, and those that passed last."""
    findings = sorted(check.findings, key=lambda finding: finding.status == "passed")
    hints = {check.hint}
    groups = []
    for alike in grouped(findings, lambda f: (f.hidden, f.status, f.message, f.hint)):
        first = alike[0]
        groups.append(
            FindingGroup(
                subjects=_subjects(alike),
                hidden=first.hidden,
                status=first.status,
                message="" if first.message == check.message else first.message,
                hint="" if first.hint in hints else first.hint,
                cases=tuple(_case(same) for same in grouped(alike, lambda f: (f.expected, f.found))),
            )
        )
        hints.add(first.hint)
    return groups


def _case(findings: list[Finding]) -> Case:
    sets = grouped((finding for finding in findings if finding.pictures), lambda finding: finding.pictures)
    pictures = tuple((_subjects(same), same[0].pictures) for same in sets)
    return Case(_subjects(findings), findings[0].expected, findings[0].found, pictures)


def _subjects(findings: list[Finding]) -> str:
    return ", ".join(dict.fromkeys(finding.subject for finding in findings if finding.subject))
