"""The square grid whose rewards are a matrix, state by action.

States count from 0, down the columns. The first is the start and the last is the goal.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise, product
from typing import Literal, get_args
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from reference.graphs import UNREACHED, distances_to
from reference.grids import COMPASS
from reference.mdp import MDP, OFFSETS, Floats, Layout, World
from reference.solvers import NotConvergedError, Solution, evaluate_policy, follow, policy_iteration

Moves = Literal["right_down", "no_revisits", "any"]

RIGHT, DOWN = COMPASS.index("right"), COMPASS.index("down")
OFF_GRID = -1.0
GAMMA_STEP = 0.0025  # the spacing of the gammas at which a path is judged

_SIDE = 10
_GOAL_REWARD = 9999
_PATH_REWARDS = (70, 100)
_OTHER_REWARDS = (1, 20)
_TASK1_REWARDS = (1, 100)
_DECOY_EXTRA = (1, 3)
_DECOYS = 3
_DECOY_MOVES = 3
_LEAST_TURNS = 5
_MOST_BORDER_CELLS = 7  # the start, the goal and their neighbours on the path always count
_SCREENING_STEP = 0.025
_LEAST_LEAD = 1.0  # by which each move of a generated path beats the others, so that it holds between gammas
_MAX_DRAWS = 300

_start_values: WeakKeyDictionary[World, dict[tuple[float, float], tuple[Floats, Floats]]] = WeakKeyDictionary()


def matrix_world(rewards: ArrayLike) -> World:
    """Actions are up, right, down, left. Moves off the grid are not allowed, whatever the matrix holds."""
    matrix = np.asarray(rewards, dtype=np.float64)
    side = math.isqrt(len(matrix)) if matrix.ndim == 2 else 0
    if side < 2 or matrix.shape != (side * side, len(COMPASS)):
        raise ValueError(
            "A reward matrix has a row for each cell of a square grid and 4 columns, such as 100x4. "
            f"This one is {'x'.join(map(str, matrix.shape)) or 'a single number'}."
        )
    states = np.arange(side * side)
    offsets = np.array([OFFSETS[direction] for direction in COMPASS])
    rows, columns = states[:, None] % side + offsets[:, 0], states[:, None] // side + offsets[:, 1]
    allowed = (rows >= 0) & (rows < side) & (columns >= 0) & (columns < side)
    terminal = states == states[-1]
    moves = allowed & ~terminal[:, None]
    if not np.isfinite(matrix[moves]).all():
        raise ValueError("The reward matrix has a move on the grid whose reward is not a finite number.")
    mdp = MDP(
        next_states=np.where(moves, columns * side + rows, states[:, None])[:, :, None],
        probabilities=np.ones((*matrix.shape, 1)),
        rewards=np.where(moves, matrix, 0.0)[:, :, None],
        terminal=terminal,
        start=(states == 0).astype(np.float64),
        allowed=allowed,
    )
    picture = ("S".ljust(side, "."), *["." * side] * (side - 2), "G".rjust(side, "."))
    cells = tuple((state % side, state // side) for state in range(side * side))
    return World(mdp, Layout(picture, cells, COMPASS))


def optimal_path(world: World, gamma: float) -> list[int] | None:
    """None if the optimal policy never reaches the goal. Of tied paths, a shortest."""
    mdp = world.mdp
    try:
        best = policy_iteration(mdp, gamma).best_actions()
    except NotConvergedError:
        return None
    distance = distances_to(mdp, mdp.terminal, best)
    if distance[0] == UNREACHED:
        return None
    nearer = best & (distance[mdp.next_states[:, :, 0]] == distance[:, None] - 1)
    return follow(mdp, np.where(nearer.any(axis=1), nearer.argmax(axis=1), best.argmax(axis=1)), 0, mdp.n_states)


def path_return(world: World, path: Sequence[int], gamma: float) -> float:
    """The discounted reward of a path; gamma 1 sums it. Raises ValueError if a step is not a move."""
    rewards = _path_rewards(world.mdp, path)
    return float(rewards @ float(gamma) ** np.arange(len(rewards)))


def optimal_gammas(world: World, path: Sequence[int], low: float, high: float) -> tuple[float, ...]:
    """The gammas from low to high, GAMMA_STEP apart, at which a path from start to goal earns the optimum."""
    rewards = _path_rewards(world.mdp, path)
    if len(path) == 0 or path[0] != 0 or not world.mdp.terminal[path[-1]]:
        return ()
    known = _start_values.setdefault(world, {})
    if (low, high) not in known:
        gammas = _gammas(low, high, GAMMA_STEP)
        known[low, high] = (
            gammas,
            np.array([s.values[0] if s else np.inf for s in _solve_each(world, gammas)]),
        )
    gammas, optimum = known[low, high]
    earned = gammas[:, None] ** np.arange(len(rewards)) @ rewards
    return tuple(gammas[np.isclose(earned, optimum, rtol=1e-11, atol=1e-11)].tolist())


def lookahead_path(world: World, depth: int, gamma: float, moves: Moves = "no_revisits") -> list[int]:
    """The walk of a program that does not learn: it takes the first move of the best next `depth` moves.

    Depth 1 is greedy, and gamma 1 sums the rewards. The walk ends at the goal, at a dead end or on a repeat.
    """
    path = [0]
    worth = _lookahead(world, depth, gamma, moves)
    while path[-1] not in path[:-1] and (options := worth(path)):
        path.append(max(options, key=options.__getitem__))
    return path


def could_look_ahead(world: World, path: Sequence[int], depth: int, gamma: float, moves: Moves) -> bool:
    """Whether each move is one that `lookahead_path` could take, however it breaks ties or leaves a dead end."""
    worth = _lookahead(world, depth, gamma, moves)
    for length in range(1, min(len(path), world.mdp.n_states)):
        options = worth(list(path[:length]))
        if options and options.get(path[length], -math.inf) < max(options.values()) - 1e-9:
            return False
    return True


def blind_return(world: World, gamma: float) -> float:
    """What a walk to the goal earns on average if it goes right or down at random."""
    mdp = _right_or_down(world.mdp)
    return float(evaluate_policy(mdp, mdp.allowed / mdp.allowed.sum(axis=1, keepdims=True), gamma)[0])


def _lookahead(world: World, depth: int, gamma: float, moves: Moves) -> Callable[[list[int]], dict[int, float]]:
    """From a walk so far, to what each next state is worth over `depth` moves."""
    mdp = world.mdp
    next_states, rewards = mdp.next_states[:, :, 0].tolist(), mdp.rewards[:, :, 0].tolist()
    usable = (_right_or_down(mdp) if moves == "right_down" else mdp).allowed & ~mdp.terminal[:, None]
    actions = usable.tolist()

    def worth(walk: list[int], remaining: int = depth) -> dict[int, float]:
        here = walk[-1]
        return {
            there: reward + gamma * max(worth([*walk, there], remaining - 1).values(), default=0)
            if remaining > 1
            else reward
            for there, reward, possible in zip(next_states[here], rewards[here], actions[here], strict=True)
            if possible and (moves == "any" or there not in walk)
        }

    return worth


def generate_matrix(
    rng: np.random.Generator,
    gammas: tuple[float, float] = (0.7, 0.95),
    enter_goal_from: Literal["above", "left"] = "above",
) -> Floats:
    """A 100x4 matrix with one optimal path over the range of gamma, which no short lookahead finds."""
    for _ in range(_MAX_DRAWS):
        actions = _draw_actions(rng, DOWN if enter_goal_from == "above" else RIGHT)
        path = _walk(0, actions)
        matrix = _random_matrix(rng, _OTHER_REWARDS)
        matrix[path[:-1], actions] = rng.integers(*_PATH_REWARDS, len(actions), endpoint=True)
        matrix[path[-2], actions[-1]] = _GOAL_REWARD
        if _add_decoys(rng, matrix, path, actions) and _is_fair(matrix_world(matrix), path, actions, gammas):
            return matrix
    raise ValueError(
        f"None of {_MAX_DRAWS} matrices had one optimal path for all gammas from {gammas[0]} to {gammas[1]}. "
        "Narrow the range: 0.7 to 0.95 works."
    )


def generate_task1_matrix(rng: np.random.Generator) -> Floats:
    """A 100x4 matrix like a course's own: at gamma 0.9 the goal is worth the way, and at 0.5 a cycle pays more."""
    while True:
        matrix = _random_matrix(rng, _TASK1_REWARDS)
        matrix[-2, DOWN] = matrix[-1 - _SIDE, RIGHT] = _GOAL_REWARD
        world = matrix_world(matrix)
        if optimal_path(world, 0.5) is None and all(optimal_path(world, gamma) for gamma in (0.89, 0.9)):
            return matrix


def _random_matrix(rng: np.random.Generator, rewards: tuple[int, int]) -> Floats:
    on_grid = matrix_world(np.zeros((_SIDE * _SIDE, len(COMPASS)))).mdp.allowed
    return np.where(on_grid, rng.integers(*rewards, on_grid.shape, endpoint=True), OFF_GRID)


def _path_rewards(mdp: MDP, path: Sequence[int]) -> Floats:
    states = np.asarray(path, dtype=np.int64)
    if ((states < 0) | (states >= mdp.n_states)).any():
        raise ValueError(f"The path has a state outside 0 to {mdp.n_states - 1}.")
    here, there = states[:-1], states[1:]
    taken = (mdp.next_states[here, :, 0] == there[:, None]) & mdp.allowed[here] & ~mdp.terminal[here, None]
    if not taken.any(axis=1).all():
        step = taken.any(axis=1).argmin()
        raise ValueError(f"No move leads from state {here[step]} to state {there[step]}.")
    return np.asarray(mdp.rewards[here, taken.argmax(axis=1), 0])


def _gammas(low: float, high: float, step: float) -> Floats:
    """Both ends, and the multiples of the step between them: people choose round values."""
    if not 0 <= low <= high <= 1:
        raise ValueError(f"A range of gamma runs upwards within 0 to 1, and {low} to {high} does not.")
    between = np.round(np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step, 10)
    return np.unique(np.clip([low, *between, high], low, high))


def _solve_each(world: World, gammas: Floats) -> Iterator[Solution | None]:
    """None where the optimum is unbounded. Each gamma starts from the policy of the one before."""
    policy = None
    for gamma in gammas:
        try:
            solution = policy_iteration(world.mdp, gamma, policy)
        except NotConvergedError:
            yield None
        else:
            policy = solution.q.argmax(axis=1)
            yield solution


def _right_or_down(mdp: MDP) -> MDP:
    forward = np.isin(np.arange(mdp.n_actions), (RIGHT, DOWN))
    return replace(mdp, allowed=mdp.allowed & (forward | mdp.terminal[:, None]))


def _walk(state: int, actions: Sequence[int]) -> list[int]:
    return list(accumulate((_SIDE if action == RIGHT else 1 for action in actions), initial=state))


def _draw_actions(rng: np.random.Generator, last: int) -> list[int]:
    others = [RIGHT, DOWN] * (_SIDE - 1)
    others.remove(last)
    while True:
        actions = [*rng.permutation(others).tolist(), last]
        turns = sum(one != other for one, other in pairwise(actions))
        on_border = sum(not {0, _SIDE - 1}.isdisjoint(divmod(state, _SIDE)) for state in _walk(0, actions))
        if turns >= _LEAST_TURNS and on_border <= _MOST_BORDER_CELLS:
            return actions


def _add_decoys(rng: np.random.Generator, matrix: Floats, path: list[int], actions: list[int]) -> bool:
    """Add branches that pay a little more than the path, move for move. False if there is no room."""
    used, added = set(path), 0
    # The last fork is far enough from the goal that its reward is out of sight.
    for fork in rng.permutation(len(actions) - _DECOY_MOVES).tolist():
        branch = [RIGHT + DOWN - actions[fork], *rng.choice((RIGHT, DOWN), _DECOY_MOVES - 1).tolist()]
        column, row = divmod(path[fork], _SIDE)
        states = _walk(path[fork], branch)
        fits = row + branch.count(DOWN) < _SIDE and column + branch.count(RIGHT) < _SIDE
        if fits and used.isdisjoint(states[1:]):
            beside = slice(fork, fork + _DECOY_MOVES)
            extra = rng.integers(*_DECOY_EXTRA, _DECOY_MOVES, endpoint=True)
            matrix[states[:-1], branch] = matrix[path[beside], actions[beside]] + extra
            used.update(states)
            added += 1
            if added == _DECOYS:
                return True
    return False


def _is_fair(world: World, path: list[int], actions: list[int], gammas: tuple[float, float]) -> bool:
    """Whether the path wins clearly by every honest measure, and escapes every lookahead."""

    def wins(solution: Solution | None) -> bool:
        if solution is None:
            return False
        close = solution.best_actions(_LEAST_LEAD)[path[:-1]]
        return bool((close == np.eye(len(COMPASS), dtype=np.bool_)[actions]).all())

    discounts = (gammas[0], sum(gammas) / 2, gammas[1], 1.0)
    lookaheads = product(range(1, _DECOY_MOVES + 1), discounts, get_args(Moves))
    return (
        all(map(wins, _solve_each(world, _gammas(*gammas, _SCREENING_STEP))))
        and wins(policy_iteration(_right_or_down(world.mdp), 1.0))
        and all(lookahead_path(world, *lookahead) != path for lookahead in lookaheads)
    )
