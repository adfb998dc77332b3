"""`scores` and `overview`."""

from collections.abc import Sequence
from typing import get_args

import click

from grader.cli.output import json_option, print_json, print_rows, tell
from grader.cli.remote.common import assignment_argument, connected, message, print_data, shown_score, shown_time
from grader.client.messages import ScoreRow
from grader.client.review import Listing, Only, Order, Overview, Search

WIDEST_BAR = 40
MISSING_NAMED = 30


@click.command()
@assignment_argument
@click.option("--search", "text", metavar="TEXT", help="Part of an id, a name, an email address or a section.")
@click.option("--only", type=click.Choice(get_args(Only)))
@click.option("--failed", metavar="CHECK", help="Those who failed this check.")
@click.option("--bug", metavar="BUG", help="Those with this bug, as `overview` names it.")
@click.option("--at-least", type=float, metavar="POINTS", help="Those with this score or more.")
@click.option("--below", type=float, metavar="POINTS", help="Those with a lower score.")
@click.option("--sort", type=click.Choice(get_args(Order)))
@click.option("--descending", is_flag=True)
@click.option("--per-page", type=int, help="Without it, all are on one page.")
@click.option("--page", type=int)
@json_option
def scores(assignment: tuple[str, str], as_json: bool, **typed: object) -> None:
    """List each student's score, after late penalties and overrides. A student sees only their own."""
    search = message(Search, **{name: value for name, value in typed.items() if value is not None})
    with connected() as client:
        listing = client.about(Listing, "GET", assignment, "students", query=search.model_dump(exclude_defaults=True))
    print_scores(listing.rows, as_json)
    if listing.pages > 1:
        tell(f"Page {listing.page} of {listing.pages}; {listing.total} students in all.")


@click.command()
@assignment_argument
@json_option
def overview(assignment: tuple[str, str], as_json: bool) -> None:
    """Show the distribution of scores, each check's pass rate, the commonest bugs, and what is outstanding."""
    with connected() as client:
        figures = client.about(Overview, "GET", assignment, "overview")
    if as_json:
        print_json(figures)
        return
    middle = f": mean {figures.mean:g}, median {figures.median:g}, of {figures.max_score:g}" if figures.scored else ""
    more = len(figures.missing) - MISSING_NAMED
    missing = ", ".join(figures.missing[:MISSING_NAMED]) + f" and {more} more" * (more > 0)
    for line in (
        f"{figures.scored} of {figures.students} students have a score{middle}.",
        f"Late: {figures.late}. Waiting for a TA: {figures.unmarked}. Regrade requests: {figures.requests}. "
        f"Graded by an earlier version: {figures.outdated}.",
        f"Jobs: {figures.queued} queued, {figures.running} running, {figures.failed} failed.",
        f"Not submitted: {missing or 'nobody'}.",
    ):
        tell(line, err=False)
    tallest = max(1, *(each.count for each in figures.distribution))
    bins = [
        (f"{b.low:g} to {b.high:g}", b.count, "#" * round(WIDEST_BAR * b.count / tallest)) for b in figures.distribution
    ]
    rates = [
        (c.id, "" if c.pass_rate is None else f"{c.pass_rate:.0%}", c.passed, c.failed, c.skipped, c.review)
        for c in figures.checks
    ]
    tables: dict[tuple[str, ...], Sequence[Sequence[object]]] = {
        ("score", "students", ""): bins,
        ("check", "pass rate", "passed", "failed", "skipped", "review"): rates,
        ("bug", "check", "students"): [(bug.bug, bug.check, bug.students) for bug in figures.bugs],
    }
    for header, rows in tables.items():
        if rows and figures.scored:
            click.echo()
            print_rows(header, rows)


def print_scores(rows: Sequence[ScoreRow], as_json: bool) -> None:
    print_data(
        rows, as_json, ("id", "name", "score", "of", "attempts", "submitted", "report", "note"), map(_cells, rows)
    )


def _cells(row: ScoreRow) -> tuple[object, ...]:
    notes = [row.status] * (row.status != "graded") + [*row.notes] + [f"team {', '.join(row.team)}"] * bool(row.team)
    return (
        row.id,
        row.name,
        shown_score(row.score),
        f"{row.max_score:g}",
        row.attempts,
        shown_time(row.submitted_at),
        row.submission_id,
        "; ".join(notes),
    )
