"""CPU time and memory to load, solve and grade on worlds of growing size. Each size runs in a process of its own."""

import io
import resource
import subprocess
import sys
import time

import numpy as np

from grader.grading import Grader
from grader.intake.zips import write_zip
from grader.runs.lab import Lab
from grader.spec.loading import read_spec
from grader.spec.scaffold import new_spec_files
from reference.random_grids import random_grid

SIDES = {"grid": (50, 100, 200), "npz": (100, 200), "csv": (100,)}
SPEC = """
name: large
title: Large
worlds:
  large: {{{world}, max_steps: 200}}
runs:
  training: {{kind: learner, function: q_learning, rule: q_learning, episodes: 200, alpha: 0.5, gamma: 0.99}}
checks:
  - {{id: rule, kind: update_rule, points: 50}}
  - {{id: convergence, kind: convergence, points: 25}}
  - {{id: optimality, kind: optimality, points: 25}}
"""


class Memory(dict[str, bytes]):
    put = dict.__setitem__


def files_of(form: str, side: int) -> dict[str, bytes]:
    grid = random_grid(np.random.default_rng(0), side, side, walls=0.2, success=0.8 if form == "grid" else 1)
    if form == "grid":
        world = f"kind: grid, map: {list(grid.rows)}, step_reward: -1, success: 0.8"
        return {"spec.yaml": SPEC.format(world=world).encode()}
    mdp, buffer = grid.world().mdp, io.BytesIO()
    if form == "npz":
        np.savez(buffer, next_state=mdp.next_states[:, :, 0], reward=mdp.rewards[:, :, 0])
    else:
        rows = np.stack([*np.indices(mdp.allowed.shape), mdp.next_states[:, :, 0], mdp.rewards[:, :, 0]], axis=2)
        np.savetxt(buffer, rows.reshape(-1, 4), "%g", ",", header="state,action,next_state,reward", comments="")
    world = f"kind: matrices, file: model.{form}"
    return {"spec.yaml": SPEC.format(world=world).encode(), f"model.{form}": buffer.getvalue()}


def measure(form: str, side: int) -> None:
    archive = write_zip(files_of(form, side).items())
    solution = new_spec_files("large", "q_learning", "grid")["samples/right/plain/solution.py"]
    with Lab() as lab:
        times = [time.process_time()]
        grader = Grader(read_spec(archive), b"", lab, Memory())
        grader.truth.instances_of_world("large", hidden=False)
        times.append(time.process_time())
        grader.exhibits()
        times.append(time.process_time())
        report = grader.grade("solution", write_zip([("solution.py", solution)]))
        times.append(time.process_time())
    assert report.score == 100, report
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"| {form} | {side**2:,} | {' | '.join(f'{spent:.2f}' for spent in np.diff(times))} | {peak:.0f} |")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        measure(sys.argv[1], int(sys.argv[2]))
    else:
        print("| World | States | Load, s | Solve, s | Grade, s | Peak, MB |\n|---|---|---|---|---|---|", flush=True)
        for form, sides in SIDES.items():
            for side in sides:
                subprocess.run([sys.executable, __file__, form, str(side)], check=True)
