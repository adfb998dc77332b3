"""The service under measurement, and the readings that are taken of it."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.service.students import COURSE
from grader.course.database import Database
from grader.service.settings import Settings
from tests.service.support import Served, environment, eventually

COMMAND = Path(sys.executable).with_name("bellmark")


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


def database_of(service: Served) -> closing[Database]:
    return closing(Settings(service.data).open_database())


def await_empty_queue(service: Served) -> None:
    with closing(service.client()) as client:
        while (status := client.status()).queued or status.running:
            time.sleep(0.25)
    assert not status.failed, status.failed_jobs[0].error


def slots_of(parent: subprocess.Popen[str] | psutil.Popen) -> list[psutil.Process]:
    found = []
    for child in psutil.Process(parent.pid).children():
        with suppress(psutil.NoSuchProcess):
            found += [child] * ("-m worker" in " ".join(child.cmdline()))
    return found


def cpu_seconds(service: Served) -> dict[str, float]:
    """So far, by who used them. The sandboxes' are what is left of the machine's, so it must do nothing else."""

    def own(*processes: psutil.Process) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    machine = psutil.cpu_times()
    used = {
        "API": own(psutil.Process(service.process.pid)),
        "slots": own(*slots_of(service.process)),
        "clients": time.process_time(),
    }
    busy = machine.user + machine.nice + machine.system + machine.irq + machine.softirq
    return used | {"sandboxes and the rest": busy - sum(used.values()), "idle": machine.idle + machine.iowait}


def cpu_each(before: dict[str, float], after: dict[str, float], submissions: int) -> str:
    shares = (f"{who} {1000 * (after[who] - before[who]) / submissions:.1f}" for who in after)
    return f"ms of a core for each one graded: {', '.join(shares)}"


def timed(*arguments: str | Path, **variables: str) -> tuple[float, float, str]:
    """A whole `bellmark` process: its wall time, its CPU time and its output."""
    before, began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    done = subprocess.run(
        [COMMAND, *arguments], env=environment(**variables), capture_output=True, text=True, check=True
    )
    return time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, done.stdout
