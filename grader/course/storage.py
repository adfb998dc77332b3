"""Archives and evidence, kept in the database."""

import hashlib
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.course.database import Database, insert
from grader.course.tables import Archive, StoredEvidence
from grader.errors import GraderError


def save_archive(session: Session, content: bytes) -> str:
    sha256 = hashlib.sha256(content).hexdigest()
    session.execute(insert(session, Archive).on_conflict_do_nothing(), {"sha256": sha256, "content": content})
    return sha256


def load_archive(session: Session, sha256: str) -> bytes:
    content = session.scalars(select(Archive.content).where(Archive.sha256 == sha256)).one()
    if hashlib.sha256(content).hexdigest() != sha256:
        raise GraderError(f"The stored archive {sha256} is damaged. Restore it from a backup.")
    return content


@dataclass(frozen=True)
class DatabaseStore:
    """One assignment's evidence. A spec may bring code of its own, so assignments share none."""

    database: Database
    assignment_id: int

    def get(self, key: str) -> bytes | None:
        with self.database.read() as session:
            return session.scalar(select(StoredEvidence.value).filter_by(assignment_id=self.assignment_id, key=key))

    def put(self, key: str, value: bytes) -> None:
        with self.database.write(durable=False) as session:
            new = insert(session, StoredEvidence)
            session.execute(
                new.on_conflict_do_update(index_elements=["assignment_id", "key"], set_={"value": new.excluded.value}),
                {"assignment_id": self.assignment_id, "key": key, "value": value},
            )
