"""`login`, `course`, `roster` and `token`."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

import click

from grader.cli.output import json_option, tell
from grader.cli.remote.common import connected, message, print_data, print_outcome, reason_option
from grader.client.api import Client, route
from grader.client.connection import checked_url
from grader.client.logins import Login, current_logins, save_login
from grader.client.messages import CourseInfo, Enrolment, People
from grader.client.terms import CourseChange, Exemption, Person
from grader.errors import BellmarkError

GRACE_HELP = "Late days that each student may spend free of penalty, over the whole course."

all_students_option = click.option("--all-students", is_flag=True, help="Every student of the course.")
tokens_option = click.option(
    "--tokens",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the new tokens to a new CSV file for a mail merge, which only you can read.",
)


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
        if sys.stdin.isatty():
            secret = click.prompt("Token", hide_input=True, err=True)
        else:
            secret = sys.stdin.buffer.readline().decode("utf-8-sig", "replace")
    with connected(Login(url, secret.strip())) as client:
        identity = client.identity()
    path = save_login(Login(url, secret.strip(), identity.course))
    who = f"{identity.id}, {identity.role} of {identity.course}" if identity.course else "the admin"
    print_outcome(identity, as_json, f"Logged in to {url} as {who}. The token is saved in {path}.")


@click.group()
def course() -> None:
    """Create a course, set its grace days, or delete it."""


@course.command()
@click.argument("name", metavar="COURSE")
@click.option("--timezone", default="UTC", show_default=True, metavar="ZONE", help="In which due times are read.")
@click.option("--grace-days", type=int, default=0, help=GRACE_HELP)
@json_option
def create(name: str, timezone: str, grace_days: int, as_json: bool) -> None:
    """Create a course. It needs the admin's token."""
    with connected() as client:
        created = client.create_course(message(CourseInfo, name=name, timezone=timezone, grace_days=grace_days))
    print_outcome(created, as_json, f"Created {created.name}, in the time zone {created.timezone}.")


@course.command("list")
@json_option
def list_courses(as_json: bool) -> None:
    """List the courses that your token opens."""
    with connected() as client:
        courses = client.call(list[CourseInfo], "GET", route("courses"))
    rows = ((each.name, each.timezone, each.grace_days) for each in courses)
    print_data(courses, as_json, ("course", "time zone", "grace days"), rows)


@course.command("set")
@click.argument("name", metavar="COURSE")
@click.option("--grace-days", type=int, required=True, help=GRACE_HELP)
@reason_option
@json_option
def set_course(name: str, as_json: bool, **fields: object) -> None:
    """Change a course's grace days. Scores follow at once."""
    with connected() as client:
        info = client.call(
            CourseInfo, "PATCH", route("courses", name), course=name, message=message(CourseChange, **fields)
        )
    print_outcome(info, as_json, f"Grace days for each student of {info.name}: {info.grace_days}.")


@course.command()
@click.argument("name", metavar="COURSE")
@click.option("--confirm", metavar="COURSE", required=True, help="The course's name again.")
@json_option
def delete(name: str, confirm: str, as_json: bool) -> None:
    """Delete a finished course for good: its people, submissions, marks and audit log. Export it first."""
    with connected() as client:
        path, query = route("courses", name), {"confirm": confirm}
        info = client.call(CourseInfo, "DELETE", path, course=name, query=query, repeatable=False)
    print_outcome(info, as_json, f"Deleted {info.name}. Backups that were made earlier still hold it.")


@click.group()
def roster() -> None:
    """Enrol people from a CSV file, list them, or drop one."""


@roster.command("import")
@click.argument("course_name", metavar="COURSE")
@click.argument("file", type=click.File("rb"))
@tokens_option
@json_option
def import_roster(course_name: str, file: BinaryIO, tokens: Path | None, as_json: bool) -> None:
    """Add or update the people in FILE, and print the tokens of those who are new to the course.

    FILE has the columns id,email,name,role, or comes from Canvas, Moodle or Gradescope. Nobody is removed.
    """
    with connected() as client:
        _hand_out(client, lambda: client.import_roster(course_name, file.read()), tokens, as_json)


@roster.command("list")
@click.argument("course_name", metavar="COURSE")
@json_option
def list_people(course_name: str, as_json: bool) -> None:
    """List a course's people."""
    with connected() as client:
        people = client.call(list[Person], "GET", route("courses", course_name, "roster"), course=course_name)
    rows = ((p.id, p.email, p.name, p.section, p.role + ", dropped" * p.dropped) for p in people)
    print_data(people, as_json, ("id", "email", "name", "section", "role"), rows)


@roster.command()
@click.argument("course_name", metavar="COURSE")
@click.argument("person")
@click.option("--undo", is_flag=True, help="Take them back, with their work and their token.")
@reason_option
@json_option
def drop(course_name: str, as_json: bool, **fields: object) -> None:
    """Take PERSON off every list and export, and stop their token. Their work is kept."""
    with connected() as client:
        path = route("courses", course_name, "drop")
        person = client.call(Person, "POST", path, course=course_name, message=message(Exemption, **fields))
    print_outcome(person, as_json, f"{person.id} is {'dropped' if person.dropped else 'in the course again'}.")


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
        print_outcome(revoked, as_json, f"Revoked the tokens of: {', '.join(each.id for each in revoked) or 'nobody'}.")
        return
    with connected() as client:
        count = client.revoke_admin_tokens()
    print_outcome(count, as_json, "No admin token works now. Restart `bellmark serve` for a new one.")


@token.command()
@click.argument("course_name", metavar="COURSE")
@click.argument("people", metavar="[PERSON]...", nargs=-1)
@all_students_option
@tokens_option
@json_option
def reissue(course_name: str, people: tuple[str, ...], all_students: bool, tokens: Path | None, as_json: bool) -> None:
    """Revoke people's tokens and print new ones."""
    whose = _whose(people, all_students)
    with connected() as client:
        _hand_out(client, lambda: client.reissue_tokens(course_name, whose), tokens, as_json)


def _whose(people: tuple[str, ...], all_students: bool) -> People:
    if not (people or all_students):
        raise click.UsageError("Name at least one person, or give --all-students.")
    return People(people=people, all_students=all_students)


def _hand_out(client: Client, issue: Callable[[], Sequence[Enrolment]], path: Path | None, as_json: bool) -> None:
    url = current_logins()[0].url
    install, login = f"pip install {url}{client.call(str, 'GET', route('client'))}", f"bellmark login {url}"
    people = issue() if path is None else _into_file(issue, path, install, login)
    shown = "(in the file)" if path else None
    rows = ((p.id, p.email, p.role, (shown or p.token) if p.token else "(unchanged)") for p in people)
    print_data(people, as_json, ("id", "email", "role", "token"), rows)
    if any(person.token for person in people):
        where = f"Send each person their row of {path}, and then delete it" if path else "Hand out these tokens now"
        tell(f"{where}: the server keeps only their hashes.")
        tell(f"Each person runs `{install}`, and then `{login}`.")


def _into_file(issue: Callable[[], Sequence[Enrolment]], path: Path, install: str, login: str) -> Sequence[Enrolment]:
    """The file is made first, since tokens that cannot be written cannot be shown again."""
    from grader.gradebook.export import spreadsheet

    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except OSError as error:
        raise BellmarkError(f"Cannot make {path}: {error.strerror}. Nothing was changed.") from None
    with os.fdopen(descriptor, "wb") as file:
        try:
            people = issue()
        except BellmarkError:
            path.unlink()
            raise
        rows = [(p.email, p.name, p.id, p.role, install, login, p.token) for p in people if p.token]
        file.write(spreadsheet([("email", "name", "id", "role", "install", "command", "token"), *rows]))
    return people
