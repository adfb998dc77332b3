"""CPU time of M-files with the lean layer and with Octave's own functions, and the cost of a run and of a step.

Run: python benchmarks/octave_layer.py [--limit SECONDS] [--seeds N] [FOLDER...]

Each folder or zip is a solution to `hidden-rewards`. With none, the bundled right samples are used.
"""

import os
import statistics
from itertools import product
from pathlib import Path

import click
import numpy as np

from grader.evidence import Ending, Evidence
from grader.intake.archive import pack, read_archive
from grader.intake.submission import Submission
from grader.runs.lab import Lab
from grader.runtimes import channel
from grader.runtimes.base import Call, Target
from grader.runtimes.environment import ServedEnvironment
from grader.runtimes.octave import OctaveRuntime
from grader.sandbox.program import Limits
from grader.spec.loading import load_spec
from reference.grids import Grid, Tile
from reference.hidden_rewards import generate_matrix

SAMPLES = Path(__file__).parents[1] / "specs/hidden-rewards/samples/right"
TASK2 = load_spec("hidden-rewards").definition.runs["task2"].target
MATRIX = generate_matrix(np.random.default_rng(1))
REPEATS = 7
STEPS = 50_000
WALKER = f"function s = walk(env)\nenv.reset();\nfor k = 1:{STEPS}\n[s, r, over, cut] = env.step(1);\nend\nend\n"


def solve(lab: Lab, submission: Submission, limit: float, seed: int, *, lean: bool) -> Evidence:
    runtime = OctaveRuntime(lean=lean)
    call = Call(TASK2, {"qevalreward": MATRIX}, seed)
    return lab.run(runtime.program(submission, runtime.locate(submission, TASK2), call), Limits(limit, 2 * limit))


def compare(lab: Lab, paths: list[Path], limit: float, seeds: int) -> None:
    """The two draw other numbers, and so may train for more or fewer trials. Several seeds even that out."""
    times = []
    print(f"{'':24}{'Octave, s':>10}{'lean, s':>10}{'ratio':>7}")
    for path in paths:
        submission = read_archive(path.name, pack(path))
        seconds: dict[bool, list[float]] = {False: [], True: []}
        for seed, is_lean in product(range(1, seeds + 1), seconds):
            evidence = solve(lab, submission, limit, seed, lean=is_lean)
            if evidence.ending is not Ending.RETURNED:
                print(f"{path.name:24}left out: {evidence.ending}", flush=True)
                break
            seconds[is_lean].append(evidence.cpu_seconds)
        else:
            own, lean = map(statistics.mean, seconds.values())
            times.append((own, lean))
            print(f"{path.name:24}{own:10.2f}{lean:10.2f}{own / lean:7.2f}", flush=True)
    if times:
        own_median, lean_median = (statistics.median(column) for column in zip(*times, strict=True))
        print(f"{'median':24}{own_median:10.2f}{lean_median:10.2f}{own_median / lean_median:7.2f}")
        print(f"median of the ratios: {statistics.median(own / lean for own, lean in times):.2f}")


def empty_run_seconds(lab: Lab) -> float:
    """Of the whole sandbox, since a run's own clock starts only once Octave is up."""
    submission = Submission("empty", {"RL_main.m": b"qevalstates = 1;"})
    program = OctaveRuntime().program(submission, "RL_main.m", Call(TASK2, {"qevalreward": MATRIX}, seed=1))
    with lab.sandbox.run(program, Limits()) as process:
        for _ in ("started", "finished"):
            _, length = channel.FRAME.unpack(channel.read_exactly(process.reader, channel.FRAME.size))
            channel.read_message(process.reader, length)
            os.write(process.writer, bytes(channel.REPLY.size))
        process.wait()
    return process.exit.cpu_seconds


def step_seconds(lab: Lab) -> float:
    """In the sandbox: the served environment's own share is on the host."""
    world = Grid(("S.G",), {"G": Tile(terminal=True)}).world()
    call = Call(Target("walk", ("env",)), {}, seed=1, spaces=(world.mdp.n_states, world.mdp.n_actions))
    program = OctaveRuntime().program(Submission("walk", {"walk.m": WALKER.encode()}), "walk.m", call)
    evidence = lab.run(program, Limits(), lambda: ServedEnvironment(world, 1, STEPS))
    assert evidence.ending is Ending.RETURNED, evidence.error
    return evidence.cpu_seconds / STEPS


@click.command(help=__doc__)
@click.option("--limit", default=40.0, help="CPU seconds for one run. A solution that needs more is left out.")
@click.option("--seeds", default=2, help="Runs of each solution, each way.")
@click.argument("folders", nargs=-1, type=click.Path(exists=True, path_type=Path))
def main(limit: float, seeds: int, folders: tuple[Path, ...]) -> None:
    with Lab() as lab:
        print(f"an empty run: {1e3 * statistics.median(empty_run_seconds(lab) for _ in range(REPEATS)):.0f} ms")
        print(f"env.step: {1e6 * statistics.median(step_seconds(lab) for _ in range(3)):.1f} us")
        compare(lab, list(folders) or sorted(SAMPLES.glob("matlab*")), limit, seeds)


if __name__ == "__main__":
    main()
