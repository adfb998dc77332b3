"""A report with people's marks, and the columns that sum it up."""

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from grader.course.outcomes import outcomes_of
from grader.course.tables import Grading, StoredMark
from grader.report.model import Mark, Report

_MARKS = select(StoredMark).filter_by(submission_id=bindparam("submission_id"))


def marks_on(session: Session, submission_id: str) -> dict[str, StoredMark]:
    return {mark.check_id: mark for mark in session.scalars(_MARKS, {"submission_id": submission_id})}


def with_marks(report: Report, stored: dict[str, StoredMark]) -> Report:
    return report.with_marks(_fitted(report, stored))


def tally(session: Session, grading: Grading, report: Report) -> None:
    """Call it for a new grading, and again when its submission's marks change."""
    marks = _fitted(report, marks_on(session, grading.submission_id))
    plain, marked = report.with_marks({}), report.with_marks(marks)
    grading.score, grading.marked_score = plain.score, marked.score
    grading.open_points, grading.marked_open_points = plain.open_points, marked.open_points
    grading.open_checks, grading.marked_open_checks = _open_checks(plain), _open_checks(marked)
    grading.merit, grading.marked_merit = merit(report, {}), merit(report, marks)
    grading.outcomes = outcomes_of(marked)


def merit(report: Report, marks: dict[str, Mark]) -> float:
    """The score if all that is open went the student's way, and every rubric item that can be marked earned its points.

    Only the attempt that counts gets marked. By plain scores, a marked attempt would beat every unmarked one
    however much better its code, and by open points alone TAs would have to mark them all in turn.
    """
    hoped = dict(marks)
    for check in report.checks:
        is_for_points_alone = check.kind == "rubric" and check.max_score and not check.withdraws
        if check.status == "review" and (is_for_points_alone or check.id not in marks):
            hoped[check.id] = Mark(score=check.max_score)
    return report.with_marks(hoped).score or 0


def _fitted(report: Report, stored: dict[str, StoredMark]) -> dict[str, Mark]:
    """A mark keeps its share when its check's points change. One that had no points to share is open again."""
    marks = {}
    for check in report.checks:
        if (mark := stored.get(check.id)) and bool(mark.out_of) == bool(check.max_score):
            score = round(mark.score * check.max_score / mark.out_of, 2) if mark.out_of else 0
            full = mark.score == mark.out_of
            marks[check.id] = Mark(
                score=check.max_score if full else score, accepted=mark.accepted, comment=mark.comment
            )
    return marks


def _open_checks(report: Report) -> int:
    return sum(check.status == "review" for check in report.checks)
