"""Request logs and Prometheus metrics. Both name the route's pattern, and never a header or a query."""

import asyncio
import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from prometheus_client import CollectorRegistry, Histogram
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from starlette.datastructures import MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grader.course.access import ADMIN
from grader.course.database import Database
from grader.course.status import status
from grader.course.tables import Grading

log = logging.getLogger(__name__)

SAFE_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


class Observe:
    """Times and logs each request, and gives its answer the headers that all should have."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self.app = app
        self._seconds = Histogram(
            "bellmark_request_seconds", "Time to answer a request.", ["route", "status"], registry=registry
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        started, code, answered = time.perf_counter(), 500, False
        scope.setdefault("state", {})["began_at"] = datetime.now(UTC)

        async def noted(message: Message) -> None:
            nonlocal code, answered
            if message["type"] == "http.response.start":
                code, answered, headers = message["status"], True, MutableHeaders(scope=message)
                for name, value in SAFE_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            await self.app(scope, receive, noted)
        except asyncio.CancelledError:
            if answered:
                raise
            # The server is stopping. Clients send again what is safe to repeat after a 504, and nothing after a 500.
            await JSONResponse({"detail": "The server stopped before it could answer."}, 504)(scope, receive, noted)
        finally:
            seconds, route = time.perf_counter() - started, getattr(scope.get("route"), "path", "unknown")
            self._seconds.labels(route, code).observe(seconds)
            facts = {
                "method": scope["method"],
                "route": route,
                "status": code,
                "ms": round(seconds * 1000, 1),
            }
            if actor := scope["state"].get("actor"):
                facts |= {"role": actor.role, "member": actor.member_id}
            routine = scope["method"] == "GET" and code == 200
            log.log(logging.DEBUG if routine else logging.INFO, "request", extra=facts)


@dataclass(eq=False)
class QueueCollector(Collector):
    """Read from the database, so it covers the workers on every host."""

    database: Database

    def collect(self) -> Iterator[Metric]:
        with self.database.read() as session:
            queue = status(session, ADMIN)
            outcomes = session.execute(select(Grading.status, func.count()).group_by(Grading.status)).all()
        for name, meaning, value in (
            ("jobs_queued", "Jobs that wait for a slot.", queue.queued),
            ("jobs_running", "Jobs that hold a lease.", queue.running),
            ("jobs_failed", "Gradings that used all their tries.", queue.failed),
            (
                "jobs_without_worker",
                "Queued jobs that no live worker can run.",
                sum(queue.without_worker.values()),
            ),
            ("oldest_wait_seconds", "Age of the oldest queued job.", queue.oldest_wait_seconds),
            ("workers", "Live grading slots.", len(queue.workers)),
        ):
            yield GaugeMetricFamily(f"bellmark_{name}", meaning, value)
        gradings = CounterMetricFamily("bellmark_gradings", "Stored results.", labels=["status"])
        for outcome, count in outcomes:
            gradings.add_metric([outcome], count)
        yield gradings
