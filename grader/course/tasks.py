"""What needs a person, divided among the TAs."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, cycle
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.client.review import Task
from grader.course.access import Actor, find_assignment
from grader.course.anonymity import label
from grader.course.scores import enrolled, is_enrolled
from grader.course.tables import Assignment, Member, Standing, StoredRequest


class _Wanted(NamedTuple):
    """A large class has thousands of these, and only those that are shown become a Task."""

    submission_id: str
    member_id: int
    marker: str | None


@dataclass(frozen=True)
class Part:
    """Of the queue."""

    marker: str  # empty for everyone's
    only_requests: bool
    page: int
    per_page: int


@dataclass(frozen=True)
class Queue:
    shares: dict[str | None, int]  # how many tasks each marker has left
    asking: int  # how many have a regrade request
    total: int  # in the part
    page: int
    pages: int
    tasks: list[Task]


def list_tasks(session: Session, actor: Actor, course: str, name: str, *, mine: bool = False) -> list[Task]:
    """Oldest first. An attempt is left out while another that may replace it has no result."""
    deal = _Deal(session, find_assignment(session, actor, course, name, "ta"))
    return deal.tasks([each for each in deal.wanted if not mine or each.marker == actor.name])


def queue(session: Session, actor: Actor, course: str, name: str, part: Part) -> Queue:
    """A page of `list_tasks`."""
    deal = _Deal(session, find_assignment(session, actor, course, name, "ta"))
    shares = dict.fromkeys(deal.markers, 0) | Counter(each.marker for each in deal.wanted)
    wanted = [each for each in deal.wanted if each.marker == part.marker] if part.marker else deal.wanted
    wanted = [each for each in wanted if each.submission_id in deal.requests] if part.only_requests else wanted
    pages = max(1, math.ceil(len(wanted) / part.per_page))
    page = min(part.page, pages)
    shown = wanted[(page - 1) * part.per_page : page * part.per_page]
    return Queue(shares, len(deal.requests), len(wanted), page, pages, deal.tasks(shown))


def next_task(session: Session, actor: Actor, course: str, name: str, after: str | None = None) -> Task | None:
    """From the asker's own share. Then from the far end of the others', where they are not working yet."""
    deal = _Deal(session, find_assignment(session, actor, course, name, "ta"))
    own = [each for each in deal.wanted if each.marker == actor.name]
    if after in deal.places and all(each.submission_id != after for each in deal.wanted):
        # Onward from the one just finished, so that what was skipped does not come back after every save.
        own.sort(key=lambda each: deal.places.get(each.submission_id, 0) < deal.places[after])
    order = own + [each for each in reversed(deal.wanted) if each.marker != actor.name]
    ids = [each.submission_id for each in order]
    skipped = ids.index(after) + 1 if after in ids else 0
    following = [each for each in order[skipped:] + order[:skipped] if each.submission_id != after]
    return next(iter(deal.tasks(following[:1])), None)


class _Deal:
    def __init__(self, session: Session, assignment: Assignment) -> None:
        self._session, self._assignment = session, assignment
        staff = session.execute(
            select(Member.roster_id, Member.role)
            .filter_by(course_id=assignment.course_id, dropped=False)
            .where(Member.role != "student")
        ).all()
        tas = [name for name, role in staff if role == "ta"]
        self.markers: Sequence[str | None] = sorted(tas or [name for name, _ in staff]) or [None]
        standings = (
            session.connection()
            .execute(
                select(Standing.submission_id, Standing.member_id, (Standing.open_checks > 0) & (Standing.pending == 0))
                .join(Member)
                .where(is_enrolled(assignment), Standing.submission_id.is_not(None))
                .order_by(Standing.submitted_at, Standing.member_id)
            )
            .all()
        )
        # Finished work is dealt too, so that marking one submission moves no other to another TA.
        self.places = dict(zip(dict.fromkeys([row[0] for row in standings]), count()))
        shares = dict(zip(self.places, cycle(self.markers)))
        wanted: dict[str, _Wanted] = {}
        for submission_id, member_id, is_open in standings:
            if is_open and submission_id is not None and submission_id not in wanted:
                wanted[submission_id] = _Wanted(submission_id, member_id, shares[submission_id])
        asked = session.execute(
            select(StoredRequest.submission_id, Standing.member_id, Standing.submission_id)
            .join(Member, Member.id == StoredRequest.member_id)
            .join(Standing, Standing.member_id == Member.id)
            .where(StoredRequest.assignment_id == assignment.id, StoredRequest.answer.is_(None))
            .where(is_enrolled(assignment), Standing.submission_id.is_not(None))
            .order_by(StoredRequest.id)
        ).all()
        for submission_id, member_id, counting in asked:
            wanted.setdefault(submission_id, _Wanted(submission_id, member_id, shares.get(counting)))
        self.requests = Counter(row[0] for row in asked)
        self.wanted = list(wanted.values())

    def tasks(self, wanted: Sequence[_Wanted]) -> list[Task]:
        theirs = enrolled(self._assignment).where(Standing.member_id.in_({each.member_id for each in wanted}))
        standings = {standing.member_id: standing for standing in self._session.scalars(theirs)}
        return [self._task(each, standings[each.member_id]) for each in wanted if each.member_id in standings]

    def _task(self, wanted: _Wanted, standing: Standing) -> Task:
        counts = wanted.submission_id == standing.submission_id
        return Task(
            submission_id=wanted.submission_id,
            student=label(standing, anonymous=self._assignment.anonymous),
            marker=wanted.marker,
            open_checks=standing.open_checks if counts else 0,
            open_points=standing.open_points if counts else 0,
            requests=self.requests[wanted.submission_id],
        )
