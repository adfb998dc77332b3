"""`status` and `retry`."""

import click

from grader.cli.output import json_option, print_json, print_rows, tell
from grader.cli.remote.common import connected, print_outcome
from grader.report.text import shortened


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the queue, the workers and failed jobs: the admin's for all courses, and staff's for their own."""
    with connected() as client:
        found = client.status()
    if as_json:
        print_json(found)
        return
    wait = f" The oldest has waited {found.oldest_wait_seconds:.0f} s." if found.queued else ""
    click.echo(f"Jobs: {found.queued} queued, {found.running} running, {found.failed} failed.{wait}")
    for needs, count in found.without_worker.items():
        tell(f"{count} of them cannot start: no worker is running for the languages: {needs}.", err=False)
    if found.workers:
        click.echo()
        rows = [(each.name, ", ".join(each.languages), "busy" if each.busy else "idle") for each in found.workers]
        print_rows(("worker", "languages", "state"), rows)
    else:
        click.echo("No worker is running.")
    if found.failed_jobs:
        click.echo()
        print_rows(
            ("failed", "assignment", "error"),
            [
                (job.submission_id, f"{job.course}/{job.assignment}", shortened(job.error, 200))
                for job in found.failed_jobs
            ],
        )
        click.echo("Once the cause is fixed, run `bellmark retry` on an id or an assignment.")


@click.command()
@click.argument("target", metavar="ID|COURSE/ASSIGNMENT")
@json_option
def retry(target: str, as_json: bool) -> None:
    """Grade again a submission that the grader failed on, or all such of an assignment."""
    course, slash, assignment = target.partition("/")
    with connected() as client:
        queued = client.retry_assignment(course, assignment) if slash else client.retry_submission(target)
    print_outcome(queued, as_json, f"Queued again: {queued.count}.")
