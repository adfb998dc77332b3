"""Archives and evidence, kept in the database."""

import hashlib
from collections.abc import Mapping

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from grader.course.database import insert_new
from grader.course.tables import Archive, StoredEvidence
from grader.errors import GraderError

_ARCHIVE = select(Archive.content).filter_by(sha256=bindparam("sha256"))
_EVIDENCE = select(StoredEvidence.value).filter_by(assignment_id=bindparam("assignment_id"), key=bindparam("key"))


def save_archive(session: Session, content: bytes) -> str:
    sha256 = hashlib.sha256(content).hexdigest()
    insert_new(session, Archive, [{"sha256": sha256, "content": content}])
    return sha256


def load_archive(session: Session, sha256: str) -> bytes:
    content: bytes = session.connection().scalars(_ARCHIVE, {"sha256": sha256}).one()
    if hashlib.sha256(content).hexdigest() != sha256:
        raise GraderError(f"The stored archive {sha256} is damaged. Restore it from a backup.")
    return content


def load_evidence(session: Session, assignment_id: int, key: str) -> bytes | None:
    value: bytes | None = session.connection().scalar(_EVIDENCE, {"assignment_id": assignment_id, "key": key})
    return value


def save_evidence(session: Session, evidence: Mapping[tuple[int, str], bytes]) -> None:
    """By assignment id and key. The first to be stored stands."""
    # In one order, so that two slots with the same evidence cannot deadlock.
    rows = [{"assignment_id": owner, "key": key, "value": evidence[owner, key]} for owner, key in sorted(evidence)]
    if rows:
        insert_new(session, StoredEvidence, rows)
