"""A class, its work, and all of it handed in at once."""

import csv
import io
import threading
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from queue import SimpleQueue

from benchmarks.value_iteration_class import SPEC, solution
from grader.errors import BellmarkError
from grader.intake.archive import read_archive
from grader.intake.zips import write_zip
from grader.report.model import Report
from tests.service.support import Served

COURSE = "rl"
_TUNED = "hyperparameters.csv"


@dataclass(frozen=True)
class Entry:
    token: str
    assignment: str
    archive: bytes
    sample: str = ""


@dataclass(frozen=True)
class Result:
    """Its times are from the start of the burst."""

    entry: Entry
    receipt_after: float | None
    report_after: float
    report: Report | None
    problem: str = ""  # what the client said, if it gave up


def value_iteration_zip(number: int) -> bytes:
    return write_zip([("solution.py", solution(number).encode())])


def value_iteration(tokens: Sequence[str], numbers: range) -> list[Entry]:
    return [Entry(tokens[number % len(tokens)], SPEC.name, value_iteration_zip(number)) for number in numbers]


def distinct(archive: bytes, number: int) -> bytes:
    """A copy that shares no stored evidence with any other, of its code, its PDF or its tuned settings."""
    mark = b"\n% Student " + b"%04d\n" % number
    sample = read_archive("sample", archive)
    files = {path: content + mark * path.endswith(".pdf") for path, content in sample.files.items()}
    if _TUNED in files:
        files[_TUNED] = _own_settings(sample.text(_TUNED), number)
    return write_zip(
        ("/".join((*sample.enclosing_folders, path)), content) for path, content in (files | {"id.txt": mark}).items()
    )


def _own_settings(table: str, number: int) -> bytes:
    """The reference learner scores each distinct row once, and no two real students tune alike."""
    rows, text = list(csv.DictReader(table.splitlines())), io.StringIO()
    writer = csv.DictWriter(text, rows[0].keys())
    writer.writeheader()
    writer.writerows(row | {"alpha": float(row["alpha"]) * (1 - (number + 1) / 10**5)} for row in rows)
    return text.getvalue().encode()


def start_burst(service: Served, entries: Sequence[Entry]) -> SimpleQueue[Result]:
    """Everyone submits at the same moment and waits, as `bellmark submit` does. Each puts one result."""
    began: list[float] = []
    gate = threading.Barrier(len(entries) + 1, lambda: began.append(time.perf_counter()))
    results = SimpleQueue[Result]()

    def hand_in(entry: Entry) -> None:
        receipt_after, report, problem = None, None, "The client crashed."
        with closing(service.client(entry.token)) as client:
            gate.wait()
            try:
                state = client.submit(COURSE, entry.assignment, "work.zip", entry.archive, hold="never")
                receipt_after = time.perf_counter() - began[0]
                report, problem = client.await_report(state, lambda progress: None).report, ""
            except BellmarkError as error:
                problem = str(error)
            finally:
                results.put(Result(entry, receipt_after, time.perf_counter() - began[0], report, problem))

    for entry in entries:
        threading.Thread(target=hand_in, args=(entry,), daemon=True).start()  # so that Ctrl-C waits for none
    gate.wait()
    return results


def upload(service: Served, entries: Sequence[Entry]) -> None:
    """One after another, and nobody waits for a report."""
    for entry in entries:
        with closing(service.client(entry.token)) as client:
            client.submit(COURSE, entry.assignment, "work.zip", entry.archive)
