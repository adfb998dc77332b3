"""Brings a database to the schema that this version uses."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError

from grader.course.database import Database
from grader.errors import BellmarkError


def alembic_config() -> Config:
    package = Path(__file__).parents[1]
    in_wheel, in_checkout = package / "migrations", package.parent / "migrations"
    config = Config()
    folder = in_wheel if in_wheel.is_dir() else in_checkout
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


def migrate(database: Database) -> None:
    config = alembic_config()
    with database.migrating() as connection:
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise BellmarkError(f"The database was written by a newer version of Bellmark. {error}") from error


def revision_of(database: Database) -> str | None:
    with database.engine.connect() as connection:
        return MigrationContext.configure(connection).get_current_revision()


def is_current(database: Database) -> bool:
    return revision_of(database) == ScriptDirectory.from_config(alembic_config()).get_current_head()
