"""A class's rate through the service, beside `bellmark grade`."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import click
from sqlalchemy import func, select

from benchmarks.grading_cost import TYPICAL
from benchmarks.service.rig import await_empty_queue, course, cpu_each, cpu_seconds, database_of, slots_of, timed
from benchmarks.service.students import Entry, distinct, start_burst, upload, value_iteration_zip
from benchmarks.value_iteration_class import SPEC
from grader.course.tables import Job
from grader.report.terminal import print_table
from grader.spec.loading import load_spec
from grader.spec.samples import right_samples
from tests.service.support import Served

TINY_SIZE, REAL_SIZE = 200, 30
WARM_UP = 6  # submissions, so that each slot has graded this spec before
WHOLE, STARTED = "bellmark grade --jobs 1", "the same, less its start-up"


@click.command()
@click.option(
    "--spec",
    "specs",
    multiple=True,
    type=click.Choice([SPEC.name, *TYPICAL]),
    default=(SPEC.name, "cliff-walking"),
    show_default=True,
    help="The tiny job, or copies of a bundled spec's typical sample. May be repeated.",
)
@click.option("--size", type=click.IntRange(2), help=f"Students. [default: {TINY_SIZE}; {REAL_SIZE} for a real job]")
@click.option("--repeats", default=3, show_default=True)
def burst(specs: Sequence[str], size: int | None, repeats: int) -> None:
    """A class's rate through a running service, on one slot and on two, against `bellmark grade`.

    In a burst the students' clients and the API share this machine with the slots. A backlog was
    uploaded beforehand, and so shows the slots alone.
    """
    for name in specs:
        students = size or (TINY_SIZE if name == SPEC.name else REAL_SIZE)
        rates = defaultdict[str, list[float]](list)
        for _ in range(repeats):
            for way, rate in _rates(name, students).items():
                rates[way].append(rate)
        _show(f"{name}: {students} students, medians of {repeats}", {way: median(rates[way]) for way in rates})


def _rates(name: str, size: int) -> dict[str, float]:
    spec, numbers = name, range(2 * size + WARM_UP)
    if name == SPEC.name:
        spec, archives = str(SPEC), list(map(value_iteration_zip, numbers))
    else:
        sample = next(each for each in right_samples(load_spec(name)) if each.name == TYPICAL[name])
        archives = [distinct(sample.archive, number) for number in numbers]
    rates = _local_rates(spec, archives[:size])
    for slots in (1, 2):
        with course([spec], size, slots) as (service, tokens):
            entries = [Entry(tokens[number % size], name, archive) for number, archive in enumerate(archives)]
            _backlog_rate(service, entries[2 * size :])
            rates[f"burst {slots}"] = _burst_rate(service, entries[:size])
            rates[f"backlog {slots}"] = _backlog_rate(service, entries[size : 2 * size])
    return rates


def _local_rates(spec: str, archives: Sequence[bytes]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.zip") for number in range(len(archives))]
        for path, archive in zip(paths, archives, strict=True):
            path.write_bytes(archive)
        timed("grade", spec, paths[0])  # works out the ground truth, as the service has at the spec's upload
        one, everyone = (timed("grade", spec, *some, "--jobs", "1", "--json")[0] for some in (paths[:1], paths))
    return {WHOLE: len(paths) / everyone, STARTED: (len(paths) - 1) / (everyone - one)}


def _burst_rate(service: Served, entries: Sequence[Entry]) -> float:
    before, arriving = cpu_seconds(service), start_burst(service, entries)
    results = [arriving.get() for _ in entries]
    print(f"burst, slots {service.workers}, {cpu_each(before, cpu_seconds(service), len(entries))}", flush=True)
    for result in results:
        assert result.report and result.report.status == "graded", result.problem or result.report
    return len(entries) / max(result.report_after for result in results)


def _backlog_rate(service: Served, entries: Sequence[Entry]) -> float:
    """From the first job's start to the last one's end."""
    slots = slots_of(service.process)
    with database_of(service) as database:
        try:
            with database.write() as session:  # so that none is stopped in its turn to write
                last_before = session.scalar(select(func.max(Job.id)))
                for slot in slots:
                    slot.suspend()
            upload(service, entries)
        finally:
            for slot in slots:
                slot.resume()
        await_empty_queue(service)
        with database.read() as session:
            span = select(func.min(Job.started_at), func.max(Job.finished_at)).where(Job.id > last_before)
            began, ended = session.execute(span).one()
    return len(entries) / (ended - began).total_seconds()


def _show(title: str, rate: dict[str, float]) -> None:
    rows = [(way, f"{rate[way]:.2f}", "") for way in (WHOLE, STARTED)]
    for kind in ("burst", "backlog"):
        one, two = rate[f"{kind} 1"], rate[f"{kind} 2"]
        against_local = f"{one / rate[WHOLE]:.2f} of bellmark grade; {one / rate[STARTED]:.2f} less its start-up"
        rows.append((f"{kind}, one slot", f"{one:.2f}", against_local))
        rows.append((f"{kind}, two slots", f"{two:.2f}", f"{two / one:.2f} times one slot"))
    print_table(("way", "a second", "ratio"), rows, title=title)
