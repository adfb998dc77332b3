"""Evidence on its way to the database.

A transaction costs a tenth of a quick run, so what a quick job finds is stored with its result, and what a
long one finds is stored as it goes.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sqlalchemy.orm import Session

from grader.course.database import Database
from grader.course.storage import load_evidence, save_evidence
from worker.patience import patiently

LONGEST_UNSAVED_SECONDS = 1.0


class Findings:
    """One slot's. They hold nothing between jobs."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.begin()

    def begin(self) -> None:
        self._unsaved: dict[tuple[int, str], bytes] = {}
        self._since = time.monotonic()

    def get(self, assignment_id: int, key: str) -> bytes | None:
        def read() -> bytes | None:
            with self._database.read() as session:
                return load_evidence(session, assignment_id, key)

        return self._unsaved.get((assignment_id, key)) or patiently(read)

    def put(self, assignment_id: int, key: str, value: bytes) -> None:
        self._unsaved[assignment_id, key] = value
        if time.monotonic() - self._since > LONGEST_UNSAVED_SECONDS:
            self.save()

    def hand_over(self) -> Callable[[Session], None]:
        """What stores the unsaved evidence in the caller's transaction. It is safe to repeat."""
        store = partial(save_evidence, evidence=self._unsaved)
        self.begin()
        return store

    def save(self) -> None:
        store = self.hand_over()

        def write() -> None:
            with self._database.write(durable=False) as session:
                store(session)

        patiently(write)


@dataclass(frozen=True)
class AssignmentStore:
    """A spec may bring code of its own, so assignments share no evidence."""

    findings: Findings
    assignment_id: int

    def get(self, key: str) -> bytes | None:
        return self.findings.get(self.assignment_id, key)

    def put(self, key: str, value: bytes) -> None:
        self.findings.put(self.assignment_id, key, value)
