"""`submit`, `report` and `download`."""

import importlib
import sys
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from pathlib import Path

import click

from grader.cli.files import write_file, write_new_files
from grader.cli.output import json_option, print_json, tell
from grader.cli.remote.common import assignment_argument, connected, following, progress_line, reason_option, shown_time
from grader.client.api import Client, submission_route
from grader.client.connection import RefusedError
from grader.client.messages import Receipt, SubmissionState
from grader.errors import BellmarkError, RejectedError
from grader.intake.archive import name_of, pack, read_archive
from grader.intake.bulk import split_bulk
from grader.report.model import Report

FILES_LISTED = 40


@click.command()
@assignment_argument
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--no-wait", is_flag=True, help="Stop once the server has stored it.")
@click.option("--practice", is_flag=True, help="Run the public instances only. It does not count.")
@click.option("--anyway", is_flag=True, help="Use an attempt even if files are missing or misnamed.")
@click.option("--for", "student", metavar="PERSON", help="For an instructor: hand it in as this student's.")
@click.option("--at", metavar="TIME", help="With --for: when it counts as having arrived. 'due' is on time.")
@reason_option
@json_option
def submit(
    assignment: tuple[str, str],
    path: Path,
    no_wait: bool,
    practice: bool,
    anyway: bool,
    student: str | None,
    at: str | None,
    reason: str,
    as_json: bool,
) -> None:
    """Hand in PATH, a zip or a folder, and print its report.

    An instructor's PATH may also be a Canvas or Moodle bulk download. Each student gets their own part of it.
    """
    name = name_of(path)
    with connected() as client:
        entries = split_bulk(name, path) if student is None and not practice else None
        if entries and client.identity(assignment[0]).role != "student":
            from grader.cli.remote.bulk import submit_bulk  # its messages would slow every student's start

            submit_bulk(client, assignment, entries, at, reason, as_json)
            return
        if at is not None and student is None:
            raise click.UsageError("--at goes with --for.")
        query = {"hold": "never" if anyway else "always" if sys.stdin.isatty() else "if-limited"}
        if student is not None:
            query |= {"student": student, "reason": reason, "at": at or "now"}
        archive = pack(path)
        _list_contents(name, archive, err=as_json)
        state = _sent(partial(client.submit, *assignment, name, archive, practice=practice), query)
        _print_receipt(state.receipt, err=as_json)
        if not as_json:
            importlib.import_module("grader.report.terminal")  # it loads while the worker grades
        if not no_wait:
            state = _finished(client, state)
    _print(state.report, as_json)
    if state.progress is not None:
        tell(f"Read the report with: bellmark report {state.receipt.id} --wait")
    if state.report.status == "error":
        raise SystemExit(1)


@click.command()
@click.argument("submission_id", metavar="ID")
@click.option("--wait", is_flag=True, help="Wait until it has been graded.")
@click.option(
    "--html",
    "page",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write it as a page, with pictures.",
)
@json_option
def report(submission_id: str, wait: bool, page: Path | None, as_json: bool) -> None:
    """Print the report of the submission with this ID."""
    with connected() as client:
        state = client.submission(submission_id)
        if wait:
            state = _finished(client, state)
        if page is not None:
            write_file(page, client.report_page(state.receipt.id))
    if not as_json:
        _print_receipt(state.receipt, err=False)
    _print(state.report, as_json)
    if state.progress is not None:
        tell(progress_line("Grading", state.progress))
    if page is not None:
        tell(f"Wrote {page}.")


@click.command()
@click.argument("submission_id", metavar="ID")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@json_option
def download(submission_id: str, file: Path, as_json: bool) -> None:
    """Save the zip that was handed in as ID."""
    with connected() as client:
        archive = client.send("GET", submission_route(submission_id, "archive"))
    write_new_files(file.parent, {file.name: archive}, as_json=as_json)


def _sent(send: Callable[..., SubmissionState], query: dict[str, str]) -> SubmissionState:
    try:
        state = send(**query)
    except RefusedError as refusal:
        if refusal.status != HTTPStatus.PRECONDITION_FAILED:
            raise
        if not sys.stdin.isatty():
            raise BellmarkError(f"{refusal} To hand it in as it is, add --anyway.") from None
        tell(str(refusal))
        click.confirm("Hand it in as it is?", abort=True, err=True)
        return send(**query | {"hold": "never"})
    for warning in state.warnings:
        tell(f"Warning: {warning}")
    return state


def _finished(client: Client, state: SubmissionState) -> SubmissionState:
    try:
        with following("Grading") as show:
            return client.await_report(state, show)
    except (BellmarkError, KeyboardInterrupt):
        tell(f"Your submission is stored. Read its report later with: bellmark report {state.receipt.id}")
        raise


def _list_contents(name: str, archive: bytes, *, err: bool) -> None:
    tell(f"Sending {name}, {len(archive):,} bytes", err=err)
    try:
        files = read_archive(name, archive).files
    except RejectedError:
        return  # it is sent all the same, so that the attempt and its time are on record
    for path in list(files)[:FILES_LISTED]:
        tell(f"{len(files[path]):>12,}  {path}", err=err)
    if len(files) > FILES_LISTED:
        tell(f"and {len(files) - FILES_LISTED} more files", err=err)


def _print_receipt(receipt: Receipt, *, err: bool) -> None:
    late = ", after the due time" if receipt.late else ""
    where = f"{receipt.course}/{receipt.assignment}"
    tell(f"Received as {receipt.id} for {where} at {shown_time(receipt.arrived_at)}{late}", err=err)
    tell(f"SHA-256 {receipt.sha256}", err=err)


def _print(report: Report, as_json: bool) -> None:
    if as_json:
        print_json(report)
        return
    from grader.report.terminal import print_report  # loads rich, which JSON and the upload need not wait for

    click.echo()
    print_report(report)
