"""The report: what was found, what it scores, and which part of it a student may see."""

from collections.abc import Mapping
from typing import Literal

from pydantic import computed_field

from grader.report.pictures import Drawing, Frozen, Picture

ReportStatus = Literal["queued", "running", "graded", "rejected", "error"]
CheckStatus = Literal["passed", "failed", "skipped", "review"]


class Finding(Frozen):
    """What one check saw on one instance or file. Its text may come from the student's program."""

    subject: str
    hidden: bool = False
    status: CheckStatus
    message: str
    expected: str = ""
    found: str = ""
    hint: str = ""
    pictures: tuple[Picture, ...] = ()


class CheckResult(Frozen):
    id: str
    kind: str
    title: str = ""
    status: CheckStatus
    score: float  # in review, what the evidence supports so far
    max_score: float
    # Students read these two, so whatever they say of a hidden run is in the grader's fixed wording.
    message: str
    hint: str = ""
    bug: str | None = None  # a short stable name, given only when the evidence identifies the bug exactly
    findings: tuple[Finding, ...] = ()
    multiplier: float | None = None  # a bonus: when it has passed, the other points are multiplied by this
    withdraws: tuple[str, ...] = ()  # when it has failed, these checks lose their points


class RunLog(Frozen):
    """How one run went."""

    run: str
    instance: str
    hidden: bool
    ending: str
    cpu_seconds: float
    output: str = ""
    traceback: str = ""
    drawings: tuple[Drawing, ...] = ()


class Mark(Frozen):
    """A person's decision on one check. For a check with no points of its own, `accepted` decides."""

    score: float = 0
    accepted: bool = True
    comment: str = ""


class Report(Frozen):
    id: str | None = None  # given by the service
    submission: str
    spec: str
    status: ReportStatus
    practice: bool = False
    message: str = ""
    language: str | None = None
    max_score: float = 0  # leaves bonuses out
    checks: tuple[CheckResult, ...] = ()
    runs: tuple[RunLog, ...] = ()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def score(self) -> float | None:
        """None unless graded: a rejected archive or a fault of the grader's is not a zero."""
        return round(sum(check.score for check in self.checks), 2) if self.status == "graded" else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def open_points(self) -> float:
        """The points that a TA may still add, bonuses aside."""
        return round(sum(c.max_score - c.score for c in self.checks if c.status == "review"), 2)

    def for_student(self) -> "Report":
        """This report without the detail of hidden runs."""
        checks = tuple(
            check.model_copy(update={"findings": tuple(f for f in check.findings if not f.hidden)})
            for check in self.checks
        )
        return self.model_copy(update={"checks": checks, "runs": tuple(r for r in self.runs if not r.hidden)})

    def with_marks(self, marks: Mapping[str, Mark]) -> "Report":
        """The grader's report with people's marks, by check id, and then withdrawals and bonuses applied."""
        checks = [_marked(check, marks[check.id]) if check.id in marks else check for check in self.checks]
        withdrawn = {name: by for by in checks if by.status == "failed" for name in by.withdraws}
        checks = [_withdrawn(check, withdrawn[check.id]) if check.id in withdrawn else check for check in checks]
        earned = sum(check.score for check in checks)
        return self.model_copy(update={"checks": tuple(_with_bonus(check, earned) for check in checks)})


def _marked(check: CheckResult, mark: Mark) -> CheckResult:
    passed = mark.score >= check.max_score if check.max_score else mark.accepted
    return check.model_copy(
        update={
            "status": "passed" if passed else "failed",
            "score": mark.score if check.max_score else 0.0,
            "message": mark.comment or "Marked by a member of staff.",
            "hint": "",
        }
    )


def _withdrawn(check: CheckResult, by: CheckResult) -> CheckResult:
    message = f"These points were withdrawn: see {by.id}."
    return check.model_copy(update={"status": "skipped", "score": 0.0, "message": message, "hint": ""})


def _with_bonus(check: CheckResult, earned: float) -> CheckResult:
    if check.multiplier is None or check.status != "passed":
        return check
    return check.model_copy(update={"score": round(check.score + earned * (check.multiplier - 1), 2)})
