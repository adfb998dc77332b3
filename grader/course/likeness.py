"""The alike pairs among an assignment's attempts that count."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.course.access import Actor, find_assignment
from grader.course.anonymity import is_blind, label
from grader.course.assignments import stored_spec
from grader.course.database import Database
from grader.course.scores import enrolled, is_enrolled
from grader.course.submissions import files_of
from grader.course.tables import Assignment, Member, Standing, Submission
from grader.course.terms import live_version
from grader.report.outline import grouped
from grader.similarity.comparison import Comparison, code_of, compare
from grader.spec.published import with_published

READ_AT_ONCE = 25


def similar(database: Database, actor: Actor, course: str, name: str, limit: int = 50) -> Comparison:
    """A team's attempt is there once. Archives are read a few at a time, so that no transaction lasts long."""
    with database.read() as session:
        assignment = find_assignment(session, actor, course, name, "ta")
        spec_sha256, blind = live_version(assignment).archive_sha256, is_blind(actor, assignment)
        graded = enrolled(assignment).where(Standing.raw_score.is_not(None)).order_by(Member.roster_id)
        owners = {
            team[0].submission_id: " + ".join(label(standing, anonymous=blind) for standing in team)
            for team in grouped(session.scalars(graded), lambda standing: standing.submission_id)
        }
    work, ids = {}, list(owners)
    for start in range(0, len(ids), READ_AT_ONCE):
        with database.read() as session:
            some = select(Submission).where(Submission.id.in_(ids[start : start + READ_AT_ONCE]))
            for submission in session.scalars(some).all():
                owner = owners[submission.id]
                work[owner] = code_of(owner, files_of(session, actor, submission))
    return compare(work, with_published(name, stored_spec(database, spec_sha256).files), limit)


def edition(session: Session, assignment: Assignment) -> int:
    """Within one process, it changes when `similar` has other attempts to compare."""
    graded = select(Standing.submission_id).join(Member).where(is_enrolled(assignment), Standing.raw_score.is_not(None))
    return hash((assignment.live_version_id, frozenset(session.connection().scalars(graded).all())))
