"""What a grading costs beside the student's own code, where the rest goes, and what a regrade costs.

python -m benchmarks.grading_cost

CPU time is the whole machine's, so run it on one that does nothing else.
"""

import gc
import os
import time
from collections.abc import Callable
from typing import NamedTuple

import click
import numpy as np

from benchmarks.peers.__main__ import busy_seconds
from grader.evidence import Evidence
from grader.grading import Grader
from grader.local import secret_for
from grader.report.terminal import print_table
from grader.runs.lab import Lab
from grader.runtimes.channel import FRAME, REPLY
from grader.runtimes.environment import ServedEnvironment
from grader.sandbox.program import Limits, Program
from grader.spec.loading import load_spec
from grader.spec.samples import right_samples
from tests.checks.support import Memory

TYPICAL = {
    "cliff-walking": "right/textbook",
    "windy-gridworld": "right/numpy-script",
    "stochastic-gridworld": "right/package",
    "hidden-rewards": "right/python-plain",
    "grid-dqn": "right/textbook",
}
_EXCHANGES = 200_000


class MeteredLab(Lab):
    """Adds up this process's CPU time while programs run, and the steps and resets that it serves."""

    host_seconds = 0.0
    exchanges = 0

    def run(
        self, program: Program, limits: Limits, serve: Callable[[], ServedEnvironment | None] = lambda: None
    ) -> Evidence:
        before = time.process_time()
        evidence = super().run(program, limits, serve)
        self.host_seconds += time.process_time() - before
        self.exchanges += len(evidence.trace) + evidence.trace.n_episodes if evidence.trace else 0
        return evidence


class Cost(NamedTuple):
    wall: float
    cpu: float
    student: float
    serving: float  # this process, while programs run
    checks: float  # this process, between them
    exchanges: float


def cost_of(grader: Grader, archive: bytes, lab: MeteredLab) -> Cost:
    lab.host_seconds, lab.exchanges = 0.0, 0
    wall, cpu, host = time.perf_counter(), busy_seconds(), time.process_time()
    report = grader.grade("sample.zip", archive)
    wall, cpu, host = time.perf_counter() - wall, busy_seconds() - cpu, time.process_time() - host
    student = sum(run.cpu_seconds for run in report.runs)
    return Cost(wall, cpu, student, lab.host_seconds, host - lab.host_seconds, lab.exchanges)


def median_cost(grader: Grader, archive: bytes, lab: MeteredLab, rounds: int) -> Cost:
    """Once the ground truth is known and the modules are loaded, as on a worker."""
    grader.grade("sample.zip", archive)
    gc.freeze()
    return Cost(*np.median([cost_of(grader, archive, lab) for _ in range(rounds)], axis=0))


def row(name: str, lab: MeteredLab, rounds: int) -> tuple[str, ...]:
    spec, store = load_spec(name), Memory()
    archive = next(sample.archive for sample in right_samples(spec) if sample.name == TYPICAL[name])
    first, again = (
        median_cost(Grader(spec, secret_for(0), lab, store, keep_evidence=keep), archive, lab, rounds)
        for keep in (False, True)
    )
    sandboxes = first.cpu - first.student - first.serving - first.checks
    seconds = first.cpu, 1.25 * first.student + 0.15, first.student, first.serving, first.checks, sandboxes, again.wall
    return name, *(f"{n:.3f}" for n in seconds), f"{first.wall / again.wall:.0f}", f"{first.exchanges:.0f}"


def bare_exchange_seconds() -> float:
    """The least that serving a step can cost: one end of two pipes, on one core, with nothing to work out."""
    (requests, request), (replies, reply) = os.pipe(), os.pipe()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    if not (child := os.fork()):
        for _ in range(_EXCHANGES):
            os.write(request, bytes(FRAME.size))
            os.read(replies, REPLY.size)
        os._exit(0)
    before, answer = time.process_time(), bytes(REPLY.size)
    for _ in range(_EXCHANGES):
        os.read(requests, FRAME.size)
        os.write(reply, answer)
    os.waitpid(child, 0)
    return (time.process_time() - before) / _EXCHANGES


@click.command()
@click.argument("specs", nargs=-1, type=click.Choice(list(TYPICAL)))
@click.option("--rounds", default=5)
def main(specs: tuple[str, ...], rounds: int) -> None:
    with MeteredLab() as lab:
        assert isinstance(lab, MeteredLab)
        rows = [row(name, lab, rounds) for name in specs or TYPICAL]
    header = "spec", "all CPU, s", "aim", "student", "serving", "checks", "sandboxes", "regrade, s", "times", "steps"
    print_table(header, rows)
    click.echo(f"A bare exchange over two pipes costs the serving side {bare_exchange_seconds() * 1e6:.1f} µs.")


if __name__ == "__main__":
    main()
