"""The FastAPI application."""

import asyncio
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from anyio import to_thread
from fastapi import FastAPI
from prometheus_client import CollectorRegistry
from pydantic.warnings import UnsupportedFieldAttributeWarning
from starlette.exceptions import HTTPException

from grader.course.database import CONNECTIONS
from grader.web import pages
from grader.web.api import assignments, client, marking, operations, people, results, specs, submissions
from grader.web.context import Service
from grader.web.failures import explain_failures
from grader.web.limits import BodyLimit
from grader.web.observe import Observe, QueueCollector
from grader.web.pages.visits import unrouted

ROUTERS = (
    submissions.router,
    people.router,
    specs.router,
    assignments.router,
    marking.router,
    results.router,
    operations.router,
    client.router,
    *pages.ROUTERS,
)


def create_app(service: Service) -> FastAPI:
    # FastAPI causes this warning and silences it, but not for our messages, whose schemas are built on first use.
    warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        # A request may hold two connections at once, and must never wait for its second.
        to_thread.current_default_thread_limiter().total_tokens = CONNECTIONS // 2
        listener = asyncio.create_task(service.endings.listen(service.broker.url))
        yield
        listener.cancel()

    # The generated documentation pages are off, because they load scripts from another host.
    app = FastAPI(
        title="Bellmark",
        version=version("bellmark"),
        lifespan=lifespan,
        openapi_url=None,
        redirect_slashes=False,
    )
    app.state.service = service
    app.state.metrics = CollectorRegistry()
    app.state.metrics.register(QueueCollector(service.database))
    app.add_middleware(BodyLimit)
    app.add_middleware(Observe, registry=app.state.metrics)
    explain_failures(app)
    app.add_exception_handler(HTTPException, unrouted)
    for router in ROUTERS:
        app.include_router(router)
    return app
