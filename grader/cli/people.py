"""`login`, `course`, `roster` and `token`."""

import os
import sys
from collections.abc import Sequence
from typing import BinaryIO

import click

from grader.cli.output import json_option, print_json, tell
from grader.cli.remote import connected
from grader.client.connection import checked_url
from grader.client.logins import Login, save_login
from grader.client.messages import CourseInfo, Enrolment, People
from grader.report.terminal import print_table

all_students_option = click.option("--all-students", is_flag=True, help="Every student of the course.")


@click.command()
@click.argument("url")
@json_option
def login(url: str, as_json: bool) -> None:
    """Save a server's address and your token.

    The token is asked for, or read from standard input or BELLMARK_TOKEN. Log in once for each course.
    """
    url = checked_url(url)
    secret = os.environ.get("BELLMARK_TOKEN", "")
    if not secret or checked_url(os.environ.get("BELLMARK_URL") or url) != url:
        secret = click.prompt("Token", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
    with connected(Login(url, secret.strip())) as client:
        identity = client.identity()
    path = save_login(Login(url, secret.strip(), identity.course))
    if as_json:
        print_json(identity)
    else:
        who = f"{identity.id}, {identity.role} of {identity.course}" if identity.course else "the admin"
        tell(f"Logged in to {url} as {who}. The token is saved in {path}.", err=False)


@click.group()
def course() -> None:
    """Create a course."""


@course.command()
@click.argument("name", metavar="COURSE")
@click.option("--timezone", default="UTC", show_default=True, metavar="ZONE", help="In which due times are read.")
@json_option
def create(name: str, timezone: str, as_json: bool) -> None:
    """Create a course. It needs the admin's token."""
    with connected() as client:
        created = client.create_course(CourseInfo(name=name, timezone=timezone))
    if as_json:
        print_json(created)
    else:
        tell(f"Created {created.name}, in the time zone {created.timezone}.", err=False)


@click.group()
def roster() -> None:
    """Enrol people from a CSV file."""


@roster.command("import")
@click.argument("course_name", metavar="COURSE")
@click.argument("file", type=click.File("rb"))
@json_option
def import_roster(course_name: str, file: BinaryIO, as_json: bool) -> None:
    """Add or update the people in FILE, and print the tokens of those who are new to the course.

    FILE has the columns id,email,name,role, or comes from Canvas, Moodle or Gradescope. Nobody is removed.
    """
    with connected() as client:
        _print_people(client.import_roster(course_name, file.read()), as_json)


@click.group()
def token() -> None:
    """Revoke and reissue tokens. PERSON is an id or an email address."""


@token.command()
@click.argument("course_name", metavar="COURSE", required=False)
@click.argument("people", metavar="[PERSON]...", nargs=-1)
@all_students_option
@click.option("--admin", is_flag=True, help="Every admin token. The next `bellmark serve` writes a new one.")
@json_option
def revoke(course_name: str | None, people: tuple[str, ...], all_students: bool, admin: bool, as_json: bool) -> None:
    """Make people's tokens stop working. Their work and scores stay."""
    if admin == (course_name is not None):
        raise click.UsageError("Give either COURSE and people, or --admin.")
    if course_name is not None:
        whose = _whose(people, all_students)
        with connected() as client:
            revoked = client.revoke_tokens(course_name, whose)
        if as_json:
            print_json(revoked)
        else:
            tell(f"Revoked the tokens of: {', '.join(person.id for person in revoked) or 'nobody'}.", err=False)
        return
    with connected() as client:
        count = client.revoke_admin_tokens()
    if as_json:
        print_json(count)
    else:
        tell("No admin token works now. Restart `bellmark serve` for a new one.", err=False)


@token.command()
@click.argument("course_name", metavar="COURSE")
@click.argument("people", metavar="[PERSON]...", nargs=-1)
@all_students_option
@json_option
def reissue(course_name: str, people: tuple[str, ...], all_students: bool, as_json: bool) -> None:
    """Revoke people's tokens and print new ones."""
    whose = _whose(people, all_students)
    with connected() as client:
        _print_people(client.reissue_tokens(course_name, whose), as_json)


def _whose(people: tuple[str, ...], all_students: bool) -> People:
    if not (people or all_students):
        raise click.UsageError("Name at least one person, or give --all-students.")
    return People(people=people, all_students=all_students)


def _print_people(people: Sequence[Enrolment], as_json: bool) -> None:
    if as_json:
        print_json(people)
        return
    rows = [(person.id, person.email, person.role, person.token or "(unchanged)") for person in people]
    print_table(("id", "email", "role", "token"), rows)
    if any(person.token for person in people):
        tell("Hand out these tokens now: the server keeps only their hashes.")
