"""A world drawn as a map, with a legend."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from grader.declaration import Declaration, FieldError, Probability
from grader.worlds.base import Instance, Sources, WorldDeclaration
from reference.grids import COMPASS, Grid, Tile
from reference.mdp import Direction, World

MAX_CELLS = 40_000

Columns = dict[str, bool | float]


class TileDeclaration(Declaration):
    wall: bool = False
    start: bool = False
    terminal: bool = False
    reward: float | None = Field(None, description="Paid on ending a step here, in place of step_reward.")
    exit_reward: float | None = Field(None, description="Any action from here pays this and ends the episode.")
    push: Direction | None = Field(None, description="Wind: added to the move that leaves this cell.")
    push_strength: int = 1
    teleport: str | None = Field(None, description="The symbol of the cell to which every action leads.")
    sends_back: bool = Field(False, description="Entering pays the reward and returns to the start at once.")


class Variation(Declaration):
    """One value of one setting of a world, for which students tune their learner separately."""

    columns: Columns = Field(description="How a row of the students' table names it.")
    changes: dict[str, Any] = Field(description="The fields of the world that it sets.")


class GridWorld(WorldDeclaration):
    kind: Literal["grid"]
    map: str = Field(description="One symbol a cell; spaces are ignored. Known without a legend: . # S G")
    legend: dict[str, TileDeclaration] = {}
    actions: tuple[Direction, ...] = COMPASS
    step_reward: float = 0
    success: Probability = Field(1, description="The chance that a move goes as intended and does not slip.")
    left_bias: Probability = Field(0.5, description="The share of slips that go to the agent's left.")
    gust: Probability = Field(0, description="The chance of one more move, in gust_direction.")
    gust_direction: Direction = "right"
    start: tuple[int, int] | None = Field(None, description="Row and column, in place of S.")
    max_steps: int | None = Field(None, ge=1)
    renumbered: int = Field(0, ge=0, le=20, description="Hidden copies with states and actions renumbered.")
    variations: Annotated[tuple[Annotated[tuple[Variation, ...], Field(max_length=4)], ...], Field(max_length=4)] = ()

    @model_validator(mode="after")
    def _builds(self) -> Self:
        if len("".join(self.map.split())) > MAX_CELLS:
            raise FieldError(f"A map may have at most {MAX_CELLS:,} cells.", "map")
        try:
            self.world()
        except ValueError as error:
            raise FieldError(str(error), "map") from None
        return self

    def world(self) -> World:
        rows = tuple("".join(line.split()) for line in self.map.splitlines() if line.strip())
        legend = {symbol: Tile(**dict(tile)) for symbol, tile in self.legend.items()}
        rules = self.model_dump(exclude={"kind", "map", "legend", "renumbered", "variations"})
        return Grid(rows, legend, **rules).world()

    def varied(self) -> Iterator[tuple[Columns, World]]:
        """Every combination of the variations."""
        for chosen in product(*self.variations):
            changes = {field: value for variation in chosen for field, value in variation.changes.items()}
            try:
                world = self.model_validate({**dict(self), **changes}).world()
            except ValueError:
                raise FieldError(f"The changes {changes} do not give a valid world.", "variations") from None
            yield {name: value for variation in chosen for name, value in variation.columns.items()}, world

    def instances(self, name: str, hidden: bool, sources: Sources) -> list[Instance]:
        public = Instance(name, self.world(), hidden=False)
        if not hidden:
            return [public]
        numbers = range(1, self.renumbered + 1)
        return [public.renumbered(f"{name}, renumbered {n}", sources.rng(True, name, n)) for n in numbers]
