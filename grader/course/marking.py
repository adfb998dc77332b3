"""People's marks on the checks of one submission."""

import hashlib
from datetime import UTC, datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.client.review import Comment, Marking, NewMark, Sheet, SheetItem
from grader.course.access import Actor, find_submission, submission_to_change
from grader.course.anonymity import label, masked
from grader.course.audit import Cause
from grader.course.errors import ConflictError, NotFoundError
from grader.course.regrade_requests import requests_where
from grader.course.results import stored_report
from grader.course.scores import attempt_rows
from grader.course.standings import settle_submission
from grader.course.tables import Grading, Standing, StoredMark, StoredRequest, Submission
from grader.course.tally import marks_on, tally, with_marks
from grader.course.terms import team_standings
from grader.course.times import local
from grader.errors import BellmarkError
from grader.report.model import CheckResult, Report
from grader.report.outline import grouped

COMMENTS_OFFERED = 20  # for one check


def sheet(session: Session, actor: Actor, submission_id: str) -> Sheet:
    submission = find_submission(session, actor, submission_id, "ta")
    assignment, (report, team) = submission.assignment, _markable(session, submission)
    report = masked(report, team) if assignment.anonymous else report
    marks, zone = marks_on(session, submission.id), assignment.course.timezone
    marked = with_marks(report, marks)
    items = [
        SheetItem(
            check=check.id,
            for_a_person=graded.status == "review",
            question=graded.message,
            comment=marks[check.id].comment if check.id in marks else "",
            marked_by=marks[check.id].marker if check.id in marks else None,
            marked_at=local(marks[check.id].marked_at, zone) if check.id in marks else None,
            **check.model_dump(include={"title", "status", "score", "max_score", "multiplier", "withdraws"}),
        )
        for graded, check in zip(report.checks, marked.checks, strict=True)
    ]
    asked = StoredRequest.submission_id == submission.id
    return Sheet(
        submission_id=submission.id,
        course=assignment.course.name,
        assignment=assignment.name,
        student=", ".join(label(standing, anonymous=assignment.anonymous) for standing in team),
        revision=submission.revision,
        caution=_caution(submission, team),
        score=marked.score or 0,
        max_score=marked.max_score,
        open_points=marked.open_points,
        items=tuple(items),
        comments=tuple(_offered(_comments(session, submission, report))),
        requests=tuple(requests_where(session, assignment, asked, anonymous=assignment.anonymous)),
        attempts=attempt_rows(session, assignment, team[0], team[0], marked=True),
    )


def mark(session: Session, actor: Actor, submission_id: str, marking: Marking) -> Sheet:
    """All the marks or none."""
    submission = submission_to_change(session, actor, submission_id, "ta")
    report, team = _markable(session, submission)
    stored, checks = marks_on(session, submission.id), {check.id: check for check in report.checks}
    _require_aware(actor, submission, stored, marking)
    if (caution := _caution(submission, team)) and not marking.anyway:
        raise ConflictError(f"{caution} Nothing was saved; mark it anyway if you mean to.")
    if len({new.check for new in marking.marks}) < len(marking.marks):
        raise BellmarkError("Give each check one mark.")
    details, reasons = [], []
    for new in marking.marks:
        if new.check not in checks:
            raise NotFoundError(f"There is no check {new.check!r}. The report has: {', '.join(checks)}.")
        old = stored.get(new.check)
        was = _shown(old)
        if new.clear:
            if old is not None:
                session.delete(old)
            details.append(f"{new.check}: {was} to unmarked")
            continue
        if new.reuse:
            new = _reused(new, _comments(session, submission, report))
        made = session.merge(_made(actor, submission, checks[new.check], new))
        details.append(f"{new.check}: {was} to {_shown(made)}")
        reasons.append(made.comment)
    submission.revision += 1
    # A regrade that has been previewed but not applied needs the marks too.
    gradings = select(Grading).where(Grading.submission_id == submission.id, Grading.id >= submission.grading_id)
    for grading in session.scalars(gradings).all():
        tally(session, grading, report if grading.id == submission.grading_id else stored_report(grading))
    cause = Cause(actor.name, "mark", f"submission {submission.id}, {'; '.join(details)}", " ".join(reasons).strip())
    settle_submission(session, submission, cause, always_record=True)
    return sheet(session, actor, submission.id)


def _markable(session: Session, submission: Submission) -> tuple[Report, list[Standing]]:
    team = team_standings(session, submission.assignment, submission.member_id)
    if submission.practice or not team:
        raise ConflictError(f"{submission.id} is not a student's attempt, so it is not marked.")
    if submission.grading is None or submission.grading.status != "graded":
        raise ConflictError(f"{submission.id} has not been graded, so there is nothing to mark.")
    return stored_report(submission.grading), team


def _caution(submission: Submission, team: list[Standing]) -> str:
    if all(standing.submission_id != submission.id for standing in team):
        return f"This attempt does not count: {team[0].submission_id} does."
    if any(standing.pending for standing in team):
        return "Another attempt has no result yet, and may count in place of this one."
    return ""


def _require_aware(actor: Actor, submission: Submission, stored: dict[str, StoredMark], marking: Marking) -> None:
    if marking.revision == submission.revision:
        return
    clashing = list(stored.values())
    if marking.revision is None:
        clashing = [old for new in marking.marks if (old := stored.get(new.check)) and old.marker != actor.name]
        if not clashing:
            return
    now = ", ".join(f"{old.marker} gave {old.check_id} {_shown(old)}" for old in clashing) or "it has no marks"
    changed = "" if marking.revision is None else "It has changed since you opened it. "
    raise ConflictError(f"Nothing was saved. {changed}At revision {submission.revision}, {now}.")


def _made(actor: Actor, submission: Submission, check: CheckResult, new: NewMark) -> StoredMark:
    if (new.score is None) == (new.accepted is None):
        raise BellmarkError(f"Give {check.id} either points, or yes or no.")
    if new.score is not None and not check.max_score:
        raise BellmarkError(f"{check.id} has no points of its own. Mark it yes or no.")
    score = check.max_score * bool(new.accepted) if new.score is None else round(new.score, 2)
    if score > check.max_score:
        raise BellmarkError(f"{check.id} has {check.max_score:g} points, so it cannot get {score:g}.")
    accepted = score == check.max_score if check.max_score else bool(new.accepted)
    if check.status != "review" and not new.comment:
        raise BellmarkError(f"The grader has decided {check.id}. To overrule it, give the reason as a comment.")
    if check.withdraws and not accepted and not new.comment:
        raise BellmarkError(f"That withdraws the points of {', '.join(check.withdraws)}. Say why, in a comment.")
    return StoredMark(
        submission_id=submission.id,
        check_id=check.id,
        assignment_id=submission.assignment_id,
        score=score,
        out_of=check.max_score,
        accepted=accepted,
        comment=new.comment,
        marker=actor.name,
        marked_at=datetime.now(UTC),
    )


def _reused(new: NewMark, comments: list[Comment]) -> NewMark:
    """The comment's points come with it, unless others are given."""
    comment = next((each for each in comments if (each.id, each.check) == (new.reuse, new.check)), None)
    if comment is None:
        raise NotFoundError(f"{new.check} has no earlier comment {new.reuse!r}.")
    points: dict[str, object] = {"score": comment.score} if comment.score else {"accepted": comment.accepted}
    has_own = new.score is not None or new.accepted is not None
    return new.model_copy(update={"comment": f"{comment.text} {new.comment}".strip()} | ({} if has_own else points))


def _comments(session: Session, submission: Submission, report: Report) -> list[Comment]:
    """Every comment given in the assignment can be used again. The most used come first."""
    columns = (StoredMark.check_id, StoredMark.comment, StoredMark.score, StoredMark.out_of, StoredMark.accepted)
    query = (
        select(*columns, func.count())
        .where(StoredMark.assignment_id == submission.assignment_id, StoredMark.comment != "")
        .group_by(*columns)
        .order_by(func.count().desc(), *columns)
    )
    points = {check.id: check.max_score for check in report.checks}
    return [
        Comment(
            id=hashlib.sha256(ascii((check, text, score, accepted)).encode()).hexdigest()[:6],
            check=check,
            text=text,
            score=score,
            accepted=accepted,
            uses=uses,
        )
        for check, text, score, out_of, accepted, uses in session.execute(query)
        if points.get(check) == out_of
    ]


def _offered(comments: list[Comment]) -> list[Comment]:
    return [each for same in grouped(comments, lambda comment: comment.check) for each in same[:COMMENTS_OFFERED]]


def _shown(mark: StoredMark | None) -> str:
    if mark is None:
        return "unmarked"
    return f"{mark.score:g}" if mark.out_of else "yes" if mark.accepted else "no"
