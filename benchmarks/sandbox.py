"""What the sandbox costs: a run against a bare process, and a served step against Gymnasium's own.

Run: python -m benchmarks.sandbox
"""

import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from grader.evidence import Ending, Evidence
from grader.intake.submission import Submission
from grader.runs.lab import RUNTIMES, Lab
from grader.runtimes.base import Call, Target
from grader.runtimes.environment import ServedEnvironment
from grader.sandbox.interpreter import ENVIRONMENT
from grader.sandbox.program import Limits
from reference.grids import Grid, Tile

RUNS, STEPS, REPEATS = 300, 200_000, 7
SOLUTION = (Path(__file__).parent / "value-iteration/samples/right/vectorised/solution.py").read_text()
GRID = Grid(("S....", *["....."] * 3, "....G"), step_reward=-5, success=0.8).world().mdp
MODEL = {"P": GRID.dense_transitions(), "R": GRID.expected_rewards, "gamma": 0.7}
CLIFF = Grid((*["." * 12] * 3, "SCCCCCCCCCCG"), {"C": Tile(sends_back=True, reward=-100)}, step_reward=-1).world()

# The same code walks both environments, and times itself.
WALK = """
import time
import numpy as np

def walk(env, steps):
    actions = np.random.default_rng(0).integers(4, size=steps).tolist()
    env.reset()
    started = time.perf_counter()
    for action in actions:
        _, _, terminated, _, _ = env.step(action)
        if terminated:
            env.reset()
    return np.array([time.perf_counter() - started])
"""


def run(lab: Lab, source: str, call: Call) -> Evidence:
    program = RUNTIMES["python"].program(Submission("s", {"solution.py": source.encode()}), "solution.py", call)
    evidence = lab.run(program, Limits(), lambda: ServedEnvironment(CLIFF, 0, STEPS) if call.spaces else None)
    assert evidence.ending is Ending.RETURNED, evidence.error
    return evidence


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def cost_of_runs(use_cgroups: bool) -> tuple[float, float, float]:
    """Wall time of the first run and of the median one, and CPU time a run over all processes."""
    call, before = Call(Target("value_iteration", tuple(MODEL)), MODEL, 0), cpu_seconds()
    with Lab(use_cgroups=use_cgroups) as lab:
        times = [timed(partial(run, lab, SOLUTION, call)) for _ in range(RUNS)]
    return times[0], statistics.median(times), (cpu_seconds() - before) / RUNS


def cost_of_bare_processes() -> tuple[float, float, float]:
    script = f"{SOLUTION}\nvalue_iteration(np.full((25, 4, 25), 0.04), np.ones((25, 4)), 0.7)"
    bare, before = partial(subprocess.run, [sys.executable, "-c", script], env=ENVIRONMENT, check=True), cpu_seconds()
    times = [timed(bare) for _ in range(RUNS // 10)]
    return times[0], statistics.median(times), (cpu_seconds() - before) / len(times)


def gymnasium_step(*, wrapped: bool) -> tuple[float, float]:
    """Wall and CPU time."""
    import gymnasium

    env, names, before = gymnasium.make("CliffWalking-v1"), {}, time.thread_time()
    exec(WALK, names)
    return names["walk"](env if wrapped else env.unwrapped, STEPS)[0] / STEPS, (time.thread_time() - before) / STEPS


def served_step(lab: Lab) -> tuple[float, float]:
    """Wall time, and the CPU time of both sides, with the making of the trace."""
    before = time.process_time()
    evidence = run(lab, WALK, Call(Target("walk", ("steps",)), {"steps": STEPS}, 0, spaces=(48, 4)))
    return evidence.arrays["result"][0] / STEPS, (evidence.cpu_seconds + time.process_time() - before) / STEPS


def steps_of_a_slot(_: int) -> list[tuple[float, float]]:
    with Lab() as lab:
        return [served_step(lab) for _ in range(REPEATS)]


def main() -> None:
    cores = len(os.sched_getaffinity(0))
    print(f"{cores} cores, load {os.getloadavg()[0]:.1f}\n")
    print(f"{'Value iteration, 5x5 (ms)':36}{'first':>8}{'wall':>8}{'CPU':>8}")
    for name, measure in (
        ("bare python process", cost_of_bare_processes),
        ("sandbox", partial(cost_of_runs, True)),
        ("sandbox, cgroups off", partial(cost_of_runs, False)),
    ):
        print(f"{name:36}" + "".join(f"{seconds * 1e3:8.1f}" for seconds in measure()))

    with Lab() as lab:
        rounds = [
            (gymnasium_step(wrapped=False), gymnasium_step(wrapped=True), served_step(lab)) for _ in range(REPEATS)
        ]
    with ProcessPoolExecutor(cores) as pool:
        together = [step for steps in pool.map(steps_of_a_slot, range(cores)) for step in steps]
    medians = [*np.median(rounds, axis=0), np.median(together, axis=0)]
    names = "Gymnasium, unwrapped", "Gymnasium, from gymnasium.make", "served", f"served, {cores} slots at once"
    print(f"\n{'A CliffWalking step (µs)':36}{'wall':>8}{'CPU':>8}   wall and CPU against the first row")
    for name, median in zip(names, medians, strict=True):
        ratios = median / medians[0]
        print(f"{name:36}{median[0] * 1e6:8.2f}{median[1] * 1e6:8.2f}{ratios[0]:8.2f}{ratios[1]:8.2f}")


if __name__ == "__main__":
    main()
