"""How a class has done in an assignment, counted by the database."""

import statistics
from collections import Counter, defaultdict

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.client.review import Bin, BugCount, CheckRate, Overview
from grader.course.access import Actor, find_assignment
from grader.course.anonymity import ALIAS_PREFIX, is_blind
from grader.course.assignments import stored_spec
from grader.course.database import Database
from grader.course.outcomes import count_outcomes
from grader.course.scores import is_enrolled
from grader.course.tables import Assignment, Job, Member, SpecVersion, Standing, StoredRequest
from grader.course.terms import live_version

BINS = 10
BUGS_SHOWN = 10


def overview(database: Database, actor: Actor, course: str, name: str) -> Overview:
    with database.read() as session:
        version = live_version(find_assignment(session, actor, course, name, "ta"))
    titles = {check.id: check.title for check in stored_spec(database, version.archive_sha256).definition.checks}
    with database.read() as session:
        return _overview(session, actor, session.get_one(Assignment, version.assignment_id), titles)


def _overview(session: Session, actor: Actor, assignment: Assignment, titles: dict[str, str]) -> Overview:
    version, taking_part = live_version(assignment), is_enrolled(assignment) & ~Standing.excused
    shown_id = ALIAS_PREFIX + Standing.alias if is_blind(actor, assignment) else Member.roster_id
    facts = (shown_id, Standing.score, Standing.attempts, Standing.days_late, Standing.open_checks)
    query = select(*facts, Standing.version_id, Standing.outcomes).join_from(Standing, Member).where(taking_part)
    students = session.connection().execute(query).all()
    # By column, since reading a row's field by name would take most of the time.
    names, all_scores, attempts, days_late, open_checks, graded_by, outcomes = (
        list(zip(*students, strict=True)) or [()] * 7
    )
    statuses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    bugs: Counter[tuple[str, str]] = Counter()
    for (check, status, bug), count in count_outcomes(outcomes).items():
        statuses[check][status] += count
        if bug and status == "failed":
            bugs[check, bug] += count
    versions = select(SpecVersion.id).filter_by(assignment_id=assignment.id)
    unfinished = select(Job.state).where(Job.state.in_(("queued", "running", "failed")), Job.kind != "verify")
    jobs = Counter(session.scalars(unfinished.where((Job.version_id + 0).in_(versions))))  # by the index on states
    unanswered = select(func.count()).where(
        StoredRequest.assignment_id == assignment.id, StoredRequest.answer.is_(None)
    )
    scores = [score for score in all_scores if score is not None]
    return Overview(
        students=len(students),
        scored=len(scores),
        late=len(students) - days_late.count(0),
        unmarked=len(students) - open_checks.count(0),
        requests=session.scalars(unanswered).one(),
        outdated=len(students) - graded_by.count(None) - graded_by.count(version.id),
        max_score=version.max_score,
        mean=round(statistics.fmean(scores), 2) if scores else None,
        median=round(statistics.median(scores), 2) if scores else None,
        distribution=_distribution(scores, version.max_score),
        checks=tuple(_rate(check, title, statuses[check]) for check, title in titles.items()),
        bugs=tuple(BugCount(check=check, bug=bug, students=n) for (check, bug), n in bugs.most_common(BUGS_SHOWN)),
        missing=tuple(sorted(name for name, made in zip(names, attempts, strict=True) if not made)),
        queued=jobs["queued"],
        running=jobs["running"],
        failed=jobs["failed"],
    )


def _distribution(scores: list[float], points: float) -> tuple[Bin, ...]:
    counts: Counter[int] = Counter()
    for score, students in Counter(scores).items():
        counts[min(int(round(BINS * score / points, 9)), BINS - 1)] += students
    return tuple(Bin(low=points * at / BINS, high=points * (at + 1) / BINS, count=counts[at]) for at in range(BINS))


def _rate(check: str, title: str, counts: Counter[str]) -> CheckRate:
    decided = counts.total() - counts["review"]
    return CheckRate(
        id=check, title=title, pass_rate=round(counts["passed"] / decided, 4) if decided else None, **counts
    )
