"""Alembic's entry point. The service passes a connection; `alembic` itself uses BELLMARK_DATABASE_URL."""

import os

from alembic import context
from sqlalchemy import Connection, TypeDecorator

from grader.course.database import Database
from grader.course.tables import Base


def render_item(kind: str, item: object, _context: object) -> str | bool:
    """Writes our column types as the plain ones beneath, so that a migration never changes with the code."""
    return f"sa.{item.impl!r}" if kind == "type" and isinstance(item, TypeDecorator) else False


def run(connection: Connection) -> None:
    context.configure(
        connection=connection, target_metadata=Base.metadata, render_as_batch=True, render_item=render_item
    )
    context.run_migrations()


if "connection" in context.config.attributes:
    run(context.config.attributes["connection"])
else:
    with Database(os.environ["BELLMARK_DATABASE_URL"]).migrating() as connection:
        run(connection)
