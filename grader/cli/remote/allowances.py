"""`extend`, `override`, `excuse` and `choose`: what is decided for one student."""

import click

from grader.cli.output import json_option, print_json
from grader.cli.remote.common import assignment_argument, connected, message, print_outcome, reason_option, shown_time
from grader.cli.remote.scores import print_scores
from grader.client.api import submission_route
from grader.client.messages import Message, ScoreRow
from grader.client.terms import Choice, Exemption, Extension, Override

undo_option = click.option("--undo", is_flag=True, help="Take it back.")


@click.command()
@assignment_argument
@click.argument("person")
@click.option("--until", "--due", "until", metavar="TIME", help="The new due time, in the course's time zone.")
@click.option("--days", type=int, help="After the class's due time. 0 takes an extension back.")
@click.option("--attempts", type=int, help="Beyond the limit.")
@reason_option
@json_option
def extend(assignment: tuple[str, str], as_json: bool, **fields: object) -> None:
    """Give PERSON, and their team, more time or more attempts. It replaces their earlier extension."""
    row = _decide(assignment, "extend", message(Extension, **fields))
    attempts = "" if fields["attempts"] is None else f" Extra attempts: {fields['attempts']}."
    print_outcome(row, as_json, f"For {row.id} it is due at {shown_time(row.due) or 'no set time'}.{attempts}")


@click.command()
@assignment_argument
@click.argument("person")
@click.argument("score", required=False)
@click.option("--reason", required=True, help="For the audit log. Students do not see it.")
@undo_option
@json_option
def override(
    assignment: tuple[str, str], person: str, score: str | None, reason: str, undo: bool, as_json: bool
) -> None:
    """Set PERSON's score, whatever they hand in and however late. They see it at once."""
    if undo == (score is not None):
        raise click.UsageError("Give either SCORE or --undo.")
    change = message(Override, person=person, score=score, reason=reason)
    _print(_decide(assignment, "override", change), as_json)


@click.command()
@assignment_argument
@click.argument("person")
@undo_option
@reason_option
@json_option
def excuse(assignment: tuple[str, str], as_json: bool, **fields: object) -> None:
    """Excuse PERSON: they get no score, and the assignment is left out of their total."""
    _print(_decide(assignment, "excuse", message(Exemption, **fields)), as_json)


@click.command()
@click.argument("submission_id", metavar="ID")
@undo_option
@reason_option
@json_option
def choose(submission_id: str, as_json: bool, **fields: object) -> None:
    """Make this attempt the one that counts: for a student where the rules allow, for an instructor always."""
    with connected() as client:
        path = submission_route(submission_id, "choose")
        _print(client.call(ScoreRow, "POST", path, message=message(Choice, **fields)), as_json)


def _decide(assignment: tuple[str, str], what: str, change: Message) -> ScoreRow:
    with connected() as client:
        return client.about(ScoreRow, "POST", assignment, what, message=change)


def _print(row: ScoreRow, as_json: bool) -> None:
    if as_json:
        print_json(row)
    else:
        print_scores([row], as_json=False)
