"""An assignment's rules, teams and release, and what is decided for one student."""

from fastapi import APIRouter, Response

from grader.client.messages import ScoreRow
from grader.client.terms import (
    AssignmentView,
    Choice,
    Exemption,
    Extension,
    Override,
    ReleaseChange,
    RuleChange,
    Team,
    TeamChange,
)
from grader.course import agenda, allowances, assignments, rules, teams
from grader.report.pictures import Exhibit
from grader.web.context import ASSIGNMENT, TheActor, TheService, zip_download

router = APIRouter(prefix="/api")


@router.get("/courses/{course}/assignments")
def list_assignments(service: TheService, actor: TheActor, course: str) -> list[AssignmentView]:
    with service.database.read() as session:
        return agenda.list_assignments(session, actor, course)


@router.get(ASSIGNMENT)
def show_assignment(service: TheService, actor: TheActor, course: str, assignment: str) -> AssignmentView:
    with service.database.read() as session:
        return agenda.show_assignment(session, actor, course, assignment)


@router.patch(ASSIGNMENT)
def change_rules(
    service: TheService, actor: TheActor, course: str, assignment: str, change: RuleChange
) -> AssignmentView:
    with service.database.write() as session:
        rules.change_rules(session, actor, course, assignment, change)
        return agenda.show_assignment(session, actor, course, assignment)


@router.post(f"{ASSIGNMENT}/release")
def release(
    service: TheService, actor: TheActor, course: str, assignment: str, change: ReleaseChange
) -> AssignmentView:
    with service.database.write() as session:
        rules.release(session, actor, course, assignment, change)
        return agenda.show_assignment(session, actor, course, assignment)


@router.get(f"{ASSIGNMENT}/starter")
def starter(service: TheService, actor: TheActor, course: str, assignment: str) -> Response:
    with service.database.read() as session:
        return zip_download("starter", assignments.starter_of(session, actor, course, assignment))


@router.get(f"{ASSIGNMENT}/reference")
def reference(service: TheService, actor: TheActor, course: str, assignment: str) -> tuple[Exhibit, ...]:
    with service.database.read() as session:
        return assignments.reference_of(session, actor, course, assignment)


@router.post(f"{ASSIGNMENT}/extend")
def extend(service: TheService, actor: TheActor, course: str, assignment: str, change: Extension) -> ScoreRow:
    with service.database.write() as session:
        return allowances.extend(session, actor, course, assignment, change)


@router.post(f"{ASSIGNMENT}/override")
def override(service: TheService, actor: TheActor, course: str, assignment: str, change: Override) -> ScoreRow:
    with service.database.write() as session:
        return allowances.override(session, actor, course, assignment, change)


@router.post(f"{ASSIGNMENT}/excuse")
def excuse(service: TheService, actor: TheActor, course: str, assignment: str, change: Exemption) -> ScoreRow:
    with service.database.write() as session:
        return allowances.excuse(session, actor, course, assignment, change)


@router.post("/submissions/{submission_id}/choose")
def choose(service: TheService, actor: TheActor, submission_id: str, change: Choice) -> ScoreRow:
    with service.database.write() as session:
        return allowances.choose(session, actor, submission_id, change)


@router.get(f"{ASSIGNMENT}/teams")
def list_teams(service: TheService, actor: TheActor, course: str, assignment: str) -> list[Team]:
    with service.database.read() as session:
        return teams.list_teams(session, actor, course, assignment)


@router.post(f"{ASSIGNMENT}/teams/join")
def join_team(service: TheService, actor: TheActor, course: str, assignment: str, change: TeamChange) -> list[Team]:
    with service.database.write() as session:
        return teams.join(session, actor, course, assignment, change)


@router.post(f"{ASSIGNMENT}/teams/leave")
def leave_team(service: TheService, actor: TheActor, course: str, assignment: str, change: TeamChange) -> list[Team]:
    with service.database.write() as session:
        return teams.leave(session, actor, course, assignment, change)
