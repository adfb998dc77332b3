"""`bellmark scores`."""

import click

from grader.cli.output import json_option, print_json
from grader.cli.remote import assignment_argument, connected, shown_time
from grader.client.messages import ScoreRow
from grader.report.terminal import print_table


@click.command()
@assignment_argument
@json_option
def scores(assignment: tuple[str, str], as_json: bool) -> None:
    """List the score of each student's last graded attempt. A student sees only their own."""
    with connected() as client:
        rows = client.scores(*assignment)
    if as_json:
        print_json(rows)
    else:
        print_table(("id", "name", "score", "of", "attempts", "submitted", "report", "note"), map(_cells, rows))


def _cells(row: ScoreRow) -> tuple[object, ...]:
    notes = {
        row.status: row.status != "graded",
        "late": row.late,
        f"{row.open_points:g} points await marking": row.open_points > 0,
        "a newer attempt has no result yet": row.status == "graded" and row.pending > 0,
    }
    return (
        row.id,
        row.name,
        None if row.score is None else f"{row.score:g}",
        f"{row.max_score:g}",
        row.attempts,
        shown_time(row.submitted_at),
        row.submission_id,
        "; ".join(note for note, applies in notes.items() if applies),
    )
