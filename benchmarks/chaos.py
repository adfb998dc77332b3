"""Students submit while workers, the API and Redis are killed and PostgreSQL crashes. Is anything lost?

It starts every server itself, and signals no other process. Run: python -m benchmarks.chaos
"""

import random
import subprocess
import tempfile
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import click
import psutil
from sqlalchemy import func, select

from benchmarks.service.rig import slots_of
from benchmarks.service.students import COURSE, Entry, value_iteration
from benchmarks.value_iteration_class import SPEC
from grader.client.connection import RefusedError
from grader.client.messages import SubmissionState
from grader.course.database import Database
from grader.course.queue import running_jobs
from grader.course.results import stored_report
from grader.course.tables import Assignment, Grading, Job, Submission
from grader.errors import BellmarkError
from grader.local import local_grader
from grader.report.model import Report
from grader.service.serve import allow_many_connections
from grader.spec.loading import load_spec
from tests.service.support import BELLMARK, Postgres, Redis, Served, environment, eventually, has_ended
from worker.patience import patiently

RECOVERY_SECONDS = 30
SPARE_WAVES = 2  # for when no worker could be caught with a job


@dataclass
class Outcome:
    faults: Counter[str] = field(default_factory=Counter)
    recoveries: list[float] = field(default_factory=list)  # from a worker's death to its job's next start
    retries: list[str] = field(default_factory=list)  # what clients were told while they waited
    acknowledged: int = 0
    gave_up: int = 0  # clients that told their student that the server could not be reached
    lost: int = 0
    duplicated: int = 0
    not_graded_once: int = 0
    wrong_scores: int = 0
    processes_left: int = 0

    @property
    def harms(self) -> dict[str, int]:
        names = ("lost", "duplicated", "not_graded_once", "wrong_scores", "processes_left")
        return {name: getattr(self, name) for name in names}


class Cluster(ExitStack):
    """The API, Redis and two workers, on PostgreSQL if one is given and otherwise on SQLite."""

    def __init__(self, folder: Path, postgres: Postgres | None) -> None:
        super().__init__()
        self.folder, self.postgres = folder, postgres
        self.outcome = Outcome()
        self.workers: list[psutil.Popen] = []
        self.bereaved: list[psutil.Process] = []  # what the killed workers had started
        self.watchers: list[Future[None]] = []

    def start(self) -> None:
        url = self.postgres.new_database() if self.postgres else f"sqlite:///{self.folder}/chaos.db"
        self.redis = self.enter_context(closing(Redis()))
        self.settings = {"BELLMARK_DATABASE_URL": url, "BELLMARK_BROKER_URL": self.redis.url}
        self.api = self.enter_context(closing(Served(self.folder / "api", workers=0, **self.settings)))
        self.database = self.enter_context(closing(Database(url)))
        self.watching = self.enter_context(ThreadPoolExecutor(64))
        self.callback(self._stop_workers)
        self._start_worker()
        self._start_worker()

    def kill_worker(self, hopeless: Callable[[], bool]) -> bool:
        """Kills a worker in the middle of a job, unless none is caught with one."""
        slots = [(worker, eventually(partial(slots_of, worker))[0]) for worker in self.workers]
        while not hopeless():
            for worker, slot in slots:
                if self._job_of(slot):
                    slot.suspend()  # so that the job cannot end between this look and the kill
                    if self._job_of(slot):
                        return self._kill(worker, slot)
                    slot.resume()
            time.sleep(0.005)
        return False

    def kill_api(self, _hopeless: Callable[[], bool]) -> bool:
        self.api.process.kill()
        self.api.process.communicate()
        self.api.start()
        return True

    def kill_redis(self, _hopeless: Callable[[], bool]) -> bool:
        return self._bounce(self.redis)

    def crash_postgresql(self, _hopeless: Callable[[], bool]) -> bool:
        return self._bounce(self.postgres)

    def _bounce(self, server: Redis | Postgres) -> bool:
        server.stop()
        time.sleep(1)
        server.start()
        return True

    def _kill(self, worker: psutil.Popen, slot: psutil.Process) -> bool:
        self.bereaved += worker.children(recursive=True)
        worker.kill()
        with suppress(psutil.NoSuchProcess):
            slot.kill()
        killed_at = datetime.now(UTC)
        worker.wait()
        self.workers.remove(worker)
        self._start_worker()
        if job := self._job_of(slot):  # unless its commit was already on the way
            self.watchers.append(self.watching.submit(self._time_recovery, job, killed_at))
        return job is not None

    def _time_recovery(self, orphan: Job, killed_at: datetime) -> None:
        def started_again() -> datetime | None:
            with self.database.read() as session:
                started_at = session.get_one(Job, orphan.id).started_at
            time.sleep(0.1)
            return started_at if started_at != orphan.started_at else None

        again = eventually(lambda: patiently(started_again), seconds=300)
        self.outcome.recoveries.append((again - killed_at).total_seconds())

    def _job_of(self, slot: psutil.Process) -> Job | None:
        with self.database.read() as session:
            return next((job for job in running_jobs(session) if job.worker.split("-")[-2] == str(slot.pid)), None)

    def _start_worker(self) -> None:
        command = [*BELLMARK, "worker", "--workers", "1", "--data", self.folder / "no shared disk"]
        with (self.folder / "workers.log").open("a") as log:
            self.workers.append(
                psutil.Popen(command, env=environment(**self.settings), stdin=subprocess.DEVNULL, stderr=log)
            )

    def _stop_workers(self) -> None:
        for worker in self.workers:
            worker.terminate()
        psutil.wait_procs(self.workers)


def run_chaos(folder: Path, postgres: Postgres | None, submissions: int, students: int, rounds: int) -> Outcome:
    """The submissions come in waves, and a fault strikes in the middle of each: every kind, `rounds` times."""
    with Cluster(folder, postgres) as cluster:
        cluster.start()
        entries = value_iteration(cluster.api.enrol(COURSE, students), range(submissions))
        cluster.api.run("spec", "upload", COURSE, SPEC)
        seen = _play(cluster, entries, rounds)
        for watcher in cluster.watchers:
            watcher.result()
        _audit(cluster, entries, seen)
        cluster.outcome.processes_left = sum(not has_ended(process) for process in cluster.bereaved)
        return cluster.outcome


def _play(cluster: Cluster, entries: Sequence[Entry], rounds: int) -> list[SubmissionState | None]:
    """What each student was shown in the end, or None if they got no receipt."""
    acknowledged = threading.Semaphore(0)

    def hand_in(entry: Entry) -> SubmissionState | None:
        with closing(cluster.api.client(entry.token, cluster.outcome.retries.append)) as client:
            try:
                state = client.submit(COURSE, entry.assignment, "work.zip", entry.archive)
            except RefusedError:
                raise
            except BellmarkError:
                return None
            finally:
                acknowledged.release()
            return client.await_report(state, lambda progress: None)

    kinds = [cluster.kill_worker, cluster.kill_api, cluster.kill_redis]
    faults = deque((kinds + [cluster.crash_postgresql] * bool(cluster.postgres)) * rounds)
    size, rng, futures = len(entries) // (len(faults) + SPARE_WAVES), random.Random(0), []
    with ThreadPoolExecutor(len(entries)) as pool:
        for first in range(0, len(entries), size):
            wave = [pool.submit(hand_in, entry) for entry in entries[first : first + size]]
            futures += wave
            before = rng.randint(1, (len(wave) + 1) // 2)
            for _ in range(before):
                acknowledged.acquire()
            if faults and faults[0](lambda wave=wave: all(each.done() for each in wave)):
                cluster.outcome.faults[faults.popleft().__name__] += 1
            for _ in range(len(wave) - before):
                acknowledged.acquire()
        return [future.result() for future in futures]


def _audit(cluster: Cluster, entries: Sequence[Entry], seen: Sequence[SubmissionState | None]) -> None:
    """Against the database, and against a calm grading with the same secret and no stored evidence."""
    outcome = cluster.outcome
    receipted = [(entry, state) for entry, state in zip(entries, seen, strict=True) if state]
    outcome.acknowledged, outcome.gave_up = len(receipted), len(seen) - len(receipted)
    with cluster.database.read() as session:
        secret = session.scalars(select(Assignment.secret)).one()
        stored = {each.id: each.archive_sha256 for each in session.scalars(select(Submission))}
        results = dict(
            session.execute(select(Grading.submission_id, func.count()).group_by(Grading.submission_id)).all()
        )
        reports = {grading.submission_id: stored_report(grading) for grading in session.scalars(select(Grading))}
    outcome.duplicated = len(stored) - len(set(stored.values()))
    with local_grader(load_spec(str(SPEC)), secret) as grader:
        for entry, state in receipted:
            receipt, calm = state.receipt, _verdicts(grader.grade("work.zip", entry.archive))
            outcome.lost += stored.get(receipt.id) != receipt.sha256
            outcome.not_graded_once += results.get(receipt.id) != 1
            if receipt.id in reports:
                outcome.wrong_scores += not calm == _verdicts(state.report) == _verdicts(reports[receipt.id])


def _verdicts(report: Report) -> list[tuple[str, str, float]]:
    return [(check.id, check.status, check.score) for check in report.checks if check.kind != "runtime"]


@click.command(help=__doc__)
@click.option("--submissions", default=1000, show_default=True)
@click.option("--students", default=200, show_default=True)
@click.option("--rounds", default=5, show_default=True, help="How often each kind of fault strikes.")
def main(submissions: int, students: int, rounds: int) -> None:
    allow_many_connections()
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder, closing(Postgres(fsync=True)) as postgres:
        outcome = run_chaos(Path(folder), postgres, submissions, students, rounds)
    print(f"{outcome.acknowledged} submissions acknowledged, in a run of {time.monotonic() - began:.0f} s")
    print("faults:", ", ".join(f"{name} {count}" for name, count in outcome.faults.items()))
    print(f"clients had to try again {len(outcome.retries)} times, and {outcome.gave_up} gave up before a receipt")
    print("harm:", ", ".join(f"{name} {count}" for name, count in outcome.harms.items()))
    print("a dead worker's job ran again after, in s:", *(f"{each:.1f}" for each in sorted(outcome.recoveries)))
    if any(outcome.harms.values()) or max(outcome.recoveries) > RECOVERY_SECONDS:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
