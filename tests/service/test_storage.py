"""Migrations, backup and restore."""

from datetime import UTC, datetime

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import MetaData, delete, func, select

from grader.course import backup as backup_module
from grader.course.backup import backup, restore
from grader.course.schema import alembic_config, is_current, migrate
from grader.course.storage import save_evidence
from grader.course.tables import Base, Course, Standing, Submission
from grader.errors import BellmarkError
from tests.service.classroom import claim, zipped


def contents(database):
    with database.read() as session:
        return {
            table.name: sorted(map(tuple, session.execute(table.select())), key=repr)
            for table in Base.metadata.sorted_tables
        }


def test_the_migrations_match_the_models(database):
    migrate(database)
    assert is_current(database)
    with database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, Base.metadata) == []


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_database_of_the_first_schema_keeps_its_rows(new_database, kind):
    database, config, first = new_database(kind), alembic_config(), MetaData()
    fillers = {int: 1, float: 1.0, bool: False, str: "1", bytes: b"1", datetime: datetime.now(UTC)}
    with database.migrating() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0001")
        first.reflect(connection)
        for table in first.sorted_tables:
            if table.name != "alembic_version":
                connection.execute(table.insert(), {each.name: fillers[each.type.python_type] for each in table.c})
    migrate(database)
    assert all(len(rows) == 1 for rows in contents(database).values())
    with database.read() as session:
        assert (session.get_one(Submission, "1").as_of, session.get_one(Standing, (1, 1)).wish_as_typed) == (None, None)


def test_a_newer_database_is_left_alone(database):
    with database.write() as session:
        session.connection().exec_driver_sql("UPDATE alembic_version SET version_num = 'future'")
    with pytest.raises(BellmarkError, match="newer version"):
        migrate(database)


def test_sqlite_commits_reach_the_disk(new_database):
    database = new_database("sqlite")
    with database.write(durable=False):
        pass
    with database.write() as session:
        pragma = session.connection().exec_driver_sql
        assert (pragma("PRAGMA journal_mode").scalar(), pragma("PRAGMA synchronous").scalar()) == ("wal", 2)


def test_deleting_a_course_leaves_only_archives(classroom):
    classroom.submitted()
    classroom.grade(1)
    with classroom.database.write() as session:
        session.execute(delete(Course))
    assert {name for name, rows in contents(classroom.database).items() if rows} == {"archives", "tokens"}


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_restored_backup_gives_the_same_scores(classroom, new_database, new_classroom, tmp_path, kind):
    for who, score in (("001", 12.25), ("002", 99.99)):
        classroom.submitted(who, zipped(who))
        classroom.grade(score)
    queued = classroom.submitted()
    with classroom.database.write() as session:
        save_evidence(session, {(1, "key"): bytes(range(256))})
    file, restored = tmp_path / "backup", new_database(kind)
    backup(classroom.database, file)
    assert file.stat().st_mode & 0o777 == 0o600
    restore(file, restored, tmp_path)
    assert contents(restored) == contents(classroom.database)

    before = classroom.scores()
    object.__setattr__(classroom.http.app.state.service, "database", restored)
    classroom.database = restored
    assert classroom.scores() == before
    assert claim(restored).submission_id == queued
    classroom.grade(5)
    classroom.submitted("002")  # new rows get ids of their own


def test_a_backup_is_of_one_moment(classroom, new_database, tmp_path, monkeypatch):
    before, copy = contents(classroom.database), backup_module._copy

    def copy_while_a_student_submits(reader, writer):
        reader.scalar(select(func.count()).select_from(Course))
        classroom.submitted()
        return copy(reader, writer)

    with monkeypatch.context() as patch:
        patch.setattr(backup_module, "_copy", copy_while_a_student_submits)
        backup(classroom.database, tmp_path / "backup")
    restore(tmp_path / "backup", restored := new_database("sqlite"), tmp_path)
    assert contents(restored) == before != contents(classroom.database)


def test_nothing_is_overwritten_and_a_bad_file_is_named(classroom, new_database, tmp_path):
    file, before = tmp_path / "backup", contents(classroom.database)
    backup(classroom.database, file)
    with pytest.raises(BellmarkError, match="already exists"):
        backup(classroom.database, file)
    with pytest.raises(BellmarkError, match="already has courses"):
        restore(file, classroom.database, tmp_path)
    assert contents(classroom.database) == before
    for damaged in (b"", b"some text" * 100, file.read_bytes()[:-20_000]):
        file.write_bytes(damaged)
        with pytest.raises(BellmarkError, match=r"not a Bellmark backup|was not restored"):
            restore(file, new_database("sqlite"), tmp_path)
