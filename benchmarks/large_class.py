"""What staff and students wait for in a large class: `python benchmarks/large_class.py [DATABASE_URL]`.

The gradings are made up and written straight to the tables, since no grader is timed here. Without a URL it uses
SQLite; a database that is named must be empty.
"""

import random
import statistics
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import count

from sqlalchemy import insert, select, text, update
from sqlalchemy.orm import Session

from grader.client.messages import CourseInfo
from grader.client.review import Apply, Marking, NewMark, Search
from grader.client.terms import RuleChange
from grader.course import admission, agenda, assignments, exports, marking, overview, people, regrades, rules
from grader.course import scores as score_lists
from grader.course import tasks as marking_queue
from grader.course.access import ADMIN, Actor
from grader.course.database import Database
from grader.course.schema import migrate
from grader.course.tables import CheckOutcome, Grading, Job, Member, SpecVersion, Submission
from grader.gradebook.roster import RosterEntry
from grader.intake.zips import write_zip
from grader.report.model import CheckResult, Report
from grader.spec.loading import load_spec

STUDENTS, ATTEMPTS = 3000, 10
WHERE = ("large", "windy-gridworld")
DUE = datetime(2026, 3, 27, 23, tzinfo=UTC)
SPEC = load_spec(WHERE[1])


def upload(database: Database, note: str) -> SpecVersion:
    archive = write_zip([*SPEC.files.items(), ("note.txt", note.encode())])
    state = assignments.upload_spec(database, ADMIN, WHERE[0], archive, DUE.isoformat())
    with database.write() as session:
        assignments.accept_version(session, session.scalars(select(Job).filter_by(version_id=state.id)).one(), ())
        return session.get_one(SpecVersion, state.id)


def add_submissions(session: Session, version: SpecVersion, rng: random.Random) -> None:
    members = session.scalars(select(Member.id).filter_by(role="student")).all()
    sent = [(rng.randbytes(8).hex(), member) for _ in range(ATTEMPTS) for member in members]
    shared = {"assignment_id": version.assignment_id, "archive_sha256": version.archive_sha256, "practice": False}
    times = sorted(DUE + timedelta(hours=rng.uniform(-2000, 50)) for _ in sent)
    session.execute(
        insert(Submission),
        [
            shared | {"id": name, "upload_key": name, "name": name, "size": 1, "member_id": member, "arrived_at": at}
            for (name, member), at in zip(sent, times, strict=True)
        ],
    )
    job = {"kind": "grade", "course_id": 1, "version_id": version.id, "turn": 1, "needs": "python", "state": "queued"}
    job |= {"queued_at": DUE, "ready_at": DUE}
    session.execute(insert(Job), [job | {"submission_id": name, "owner": str(member)} for name, member in sent])


def grade_all(session: Session, rng: random.Random) -> None:
    checks = [
        CheckResult(id=check.id, kind=check.kind, status="review", score=0, max_score=check.points, message="")
        for check in SPEC.definition.checks
    ]
    report = Report(submission="", spec="", status="graded", max_score=100, checks=tuple(checks))
    shared = {"status": "graded", "max_score": 100, "created_at": DUE, "open_points": 20, "marked_open_checks": 2}
    shared |= {"report": zlib.compress(report.model_dump_json().encode()) + rng.randbytes(4000)}
    jobs = session.execute(select(Job.id, Job.submission_id, Job.version_id).filter_by(state="queued")).all()
    rows = [
        shared
        | {"job_id": job, "submission_id": submission, "version_id": version}
        | dict.fromkeys(("score", "merit", "marked_score", "marked_merit"), rng.randrange(81))
        for job, submission, version in jobs
    ]
    made = session.execute(insert(Grading).returning(Grading.id), rows).scalars().all()
    outcomes = [
        {"grading_id": grading, "check_id": check.id, "status": rng.choice(("passed", "failed")), "bug": "a-bug"}
        for grading in made
        for check in checks
    ]
    session.execute(insert(CheckOutcome), outcomes)
    session.execute(update(Job).values(state="done"))
    first = select(Grading.id).where(Grading.submission_id == Submission.id).scalar_subquery()
    session.execute(update(Submission).where(Submission.grading_id.is_(None)).values(grading_id=first))


def timed(label: str, action: Callable[[], object], repeats: int = 5) -> None:
    walls, processor = [], []
    for _ in range(repeats):
        started = time.perf_counter(), time.process_time()
        action()
        walls.append(time.perf_counter() - started[0])
        processor.append(time.process_time() - started[1])
    print(f"{label:<34}{1000 * statistics.median(walls):>8.0f}{1000 * statistics.median(processor):>8.0f}", flush=True)


def main(database: Database) -> None:
    migrate(database)
    rng, turns = random.Random(0), count()
    roster = [RosterEntry(f"s{n:04}", "", f"Student {n:04}") for n in range(STUDENTS)]
    with database.write() as session:
        people.create_course(session, ADMIN, CourseInfo(name=WHERE[0], timezone="Europe/Berlin", grace_days=1))
        people.import_roster(
            session, ADMIN, WHERE[0], roster + [RosterEntry(f"ta{n}", "", role="ta") for n in range(6)]
        )
    version = upload(database, "first")

    def change(action: Callable[..., object], *arguments: object) -> None:
        with database.write() as session:
            action(session, *arguments)
            if not database.is_sqlite and action is grade_all:
                session.execute(text("ANALYZE"))  # as autovacuum would have done over a term

    def ask(action: Callable[..., object], *arguments: object, actor: Actor = ADMIN) -> Callable[[], object]:
        def call() -> object:
            with database.read() as session:
                return action(session, actor, *WHERE, *arguments)

        return call

    change(add_submissions, version, rng)
    change(grade_all, rng)
    print(f"{STUDENTS} students, {ATTEMPTS} attempts each; median ms of wall time, and of this process's CPU")
    penalty = RuleChange(late_penalty=10, counts="best", attempts=50)
    timed("change the rules", lambda: change(rules.change_rules, ADMIN, *WHERE, penalty), 1)
    timed("overview", lambda: overview.overview(database, ADMIN, *WHERE))
    timed("a page of 50, by score", ask(score_lists.scores, Search(sort="score", per_page=50, page=20)))
    timed("a search", ask(score_lists.scores, Search(text="student 12", failed="rule", per_page=50)))
    timed("all scores", ask(score_lists.scores, Search()))
    timed("export", ask(exports.export, "csv"))
    timed("the next to mark", ask(marking_queue.next_task))
    with database.read() as session:
        counted = marking_queue.list_tasks(session, ADMIN, *WHERE)[0].submission_id
    marks = Marking(marks=(NewMark(check="policy-plot", score=5),))
    timed("save a mark", lambda: change(marking.mark, ADMIN, counted, marks))
    student, archive = Actor("student", 17, 1, "s0016"), write_zip([("solution.py", b"")])
    timed("a student's own view", ask(agenda.show_assignment, actor=student))

    def submit() -> None:
        admission.submit(database, student, *WHERE, admission.Upload("a.zip", archive, str(next(turns)), DUE))

    timed("take in a submission", submit)
    upload(database, "second")
    timed("queue a regrade", lambda: change(regrades.start, ADMIN, *WHERE), 1)
    timed("its progress", ask(regrades.preview))
    change(grade_all, rng)
    timed("its preview", ask(regrades.preview), 1)
    timed("apply it", lambda: change(regrades.apply, ADMIN, *WHERE, Apply(version=2)), 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Database(sys.argv[1] if sys.argv[1:] else f"sqlite:///{folder}/large.db"))
