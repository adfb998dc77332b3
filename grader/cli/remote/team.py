"""`bellmark team`."""

import click

from grader.cli.output import json_option, print_json, tell
from grader.cli.remote.common import assignment_argument, connected, message, reason_option
from grader.client.terms import Team, TeamChange


@click.group()
def team() -> None:
    """Form and list teams. A team shares its attempts and its marks. PERSON is an id or an email address."""


@team.command()
@assignment_argument
@click.argument("people", metavar="PERSON...", nargs=-1, required=True)
@reason_option
@json_option
def join(assignment: tuple[str, str], as_json: bool, **fields: object) -> None:
    """Agree to a team with these people. It forms when each of them has named the others.

    An instructor names all its members, and it forms at once.
    """
    with connected() as client:
        _print(
            client.about(list[Team], "POST", assignment, "teams", "join", message=message(TeamChange, **fields)),
            as_json,
        )


@team.command()
@assignment_argument
@click.argument("people", metavar="[PERSON]...", nargs=-1)
@reason_option
@json_option
def leave(assignment: tuple[str, str], as_json: bool, **fields: object) -> None:
    """Dissolve your team or take back your proposal. An instructor names a member of the team to dissolve."""
    with connected() as client:
        _print(
            client.about(list[Team], "POST", assignment, "teams", "leave", message=message(TeamChange, **fields)),
            as_json,
        )


@team.command("list")
@assignment_argument
@json_option
def list_teams(assignment: tuple[str, str], as_json: bool) -> None:
    """List teams and proposals. A student sees those that name them."""
    with connected() as client:
        _print(client.about(list[Team], "GET", assignment, "teams"), as_json)


def described(team: Team) -> str:
    waiting = f" (proposed; no team until agreed by {', '.join(team.waiting_for)})" if team.waiting_for else ""
    return ", ".join(team.members) + waiting


def _print(teams: list[Team], as_json: bool) -> None:
    if as_json:
        print_json(teams)
        return
    for line in [*map(described, teams)] or ["No team."]:
        tell(line, err=False)
