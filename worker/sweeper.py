"""Takes back the jobs of workers that have died. Every slot sweeps, so there is no sweeper to lose."""

import logging
import math

from grader.course import leases
from grader.course.broker import Broker, topic
from grader.course.database import Database

log = logging.getLogger(__name__)

# After an outage every lease has run out, though no worker has died. They get this long to renew.
GRACE_SECONDS = 8.0
LONGEST_GAP_SECONDS = 6.0  # a longer silence between two sweeps counts as an outage


class Sweeper:
    def __init__(self, database: Database, broker: Broker) -> None:
        self._database = database
        self._broker = broker
        self._last_contact = self._in_contact_since = -math.inf

    def sweep(self, clock: float) -> None:
        """Call it right after each heartbeat that was stored, with the monotonic time."""
        if clock - self._last_contact > LONGEST_GAP_SECONDS:
            self._in_contact_since = clock
        self._last_contact = clock
        if clock - self._in_contact_since < GRACE_SECONDS:
            return
        with self._database.write(durable=False) as session:
            jobs = leases.sweep(session)
        for job in jobs:
            log.warning("lease lapsed", extra={"job": job.id, "tries": job.tries, "state": job.state})
            if job.state == "queued":
                self._broker.ring(job.needs)
            else:
                self._broker.announce(topic(job.version_id, job.submission_id))
