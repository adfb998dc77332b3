"""A browser's sign-in. Its key is no token, so it opens the pages alone, and it ends when its token does."""

import secrets
from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.course.access import TOKEN_HOLDERS, Actor, actor_from, authenticate, hashed
from grader.course.database import Database
from grader.course.tables import SignIn, Token

LIFETIME = timedelta(days=14)


def sign_in(database: Database, token: str) -> str:
    """A new key, for staff only. Only its hash is kept."""
    with database.read() as session:  # so that a wrong token holds up no writer
        authenticate(session, token).require("ta")
        token_id = session.scalars(select(Token.id).filter_by(sha256=hashed(token))).one()
    key, now = secrets.token_urlsafe(32), datetime.now(UTC)
    with database.write() as session:
        session.execute(delete(SignIn).where(SignIn.expires_at < now))
        session.add(SignIn(sha256=hashed(key), token_id=token_id, expires_at=now + LIFETIME))
    return key


def signed_in(session: Session, key: str) -> Actor:
    live = select(SignIn.token_id).where(SignIn.sha256 == hashed(key), SignIn.expires_at > datetime.now(UTC))
    return actor_from(session.execute(TOKEN_HOLDERS.where(Token.id == live.scalar_subquery())).first())


def sign_out(session: Session, key: str) -> None:
    session.execute(delete(SignIn).filter_by(sha256=hashed(key)))
