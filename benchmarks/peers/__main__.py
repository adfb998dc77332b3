"""Bellmark beside nbgrader, Otter-Grader and bare Python, on one assignment and one class. `make bench` runs it.

CPU time is the whole machine's, since kernels and sandboxes are not all children that are waited for.
So run it on a machine that does nothing else.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import click
import psutil

from benchmarks.peers import graders
from benchmarks.service.latency import median_latency
from grader.report.terminal import print_table

SetUp = Callable[[Path, int, list[str]], graders.Grading]
GRADERS: dict[str, SetUp] = {
    "Bellmark": graders.bellmark,
    "bare Python": graders.bare_python,
    "nbgrader": graders.nbgrader,
    "Otter": graders.otter,
}
_SINGLE_ROUNDS, _SUBMISSIONS = 3, 11


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    scores: list[float]


def busy_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def timed(set_up: SetUp, size: int, tests: list[str]) -> Timing:
    """In a new folder with an empty cache, so that nothing is known from an earlier round."""
    with tempfile.TemporaryDirectory() as folder:
        grading = set_up(Path(folder), size, tests)
        environment = os.environ | {"XDG_CACHE_HOME": folder}
        wall, cpu = time.perf_counter(), busy_seconds()
        done = subprocess.run(grading.command, cwd=folder, env=environment, capture_output=True, text=True)
        wall, cpu = time.perf_counter() - wall, busy_seconds() - cpu
        if done.returncode:
            raise click.ClickException(done.stderr[-3000:])
        return Timing(wall, cpu, grading.scores(done.stdout))


@click.command()
@click.option("--size", default=200, help="Submissions in the class.")
@click.option("--rounds", default=3, help="Each figure is the median of this many.")
@click.option("--otter-rounds", default=1, help="One of its rounds takes as long as all the others'.")
@click.option("--only", multiple=True, type=click.Choice(list(GRADERS)[1:]), help="Beside Bellmark.")
def main(size: int, rounds: int, otter_rounds: int, only: tuple[str, ...]) -> None:
    os.environ["PATH"] = f"{graders.PEERS}:{os.environ['PATH']}"  # nbgrader starts alembic by name
    timings: dict[str, list[Timing]] = {name: [] for name in ("Bellmark", *(only or GRADERS))}
    with tempfile.TemporaryDirectory() as folder:
        tests = graders.write_tests(Path(folder))
        for number in range(rounds):
            for name, earlier in timings.items():
                if name != "Otter" or number < otter_rounds:
                    earlier.append(timing := timed(GRADERS[name], size, tests))
                    click.echo(f"{name}: {timing.wall:.2f} s", err=True)
                    if timing.scores != timings["Bellmark"][0].scores or len(timing.scores) != size:
                        raise click.ClickException(f"The scores of {name} and Bellmark differ: {timing.scores}")
    medians = {name: (median(t.wall for t in all_), median(t.cpu for t in all_)) for name, all_ in timings.items()}
    own_wall, own_cpu = medians["Bellmark"]
    full_marks = timings["Bellmark"][0].scores.count(100)
    click.echo(f"All agree on the {size} scores, of which {full_marks} are full marks.")
    print_table(
        ("grader", "wall, s", "CPU, s", "wall / Bellmark's", "CPU / Bellmark's"),
        [
            (name, f"{wall:.2f}", f"{cpu:.2f}", f"{wall / own_wall:.1f}", f"{cpu / own_cpu:.1f}")
            for name, (wall, cpu) in medians.items()
        ],
    )
    if "nbgrader" in timings:
        one_submission()


def one_submission() -> None:
    with tempfile.TemporaryDirectory() as folder:
        tests = graders.write_tests(Path(folder))
        theirs = median(timed(graders.nbgrader, 1, tests).wall for _ in range(_SINGLE_ROUNDS))
    ours = median_latency(_SUBMISSIONS)
    click.echo(f"nbgrader takes {theirs:.2f} s for one submission, which is {theirs / ours:.1f} times as long.")


if __name__ == "__main__":
    main()
