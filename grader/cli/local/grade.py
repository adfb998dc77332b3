"""`bellmark grade`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.files import write_file
from grader.cli.local.options import html_option, jobs_option, seed_option, spec_argument
from grader.cli.output import json_option, print_json, tell
from grader.cli.progress import with_progress
from grader.errors import RejectedError
from grader.intake.archive import name_of
from grader.intake.bulk import split_bulk
from grader.report.model import Report
from grader.report.text import counted

if TYPE_CHECKING:
    from grader.local import Work

_MOST_IN_FULL = 3  # reports; a class is shown as a table


@click.command()
@spec_argument
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@seed_option
@jobs_option
@html_option
@json_option
def grade(
    spec: str, paths: Sequence[Path], seed: int | None, jobs: int | None, pages: Path | None, as_json: bool
) -> None:
    """Grade each PATH against SPEC, here. A PATH is a zip, a folder, or a Canvas or Moodle bulk download.

    The reports are those that staff see, with the detail of hidden instances.
    """
    from grader.local import grade_all, secret_for
    from grader.spec.loading import load_spec

    loaded, secret = load_spec(spec), secret_for(seed)
    work = [item for path in paths for item in _work_in(path, secret)]
    reports = list(with_progress(grade_all(loaded, work, jobs), len(work)))
    if as_json:
        print_json(reports)
    else:
        _print(reports)
    if pages:
        _write_pages(reports, pages)
    if any(report.status == "error" for report in reports):
        raise SystemExit(1)


def _work_in(path: Path, secret: bytes) -> Iterator["Work"]:
    from grader.local import Work

    name = name_of(path)
    try:
        entries = split_bulk(name, path)
    except RejectedError as error:
        yield Work(name, error, secret)
        return
    if entries is None:
        yield Work(name, path, secret)
    for entry in entries or ():
        owner = "_".join(filter(None, (entry.person_name, entry.external_id, "LATE" * entry.late)))
        yield Work(
            f"{owner}/{entry.archive_name}",
            RejectedError(entry.problem) if entry.problem else entry.archive,
            secret,
        )


def _print(reports: list[Report]) -> None:
    from grader.report.terminal import print_report, print_table

    if len(reports) <= _MOST_IN_FULL:
        for report in reports:
            print_report(report)
            click.echo()
    if len(reports) > 1:
        print_table(("submission", "status", "score", "out of", "open for a TA", "failed"), list(map(_row, reports)))


def _row(report: Report) -> tuple[str, ...]:
    if report.score is None:
        return report.submission, report.status, "", "", "", report.message
    failed = ", ".join(f"{c.id} ({c.bug})" if c.bug else c.id for c in report.checks if c.status == "failed")
    return (
        report.submission,
        report.status,
        *(f"{n:g}" for n in (report.score, report.max_score, report.open_points)),
        failed,
    )


def _write_pages(reports: list[Report], folder: Path) -> None:
    from grader.report.html import report_page

    taken: set[str] = set()
    for number, report in enumerate(with_progress(reports, len(reports), "Writing pages"), 1):
        stem = re.sub(r"[^\w.-]+", "_", report.submission.removesuffix(".zip")).lstrip(".")[:60] or "report"
        while stem.lower() in taken:
            stem += f"-{number}"
        taken.add(stem.lower())
        write_file(folder / f"{stem}.html", report_page(report).encode())
    tell(f"Wrote {counted(len(reports), 'page')} in {folder}.")
