"""Grading earlier submissions by the live spec. The new results wait beside the old until they are applied."""

from collections import Counter

from sqlalchemy import Select, delete, insert, select, update
from sqlalchemy.orm import Session

from grader.client.review import Apply, Move, Regrade
from grader.course.access import Actor, assignment_to_change, find_assignment
from grader.course.audit import Cause, record
from grader.course.errors import ConflictError
from grader.course.queue import UNKNOWN_NEEDS, enqueue
from grader.course.reckoning import Lens, reckon
from grader.course.scores import enrolled
from grader.course.standings import bound_up_with, settle
from grader.course.tables import Assignment, Grading, Job, SpecVersion, Submission
from grader.course.terms import live_version


def outdated(assignment: Assignment) -> Select[str]:
    """The ids of the attempts that an earlier version graded."""
    return (
        select(Submission.id)
        .join(Grading, Grading.id == Submission.grading_id)
        .where(Submission.assignment_id == assignment.id, ~Submission.practice)
        .where(Grading.status == "graded", Grading.version_id != assignment.live_version_id)
    )


def start(session: Session, actor: Actor, course: str, name: str) -> None:
    """Queues what has not been queued yet, and changes no score."""
    assignment = assignment_to_change(session, actor, course, name, "instructor")
    version = live_version(assignment)
    earlier = select(SpecVersion.id).where(SpecVersion.assignment_id == assignment.id, SpecVersion.id != version.id)
    overtaken = delete(Job).where(Job.kind == "regrade", Job.state.in_(("queued", "failed")))
    session.execute(overtaken.where(Job.version_id.in_(earlier)))
    begun = _states(session, assignment)
    wanted = [each for each in session.scalars(outdated(assignment).order_by(Grading.job_id)) if each not in begun]
    if not wanted:
        return
    first = enqueue(session, "regrade", version, UNKNOWN_NEEDS, submission_id=wanted[0])
    # The rest differ only in their turns. Queued one by one, a large class would hold up every upload.
    shared = {column.key: getattr(first, column.key) for column in Job.__table__.columns if column.key != "id"}
    rest = [shared | {"submission_id": each, "turn": first.turn + place} for place, each in enumerate(wanted[1:], 1)]
    if rest:
        session.execute(insert(Job), rest)


def preview(session: Session, actor: Actor, course: str, name: str) -> Regrade:
    return _preview(session, find_assignment(session, actor, course, name, "instructor"))


def apply(session: Session, actor: Actor, course: str, name: str, change: Apply) -> Regrade:
    """Puts all the new results in force at once. An attempt that the grader failed on keeps its old one."""
    assignment = assignment_to_change(session, actor, course, name, "instructor")
    regrade = _preview(session, assignment)
    if regrade.version != change.version:
        raise ConflictError(f"You previewed version {change.version}, and {regrade.version} is live. Preview again.")
    if regrade.unstarted or regrade.waiting:
        raise ConflictError(f"{regrade.unstarted + regrade.waiting} submissions have no new result yet. Preview again.")
    revisions: dict[str, int] = dict(session.execute(outdated(assignment).add_columns(Submission.revision)).all())
    results = select(Grading.submission_id, Grading.id).filter_by(version_id=assignment.live_version_id)
    changes = [
        {"id": submission_id, "grading_id": grading_id, "revision": revisions[submission_id] + 1}
        for submission_id, grading_id in session.execute(results)
        if submission_id in revisions
    ]
    if changes:
        session.execute(update(Submission), changes)
        cause = Cause(actor.name, "regrade", f"by version {regrade.version}", change.reason)
        record(session, assignment.course, cause, assignment)
        settle(session, assignment.course, assignment, cause)
    return regrade.model_copy(update={"applied": True})


def _preview(session: Session, assignment: Assignment) -> Regrade:
    begun = _states(session, assignment)
    states = Counter(begun.get(submission_id) for submission_id in session.scalars(outdated(assignment)))
    waiting = states["queued"] + states["running"]
    return Regrade(
        version=live_version(assignment).number,
        outdated=states.total(),
        unstarted=states[None],
        waiting=waiting,
        failed=states["failed"],
        moves=_moves(session, assignment) if states["done"] and not waiting else (),
    )


def _moves(session: Session, assignment: Assignment) -> tuple[Move, ...]:
    members = {standing.member_id: standing.member for standing in session.scalars(enrolled(assignment))}
    assignments = bound_up_with(session, assignment.course, assignment)
    moves = [
        Move(
            id=member.roster_id,
            name=member.name,
            assignment=each.name,
            before=standing.score,
            after=result.score,
        )
        for each, standing, result in reckon(session, assignments, None, Lens(regraded=[assignment.id]))
        if standing.score != result.score and (member := members.get(standing.member_id))
    ]
    return tuple(sorted(moves, key=lambda move: move.id))


def _states(session: Session, assignment: Assignment) -> dict[str | None, str]:
    jobs = select(Job.submission_id, Job.state).filter_by(version_id=assignment.live_version_id, kind="regrade")
    return dict(session.execute(jobs).all())
