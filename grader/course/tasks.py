"""What needs a person, divided among the TAs."""

from collections import Counter
from itertools import cycle

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.client.review import Task
from grader.course.access import Actor, find_assignment
from grader.course.anonymity import label
from grader.course.scores import enrolled
from grader.course.tables import Assignment, Member, Standing, StoredRequest, Submission


def list_tasks(session: Session, actor: Actor, course: str, name: str, *, mine: bool = False) -> list[Task]:
    """Oldest first. An attempt is left out while another that may replace it has no result."""
    tasks = _tasks(session, find_assignment(session, actor, course, name, "ta"))
    return [task for task in tasks if task.marker == actor.name] if mine else tasks


def next_task(session: Session, actor: Actor, course: str, name: str, after: str | None = None) -> Task | None:
    """From the asker's own share. Then from the far end of the others', where they are not working yet."""
    tasks = list_tasks(session, actor, course, name)
    own = [task for task in tasks if task.marker == actor.name]
    order = own + [task for task in reversed(tasks) if task.marker != actor.name]
    ids = [task.submission_id for task in order]
    skipped = ids.index(after) + 1 if after in ids else 0
    return next((task for task in order[skipped:] + order[:skipped] if task.submission_id != after), None)


def _tasks(session: Session, assignment: Assignment) -> list[Task]:
    submitted = enrolled(assignment).where(Standing.submission_id.is_not(None))
    standings = session.scalars(submitted.order_by(Standing.submitted_at, Standing.member_id)).all()
    staff = session.scalars(
        select(Member).filter_by(course_id=assignment.course_id, dropped=False).where(Member.role != "student")
    ).all()
    markers = [member for member in staff if member.role == "ta"] or staff
    deal = cycle(sorted(member.roster_id for member in markers) or [None])
    # Finished work is dealt too, so that marking one submission moves no other to another TA.
    shares = dict(zip(dict.fromkeys(standing.submission_id for standing in standings), deal, strict=False))
    unanswered = select(StoredRequest.member_id, Submission.id).join(Submission).where(StoredRequest.answer.is_(None))
    asked = session.execute(unanswered.where(StoredRequest.assignment_id == assignment.id)).all()
    requests = Counter(submission_id for _, submission_id in asked)

    def task(submission_id: str, standing: Standing) -> Task:
        counts = submission_id == standing.submission_id
        return Task(
            submission_id=submission_id,
            student=label(standing, anonymous=assignment.anonymous),
            marker=shares[standing.submission_id],
            open_checks=standing.open_checks if counts else 0,
            open_points=standing.open_points if counts else 0,
            requests=requests[submission_id],
        )

    wanted: dict[str, Standing] = {}
    for standing in standings:
        if standing.submission_id and standing.open_checks and not standing.pending:
            wanted.setdefault(standing.submission_id, standing)
    by_member = {standing.member_id: standing for standing in standings}
    for member_id, submission_id in asked:
        if member_id in by_member:
            wanted.setdefault(submission_id, by_member[member_id])
    return [task(submission_id, standing) for submission_id, standing in wanted.items()]
