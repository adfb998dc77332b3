"""Submissions that count as of the due time, and teammates as a student typed them."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("submissions", sa.Column("as_of", sa.Text(), nullable=True))
    op.add_column("standings", sa.Column("wish_as_typed", sa.JSON(), nullable=True))
