"""Courses, rosters and tokens."""

from datetime import datetime

from fastapi import APIRouter, Request

from grader.client.messages import Count, CourseInfo, Enrolment, Identity, People
from grader.client.terms import BulkOwners, BulkRow, CourseChange, Exemption, Person
from grader.course import access, courses, people
from grader.gradebook.roster import read_roster
from grader.intake.archive import MEGABYTE
from grader.web.context import TheActor, TheService, with_file

MAX_ROSTER_BYTES = 10 * MEGABYTE

router = APIRouter(prefix="/api")


@router.get("/me")
def identity(service: TheService, actor: TheActor) -> Identity:
    with service.database.read() as session:
        return people.identity(session, actor)


@router.get("/courses")
def list_courses(service: TheService, actor: TheActor) -> list[CourseInfo]:
    with service.database.read() as session:
        return courses.list_courses(session, actor)


@router.post("/courses", status_code=201)
def create_course(service: TheService, actor: TheActor, course: CourseInfo) -> CourseInfo:
    with service.database.write() as session:
        return people.create_course(session, actor, course)


@router.patch("/courses/{course}")
def change_course(service: TheService, actor: TheActor, course: str, change: CourseChange) -> CourseInfo:
    with service.database.write() as session:
        return courses.change_course(session, actor, course, change)


@router.delete("/courses/{course}")
def delete_course(service: TheService, actor: TheActor, course: str, confirm: str = "") -> CourseInfo:
    with service.database.write() as session:
        return courses.delete_course(session, actor, course, confirm)


@router.get("/courses/{course}/roster")
def list_people(service: TheService, actor: TheActor, course: str) -> list[Person]:
    with service.database.read() as session:
        return people.list_people(session, actor, course)


@router.post("/courses/{course}/drop")
def drop(service: TheService, actor: TheActor, course: str, change: Exemption) -> Person:
    with service.database.write() as session:
        return people.drop(session, actor, course, change)


@router.post("/courses/{course}/bulk-owners")
def match_owners(service: TheService, actor: TheActor, course: str, bulk: BulkOwners) -> list[BulkRow]:
    with service.database.read() as session:
        return people.match_owners(session, actor, course, bulk.owners)


@router.post("/courses/{course}/roster")
async def import_roster(request: Request, service: TheService, actor: TheActor, course: str) -> list[Enrolment]:
    def store(content: bytes, _arrived_at: datetime) -> list[Enrolment]:
        with service.database.read() as session:
            access.find_course(session, actor, course, "instructor")
        roster = read_roster(content)
        with service.database.write() as session:
            return people.import_roster(session, actor, course, roster)

    return await with_file(request, service, actor, MAX_ROSTER_BYTES, store)


@router.post("/courses/{course}/tokens/revoke")
def revoke_tokens(service: TheService, actor: TheActor, course: str, whose: People) -> list[Enrolment]:
    with service.database.write() as session:
        return people.replace_tokens(session, actor, course, whose, reissue=False)


@router.post("/courses/{course}/tokens/reissue")
def reissue_tokens(service: TheService, actor: TheActor, course: str, whose: People) -> list[Enrolment]:
    with service.database.write() as session:
        return people.replace_tokens(session, actor, course, whose, reissue=True)


@router.delete("/admin-tokens")
def revoke_admin_tokens(service: TheService, actor: TheActor) -> Count:
    with service.database.write() as session:
        return Count(count=access.revoke_admin_tokens(session, actor))
