"""One grading slot: it claims a job, keeps the lease while the job runs, and stores how it ended."""

import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from grader.client.messages import Progress
from grader.course import leases, queue
from grader.course.broker import Broker, topic
from grader.course.database import Database, is_outage
from grader.course.leases import Claim, LeaseLostError
from grader.course.schema import is_current
from grader.errors import BellmarkError
from grader.runs.lab import Lab
from worker.patience import patiently
from worker.sweeper import Sweeper
from worker.tasks import Conclusion, OnProgress, UnmetNeedsError

Result = TypeVar("Result")

log = logging.getLogger(__name__)

POLL_SECONDS = 1.0  # matters only when a message from the broker is lost
HEARTBEAT_SECONDS = 1.0
LONGEST_JOB_SECONDS = 2 * 3600


class InterruptedJobError(Exception):
    """The slot wants its job to end, through no fault of the job's."""


@dataclass
class Running:
    claim: Claim
    started: float = field(default_factory=time.monotonic)
    progress: Progress = field(default_factory=Progress)
    interrupted: bool = False
    successor: Claim | None = None

    def note(self, done: int, total: int, title: str) -> None:
        if self.interrupted:
            raise InterruptedJobError
        self.progress = Progress(done=done, total=total, title=title)


class Slot:
    def __init__(
        self, database: Database, broker: Broker, lab: Lab, perform: Callable[[Claim, OnProgress], Conclusion]
    ) -> None:
        self.name = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(2)}"
        self.languages = lab.languages()
        self.stopping = threading.Event()
        self._database = database
        self._broker = broker
        self._lab = lab
        self._perform = perform
        self._bell = threading.Event()
        self._idle = threading.Condition()
        self._running: Running | None = None
        self._switching = threading.Lock()  # so that an abort meant for one job never reaches the next

    def run(self) -> None:
        """Works until `stop`, on the thread that made the lab."""
        while not patiently(partial(is_current, self._database)):
            log.warning("waiting for `bellmark serve` of this version to migrate the database")
            if self.stopping.wait(POLL_SECONDS):
                return
        self._write(lambda session: leases.report_alive(session, self.name, self.languages))
        log.info("slot ready", extra={"worker": self.name, "languages": sorted(self.languages)})
        heart = threading.Thread(target=self._keep_beating, name="heartbeat", daemon=True)
        heart.start()
        while not self.stopping.is_set():
            self._bell.clear()
            if patiently(self._has_work):  # a read, so that idle slots do not hold up writers
                claim = self._write(self._claim)
                while claim:
                    claim = self._work(claim)
            with self._idle:
                self._idle.notify_all()
            self._bell.wait(0 if self.stopping.is_set() else POLL_SECONDS)
        heart.join()
        with suppress(SQLAlchemyError), self._database.write(durable=False) as session:
            leases.report_gone(session, self.name)

    def drain(self) -> None:
        """Wakes the slot from another thread, and returns when it has nothing left to do."""
        with self._idle:
            self._bell.set()
            self._idle.wait()

    def stop(self) -> None:
        """The job in hand goes back to the queue. Its finished runs are stored, and will not be repeated."""
        self.stopping.set()
        self._bell.set()
        if running := self._running:
            self._interrupt(running)

    def _has_work(self) -> bool:
        with self._database.read() as session:
            return queue.has_work(session, self.languages)

    def _claim(self, session: Session) -> Claim | None:
        return None if self.stopping.is_set() else leases.claim(session, self.name, self.languages)

    def _work(self, claim: Claim) -> Claim | None:
        """Does the job, and returns the next."""
        running = Running(claim)
        try:
            outcome = self._attempt(running)
        except LeaseLostError:
            outcome = "lost"
        if outcome != "released":
            self._broker.announce(topic(claim.version_id, claim.submission_id))
        facts = {
            "job": claim.job_id,
            "kind": claim.kind,
            "submission": claim.submission_id,
            "outcome": outcome,
        }
        log.info("job ended", extra=facts | {"seconds": round(time.monotonic() - running.started, 3)})
        return running.successor if outcome == "done" else self._write(self._claim)

    def _attempt(self, running: Running) -> str:
        claim = running.claim
        try:
            self._running = running
            running.interrupted |= self.stopping.is_set()
            conclude = self._perform(claim, running.note)
            # Whatever an aborted run led to, it says nothing about the student's work.
            if running.interrupted:
                raise InterruptedJobError

            def conclude_and_claim(session: Session) -> Claim | None:
                conclude(session, leases.held(session, claim))
                return self._claim(session)  # in one transaction, so a rush of uploads is waited for only once

            running.successor = self._write(conclude_and_claim, durable=True)
            return "done"
        except LeaseLostError:
            raise
        except UnmetNeedsError as unmet:
            return self._release(claim, unmet.needs)
        except Exception as error:
            if running.interrupted:
                return self._release(claim, claim.needs)
            log.exception("the grader failed", extra={"job": claim.job_id})
            reason = str(error) if isinstance(error, BellmarkError) else f"{type(error).__name__}: {error}"
            self._write(lambda session: leases.fail(session, claim, reason))
            return "fault"
        finally:
            with self._switching:
                self._running = None

    def _release(self, claim: Claim, needs: str) -> str:
        self._write(lambda session: leases.release(session, claim, needs))
        self._broker.ring(needs)
        return "released"

    def _interrupt(self, running: Running) -> None:
        with self._switching:
            if self._running is running:
                running.interrupted = True
                self._lab.abort()

    def _keep_beating(self) -> None:
        sweeper = Sweeper(self._database, self._broker)
        while not self.stopping.wait(HEARTBEAT_SECONDS):
            try:
                self._beat()
                sweeper.sweep(time.monotonic())
            except Exception as error:
                if not is_outage(error):
                    log.exception("heartbeat failed")

    def _beat(self) -> None:
        running, give_up = self._running, False
        if running and time.monotonic() - running.started > LONGEST_JOB_SECONDS:
            # A thread cannot be stopped from outside. The lease will lapse, and the supervisor restart us.
            log.error("a job is stuck; ending this slot", extra={"job": running.claim.job_id})
            os._exit(1)
        with self._database.write(durable=False) as session:
            leases.report_alive(session, self.name, self.languages)
            if running:
                try:
                    leases.renew(session, running.claim, running.progress)
                    give_up = queue.should_give_way(session, running.claim.job_id, self.languages)
                except LeaseLostError:
                    give_up = True
        if running and give_up:
            self._interrupt(running)

    def _write(self, change: Callable[[Session], Result], *, durable: bool = False) -> Result:
        def transaction() -> Result:
            with self._database.write(durable=durable) as session:
                return change(session)

        return patiently(transaction)
