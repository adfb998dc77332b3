"""The order in which jobs run.

Courses take turns, then the kinds of job within a course, then the owners within that lane. A job gets
its turn when it is queued, one after its owner's last, so choosing the next job reads the head of an index
however long the queue is.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from itertools import combinations

from sqlalchemy import and_, bindparam, exists, func, select, tuple_
from sqlalchemy.orm import Session, joinedload

from grader.client.messages import Progress
from grader.course.database import insert_new, now
from grader.course.tables import Job, JobKind, Lane, SpecVersion, Worker

WORKER_SILENCE = timedelta(seconds=15)  # after which a worker counts as gone
HOGGING = timedelta(seconds=10)  # how long an owner may hold a second slot that someone else needs
OVERLOOKED = timedelta(seconds=3)  # by when any idle slot would have taken a job
UNKNOWN_NEEDS = frozenset[str]()  # any worker takes such a job, and hands it on if it lacks something

_IS_READY = and_(Job.state == "queued", Job.ready_at <= bindparam("moment"), Job.needs.in_(bindparam("runnable")))
_IS_ELIGIBLE = _IS_READY & Job.owner.not_in(bindparam("busy"))
_IN_LANE = (Job.course_id == bindparam("course_id")) & (Job.kind == bindparam("kind"))
_ANY_ELIGIBLE = select(exists().where(_IS_ELIGIBLE))
_HEAD = (
    select(Job)
    .options(joinedload(Job.version).joinedload(SpecVersion.assignment).lazyload("*"))
    .where(_IS_ELIGIBLE, _IN_LANE)
    .order_by(Job.turn, Job.id)
    .limit(1)
    .with_for_update(skip_locked=True, of=Job)
)
_AHEAD = select(func.count()).where(
    Job.state == "queued", _IN_LANE, tuple_(Job.turn, Job.id) < tuple_(bindparam("turn"), bindparam("id"))
)
_LAST_TURNS = select(
    select(Lane.turn).filter_by(course_id=bindparam("course_id"), kind=bindparam("kind")).scalar_subquery(),
    select(func.max(Job.turn)).where(Job.owner == bindparam("owner")).scalar_subquery(),
)
_LANES = select(
    Lane, exists().where(Job.state == "queued", Job.course_id == Lane.course_id, Job.kind == Lane.kind)
).order_by(Lane.served_at)
_RUNNING = select(Job).where(Job.state == "running").order_by(Job.started_at, Job.id)
_LIVE_WORKERS = select(Worker).where(Worker.seen_at > bindparam("since"))


def spelled(languages: Iterable[str]) -> str:
    return "+".join(sorted(languages))


def languages_in(needs: str) -> tuple[str, ...]:
    return tuple(filter(None, needs.split("+")))


def runnable_with(languages: Collection[str]) -> list[str]:
    """Every value of Job.needs that these languages meet."""
    return [spelled(some) for size in range(len(languages) + 1) for some in combinations(languages, size)]


def enqueue(
    session: Session,
    kind: JobKind,
    version: SpecVersion,
    needs: Iterable[str],
    *,
    submission_id: str | None = None,
    member_id: int | None = None,
) -> Job:
    """A job with no member, such as each of a regrade's, uses the one share that its assignment has."""
    course_id, moment = version.assignment.course_id, now(session)
    owner = f"{kind}:assignment:{version.assignment_id}" if member_id is None else f"{kind}:member:{member_id}"
    lane = {"course_id": course_id, "kind": kind}
    turn, owners_turn = session.execute(_LAST_TURNS, lane | {"owner": owner}).one()
    if turn is None:
        insert_new(session, Lane, [lane | {"turn": 0, "served_at": moment}])
    job = Job(
        kind=kind,
        course_id=course_id,
        version_id=version.id,
        submission_id=submission_id,
        owner=owner,
        turn=max(turn or 0, (owners_turn or 0) + 1),
        needs=spelled(needs),
        state="queued",
        queued_at=moment,
        ready_at=moment,
    )
    session.add(job)
    session.flush()
    return job


def has_work(session: Session, languages: Collection[str]) -> bool:
    return bool(session.scalar(_ANY_ELIGIBLE, _eligibility(languages, now(session))))


def take_next(session: Session, languages: Collection[str], running: Collection[Job], moment: datetime) -> Job | None:
    """The fairest job that these languages can run, locked, with its lane marked as served."""
    lanes = _lanes_in_order(session, running)
    # An owner gets a second slot only if nobody else is waiting for a first.
    for passed_over in (running, ()) if running else ((),):
        eligibility = _eligibility(languages, moment, passed_over)
        for lane in lanes:
            job = session.scalar(_HEAD, eligibility | {"course_id": lane.course_id, "kind": lane.kind})
            if job is not None:
                lane.turn, lane.served_at = max(lane.turn, job.turn), moment
                return job
    return None


def running_jobs(session: Session) -> list[Job]:
    return list(session.scalars(_RUNNING))


def should_give_way(session: Session, job_id: int, languages: Collection[str]) -> bool:
    """Whether this job is its owner's latest of several, and keeps a slot from an owner who has none."""
    running, moment = running_jobs(session), now(session)
    job = next((job for job in running if job.id == job_id), None)
    if job is None or job.started_at is None or moment - job.started_at < HOGGING:
        return False
    if [other for other in running if other.owner == job.owner][1:][-1:] != [job]:
        return False
    return bool(session.scalar(_ANY_ELIGIBLE, _eligibility(languages, moment - OVERLOOKED, running)))


def live_workers(session: Session) -> list[Worker]:
    return list(session.scalars(_LIVE_WORKERS, {"since": now(session) - WORKER_SILENCE}))


def can_run(workers: Iterable[Worker], needs: str) -> bool:
    return any(set(languages_in(needs)) <= set(languages_in(worker.languages)) for worker in workers)


def progress_of(session: Session, job: Job) -> Progress | None:
    """As staff see it. None when the job has ended."""
    if job.state == "running":
        return Progress(done=job.progress_done, total=job.progress_total, title=job.progress_title)
    if job.state != "queued":
        return None
    place = {"course_id": job.course_id, "kind": job.kind, "turn": job.turn, "id": job.id}
    return Progress(
        position=session.scalars(_AHEAD, place).one() + 1,
        has_worker=can_run(live_workers(session), job.needs),
        needs=languages_in(job.needs),
    )


def _eligibility(languages: Collection[str], moment: datetime, running: Iterable[Job] = ()) -> dict[str, object]:
    """The parameters of _IS_ELIGIBLE, which passes over the owners of `running`."""
    return {"moment": moment, "runnable": runnable_with(languages), "busy": [job.owner for job in running]}


def _lanes_in_order(session: Session, running: Collection[Job]) -> list[Lane]:
    """The lanes with a queued job: by the slots that they hold, then by when they were last served."""
    lanes = session.execute(_LANES).all()
    course_served = {lane.course_id: lane.served_at for lane, _ in lanes}
    course_slots = Counter(job.course_id for job in running)
    lane_slots = Counter((job.course_id, job.kind) for job in running)
    return sorted(
        (lane for lane, has_jobs in lanes if has_jobs),
        key=lambda lane: (
            course_slots[lane.course_id],
            course_served[lane.course_id],
            lane_slots[lane.course_id, lane.kind],
            lane.served_at,
        ),
    )
