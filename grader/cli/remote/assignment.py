"""`assignment` and `release`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import click

from grader.cli.files import write_new_files
from grader.cli.output import json_option, print_json, print_rows, tell
from grader.cli.remote.common import (
    assignment_argument,
    connected,
    message,
    print_data,
    print_outcome,
    reason_option,
    shown_score,
    shown_time,
)
from grader.cli.remote.team import described
from grader.client.api import assignment_route, route
from grader.client.terms import AssignmentView, AttemptRow, Counts, Release, ReleaseChange, RuleChange, TeamsBy
from grader.intake.archive import read_archive
from grader.report.pictures import Exhibit

COUNTS = {"last": "the last attempt", "best": "the best attempt", "choice": "the attempt you choose, or else the last"}


@click.group("assignment")
def assignment_group() -> None:
    """List assignments and deadlines, get a handout, and set rules."""


@assignment_group.command("list")
@click.argument("course", required=False)
@json_option
def list_assignments(course: str | None, as_json: bool) -> None:
    """List a course's assignments and deadlines, and for a student their attempts and scores."""
    with connected() as client:
        if not (course := course or client.identity().course):
            raise click.UsageError("Name the course.")
        views = client.call(list[AssignmentView], "GET", route("courses", course, "assignments"), course=course)
    own = ("attempts", "score", "note") if any(view.standing for view in views) else ()
    print_data(views, as_json, ("assignment", "title", "state", "due", *own), map(_cells, views))


@assignment_group.command()
@assignment_argument
@json_option
def show(assignment: tuple[str, str], as_json: bool) -> None:
    """Show an assignment's rules, and for a student their attempts and score."""
    with connected() as client:
        _print(client.about(AssignmentView, "GET", assignment), as_json)


@assignment_group.command()
@assignment_argument
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@json_option
def get(assignment: tuple[str, str], folder: Path, as_json: bool) -> None:
    """Write the handout, the starter code and the public worlds into DIR. No file of yours is replaced."""
    with connected() as client:
        archive = client.send("GET", assignment_route(assignment, "starter"), course=assignment[0])
    starter = read_archive("the starter", archive)
    files = {"/".join((*starter.enclosing_folders, path)): content for path, content in starter.files.items()}
    write_new_files(folder, files, as_json=as_json)


@assignment_group.command()
@assignment_argument
@json_option
def reference(assignment: tuple[str, str], as_json: bool) -> None:
    """For staff: print the ground truth, with this course's hidden instances."""
    with connected() as client:
        exhibits = client.about(list[Exhibit], "GET", assignment, "reference")
    if as_json:
        print_json(exhibits)
        return
    from grader.report.terminal import print_exhibits  # loads rich, which JSON need not wait for

    print_exhibits(exhibits)


@assignment_group.command("set")
@assignment_argument
@click.option("--opens", "opens_at", metavar="TIME|none", help="Before it, students get no handout and cannot submit.")
@click.option("--due", "due_at", metavar="TIME|none", help="Such as '2027-03-14 23:59', in the course's time zone.")
@click.option("--late-days", metavar="N|none", help="For how long late work is taken. With none, until the release.")
@click.option("--late-penalty", metavar="PERCENT", help="Of the score, for each late day that has begun.")
@click.option("--grace-days", metavar="N|none", help="The most that a student may spend here. With none, no cap.")
@click.option("--attempts", metavar="N|none", help="For each student or team.")
@click.option("--counts", type=click.Choice(get_args(Counts)), help="Which attempt counts.")
@click.option("--team-size", metavar="N", help="The most in a team.")
@click.option("--teams-by", type=click.Choice(get_args(TeamsBy)), help="Who forms teams.")
@click.option("--release", type=click.Choice(get_args(Release)), help="Automatic is as soon as nobody can submit.")
@click.option("--anonymous/--named", default=None, help="Whether TAs see aliases in place of students.")
@reason_option
@json_option
def set_rules(assignment: tuple[str, str], reason: str, as_json: bool, **typed: Any) -> None:
    """Change an assignment's rules. Scores follow at once, and the audit log has each that moves."""
    fields = {
        name: None if str(value).lower() == "none" else value for name, value in typed.items() if value is not None
    }
    if not fields:
        raise click.UsageError("Give at least one rule.")
    if penalty := fields.get("late_penalty"):
        fields["late_penalty"] = penalty.rstrip("% ")
    change = message(RuleChange, **fields, reason=reason)
    with connected() as client:
        _print(client.about(AssignmentView, "PATCH", assignment, message=change), as_json)


@click.command()
@assignment_argument
@click.option("--marks", is_flag=True, help="Only the TAs' marks and comments. This may be done at any time.")
@click.option("--withdraw", is_flag=True, help="Hide everything again. What students have seen, they still know.")
@json_option
def release(assignment: tuple[str, str], marks: bool, withdraw: bool, as_json: bool) -> None:
    """Show students their marks and the detail of hidden runs. From then on nobody can submit.

    It is refused while any student, with their extension and the late days, still has time.
    """
    if marks and withdraw:
        raise click.UsageError("Give --marks or --withdraw, and not both.")
    change = ReleaseChange(what="marks" if marks else "nothing" if withdraw else "everything")
    with connected() as client:
        view = client.about(AssignmentView, "POST", assignment, "release", message=change)
    state = "Nobody can submit." if view.hidden_released else f"The assignment is {_state(view)}."
    print_outcome(view, as_json, f"Students of {view.course}/{view.name} see {_released(view)}. {state}")


def print_attempts(attempts: tuple[AttemptRow, ...]) -> None:
    def cells(row: AttemptRow) -> tuple[object, ...]:
        notes = {
            "counts": row.counts,
            f"late by {row.days_late} d": row.days_late,
            f"{row.open_points:g} points await a TA": row.open_points,
        }
        note = "; ".join(note for note, applies in notes.items() if applies)
        return row.id, shown_time(row.arrived_at), row.status, shown_score(row.score), note

    click.echo()
    print_rows(("attempt", "arrived", "status", "report's score", "note"), map(cells, attempts))


def _cells(view: AssignmentView) -> tuple[object, ...]:
    shared = (f"{view.course}/{view.name}", view.title, _state(view), shown_time(view.due))
    if (row := view.standing) is None:
        return shared
    score = "" if row.score is None else f"{shown_score(row.score)} of {row.max_score:g}"
    return *shared, _attempts(view), score, "; ".join(row.notes)


def _print(view: AssignmentView, as_json: bool) -> None:
    if as_json:
        print_json(view)
        return
    tell(f"{view.course}/{view.name}: {view.title} (version {view.version}, {view.max_score:g} points)", err=False)
    for name, text in _facts(view):
        tell(f"  {name:<11}{text}", err=False)
    if view.attempts:
        print_attempts(view.attempts)


def _facts(view: AssignmentView) -> Iterator[tuple[str, str]]:
    rules = view.rules
    yield "State", _state(view)
    if rules.opens_at:
        yield "Opens", shown_time(rules.opens_at)
    yield "Due", (shown_time(view.due) or "at no set time") + " (extended)" * (view.due != rules.due_at)
    if view.due:
        cost = f"{rules.late_penalty:g}% off for each day begun" if rules.late_penalty else "with no penalty"
        until = shown_time(view.closes) or "the results are released"
        yield "Late work", "is not taken" if rules.late_days == 0 else f"until {until}, {cost}"
    grace = [f"{view.grace_days_left} left"] * (view.grace_days_left is not None)
    if grace := grace + [f"at most {rules.grace_days} here"] * (rules.grace_days is not None):
        yield "Grace days", ", ".join(grace)
    yield "Attempts", f"{_attempts(view)} used" if view.standing else str(rules.attempts or "no limit")
    yield "Counts", COUNTS[rules.counts]
    if rules.team_size > 1:
        yield "Teams", f"of up to {rules.team_size}, formed by {rules.teams_by}"
    yield from (("Your team", described(team)) for team in view.teams)
    yield "Released", _released(view) + "; automatic once nobody can submit" * (rules.release == "automatic")
    if rules.anonymous:
        yield "Marking", "anonymous"
    if (row := view.standing) and (row.score is not None or row.notes):
        score = "none" if row.score is None else f"{shown_score(row.score)} of {row.max_score:g}"
        yield "Score", "; ".join((score, *row.notes))


def _state(view: AssignmentView) -> str:
    return "open for late work" if view.state == "late" else view.state


def _attempts(view: AssignmentView) -> str:
    used = view.standing.attempts if view.standing else 0
    return str(used) if view.attempts_left is None else f"{used} of {used + view.attempts_left}"


def _released(view: AssignmentView) -> str:
    if view.hidden_released:
        return "marks and hidden results"
    return "marks, but no hidden results" if view.marks_released else "neither marks nor hidden results"
