"""Deadline night: a whole class hands in every assignment at once."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from queue import Empty
from statistics import fmean, median
from typing import TextIO

import click
from sqlalchemy import select

from benchmarks.grading_cost import TYPICAL
from benchmarks.service.rig import course, cpu_each, cpu_seconds, database_of
from benchmarks.service.students import Entry, Result, distinct, start_burst
from grader.course.database import Database
from grader.course.results import stored_report
from grader.course.tables import Job
from grader.report.model import CheckResult
from grader.report.outline import grouped
from grader.report.terminal import print_table
from grader.spec.loading import load_spec
from grader.spec.samples import Sample, right_samples
from tests.service.support import Served

NEWS_SECONDS = 30


@dataclass(frozen=True)
class Row:
    """What became of one submission. Times are in seconds, and waits are from the start of the burst."""

    spec: str
    sample: str
    receipt_after: float
    report_after: float
    slot: float  # for which its last try held a slot
    student_cpu: float
    faults: int  # of the grader's, before it had a result
    lost: dict[str, float]  # points, by check
    reviews: list[str]  # the checks that went to a TA, without rubric items


@click.command()
@click.option("--size", default=300, show_default=True, help="Submissions to each spec.")
@click.option(
    "--spec", "specs", multiple=True, type=click.Choice(list(TYPICAL)), help="May be repeated. [default: all]"
)
@click.option("--slots", default=2, show_default=True)
@click.option("--mix", is_flag=True, help="All of a spec's right samples in turn, in place of its typical one.")
@click.option("--log", type=click.File("w", lazy=False), help="Write each result here as it comes, one JSON a line.")
def deadline(size: int, specs: Sequence[str], slots: int, mix: bool, log: TextIO | None) -> None:
    """Deadline night: copies of each spec's typical right sample, all sent in one burst.

    Ctrl-C or SIGTERM ends it with the figures so far. A class shares its seeds, so the copies of one sample
    fare alike: this shows what load does to a score, and is no measure of accuracy.
    """
    samples = {
        name: [each for each in right_samples(load_spec(name)) if mix or each.name == TYPICAL[name]]
        for name in specs or TYPICAL
    }
    print(f"Verifying {', '.join(samples)}.", flush=True)
    with course(list(samples), size, slots) as (service, tokens):
        entries = [
            Entry(token, name, distinct(sample.archive, number), sample.name)
            for number, token in enumerate(tokens)
            for name, own in samples.items()
            for sample in [own[number % len(own)]]
        ]
        _play(service, entries, {(name, each.name): each for name, own in samples.items() for each in own}, log)


def _play(
    service: Served, entries: Sequence[Entry], samples: dict[tuple[str, str], Sample], log: TextIO | None
) -> None:
    rows: list[Row] = []
    problems: Counter[str] = Counter()
    before, reading = cpu_seconds(service), ""
    with database_of(service) as database:
        arriving, began = start_burst(service, entries), time.monotonic()
        told_at = began
        try:
            while len(rows) + problems.total() < len(entries):
                with suppress(Empty):
                    result = arriving.get(timeout=1)
                    if result.report is None or result.report.status != "graded":
                        problems[result.problem or f"{result.report.status}: {result.report.message}"] += 1
                        continue
                    rows.append(_row(database, result, samples[result.entry.assignment, result.entry.sample]))
                    if log:
                        print(json.dumps(asdict(rows[-1])), file=log, flush=True)
                if time.monotonic() - told_at > NEWS_SECONDS:
                    told_at, reading = time.monotonic(), cpu_each(before, cpu_seconds(service), len(rows) or 1)
                    done = f"{len(rows)} of {len(entries)} graded, {problems.total()} without a report"
                    print(f"{told_at - began:5.0f} s: {done}", flush=True)
            reading = cpu_each(before, cpu_seconds(service), len(rows) or 1)
        finally:  # Ctrl-C stops the service too, so its last reading must do
            print(f"\n{len(rows)} of {len(entries)} were graded, in {time.monotonic() - began:.0f} s.")
            for problem, count in problems.items():
                print(f"{count} got no report: {problem}")
            if rows:
                _show(rows)
                print(reading)
            megabytes = sum(file.stat().st_size for file in service.data.glob("bellmark.db*")) / 2**20
            print(f"The database holds {megabytes:.0f} MB.")


def _row(database: Database, result: Result, sample: Sample) -> Row:
    """From the database, since a student's report leaves the hidden runs out."""
    with database.read() as session:
        job = session.scalars(select(Job).filter_by(submission_id=result.report.id)).one()
        report = stored_report(job.submission.grading)
    attempted = [check for check in report.checks if check.id not in sample.leaves_out and check.kind != "rubric"]
    return Row(
        spec=result.entry.assignment,
        sample=sample.name,
        receipt_after=result.receipt_after,
        report_after=result.report_after,
        slot=(job.finished_at - job.started_at).total_seconds(),
        student_cpu=sum(run.cpu_seconds for run in report.runs),
        faults=job.tries,
        lost={check.id: _lost(check) for check in attempted if _lost(check)},
        reviews=[check.id for check in attempted if check.status == "review"],
    )


def _lost(check: CheckResult) -> float:
    return 0 if check.status == "review" else round(check.max_score - check.score, 2)


def _show(rows: Sequence[Row]) -> None:
    by_spec = {own[0].spec: own for own in grouped(sorted(rows, key=lambda row: row.spec), lambda row: row.spec)}
    all_slots, times, verdicts = sum(row.slot for row in rows), [], []
    for name, own in (by_spec | {"all": rows}).items():
        waits, held = [row.report_after for row in own], [row.slot for row in own]
        each = (f"{fmean(seconds):.2f}" for seconds in (held, [row.student_cpu for row in own]))
        times.append(
            (name, len(own), f"{median(waits):.1f}", f"{max(waits):.1f}", *each, f"{sum(held) / all_slots:.0%}")
        )
        lost = [sum(row.lost.values()) for row in own if row.lost]
        reviewed, faults = sum(bool(row.reviews) for row in own), sum(row.faults for row in own)
        verdicts.append((name, len(lost), f"{sum(lost):g}", reviewed, faults))
    header = ("spec", "graded", "median wait", "worst wait", "slot time each", "student's CPU each", "of the slots")
    print_table(header, times, title="Seconds")
    print_table(
        ("spec", "lost points", "points in all", "sent to review", "grader's faults"), verdicts, title="Verdicts"
    )
    causes = Counter((row.spec, row.sample, check, "lost points") for row in rows for check in row.lost)
    causes += Counter((row.spec, row.sample, check, "review") for row in rows for check in row.reviews)
    if causes:
        print_table(("spec", "sample", "check", "verdict", "times"), [(*key, causes[key]) for key in sorted(causes)])
    receipts = [row.receipt_after for row in rows]
    print(f"A receipt came after a median of {median(receipts):.1f} s, and at worst {max(receipts):.1f} s.")
