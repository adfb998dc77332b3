"""`bellmark mark`."""

import click

from grader.cli.output import json_option, print_json, print_rows, tell
from grader.cli.remote.assignment import print_attempts
from grader.cli.remote.common import assignment_argument, connected, message, print_data, shown_score
from grader.cli.remote.regrade import print_requests
from grader.client.api import Client, submission_route
from grader.client.review import Marking, Sheet, SheetItem, Task

WORDS: dict[str, dict[str, bool]] = {"yes": {"accepted": True}, "no": {"accepted": False}, "clear": {"clear": True}}


@click.group()
def mark() -> None:
    """Mark rubric items, and checks that the grader left open. Students see marks once they are released."""


@mark.command()
@assignment_argument
@click.option("--mine", is_flag=True, help="Only your own share.")
@json_option
def queue(assignment: tuple[str, str], mine: bool, as_json: bool) -> None:
    """List the submissions that need a person, and whose share each is in."""
    with connected() as client:
        tasks = client.about(list[Task], "GET", assignment, "tasks", query={"mine": mine})
    rows = ((t.submission_id, t.student, t.marker, t.open_checks, f"{t.open_points:g}", t.requests) for t in tasks)
    print_data(tasks, as_json, ("submission", "student", "marker", "open checks", "open points", "requests"), rows)


@mark.command("next")
@assignment_argument
@click.option("--after", metavar="ID", default="", help="Skip to the one after this.")
@json_option
def next_sheet(assignment: tuple[str, str], after: str, as_json: bool) -> None:
    """Show the next submission to mark: from your own share, and then from others'."""
    with connected() as client:
        task = client.about(Task | None, "GET", assignment, "tasks", "next", query={"after": after})  # type: ignore[arg-type]
        if task is not None:
            _print(_sheet(client, task.submission_id), as_json)
        else:
            tell("null" if as_json else "Nothing needs a person.", err=False)


@mark.command()
@click.argument("submission_id", metavar="ID")
@json_option
def show(submission_id: str, as_json: bool) -> None:
    """Show a submission's marks, the comments that can be used again, and the student's other attempts."""
    with connected() as client:
        _print(_sheet(client, submission_id), as_json)


@mark.command("set")
@click.argument("submission_id", metavar="ID")
@click.argument("marks", metavar="CHECK=MARK...", nargs=-1, required=True)
@click.option("--comment", default="", help="For the student. It goes with one mark.")
@click.option("--revision", type=int, help="That `mark show` gave. Without it, nobody else's mark is replaced.")
@click.option("--anyway", is_flag=True, help="Even though this attempt does not count, or may soon not.")
@json_option
def set_marks(submission_id: str, marks: tuple[str, ...], comment: str, as_json: bool, **fields: object) -> None:
    """Save marks. MARK is points, `yes`, `no`, `clear`, or `@ID` for an earlier comment with its points."""
    if comment and len(marks) > 1:
        raise click.UsageError("A comment goes with one mark. Give the others in a command of their own.")
    marking = message(Marking, marks=[_read(typed) | {"comment": comment} for typed in marks], **fields)
    with connected() as client:
        _print(client.call(Sheet, "POST", submission_route(submission_id, "marks"), message=marking), as_json)


def _read(typed: str) -> dict[str, object]:
    check, equals, value = (part.strip().lower() for part in typed.partition("="))
    if not equals:
        raise click.UsageError(f"{typed!r} is not CHECK=MARK, such as presentation=8.")
    if value.startswith("@"):
        return {"check": check, "reuse": value[1:]}
    return {"check": check, **(WORDS.get(value) or {"score": value})}


def _sheet(client: Client, submission_id: str) -> Sheet:
    return client.call(Sheet, "GET", submission_route(submission_id, "marks"))


def _print(sheet: Sheet, as_json: bool) -> None:
    if as_json:
        print_json(sheet)
        return
    waiting = any(item.status == "review" for item in sheet.items)
    total = f"{shown_score(sheet.score)} of {sheet.max_score:g}{' so far' * waiting}"
    tell(f"{sheet.submission_id}  {sheet.student}  {total}  (revision {sheet.revision})", err=False)
    tell(sheet.caution or f"Read it with `bellmark report {sheet.submission_id}` and `bellmark download`.", err=False)
    click.echo()
    print_rows(("check", "status", "points", "by", "comment, or what the grader said"), map(_cells, sheet.items))
    if sheet.comments:
        click.echo()
        rows = ((f"{c.check}=@{c.id}", f"{c.score:g}", c.uses, c.text) for c in sheet.comments)
        print_rows(("to use again", "points", "uses", "comment"), rows)
    if sheet.requests:
        click.echo()
        print_requests(sheet.requests, as_json=False)
    if len(sheet.attempts) > 1:
        print_attempts(sheet.attempts)


def _cells(item: SheetItem) -> tuple[object, ...]:
    points = f"{'?' if item.status == 'review' else shown_score(item.score)} / {item.max_score:g}"
    if not item.max_score:
        points = f"yes or no (x{item.multiplier:g})" if item.multiplier else "yes or no"
    return item.check, item.status, points, item.marked_by, item.comment or item.question
