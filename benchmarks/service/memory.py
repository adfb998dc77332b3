"""Whether a slot grows."""

import time

import click
import psutil

from benchmarks.service.rig import await_empty_queue, course, slots_of
from benchmarks.service.students import upload, value_iteration
from benchmarks.value_iteration_class import SPEC

STUDENTS = 300
READINGS = 10


@click.command()
@click.option("--gradings", default=10_000, type=click.IntRange(READINGS), show_default=True)
def memory(gradings: int) -> None:
    """One slot's memory and open files, with its preloaded interpreters', when idle after each tenth."""
    with course([SPEC], STUDENTS, slots=1) as (service, tokens):
        (slot,) = slots_of(service.process)
        print("gradings  slot MB  all MB  API MB  processes  open files")
        for reading in range(READINGS):
            numbers = range(gradings * reading // READINGS, gradings * (reading + 1) // READINGS)
            upload(service, value_iteration(tokens, numbers))
            await_empty_queue(service)
            time.sleep(1)
            family = [slot, *slot.children(recursive=True)]
            api, *sizes = (each.memory_info().rss / 2**20 for each in (psutil.Process(service.process.pid), *family))
            files = sum(each.num_fds() for each in family)
            row = f"{numbers.stop:8} {sizes[0]:8.1f} {sum(sizes):7.1f} {api:7.1f} {len(family):10} {files:11}"
            print(row, flush=True)
