"""Courses and their members."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.client.messages import CourseInfo, Enrolment, Identity, People
from grader.client.terms import BulkOwner, BulkRow, Exemption, Person
from grader.course.access import Actor, find_course, issue_token, revoke_tokens, take_turn
from grader.course.audit import Cause, record
from grader.course.database import insert, lock
from grader.course.errors import ConflictError, NotFoundError
from grader.course.standings import seat_students
from grader.course.tables import Course, Member
from grader.course.times import zone_name
from grader.errors import BellmarkError
from grader.gradebook.roster import RosterEntry
from grader.intake.tables import fold

COURSE_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")


class Directory:
    """A course's members, found by id or email address in any letter case."""

    def __init__(self, session: Session, course: Course) -> None:
        self._session, self._everyone = session, select(Member).where(Member.course_id == course.id)

    @cached_property
    def members(self) -> Sequence[Member]:
        return self._session.scalars(self._everyone.order_by(Member.roster_id)).all()

    @cached_property
    def by_id(self) -> dict[str, Member]:
        return {member.roster_id.casefold(): member for member in self.members}

    @cached_property
    def by_email(self) -> dict[str, Member]:
        return {member.email.casefold(): member for member in self.members if member.email}

    def find(self, person: str) -> Member:
        # An id as the roster has it is in an index, and spares reading the whole class.
        if member := self._session.scalar(self._everyone.where(Member.roster_id == person.strip())):
            return member
        key = person.strip().casefold()
        if member := self.by_id.get(key) or self.by_email.get(key):
            return member
        raise NotFoundError(f"Nobody in the course has the id or email address {person!r}.")


def identity(session: Session, actor: Actor) -> Identity:
    if actor.member_id is None:
        return Identity(role=actor.role)
    member = session.get_one(Member, actor.member_id)
    return Identity(role=member.role, course=member.course.name, id=member.roster_id)


def create_course(session: Session, actor: Actor, wanted: CourseInfo) -> CourseInfo:
    actor.require("admin")
    course = wanted.model_copy(update={"name": wanted.name.lower(), "timezone": zone_name(wanted.timezone)})
    if not COURSE_NAME.fullmatch(course.name):
        raise BellmarkError("A course's name is up to 64 letters, digits, '.', '_' and '-', such as rl-2027.")
    new = insert(session, Course).values(**course.model_dump(), created_at=datetime.now(UTC))
    if session.scalar(new.on_conflict_do_nothing().returning(Course.id)) is None:
        raise ConflictError(f"There is already a course {course.name}.")
    return course


def import_roster(session: Session, actor: Actor, course_name: str, roster: Sequence[RosterEntry]) -> list[Enrolment]:
    """Adds and updates members, and removes none. Those who are new to the course get a token."""
    course = find_course(session, actor, course_name, "instructor")
    take_turn(session, course)
    directory = Directory(session, course)
    known = [_known(directory, entry) for entry in roster]
    roles_before = [old.role if old else None for old in known]
    lines: dict[Member, int] = {}
    members = []
    for entry, old in zip(roster, known, strict=True):
        member = old or Member(course_id=course.id, roster_id=entry.id, role="student")
        if member in lines:
            raise ConflictError(f"Lines {lines[member]} and {entry.line} are both {member.roster_id}.")
        if old is not None and old.id == actor.member_id and entry.role not in (None, old.role):
            raise ConflictError(f"Line {entry.line} would make you a {entry.role}. Give it the role instructor.")
        lines[member] = entry.line
        _update(member, entry)
        members.append(member)
    session.add_all(members)
    session.flush()
    for member, before in zip(members, roles_before, strict=True):
        if member.role != (before or "student"):
            record(session, course, Cause(actor.name, "role", f"{before or 'new'} to {member.role}"), None, member.id)
    seat_students(session, course)
    return [
        _enrolment(member, None if old else issue_token(session, member.id))
        for member, old in zip(members, known, strict=True)
    ]


def replace_tokens(
    session: Session, actor: Actor, course_name: str, whose: People, *, reissue: bool
) -> list[Enrolment]:
    """Revokes these people's tokens, and with `reissue` gives each a new one."""
    course = find_course(session, actor, course_name, "instructor")
    lock(session, course)
    directory = Directory(session, course)
    members = dict.fromkeys(directory.find(person) for person in whose.people)
    if whose.all_students:
        members |= dict.fromkeys(member for member in directory.members if member.role == "student")
    revoke_tokens(session, [member.id for member in members])
    return [_enrolment(member, issue_token(session, member.id) if reissue else None) for member in members]


def list_people(session: Session, actor: Actor, course_name: str) -> list[Person]:
    return list(map(_person, Directory(session, find_course(session, actor, course_name, "ta")).members))


def drop(session: Session, actor: Actor, course_name: str, change: Exemption) -> Person:
    """A dropped person's token stops working, and they leave every list. Their work stays, for an undo."""
    course = find_course(session, actor, course_name, "instructor")
    take_turn(session, course)
    member = Directory(session, course).find(change.person)
    if member.id == actor.member_id:
        raise ConflictError("You cannot drop yourself.")
    member.dropped = not change.undo
    record(session, course, Cause(actor.name, "drop", "undone" * change.undo, change.reason), member_id=member.id)
    return _person(member)


def match_owners(session: Session, actor: Actor, course_name: str, owners: Sequence[BulkOwner]) -> list[BulkRow]:
    """Whose each entry of a bulk download is. A name decides only where it fits one student and one entry."""
    members = Directory(session, find_course(session, actor, course_name, "instructor")).members
    by_id = {("canvas", m.canvas_id): m for m in members} | {("moodle", m.moodle_id): m for m in members}
    by_name = defaultdict(set)
    for member in members:
        words = member.name.replace(",", " ").split()
        # Canvas runs the family name and the given name together, and either may have several words.
        for turn in range(len(words)):
            by_name[fold("".join(words[turn:] + words[:turn]))].add(member)

    def match(owner: BulkOwner) -> Member | None:
        if owner.external_id and (known := by_id.get((owner.system, owner.external_id))):
            return known
        named = by_name[fold(owner.name)] if fold(owner.name) else set()
        member = next(iter(named)) if len(named) == 1 else None
        # A Canvas id is for good, so a namesake with another one is somebody else.
        return None if member and owner.system == "canvas" and member.canvas_id else member

    found = list(map(match, owners))
    claims = Counter(found)
    rows = []
    for owner, person in zip(owners, found, strict=True):
        label = f"{owner.name} {owner.external_id}".strip()
        if person is None or claims[person] > 1:
            source = "Canvas's gradebook" if owner.system == "canvas" else "this assignment's Moodle worksheet"
            rows.append(BulkRow(owner=label, problem=f"No single person fits. Import {source} as the roster."))
        else:
            rows.append(BulkRow(owner=label, id=person.roster_id))
    return rows


def _person(member: Member) -> Person:
    shared = {field: getattr(member, field) for field in Person.model_fields}
    return Person(**shared | {"id": member.roster_id})


def _known(directory: Directory, entry: RosterEntry) -> Member | None:
    by_id, by_email = directory.by_id.get(entry.id.casefold()), directory.by_email.get(entry.email.casefold())
    # A roster with no id column knows people by their address, and may come before or after one that has ids.
    if by_email and by_email is not by_id:
        ids = (entry.id.casefold(), by_email.roster_id.casefold())
        if by_id or entry.email.casefold() not in ids:
            raise ConflictError(
                f"Line {entry.line} gives {entry.email} the id {entry.id}, "
                f"but in this course that address belongs to {by_email.roster_id}."
            )
    return by_id or by_email


def _update(member: Member, entry: RosterEntry) -> None:
    if entry.id.casefold() != entry.email.casefold():
        member.roster_id = entry.id
    # Each system's export has other columns, so a missing one must not wipe what another gave.
    for field in ("role", "email", "name", "section", "canvas_id", "moodle_id"):
        setattr(member, field, getattr(entry, field) or getattr(member, field) or "")


def _enrolment(member: Member, token: str | None) -> Enrolment:
    return Enrolment(id=member.roster_id, email=member.email, name=member.name, role=member.role, token=token)
