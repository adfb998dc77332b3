"""CPU time and peak memory of each command, as a whole process, on worlds of growing size.

Run: python benchmarks/large_world.py [FORM:SIDE...], such as grid:100 for a maze of 10,000 states.

The spec asks for Q-learning. `solve` comes first, so it alone works out the reference's curves.
"""

import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from grader.spec.scaffold import new_spec_files
from reference.random_grids import random_grid

WORLDS = ("grid:10", "grid:100", "grid:200", "npz:100", "csv:100")
BELLMARK = Path(sys.executable).with_name("bellmark")
COMMANDS = {
    "solve --html": "spec solve . --seed 0 --html ../truth",
    "verify": "spec verify . --jobs 1",
    "grade": "grade . samples/wrong/no-discount --seed 0",
    "starter": "spec starter . ../for-students",
}
SPEC = """
name: large
title: Large
worlds:
  large: {{{world}, max_steps: 200}}
runs:
  training: {{kind: learner, function: q_learning, rule: q_learning, episodes: 200, alpha: 0.5, gamma: 0.99}}
checks:
  - {{id: rule, kind: update_rule, points: 25}}
  - {{id: exploration, kind: exploration, points: 25}}
  - {{id: convergence, kind: convergence, points: 25}}
  - {{id: optimality, kind: optimality, points: 25}}
"""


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


def cost(command: str, spec: Path, cache: str) -> str:
    environment = {**os.environ, "XDG_CACHE_HOME": cache}
    process = subprocess.Popen([BELLMARK, *command.split()], cwd=spec, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


def row(world: str, cache: str) -> str:
    form, side = world.split(":")
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder, "large")
        for path, content in (new_spec_files("large", "q_learning", "grid") | files_of(form, int(side))).items():
            (spec / path).parent.mkdir(parents=True, exist_ok=True)
            (spec / path).write_bytes(content)
        costs = [cost(command, spec, cache) for command in COMMANDS.values()]
    return f"| {form} | {int(side) ** 2:,} | {' | '.join(costs)} |"


def main() -> None:
    print(f"| World | States | {' | '.join(COMMANDS)} |\n|---|---|{'---|' * len(COMMANDS)}", flush=True)
    with tempfile.TemporaryDirectory() as cache:
        row("grid:3", cache)  # fills the caches that a machine fills once, such as that of fonts
        for world in sys.argv[1:] or WORLDS:
            print(row(world, cache), flush=True)


if __name__ == "__main__":
    main()
