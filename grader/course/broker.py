"""Redis carries only hints: "there is work" as a Celery task, and "this has ended" on a channel.

The database has the truth and everyone also looks there, so a lost hint costs seconds and nothing else.
"""

import logging
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import redis
from celery import Celery

DRAIN_TASK = "bellmark.drain"
ENDED_CHANNEL = "bellmark.ended"
TIMEOUTS: dict[str, Any] = {"socket_timeout": 5, "socket_connect_timeout": 2}

log = logging.getLogger(__name__)


def celery_app(broker_url: str) -> Celery:
    app = Celery("bellmark", broker=broker_url, set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        task_ignore_result=True,
        task_publish_retry=False,
        # With these two, a busy slot leaves further messages to the idle ones.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options=TIMEOUTS,
    )
    return app


def queue_name(needs: str) -> str:
    """Each set of needs has its own queue, so that a message wakes a worker that can do the job."""
    return f"bellmark.{needs or 'any'}"


def redis_url(broker_url: str) -> str:
    """Celery and redis-py spell a unix socket differently."""
    return broker_url.replace("redis+socket://", "unix://", 1)


def topic(version_id: int, submission_id: str | None = None) -> str:
    return submission_id or f"spec-version-{version_id}"


class Broker:
    """Sends hints from a thread of its own, so that no caller ever waits for Redis."""

    def __init__(self, url: str) -> None:
        self.url = url
        self._celery = celery_app(url)
        self._redis = redis.Redis.from_url(redis_url(url), **TIMEOUTS)
        self._outbox: queue.Queue[Callable[[], object] | None] = queue.Queue(maxsize=1000)
        threading.Thread(target=self._send_all, name="broker", daemon=True).start()

    def ring(self, needs: str) -> None:
        """Says that a job with these needs is queued. Call it after the commit."""

        def send() -> None:
            # A message that still waits shows that no slot is idle, and it will wake the first that is.
            if not self._redis.llen(queue_name(needs)):
                self._celery.send_task(DRAIN_TASK, queue=queue_name(needs))

        self._post(send)

    def announce(self, ended: str) -> None:
        self._post(lambda: self._redis.publish(ENDED_CHANNEL, ended))

    def close(self) -> None:
        self._post(None)

    def _post(self, send: Callable[[], object] | None) -> None:
        with suppress(queue.Full):
            self._outbox.put_nowait(send)

    def _send_all(self) -> None:
        reachable = True
        while send := self._outbox.get():
            try:
                send()
                reachable = True
            except Exception as error:
                if reachable:
                    log.warning("broker unreachable; workers will poll", extra={"error": str(error)})
                reachable = False
        self._redis.close()
        self._celery.close()
