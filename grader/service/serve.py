"""`bellmark serve`: the API in this process, and Redis and the grading slots as its children."""

import gc
import logging
import os
import resource
import socket
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import fields
from pathlib import Path

import uvicorn
from sqlalchemy.exc import DBAPIError

from grader.client.connection import is_loopback
from grader.course.access import ADMIN, authenticate, issue_token
from grader.course.broker import Broker
from grader.course.database import Database, cause_of, is_outage
from grader.course.errors import UnknownTokenError
from grader.course.schema import migrate
from grader.errors import BellmarkError
from grader.service.children import exit_on_signals, grading_slots, private_redis
from grader.service.logs import configure_logging
from grader.service.settings import Settings
from grader.service.supervisor import supervised
from grader.web.app import create_app
from grader.web.context import Service
from grader.web.endings import Endings
from grader.web.limits import Limiter, Rates

log = logging.getLogger(__name__)

DATABASE_PATIENCE_SECONDS = 30
BACKLOG = 4096


def serve(settings: Settings, host: str, port: int, slots: int | None, say: Callable[[str], None]) -> None:
    configure_logging()
    exit_on_signals()
    limiter = Limiter(_rates())
    allow_many_connections()
    with (
        settings.exclusive(),
        _bound(host, port) as listener,
        closing(settings.open_database(create=True)) as database,
    ):
        redis, workers = private_redis(settings), grading_slots(settings, slots)
        token_file = settings.data / "admin-token"
        _prepare(database, token_file)
        # Redis stops last, so that the slots do not report its end as a fault.
        with supervised(redis), supervised(workers), closing(Broker(settings.broker_url)) as broker:
            service = Service(database, broker, limiter, os.environ.get("BELLMARK_METRICS_TOKEN"))
            app = create_app(service)
            listener.listen(BACKLOG)
            say(f"Bellmark is at http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
            say(f"The admin's token is in {token_file}")
            if not is_loopback(host):
                log.warning("listening beyond this host; clients on others need a TLS proxy in front")
            config = uvicorn.Config(
                app,
                log_config=None,
                access_log=False,
                server_header=False,
                timeout_graceful_shutdown=3,
                ws="none",
                backlog=BACKLOG,
            )
            gc.freeze()  # or each full collection would walk every imported module
            gc.set_threshold(50_000)  # with a class waiting, a full one still takes most of a second
            _Server(config, service.endings).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, endings: Endings) -> None:
        super().__init__(config)
        self._endings = endings

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._endings.close()
        await super().shutdown(sockets)


def allow_many_connections() -> None:
    """Each waiting student holds one, and a shell's usual allowance is 1,024 files."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def _rates() -> Rates:
    chosen = {}
    for rate in fields(Rates):
        variable = f"BELLMARK_{rate.name.upper()}"
        if value := os.environ.get(variable):
            if not value.isdecimal() or int(value) < 1:
                raise BellmarkError(f"{variable} must be a whole number above 0, not {value!r}.")
            chosen[rate.name] = int(value)
    return Rates(**chosen)


def _bound(host: str, port: int) -> socket.socket:
    """Bound before anything is started, so that a port in use is a plain refusal."""
    # asyncio turns off Nagle's delay, 40 ms an answer, only for sockets that name their protocol.
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise BellmarkError(f"Cannot listen on {host} port {port}: {error.strerror}.") from error
    return listener


def _prepare(database: Database, token_file: Path) -> None:
    """Waits a little for a PostgreSQL that is still starting."""
    deadline = time.monotonic() + DATABASE_PATIENCE_SECONDS
    while True:
        try:
            migrate(database)
            _ensure_admin_token(database, token_file)
            return
        except (DBAPIError, OSError) as error:
            if database.is_sqlite or not is_outage(error) or time.monotonic() > deadline:
                raise BellmarkError(f"Cannot prepare the database: {cause_of(error)}") from error
            log.warning("waiting for the database", extra={"error": cause_of(error)})
        time.sleep(1)


def _ensure_admin_token(database: Database, file: Path) -> None:
    """Keeps the file's token while it works, and otherwise writes a new one."""
    try:
        with database.read() as session:
            if authenticate(session, file.read_text(errors="replace").strip()) == ADMIN:
                return
    except (FileNotFoundError, UnknownTokenError):
        pass
    with database.write() as session:
        file.unlink(missing_ok=True)
        file.touch(mode=0o600, exist_ok=False)
        file.write_text(issue_token(session, None) + "\n")
