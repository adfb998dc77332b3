"""How fast the service is. Each command starts a `bellmark serve` of its own, with no settings.

Run: python -m benchmarks.service latency | burst | memory | deadline
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import click
import psutil

from benchmarks.value_iteration_class import SPEC, solution, write_class
from grader.intake.archive import read_archive
from grader.intake.zips import write_zip
from grader.report.model import Report
from grader.service.serve import allow_many_connections
from grader.spec.bundled import bundled_names
from grader.spec.loading import load_spec
from grader.spec.samples import right_samples
from tests.service.support import Served, environment, eventually

COURSE = "rl"
COMMAND = Path(sys.executable).with_name("bellmark")


@dataclass(frozen=True)
class Entry:
    token: str
    assignment: str
    archive: bytes


@dataclass(frozen=True)
class Result:
    report: Report
    wait: float  # from the start of the burst to the report in the student's hands


@contextmanager
def course(specs: Sequence[str | Path], students: int, slots: int) -> Iterator[tuple[Served, list[str]]]:
    """A service with these specs live, and its students' tokens."""
    with tempfile.TemporaryDirectory() as folder, closing(Served(Path(folder, "data"), slots)) as service:
        tokens = service.enrol(COURSE, students)
        for spec in specs:
            service.run("spec", "upload", COURSE, spec, timeout=None)
        with closing(service.client()) as client:
            eventually(lambda: len(client.status().workers) == slots)
        yield service, tokens


def value_iteration_zip(number: int) -> bytes:
    return write_zip([("solution.py", solution(number).encode())])


def value_iteration(tokens: Sequence[str], numbers: range) -> list[Entry]:
    return [Entry(tokens[number % len(tokens)], SPEC.name, value_iteration_zip(number)) for number in numbers]


def burst_of(service: Served, entries: Sequence[Entry]) -> list[Result]:
    """Everyone submits at the same moment and waits for the report, as `bellmark submit` does."""
    began: list[float] = []
    gate = threading.Barrier(len(entries), lambda: began.append(time.perf_counter()))

    def hand_in(entry: Entry) -> Result:
        with closing(service.client(entry.token)) as client:
            gate.wait()
            state = client.submit(COURSE, entry.assignment, "work.zip", entry.archive)
            report = client.await_report(state, lambda progress: None).report
        assert report.status == "graded", report.message
        return Result(report, time.perf_counter() - began[0])

    with ThreadPoolExecutor(len(entries)) as pool:
        return list(pool.map(hand_in, entries))


def timed(*arguments: str | Path, **variables: str) -> tuple[float, float, str]:
    """A whole `bellmark` process: its wall time, its CPU time and its output."""
    before, began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    done = subprocess.run(
        [COMMAND, *arguments], env=environment(**variables), capture_output=True, text=True, check=True
    )
    return time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, done.stdout


def slots_of(parent: subprocess.Popen[str] | psutil.Popen) -> list[psutil.Process]:
    found = []
    for child in psutil.Process(parent.pid).children():
        with suppress(psutil.NoSuchProcess):
            found += [child] * ("-m worker" in " ".join(child.cmdline()))
    return found


def jobs_ended(service: Served) -> list[dict[str, Any]]:
    return [event for event in map(json.loads, service.log.read_text().splitlines()) if event["event"] == "job ended"]


def own_cpu(*processes: psutil.Process) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


@click.group(help=__doc__)
def main() -> None:
    allow_many_connections()


@main.command()
@click.option("--repeats", default=21, show_default=True)
def latency(repeats: int) -> None:
    """`bellmark submit` to the printed report on an idle service, whole process."""
    with course([SPEC], 1, slots=2) as (service, (token,)):
        runs = []
        for path in write_class(service.data.with_name("class"), repeats):
            time.sleep(0.3)
            runs.append(timed("submit", f"{COURSE}/{SPEC.name}", path, BELLMARK_URL=service.url, BELLMARK_TOKEN=token))
    walls, cpus, outputs = zip(*runs, strict=True)
    assert all(" of 100" in output for output in outputs)
    print(f"submit to report: median {statistics.median(walls):.3f} s, worst {max(walls):.3f} s, of {repeats}")
    print(f"the client's own CPU time: median {statistics.median(cpus):.3f} s")


@main.command()
@click.option("--size", default=200, show_default=True, help="Students in the class.")
@click.option("--spec", help="Copies of this spec's first right sample. [default: the value-iteration class]")
@click.option("--repeats", default=3, show_default=True)
def burst(size: int, spec: str | None, repeats: int) -> None:
    """A class's rate through the service, on one slot and on two, against `bellmark grade --jobs 1`.

    In a burst the students' clients and the API share this machine with the slots. A backlog was
    uploaded beforehand, and so shows the slots alone.
    """
    loaded = load_spec(spec or str(SPEC))
    sample = right_samples(loaded)[0].archive
    archives = [distinct(sample, n) if spec else value_iteration_zip(n) for n in range(2 * size)]
    rates = defaultdict[str, list[float]](list)
    for _ in range(repeats):
        rates["bellmark grade"].append(local_rate(spec or SPEC, archives[:size]))
        for slots in (1, 2):
            with course([spec or SPEC], size, slots) as (service, tokens):
                entries = [Entry(token, loaded.name, each) for token, each in zip(2 * tokens, archives, strict=True)]
                rates[f"burst {slots}"].append(burst_rate(service, entries[:size]))
                rates[f"backlog {slots}"].append(backlog_rate(service, entries[size:]))
    rate = {name: statistics.median(values) for name, values in rates.items()}
    print(f"bellmark grade, one slot: {rate['bellmark grade']:.2f} a second")
    for kind in ("burst", "backlog"):
        one, two = rate[f"{kind} 1"], rate[f"{kind} 2"]
        print(f"{kind}, one slot: {one:.2f} a second, {one / rate['bellmark grade']:.2f} of bellmark grade's")
        print(f"{kind}, two slots: {two:.2f} a second, {two / one:.2f} times one slot's")


def local_rate(spec: str | Path, archives: Sequence[bytes]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.zip") for number in range(len(archives))]
        for path, archive in zip(paths, archives, strict=True):
            path.write_bytes(archive)
        timed("grade", spec, paths[0])  # works out the ground truth, as the service has at the spec's upload
        return len(paths) / timed("grade", spec, *paths, "--jobs", "1", "--json")[0]


def burst_rate(service: Served, entries: Sequence[Entry]) -> float:
    def cpu_seconds() -> tuple[float, float, float]:
        return own_cpu(psutil.Process(service.process.pid)), own_cpu(*slots_of(service.process)), time.process_time()

    before, results, after = cpu_seconds(), burst_of(service, entries), cpu_seconds()
    api, slot, client = (1000 * (end - start) / len(entries) for start, end in zip(before, after, strict=True))
    print(f"ms of CPU a submission: API {api:.1f}, slot without its sandbox {slot:.1f}, client {client:.1f}")
    return len(entries) / max(result.wait for result in results)


def backlog_rate(service: Served, entries: Sequence[Entry]) -> float:
    """From the first job's start to the last one's end, by the service's log."""

    def restart(slots: int) -> None:
        service.stop()
        service.workers = slots
        service.start()

    slots, ids = service.workers, set()
    restart(0)
    for entry in entries:
        with closing(service.client(entry.token)) as client:
            ids.add(client.submit(COURSE, entry.assignment, "work.zip", entry.archive).receipt.id)
    restart(slots)
    with closing(service.client()) as client:
        while (status := client.status()).queued or status.running:
            time.sleep(1)
    service.stop()
    jobs = [job for job in jobs_ended(service) if job["submission"] in ids and job["outcome"] == "done"]
    assert len(jobs) == len(entries)
    ends = [datetime.fromisoformat(job["timestamp"]).timestamp() for job in jobs]
    return len(jobs) / (max(ends) - min(end - job["seconds"] for end, job in zip(ends, jobs, strict=True)))


@main.command()
@click.option("--gradings", default=10_000, show_default=True)
def memory(gradings: int) -> None:
    """One slot's memory and open files, with its preloaded interpreters', when idle after each tenth."""
    batch = min(100, gradings // 10)
    with course([SPEC], batch, slots=1) as (service, tokens):
        (slot,) = slots_of(service.process)
        print("gradings  slot MB  all MB  API MB  processes  open files")
        for done in range(batch, gradings + 1, batch):
            burst_of(service, value_iteration(tokens, range(done - batch, done)))
            if done == batch or done % (gradings // 10) < batch:
                time.sleep(1)
                family = [slot, *slot.children(recursive=True)]
                sizes = [each.memory_info().rss / 2**20 for each in (psutil.Process(service.process.pid), *family)]
                files = sum(each.num_fds() for each in family)
                row = f"{done:8} {sizes[1]:8.1f} {sum(sizes[1:]):7.1f} {sizes[0]:7.1f} {len(family):10} {files:11}"
                print(row, flush=True)


@main.command()
@click.option("--size", default=300, show_default=True, help="Submissions to each spec.")
@click.option("--spec", "specs", multiple=True, help="May be repeated. [default: every bundled spec]")
@click.option("--slots", default=2, show_default=True)
def deadline(size: int, specs: Sequence[str], slots: int) -> None:
    """Deadline night: copies of each spec's right samples, in turn, all sent in one burst."""
    specs = specs or bundled_names()
    loaded = [load_spec(spec) for spec in specs]
    samples = {spec.name: right_samples(spec) for spec in loaded}
    with course(specs, size, slots) as (service, tokens):
        entries = [
            Entry(token, name, distinct(own[number % len(own)].archive, number))
            for number, token in enumerate(tokens)
            for name, own in samples.items()
        ]
        results = burst_of(service, entries)
        held: Counter[str] = Counter()
        for job in jobs_ended(service):
            held[job["submission"]] += job["seconds"]
        api_seconds = own_cpu(psutil.Process(service.process.pid))
        megabytes = sum(file.stat().st_size for file in service.data.glob("bellmark.db*")) / 2**20
    print(f"{'spec':24} median wait  worst wait  slot s each  share of the slots")
    total = sum(held[result.report.id] for result in results)
    for name in [*samples, "all"]:
        own = [result for result in results if name in (result.report.spec, "all")]
        waits, seconds = [result.wait for result in own], sum(held[result.report.id] for result in own)
        print(
            f"{name:24} {statistics.median(waits):9.1f} s {max(waits):9.1f} s"
            f" {seconds / len(own):12.2f} {seconds / total:19.0%}"
        )
    print(f"The API used {api_seconds:.0f} s of CPU in all, and the database holds {megabytes:.0f} MB.")


def distinct(archive: bytes, number: int) -> bytes:
    """A copy that shares no stored evidence with any other, neither of its code nor of its PDF."""
    mark = b"\n% Student " + b"%04d\n" % number
    sample = read_archive("sample", archive)
    files = {path: content + mark * path.endswith(".pdf") for path, content in sample.files.items()}
    return write_zip(
        ("/".join((*sample.enclosing_folders, path)), content) for path, content in (files | {"id.txt": mark}).items()
    )


if __name__ == "__main__":
    main()
