"""What a grading costs beside the student's own code, and what a regrade from stored evidence costs.

python -m benchmarks.grading_cost

CPU time is the whole machine's, so run it on one that does nothing else.
"""

import time
from collections.abc import Callable
from statistics import median

import click

from benchmarks.peers.__main__ import busy_seconds
from grader.grading import Grader
from grader.local import secret_for
from grader.report.model import Report
from grader.report.terminal import print_table
from grader.runs.lab import Lab
from grader.spec.loading import load_spec
from grader.spec.samples import right_samples
from tests.checks.support import Memory

TYPICAL = {
    "cliff-walking": "right/textbook",
    "windy-gridworld": "right/numpy-script",
    "stochastic-gridworld": "right/package",
    "hidden-rewards": "right/python-plain",
}


def measured(grade: Callable[[], Report], rounds: int) -> tuple[float, float, float]:
    """Medians of wall time, all CPU time and the student's, once the ground truth is known."""
    grade()
    figures = []
    for _ in range(rounds):
        wall, cpu = time.perf_counter(), busy_seconds()
        report = grade()
        figures.append((time.perf_counter() - wall, busy_seconds() - cpu, sum(run.cpu_seconds for run in report.runs)))
    wall, cpu, own = map(median, zip(*figures, strict=True))
    return wall, cpu, own


def row(name: str, lab: Lab, rounds: int) -> tuple[str, ...]:
    spec, store = load_spec(name), Memory()
    archive = next(sample.archive for sample in right_samples(spec) if sample.name == TYPICAL[name])
    afresh, again = (Grader(spec, secret_for(0), lab, store, keep_evidence=keep) for keep in (False, True))
    wall, cpu, own = measured(lambda: afresh.grade(name, archive), rounds)
    regrade = measured(lambda: again.grade(name, archive), rounds)[0]
    return name, *(f"{n:.3f}" for n in (own, cpu, 1.25 * own + 0.15, wall, regrade)), f"{wall / regrade:.1f}"


@click.command()
@click.argument("specs", nargs=-1, type=click.Choice(list(TYPICAL)))
@click.option("--rounds", default=5)
def main(specs: tuple[str, ...], rounds: int) -> None:
    with Lab() as lab:
        rows = [row(name, lab, rounds) for name in specs or TYPICAL]
    print_table(("spec", "student's CPU, s", "all CPU, s", "target", "wall, s", "regrade, s", "times as fast"), rows)


if __name__ == "__main__":
    main()
