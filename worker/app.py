"""The Celery worker of one slot.

Its one task has the slot drain the queue. The grading itself stays on the main thread, which owns the
sandbox, and which goes on looking in the database while Celery is reconnecting to Redis.
"""

import logging
import time

from grader.course.broker import DRAIN_TASK, celery_app, queue_name
from grader.course.queue import runnable_with
from worker.slot import Slot

log = logging.getLogger(__name__)


def consume(broker_url: str, slot: Slot) -> None:
    app = celery_app(broker_url)

    def drain() -> None:
        slot.drain()

    app.task(drain, name=DRAIN_TASK, shared=False, lazy=False)
    app.set_current()
    while not slot.stopping.is_set():
        try:
            app.WorkController(
                hostname=slot.name,
                pool_cls="solo",
                concurrency=1,
                queues=[queue_name(needs) for needs in runnable_with(slot.languages)],
                without_gossip=True,
                without_mingle=True,
                without_heartbeat=True,
            ).start()
        except Exception:
            log.exception("the Celery worker failed; restarting it")
        time.sleep(1)
