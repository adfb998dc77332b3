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


def similar(database: Database, actor: Actor, course: str, name: str, limit: int = 50) -> Comparison:
    """A team's attempt is there once. Each archive has its own read, so that no transaction lasts long."""
    with database.read() as session:
        assignment = find_assignment(session, actor, course, name, "ta")
        spec_sha256, blind = live_version(assignment).archive_sha256, is_blind(actor, assignment)
        graded = enrolled(assignment).where(Standing.raw_score.is_not(None)).order_by(Member.roster_id)
        owners = {
            " + ".join(label(standing, anonymous=blind) for standing in team): team[0].submission_id
            for team in grouped(session.scalars(graded), lambda standing: standing.submission_id)
        }
    work = {}
    for owner, submission_id in owners.items():
        with database.read() as session:
            submission = session.scalars(select(Submission).filter_by(id=submission_id)).one()
            work[owner] = code_of(owner, files_of(session, actor, submission))
    return compare(work, with_published(name, stored_spec(database, spec_sha256).files), limit)


def edition(session: Session, assignment: Assignment) -> int:
    """Within one process, it changes when `similar` has other attempts to compare."""
    graded = select(Standing.submission_id).join(Member).where(is_enrolled(assignment), Standing.raw_score.is_not(None))
    return hash((assignment.live_version_id, frozenset(session.connection().scalars(graded).all())))
