"""Transactions that mean the same on SQLite and PostgreSQL."""

import fcntl
import os
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache

from sqlalchemy import URL, Connection, create_engine, event, exc, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from grader.course.columns import Moment
from grader.course.tables import Base
from grader.errors import BellmarkError

MIGRATION_LOCK = 0xBE11
CONNECTIONS = 32  # the most that one process opens
POSTGRESQL_OPTIONS = {
    "connect_timeout": 5,
    # Without these, a host that vanishes holds a thread, or its locks, for a quarter of an hour.
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "tcp_user_timeout": 15_000,
    "options": "-c idle_in_transaction_session_timeout=20s",
}


class Database:
    def __init__(self, url: str | URL) -> None:
        address = _address(url)
        self.is_sqlite = address.drivername == "sqlite"
        self.engine = create_engine(
            address,
            connect_args={"timeout": 30} if self.is_sqlite else POSTGRESQL_OPTIONS,
            pool_size=CONNECTIONS,
            max_overflow=0,
            pool_use_lifo=True,
            pool_pre_ping=not self.is_sqlite,
            hide_parameters=True,  # errors are logged, and parameters hold secrets
        )
        self._one_thread = threading.Lock()  # so that each process, and not each thread, gets a turn to write
        self._durable = self.engine.execution_options(writes=True, synchronous="FULL")
        self._repeatable = self.engine.execution_options(writes=True, synchronous="NORMAL")
        if self.is_sqlite:
            event.listen(self.engine, "connect", _configure_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)

    def read(self) -> Session:
        return Session(self.engine)

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator[Session]:
        """Commits at the end. What is not `durable` may be undone by a power cut, and must be redoable."""
        engine = self._durable if durable else self._repeatable
        with self._turn_to_write(), Session(engine, expire_on_commit=False) as session, session.begin():
            yield session

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        """A transaction for changing the schema: all or nothing, and alone even if several servers start."""
        with self._durable.connect() as connection:
            if self.is_sqlite:
                # Altering a table drops the old copy, and the drop must not cascade.
                connection.connection.cursor().execute("PRAGMA foreign_keys = OFF")
            try:
                with connection.begin():
                    if not self.is_sqlite:
                        connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
                    yield connection
            finally:
                connection.invalidate()  # so that the pool never hands out one without foreign keys

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _turn_to_write(self) -> Iterator[None]:
        """SQLite has a second writer sleep and look again, so a rush of uploads would starve the slots."""
        if not self.is_sqlite:
            yield
            return
        with self._one_thread:
            descriptor = os.open(f"{self.engine.url.database}-writer", os.O_RDONLY | os.O_CREAT, 0o644)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX)
                yield
            finally:
                fcntl.flock(descriptor, fcntl.LOCK_UN)  # a child that is being started has a copy of the descriptor
                os.close(descriptor)


def now(session: Session) -> datetime:
    """The database's clock, so that workers' clocks need not agree."""
    if session.get_bind().dialect.name == "sqlite":
        return datetime.now(UTC)
    return session.scalars(select(func.clock_timestamp(type_=Moment))).one()


def lock(session: Session, row: Base) -> None:
    """Reloads the row and keeps other lockers out until the commit. On SQLite, a writer is alone anyway."""
    if session.get_bind().dialect.name != "sqlite":
        session.flush()
        session.refresh(row, with_for_update={"key_share": True})


def insert(session: Session, table: type[Base]) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that has ON CONFLICT."""
    return sqlite.insert(table) if session.get_bind().dialect.name == "sqlite" else postgresql.insert(table)


def insert_new(session: Session, table: type[Base], rows: Sequence[Mapping[str, object]]) -> None:
    """Leaves out any row whose key is taken."""
    session.connection().execute(_insert_new(session.get_bind().dialect.name, table), rows)


@cache
def _insert_new(dialect: str, table: type[Base]) -> sqlite.Insert | postgresql.Insert:
    return (sqlite if dialect == "sqlite" else postgresql).insert(table).on_conflict_do_nothing()  # type: ignore[no-any-return]


def is_outage(error: BaseException) -> bool:
    """Whether the database is away, busy or full, so that the same transaction may work later."""
    if isinstance(error, exc.DBAPIError) and error.connection_invalidated:
        return True
    cause = getattr(error, "orig", None)
    # Both drivers also call "operational" what no waiting will mend: a wrong statement, a value that is too large.
    if getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR or _sqlstate(error).startswith("54"):
        return False
    return isinstance(error, exc.OperationalError | exc.InterfaceError | exc.TimeoutError)


def is_disk_full(error: BaseException) -> bool:
    cause = getattr(error, "orig", None)
    return (
        getattr(cause, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
        or _sqlstate(error) == "53100"
    )


def cause_of(error: BaseException) -> str:
    """The driver's own words, without the statement."""
    return " ".join(str(getattr(error, "orig", error)).split())


def _sqlstate(error: BaseException) -> str:
    return getattr(getattr(error, "orig", None), "sqlstate", None) or ""


def _address(url: str | URL) -> URL:
    expected = "BELLMARK_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME or sqlite:////PATH."
    try:
        address = make_url(url)
    except (exc.ArgumentError, ValueError):
        raise BellmarkError(expected) from None  # the cause would show the password
    if address.get_backend_name() in ("postgresql", "postgres"):
        return address.set(drivername="postgresql+psycopg")
    if address.get_backend_name() == "sqlite" and address.database not in (None, "", ":memory:"):
        return address.set(drivername="sqlite")
    raise BellmarkError(expected)


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # the driver would begin too late for a read to be consistent
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA journal_size_limit = 67108864")
    connection.execute("PRAGMA foreign_keys = ON")


def _begin_sqlite(connection: Connection) -> None:
    options = connection.get_execution_options()
    if options.get("writes"):
        if connection.info.get("synchronous") != options["synchronous"]:
            connection.exec_driver_sql(f"PRAGMA synchronous = {options['synchronous']}")
            connection.info["synchronous"] = options["synchronous"]
        # A transaction that reads first and asks for the lock later fails at once if another has written.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.exec_driver_sql("BEGIN")
