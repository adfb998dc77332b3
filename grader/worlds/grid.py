"""A world drawn as a map, with a legend."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, ValidationError, model_validator

from grader.declaration import Declaration, FieldError, Probability, Reward, in_words, within
from grader.worlds.base import MAX_STATES, FixedWorld, Sources, require_reachable
from reference.grids import COMPASS, DEFAULT_LEGEND, Grid, GridError, Tile
from reference.mdp import Direction, Flags, World

Columns = dict[str, bool | float]

_ROLES = {"wall", "terminal", "exit_reward", "teleport", "sends_back"}


def _as_text(value: object) -> object:
    """A row may be a list of its cells."""
    if not isinstance(value, list | tuple):
        return value
    return "\n".join("".join(map(str, row)) if isinstance(row, list | tuple) else str(row) for row in value)


Map = Annotated[str, BeforeValidator(_as_text, json_schema_input_type=str | list[str | list[str]])]


def rows_of(text: str) -> tuple[str, ...]:
    rows = tuple("".join(line.split()) for line in text.splitlines() if line.strip())
    if sum(map(len, rows)) > MAX_STATES:
        raise FieldError(f"A map may have at most {MAX_STATES:,} cells.")
    return rows


class TileDeclaration(Declaration):
    wall: bool = False
    start: bool = False
    terminal: bool = False
    reward: Reward | None = Field(None, description="Paid on ending a step here, in place of step_reward.")
    exit_reward: Reward | None = Field(None, description="Any action from here pays this and ends the episode.")
    push: Direction | None = Field(None, description="Wind: added to the move that leaves this cell.")
    push_strength: int = Field(1, ge=0, le=20)
    teleport: str | None = Field(None, description="The symbol of the cell to which every action leads.")
    teleport_reward: Reward | None = Field(None, description="Paid for that, in place of what that cell pays.")
    sends_back: bool = Field(False, description="Entering pays the reward and returns to the start at once.")

    def tile(self, symbol: str) -> Tile:
        """`G: {reward: 10}` is still a goal, and `S: {push: up}` still the start."""
        given = self.model_dump(exclude_unset=True)
        usual = Tile() if given.keys() & _ROLES else DEFAULT_LEGEND.get(symbol, Tile())
        return Tile(**vars(usual) | given)


class Variation(Declaration):
    """One value of one setting of a world, for which students tune their learner separately."""

    columns: Columns = Field(description="How a row of the students' table names it.")
    changes: dict[str, Any] = Field(description="The fields of the world that it sets.")


class GridWorld(FixedWorld):
    kind: Literal["grid"]
    map: Map = Field(description="One symbol a cell; spaces are ignored. Known without a legend: . # S G")
    legend: Annotated[dict[str, TileDeclaration], Field(max_length=100)] = {}
    actions: tuple[Direction, ...] = COMPASS
    step_reward: Reward = 0
    bump_reward: Reward | None = Field(None, description="Paid for a step that ends where it began.")
    success: Probability = Field(1, description="The chance that a move goes as intended and does not slip.")
    left_bias: Probability = Field(0.5, description="The share of slips that go to the agent's left.")
    gust: Probability = Field(0, description="The chance of one more move, in gust_direction.")
    gust_direction: Direction = "right"
    start: tuple[int, int] | None = Field(None, description="Row and column, in place of S.")
    variations: Annotated[tuple[Annotated[tuple[Variation, ...], Field(max_length=4)], ...], Field(max_length=4)] = ()

    @model_validator(mode="after")
    def _builds(self) -> Self:
        world = self.world()
        require_reachable(world, self._goals(world), "Open a way through the walls, or weaken the wind.", "map")
        return self

    def grid(self) -> Grid:
        with within("map"):
            rows = rows_of(self.map)
        legend = {symbol: declared.tile(symbol) for symbol, declared in self.legend.items()}
        return Grid(rows, legend, **self.model_dump(exclude={"kind", "map", "legend", "renumbered", "variations"}))

    def world(self) -> World:
        try:
            return self.grid().world()
        except GridError as error:
            raise FieldError(str(error), *("map" if key == "rows" else key for key in error.place)) from None

    def public(self, sources: Sources) -> World:
        return self.world()

    def varied(self) -> Iterator[tuple[Columns, World]]:
        """Every combination of the variations."""
        for chosen in product(*self.variations):
            changes = {field: value for variation in chosen for field, value in variation.changes.items()}
            try:
                world = self.model_validate({**dict(self), **changes}).world()
            except ValidationError as invalid:
                message = f"The changes {changes} do not give a valid world. {in_words(invalid)}"
                raise FieldError(message, "variations") from None
            yield {name: value for variation in chosen for name, value in variation.columns.items()}, world

    def _goals(self, world: World) -> Flags:
        """Of the cells that end an episode, those that pay most. A cliff within reach does not make a map solvable."""
        grid = self.grid()
        pays = {
            symbol: next(pay for pay in (tile.exit_reward, tile.reward, grid.step_reward) if pay is not None)
            for symbol, tile in {**DEFAULT_LEGEND, **grid.legend}.items()
            if tile.terminal or tile.exit_reward is not None
        }
        by_state = np.array([pays.get(symbol, -np.inf) for symbol in "".join(grid.rows).ljust(world.mdp.n_states)])
        return np.asarray(np.isfinite(by_state) & (by_state == by_state.max()))
