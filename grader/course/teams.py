"""Teams. A team shares all its members' attempts, so students are joined only when each has named the others."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from sqlalchemy import literal, select
from sqlalchemy.orm import Session

from grader.client.terms import Team, TeamChange
from grader.course.access import Actor, assignment_to_change, find_assignment
from grader.course.allowances import standing_of
from grader.course.audit import Cause
from grader.course.errors import ConflictError, ForbiddenError, NotFoundError
from grader.course.scores import attempts_used, roster_ids
from grader.course.standings import settle
from grader.course.tables import Assignment, Standing
from grader.course.terms import members_in, standings_of, state_at, team_key, team_of, team_standings, terms_for
from grader.report.outline import grouped


def list_teams(session: Session, actor: Actor, course: str, name: str) -> list[Team]:
    return teams_seen_by(session, actor, find_assignment(session, actor, course, name))


def teams_seen_by(session: Session, actor: Actor, assignment: Assignment) -> list[Team]:
    """Teams and proposals: for staff all, and for a student those that name them."""
    # A formed team is also each of its members' wish.
    query = select(Standing).where(Standing.assignment_id == assignment.id, Standing.wish != "")
    if not actor.is_staff:
        query = query.where((literal(",") + Standing.wish + ",").contains(f",{actor.member_id},"))
    wishers = session.scalars(query.order_by(Standing.member_id)).all()
    ids = roster_ids(session, {member for wisher in wishers for member in members_in(wisher.wish)})
    return [_team(actor, agreed, ids) for agreed in grouped(wishers, lambda wisher: wisher.wish)]


def _team(actor: Actor, agreed: Sequence[Standing], ids: dict[int, str]) -> Team:
    """To a student, a classmate who has not agreed is what was typed. An address must not lead to an id."""
    members = members_in(agreed[0].wish)
    waiting = [member for member in members if all(each.member_id != member for each in agreed)]
    names = {member: ids[member] for member in members}
    if not actor.is_staff:
        typed = next((each for each in agreed if each.member_id == actor.member_id), agreed[0]).wish_as_typed or {}
        names |= {member: typed.get(str(member), "a classmate") for member in waiting if member != actor.member_id}
    return Team(members=tuple(names.values()), waiting_for=tuple(names[member] for member in waiting))


def join(session: Session, actor: Actor, course: str, name: str, change: TeamChange) -> list[Team]:
    """A student agrees to a team with these people. An instructor makes a team of them outright."""
    assignment = _to_change(session, actor, course, name)
    if assignment.team_size == 1:
        raise ConflictError(f"{assignment.name} is done alone.")
    named = {_named(session, actor, assignment, person).member_id: person.strip() for person in change.people}
    team = standings_of(session, assignment, named if actor.is_staff else {*named, actor.member_id or 0})
    key = team_key(standing.member_id for standing in team)
    if not 2 <= len(team) <= assignment.team_size:
        raise ConflictError(f"A team has 2 to {assignment.team_size} members, and this one has {len(team)}.")
    if taken := [standing.member_id for standing in team if standing.team not in ("", key)]:
        who = "You are" if actor.member_id in taken else f"{named[taken[0]]} is"
        raise ConflictError(f"{who} already in another team.")
    for standing in team:
        if actor.is_staff or standing.member_id == actor.member_id:
            standing.wish, standing.wish_as_typed = key, {str(member): typed for member, typed in named.items()}
    if all(standing.wish == key for standing in team) and not team[0].team:
        if not actor.is_staff:
            _require_no_gain(session, assignment, team)
        _regroup(session, assignment, team, key, Cause(actor.name, "team", f"formed: {_ids(team)}", change.reason))
    return teams_seen_by(session, actor, assignment)


def leave(session: Session, actor: Actor, course: str, name: str, change: TeamChange) -> list[Team]:
    """Ends the student's team or proposal, or for an instructor those of these people. Each keeps what they sent."""
    assignment = _to_change(session, actor, course, name)
    leaving: Iterable[int | None] = [actor.member_id]
    if actor.is_staff:
        leaving = [standing_of(session, assignment, person).member_id for person in change.people]
    for member_id in leaving:
        team = team_standings(session, assignment, member_id)
        if len(team) == 1:
            team[0].wish = ""
        elif not actor.is_staff and attempts_used(session, assignment, team_of(team[0])):
            raise ConflictError("Your team has handed in work, so only your instructor can dissolve it.")
        else:
            cause = Cause(actor.name, "team", f"dissolved: {_ids(team)}", change.reason)
            _regroup(session, assignment, team, "", cause)
    return teams_seen_by(session, actor, assignment)


def _to_change(session: Session, actor: Actor, course: str, name: str) -> Assignment:
    assignment = assignment_to_change(session, actor, course, name, "instructor" if actor.is_staff else "student")
    if not actor.is_staff and assignment.teams_by == "staff":
        raise ForbiddenError(f"In {assignment.name}, your instructor forms the teams.")
    return assignment


def _named(session: Session, actor: Actor, assignment: Assignment, person: str) -> Standing:
    """That someone has been dropped is not for their classmates to learn."""
    try:
        return standing_of(session, assignment, person)
    except (ConflictError, NotFoundError):
        if actor.is_staff:
            raise
        raise NotFoundError(f"No student of the course has the id or email address {person!r}.") from None


def _require_no_gain(session: Session, assignment: Assignment, team: Sequence[Standing]) -> None:
    """A team must not be a way to a punctual attempt after the due time, to more attempts, or past an instructor."""
    if any(standing.chosen_by_staff for standing in team):
        raise ConflictError("Your instructor has chosen the attempt that counts, so only they can form this team.")
    for standing in team:
        if state_at(assignment, terms_for(assignment, [standing]), datetime.now(UTC)) in ("late", "closed"):
            raise ConflictError("After the due time, only your instructor can form a team.")
    limit = terms_for(assignment, team).attempts
    used = attempts_used(session, assignment, [standing.member_id for standing in team])
    if limit is not None and used > limit:
        raise ConflictError(f"Together you have used {used} attempts, and a team has {limit}. Ask your instructor.")


def _regroup(session: Session, assignment: Assignment, team: Sequence[Standing], key: str, cause: Cause) -> None:
    for standing in team:
        standing.team, standing.wish, standing.chosen_id, standing.chosen_by_staff = key, key, None, False
    member_ids = [standing.member_id for standing in team]
    settle(session, assignment.course, assignment, cause, member_ids, always_record=True)


def _ids(team: Sequence[Standing]) -> str:
    return ", ".join(standing.member.roster_id for standing in team)
