"""Worlds drawn as text: one symbol a cell, and a legend that says what each symbol does."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from reference.mdp import MDP, OFFSETS, Cell, Direction, Flags, Floats, Integers, Layout, World

COMPASS: tuple[Direction, ...] = ("up", "right", "down", "left")  # clockwise


class GridError(ValueError):
    """`place` is the field of the grid that is wrong, and perhaps a row or a symbol in it."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.place = place


@dataclass(frozen=True)
class Tile:
    """What one symbol of a map does."""

    wall: bool = False
    start: bool = False  # with several start tiles, the start is uniform over them
    terminal: bool = False
    reward: float | None = None  # paid on ending a step here; None is the grid's step_reward
    exit_reward: float | None = None  # any action from here pays this and ends the episode
    push: Direction | None = None  # added to the move when leaving this tile
    push_strength: int = 1
    teleport: str | None = None  # the symbol of the tile to which every action from here leads
    teleport_reward: float | None = None  # paid for that, in place of what the target pays
    sends_back: bool = False  # entering pays the reward and puts the agent on the start at once


DEFAULT_LEGEND: Mapping[str, Tile] = {
    ".": Tile(),
    "#": Tile(wall=True),
    "S": Tile(start=True),
    "G": Tile(terminal=True),
}


@dataclass(frozen=True)
class Grid:
    """A map and the rules of moving on it.

    States are numbered along the rows, and walls are terminal states that nothing reaches. If any tile has an
    exit_reward there is one more state, terminal and last. A step is a move, which may slip sideways; then
    perhaps a gust; then the cell on which the agent has come to rest pays.
    """

    rows: tuple[str, ...]
    legend: Mapping[str, Tile] = field(default_factory=dict)
    actions: tuple[Direction, ...] = COMPASS
    step_reward: float = 0.0
    success: float = 1.0  # the probability that a move goes as intended
    left_bias: float = 0.5  # the share of slips that go to the agent's left
    gust: float = 0.0  # the probability of a further move in gust_direction
    gust_direction: Direction = "right"
    start: Cell | None = None  # overrides the start tiles
    max_steps: int | None = None
    bump_reward: float | None = None  # paid for a step that ends where it began, in place of what the cell pays

    def world(self) -> World:
        """Raises GridError, naming the cause, if the map or its rules make no sense."""
        _check_map(self)
        check_rules(self)
        board = _Board(self)
        return World(board.mdp(), board.layout(), self.max_steps)


def _check_map(grid: Grid) -> None:
    if not grid.rows or not grid.rows[0]:
        raise GridError("The map is empty.", "rows")
    for symbol, tile in grid.legend.items():
        _check_tile(symbol, tile)
    known = {**DEFAULT_LEGEND, **grid.legend}
    width = Counter(map(len, grid.rows)).most_common(1)[0][0]
    for number, row in enumerate(grid.rows):
        if len(row) != width:
            message = f"The map is ragged: row {number} has {len(row)} cells, and others have {width}."
            raise GridError(
                f"{message} Make them equally long: . is plain, # a wall and a space no cell.", "rows", number
            )
        for column, symbol in enumerate(row):
            if symbol not in known:
                raise GridError(
                    f"The symbol {symbol!r} at ({number}, {column}) is not in the legend, which has {' '.join(known)}. "
                    "Add it there, or use one of those.",
                    "rows",
                    number,
                )


def _check_tile(symbol: str, tile: Tile) -> None:
    if len(symbol) != 1 or symbol.isspace():
        message = f"A symbol in the legend is one character that is no space, and {symbol!r} is not."
        raise GridError(message, "legend", symbol)
    roles = {
        "wall": tile.wall,
        "terminal": tile.terminal,
        "exit_reward": tile.exit_reward is not None,
        "push": tile.push is not None,
        "teleport": tile.teleport is not None,
        "sends_back": tile.sends_back,
        "start": tile.start and (tile.wall or tile.terminal or tile.sends_back),
    }
    chosen = [name for name, present in roles.items() if present]
    if len(chosen) > 1:
        raise GridError(
            f"The tile {symbol!r} cannot have both {chosen[0]} and {chosen[1]}. Keep one.", "legend", symbol
        )
    rewards = (tile.reward, tile.exit_reward, tile.teleport_reward)
    faults = {
        "a teleport_reward, and no teleport. Add one": tile.teleport is None and tile.teleport_reward is not None,
        "a push_strength, and no push. Add one, such as `push: up`": tile.push is None and tile.push_strength > 1,
        "a negative push_strength. Push the other way instead": tile.push_strength < 0,
        "a reward that is not a finite number": not all(math.isfinite(reward or 0.0) for reward in rewards),
        "a reward, but no step ends on a wall. Set the world's bump_reward": tile.wall and tile.reward is not None,
    }
    for fault, found in faults.items():
        if found:
            raise GridError(f"The tile {symbol!r} has {fault}.", "legend", symbol)
    if tile.push is not None:
        _check_direction(tile.push)


def _check_direction(direction: str) -> None:
    if direction not in COMPASS:
        raise GridError(f"{direction!r} is not a direction. Use up, right, down or left.")


def check_rules(grid: Grid) -> None:
    if not grid.actions or len(set(grid.actions)) != len(grid.actions):
        raise GridError("The actions must be one or more directions, none of them twice.", "actions")
    for direction in (*grid.actions, grid.gust_direction):
        _check_direction(direction)
    for name, value in (("success", grid.success), ("left_bias", grid.left_bias), ("gust", grid.gust)):
        if not 0 <= value <= 1:
            raise GridError(f"{name} is a probability, from 0 to 1, and cannot be {value}.", name)
    if not math.isfinite(grid.step_reward):
        raise GridError("step_reward is not a finite number.", "step_reward")
    if grid.max_steps is not None and grid.max_steps < 1:
        raise GridError(f"max_steps must be at least 1, and is {grid.max_steps}.", "max_steps")


class _Board:
    """A checked grid as arrays over its cells."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.height, self.width = len(grid.rows), len(grid.rows[0])
        self.legend = {**DEFAULT_LEGEND, **grid.legend}
        self.symbols = "".join(grid.rows)
        self.tiles = [self.legend[symbol] for symbol in self.symbols]
        self.wall = self._flags(lambda tile: tile.wall)
        self.terminal = self._flags(lambda tile: tile.wall or tile.terminal)
        self.exits = self._flags(lambda tile: tile.exit_reward is not None)
        self.sends_back = self._flags(lambda tile: tile.sends_back)

    def _flags(self, test: Callable[[Tile], bool]) -> Flags:
        return np.array([test(tile) for tile in self.tiles])

    @cached_property
    def starts(self) -> Integers:
        if self.grid.start is None:
            marked = self._flags(lambda tile: tile.start)
            if self.terminal.all():
                raise GridError("The map has no cell to start on: all are walls or terminal.", "rows")
            return np.flatnonzero(marked if marked.any() else ~self.terminal)
        row, column = self.grid.start
        if not (0 <= row < self.height and 0 <= column < self.width):
            message = f"The start ({row}, {column}) is outside the {self.height}x{self.width} map."
            raise GridError(f"{message} Rows and columns count from 0.", "start")
        state = row * self.width + column
        if self.terminal[state] or self.sends_back[state]:
            raise GridError(
                f"The start ({row}, {column}) is on {self.symbols[state]!r}, where the agent cannot stand.", "start"
            )
        return np.array([state])

    def _teleport_target(self, symbol: str, target: str) -> int:
        if self.grid.start is not None and (target == "S" or self.legend.get(target, Tile()).start):
            return int(self.starts[0])
        count = self.symbols.count(target) if target in self.legend else 0
        if count != 1:
            raise GridError(
                f"The tile {symbol!r} teleports to {target!r}, which must be on the map once, "
                f"and is there {count} times.",
                "legend",
                symbol,
            )
        if self.legend[target].wall:
            raise GridError(f"The tile {symbol!r} teleports into a wall.", "legend", symbol)
        return self.symbols.index(target)

    def _slide(self, cells: Integers, axis: int, lengths: Integers) -> Integers:
        """Go a signed number of cells along one axis, and stop short of a wall or the edge."""
        for done in range(int(np.abs(lengths).max())):
            place = list(np.divmod(cells, self.width))
            place[axis] = place[axis] + np.sign(lengths) * (np.abs(lengths) > done)
            ahead = np.ravel_multi_index(place, (self.height, self.width), mode="clip")
            cells = np.where(self.wall[ahead], cells, ahead)
        return cells

    @cached_property
    def destinations(self) -> dict[Direction, Integers]:
        """Where a move in each direction leads from each cell, pushes and teleports included."""
        longest = max(self.height, self.width)
        pushes = np.zeros((len(self.tiles), 2), dtype=np.int64)
        teleports = np.full(len(self.tiles), -1)
        for symbol in dict.fromkeys(self.symbols):
            tile = self.legend[symbol]
            here = np.array([other == symbol for other in self.symbols])
            if tile.push is not None:
                pushes[here] = np.array(OFFSETS[tile.push]) * min(tile.push_strength, longest)
            if tile.teleport is not None:
                teleports[here] = self._teleport_target(symbol, tile.teleport)
        destinations = {}
        for direction, offset in OFFSETS.items():
            cells = np.arange(len(self.tiles))
            # The move's own axis comes first, which decides what a wall at the corner blocks.
            for axis in (0, 1) if offset[0] else (1, 0):
                cells = self._slide(cells, axis, pushes[:, axis] + offset[axis])
            destinations[direction] = np.where(teleports >= 0, teleports, cells)
        return destinations

    def _landings(self) -> tuple[Integers, Floats]:
        """The cells on which a step may end, by cell, action and outcome, and each outcome's chance."""
        grid = self.grid
        slip = 1 - grid.success
        by_turn = {0: grid.success, -1: slip * grid.left_bias, 1: slip * (1 - grid.left_bias)}
        turns = [turn for turn, chance in by_turn.items() if chance > 0]
        chances = np.array([by_turn[turn] for turn in turns])
        moves = [
            [self.destinations[COMPASS[(COMPASS.index(action) + turn) % 4]] for turn in turns]
            for action in grid.actions
        ]
        cells = np.array(moves).transpose(2, 0, 1)
        if grid.gust == 0:
            return cells, chances
        sheltered = self.terminal | self.exits | self.sends_back
        blown = np.where(sheltered[cells], cells, self.destinations[grid.gust_direction][cells])
        return np.concatenate([cells, blown], axis=2), np.outer([1 - grid.gust, grid.gust], chances).ravel()

    def mdp(self) -> MDP:
        next_states, chances = self._landings()
        pays = [self.grid.step_reward if tile.reward is None else tile.reward for tile in self.tiles]
        rewards = np.array(pays, dtype=np.float64)[next_states]
        if self.grid.bump_reward is not None:
            rewards[next_states == np.arange(len(self.tiles))[:, None, None]] = self.grid.bump_reward
        for cell in np.flatnonzero(self._flags(lambda tile: tile.teleport_reward is not None)):
            rewards[cell] = self.tiles[cell].teleport_reward
        if self.sends_back.any():
            if len(self.starts) != 1:
                raise GridError(f"A sends_back tile needs one start, and the map has {len(self.starts)}.", "rows")
            next_states = np.where(self.sends_back[next_states], self.starts[0], next_states)
        terminal = self.terminal
        if self.exits.any():
            for cell in np.flatnonzero(self.exits):
                next_states[cell], rewards[cell] = len(self.tiles), self.tiles[cell].exit_reward
            one_more = ((0, 1), (0, 0), (0, 0))
            next_states, rewards = np.pad(next_states, one_more), np.pad(rewards, one_more)
            terminal = np.append(terminal, True)
        next_states[terminal] = np.flatnonzero(terminal)[:, None, None]
        rewards[terminal] = 0
        start = np.zeros(len(terminal))
        start[self.starts] = 1 / len(self.starts)
        return MDP(
            next_states=np.ascontiguousarray(next_states, dtype=np.int64),
            probabilities=np.broadcast_to(chances, rewards.shape).astype(np.float64, order="C"),
            rewards=np.ascontiguousarray(rewards),
            terminal=terminal,
            start=start,
            allowed=np.ones(rewards.shape[:2], dtype=np.bool_),
        )

    def layout(self) -> Layout:
        symbols = [self._shown(symbol) for symbol in self.symbols]
        if self.grid.start is not None:
            symbols[self.starts[0]] = "S"
        rows = ("".join(symbols[row * self.width : (row + 1) * self.width]) for row in range(self.height))
        cells: list[Cell | None] = [divmod(state, self.width) for state in range(len(symbols))]
        if self.exits.any():
            cells.append(None)
        return Layout(tuple(rows), tuple(cells), tuple(self.grid.actions))

    def _shown(self, symbol: str) -> str:
        tile = self.legend[symbol]
        if tile.wall:
            return "#"
        overridden = self.grid.start is not None and tile.start
        return "." if overridden and (symbol == "S" or replace(tile, start=False) == Tile()) else symbol
