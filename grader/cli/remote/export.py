"""`export` and `audit`."""

import base64
from pathlib import Path
from typing import BinaryIO, get_args

import click

from grader.cli.files import write_file
from grader.cli.output import json_option, print_json, tell
from grader.cli.remote.common import connected, print_data, shown_score, shown_time
from grader.client.api import route
from grader.client.review import Format
from grader.client.terms import AuditEntry, ExportFile

target_argument = click.argument("target", metavar="COURSE[/ASSIGNMENT]")


@click.command()
@target_argument
@click.option("--format", "form", type=click.Choice(get_args(Format)), default="csv", show_default=True)
@click.option("--worksheet", type=click.File("rb"), help="For Moodle: the grading worksheet that you downloaded.")
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Without it, standard output.")
@json_option
def export(target: str, form: str, worksheet: BinaryIO | None, output: Path | None, as_json: bool) -> None:
    """Write an assignment's scores for a gradebook, or a whole course's as one CSV file.

    Gradescope's form is a zip with a results.json for each student.
    """
    course, _, name = target.partition("/")
    if not name and form != "csv":
        raise click.UsageError(f"An export for {form} is of one assignment: give COURSE/ASSIGNMENT.")
    if (form == "moodle") != (worksheet is not None):
        raise click.UsageError("--format moodle and --worksheet FILE go together.")
    if form == "gradescope" and output is None and not as_json:
        raise click.UsageError("That is a zip, so give --output FILE.")
    with connected() as client:
        if name:
            body = worksheet.read() if worksheet else b""
            made = client.about(ExportFile, "POST", (course, name), "export", query={"form": form}, body=body)
        else:
            made = client.call(ExportFile, "GET", route("courses", course, "export"), course=course)
    content = base64.b64decode(made.content_base64)
    if output is not None:
        write_file(output, content)
        tell(f"Wrote {output}.")
    if as_json:
        print_json(made)
    elif output is None:
        click.echo(content, nl=False)
    for warning in made.warnings:
        tell(f"Warning: {warning}")


@click.command()
@target_argument
@click.option("--person", default="", help="Only this student's entries.")
@click.option("--last", type=int, default=1000, show_default=True, help="How many entries.")
@json_option
def audit(target: str, person: str, last: int, as_json: bool) -> None:
    """List every change to a score: who made it, when, from what, to what, and why."""
    course, _, name = target.partition("/")
    with connected() as client:
        query = {"assignment": name, "person": person, "last": last}
        entries = client.call(list[AuditEntry], "GET", route("courses", course, "audit"), course=course, query=query)
    header = ("when", "who", "assignment", "student", "from", "to", "what", "why")
    print_data(entries, as_json, header, map(_cells, entries))
    if len(entries) == last:
        tell(f"These are the last {last}. For more, raise --last.")


def _cells(entry: AuditEntry) -> tuple[object, ...]:
    scores, what = map(shown_score, (entry.before, entry.after)), f"{entry.action} {entry.detail}"
    return shown_time(entry.at), entry.actor, entry.assignment, entry.student, *scores, what, entry.reason
