"""Backup and restore. A backup is one SQLite file, whichever database it came from."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Integer, LargeBinary, exc, func, select

from grader.course.database import Database, cause_of
from grader.course.errors import ConflictError
from grader.course.schema import is_current, migrate, revision_of
from grader.course.tables import Base, Course, Worker
from grader.errors import BellmarkError


def backup(source: Database, file: Path) -> dict[str, int]:
    """Writes one moment's state while the service runs on, and returns each table's row count."""
    if file.exists():
        raise ConflictError(f"{file} already exists. Choose another name.")
    with _explained("The backup failed"), tempfile.TemporaryDirectory(dir=file.parent) as folder:
        if not is_current(source):
            raise BellmarkError("The database is empty or is another version's. Back it up with that version.")
        draft = Path(folder, "backup")
        draft.touch(mode=0o600)  # it holds every secret and everyone's work
        with closing(_open(draft)) as target:
            migrate(target)
            with _snapshot(source) as reader, target.write() as session:
                counts = _copy(reader, session.connection())
            # Closing would fold the log into the file too, but would not say if the disk was full.
            with closing(target.engine.raw_connection()) as connection:
                connection.cursor().execute("PRAGMA journal_mode = DELETE")
        draft.rename(file)
        folder_descriptor = os.open(file.parent, os.O_RDONLY)
        os.fsync(folder_descriptor)
        os.close(folder_descriptor)
    return counts


def restore(file: Path, target: Database, scratch: Path) -> dict[str, int]:
    """Fills a database that has no course, all or nothing. An older backup is migrated on a copy."""
    with (
        _explained(f"{file} was not restored"),
        tempfile.TemporaryDirectory(dir=scratch) as folder,
        closing(_open(shutil.copyfile(file, Path(folder, "backup")))) as source,
    ):
        if revision_of(source) is None:
            raise BellmarkError(f"{file} is not a Bellmark backup.")
        migrate(source)
        migrate(target)
        with _snapshot(source) as reader, target.write() as session:
            if session.scalar(select(Course.id).limit(1)) is not None:
                raise ConflictError("The database already has courses. Restore into a new folder or database.")
            for table in reversed(Base.metadata.sorted_tables):
                session.execute(table.delete())
            counts = _copy(reader, session.connection())
            if not target.is_sqlite:
                _advance_sequences(session.connection())
    return counts


def _open(file: Path) -> Database:
    return Database(URL.create("sqlite", database=str(file)))


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, exc.DBAPIError) as error:
        raise BellmarkError(f"{what}: {cause_of(error)}") from error


@contextmanager
def _snapshot(database: Database) -> Iterator[Connection]:
    with database.engine.connect() as connection:
        if not database.is_sqlite:
            connection.execution_options(isolation_level="REPEATABLE READ")
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield connection


def _copy(reader: Connection, writer: Connection) -> dict[str, int]:
    counts = {}
    for table in Base.metadata.sorted_tables:
        if table is Worker.__table__:
            continue
        # Rows with an archive in them are large, so few are held at once.
        batch = 8 if any(isinstance(column.type, LargeBinary) for column in table.columns) else 1000
        counts[table.name] = 0
        for rows in reader.execute(table.select().execution_options(yield_per=batch)).mappings().partitions():
            writer.execute(table.insert(), [dict(row) for row in rows])
            counts[table.name] += len(rows)
    return counts


def _advance_sequences(connection: Connection) -> None:
    for table in Base.metadata.sorted_tables:
        column = table.autoincrement_column
        if column is not None and isinstance(column.type, Integer):
            sequence = func.pg_get_serial_sequence(table.name, column.name)
            connection.execute(select(func.setval(sequence, func.max(column))))
