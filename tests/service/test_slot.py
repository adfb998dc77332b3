"""The slot, Celery, Redis and the database are real. The job's work is a function that the test controls."""

import threading
from contextlib import ExitStack
from datetime import timedelta

import pytest
from sqlalchemy import select

from grader.course import leases, queue
from grader.course.broker import queue_name
from grader.course.schema import migrate
from grader.course.tables import Job
from grader.errors import GraderError
from tests.service.classroom import claim, queue_job
from tests.service.support import eventually
from worker import slot as slot_module
from worker.app import consume
from worker.evidence import AssignmentStore, Findings
from worker.slot import Slot
from worker.tasks import UnmetNeedsError


class Bench:
    """Stands where the lab does: `hang` runs until it is aborted."""

    def __init__(self):
        self.started, self._aborted = threading.Event(), threading.Event()

    def languages(self):
        return frozenset({"python"})

    def abort(self):
        self._aborted.set()

    def hang(self):
        self.started.set()
        self._aborted.wait()
        self._aborted.clear()
        raise GraderError("Aborted.")


@pytest.fixture
def start_slot(broker, monkeypatch):
    monkeypatch.setattr(slot_module, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(slot_module, "HEARTBEAT_SECONDS", 0.05)
    with ExitStack() as stack:

        def start(database, perform, bench=None):
            slot = Slot(database, broker, bench or Bench(), perform)
            thread = threading.Thread(target=slot.run, daemon=True)
            thread.start()
            stack.callback(thread.join, 60)
            stack.callback(slot.stop)
            return slot

        yield start


def jobs(database):
    with database.read() as session:
        return [(job.state, job.tries) for job in session.scalars(select(Job).order_by(Job.id))]


def test_celery_wakes_the_slot_also_after_redis_lost_its_data(
    new_database, start_slot, broker, redis_server, monkeypatch
):
    def is_listening():
        return any(client["cmd"] == "brpop" for client in redis_server.client.client_list())

    monkeypatch.setattr(slot_module, "POLL_SECONDS", 3600)
    migrate(database := new_database("sqlite"))
    slot = start_slot(database, lambda claim, on_progress: leases.finish)
    threading.Thread(target=consume, args=(redis_server.url, slot), daemon=True).start()
    eventually(is_listening)
    for _ in range(3):
        queue_job(database)
    broker.ring("python")
    eventually(lambda: jobs(database) == [("done", 0)] * 3)

    redis_server.stop()
    redis_server.start()
    queue_job(database)
    eventually(is_listening)
    broker.ring("python")
    eventually(lambda: jobs(database) == [("done", 0)] * 4)


def test_a_rush_leaves_one_waiting_message_for_each_set_of_needs(broker, redis_server):
    for needs in ["python"] * 20 + ["matlab"]:
        broker.ring(needs)
    eventually(lambda: redis_server.client.llen(queue_name("matlab")))
    assert redis_server.client.llen(queue_name("python")) == 1


def test_jobs_are_done_while_redis_is_down(database, start_slot, redis_server):
    redis_server.stop()
    start_slot(database, lambda claim, on_progress: leases.finish)
    queue_job(database)
    eventually(lambda: jobs(database) == [("done", 0)])


def test_a_fault_is_retried_and_the_next_job_is_unharmed(database, start_slot, monkeypatch):
    monkeypatch.setattr(leases, "MAX_TRIES", 2)
    bad, _ = queue_job(database), queue_job(database)

    def perform(claim, on_progress):
        if claim.job_id == bad:
            raise KeyError("a bug")
        return leases.finish

    start_slot(database, perform)
    eventually(lambda: jobs(database) == [("failed", 2), ("done", 0)])


def test_a_job_that_needs_more_is_left_to_another_worker_and_uses_no_try(database, start_slot):
    beyond, _ = queue_job(database, needs=()), queue_job(database)

    def perform(claim, on_progress):
        if claim.job_id == beyond:
            raise UnmetNeedsError("matlab")
        return leases.finish

    start_slot(database, perform)
    eventually(lambda: jobs(database) == [("queued", 0), ("done", 0)])
    assert claim(database, languages={"matlab"}).job_id == beyond


def test_stopping_returns_the_job_and_uses_no_try(database, start_slot):
    bench = Bench()
    queue_job(database)
    slot = start_slot(database, lambda claim, on_progress: bench.hang(), bench)
    assert bench.started.wait(60)
    slot.stop()
    eventually(lambda: jobs(database) == [("queued", 0)])


def test_endless_loops_give_way_to_another_student(database, start_slot, monkeypatch):
    monkeypatch.setattr(queue, "HOGGING", timedelta())
    monkeypatch.setattr(queue, "OVERLOOKED", timedelta())
    loops = [queue_job(database, student="loops") for _ in range(3)]
    for bench in (Bench(), Bench()):
        start_slot(database, lambda claim, _, b=bench: b.hang() if claim.job_id in loops else leases.finish, bench)
        assert bench.started.wait(60)
    queue_job(database, student="waits")
    eventually(lambda: jobs(database) == [("running", 0), ("running", 0), ("queued", 0), ("done", 0)])


def test_a_restart_of_postgresql_during_a_job_uses_no_try(postgres, new_database, start_slot, caplog):
    migrate(database := new_database("postgresql"))
    queue_job(database)
    stopped, runs = threading.Event(), []

    def perform(claim, on_progress):
        runs.append(claim.job_id)
        postgres.stop()
        stopped.set()
        store = AssignmentStore(Findings(database), claim.assignment_id)
        for value in (b"evidence", b"a later copy"):
            store.put("key", value)
            store.findings.save()
        assert (store.get("key"), store.get("other")) == (b"evidence", None)
        return leases.finish

    start_slot(database, perform)
    assert stopped.wait(60)
    try:
        eventually(lambda: "waiting for the database" in caplog.text)
    finally:
        postgres.start()
    eventually(lambda: jobs(database) == [("done", 0)])
    assert len(runs) == 1
