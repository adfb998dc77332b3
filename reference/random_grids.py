"""Random maps on which every open cell can reach a goal."""

import heapq
from dataclasses import replace

import numpy as np

from reference.grids import COMPASS, Grid, Tile, check_rules
from reference.mdp import OFFSETS, Direction


def random_grid(
    rng: np.random.Generator,
    rows: int,
    columns: int,
    *,
    walls: float = 0.0,
    goals: int = 1,
    hazards: int = 0,
    step_reward: float = -1.0,
    goal_reward: float = 10.0,
    hazard_reward: float = -10.0,
    success: float = 1.0,
    actions: tuple[Direction, ...] = COMPASS,
    max_steps: int | None = None,
) -> Grid:
    """A map with a uniform start, on which every open cell can reach a goal without meeting a hazard.

    Goals "G" and hazards "H" both end the episode. `walls` is the share of cells that are walls.
    """
    if rows < 1 or columns < 1 or goals < 1 or hazards < 0 or not 0 <= walls < 1:
        raise ValueError(
            "A random grid needs at least one row, column and goal, no negative count of hazards, "
            "and a share of walls from 0 to below 1."
        )
    n_walls = round(walls * rows * columns)
    n_open = rows * columns - n_walls - hazards - goals
    if n_open < 1:
        raise ValueError(
            f"{n_walls} walls, {goals} goals and {hazards} hazards leave no open cell on a {rows}x{columns} grid."
        )
    legend = {"G": Tile(terminal=True, reward=goal_reward), "H": Tile(terminal=True, reward=hazard_reward)}
    rules = Grid((), legend, actions, step_reward, success, max_steps=max_steps)
    check_rules(rules)
    symbols = _grow_open_cells(rng, rows, columns, goals, n_open, actions)
    blocked = np.flatnonzero(symbols == "#")
    symbols.flat[rng.choice(blocked, hazards, replace=False)] = "H"
    return replace(rules, rows=tuple("".join(row) for row in symbols))


def _grow_open_cells(
    rng: np.random.Generator, rows: int, columns: int, goals: int, n_open: int, actions: tuple[Direction, ...]
) -> np.ndarray[tuple[int, ...], np.dtype[np.str_]]:
    """Open cells outwards from the goals, so that no draw has to be rejected, however many walls it has."""
    # Each cell keeps one random cost, so costly cells stay shut and walls are scattered, not left at the rim.
    costs = rng.random((rows, columns))
    # Where the agent cannot move both ways along an axis, a goal at the far corner lets every cell reach one.
    ranking = rng.random((rows, columns))
    drift = np.sum([OFFSETS[action] for action in actions], axis=0)
    if drift.any():
        ranking[-1 if drift[0] > 0 else 0, -1 if drift[1] > 0 else 0] = -1
    symbols = np.full((rows, columns), "#")
    frontier = [(-1.0, *divmod(int(cell), columns)) for cell in np.argsort(ranking, axis=None)[:goals]]
    heapq.heapify(frontier)
    seen = {(row, column) for _, row, column in frontier}
    for opened in range(goals + n_open):
        if not frontier:
            raise ValueError(f"With only {', '.join(actions)}, too few cells can reach a goal.")
        _, row, column = heapq.heappop(frontier)
        symbols[row, column] = "G" if opened < goals else "."
        for action in actions:
            before = (row - OFFSETS[action][0], column - OFFSETS[action][1])
            if 0 <= before[0] < rows and 0 <= before[1] < columns and before not in seen:
                seen.add(before)
                heapq.heappush(frontier, (float(costs[before]), *before))
    return symbols
