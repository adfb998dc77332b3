"""A seeded family of random maps."""

from typing import Annotated, Literal, Self, TypeVar

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from grader.declaration import FieldError, Probability, Reward
from grader.worlds.base import Family, Instance, Sources
from reference.grids import COMPASS
from reference.mdp import Direction
from reference.random_grids import random_grid

N = TypeVar("N", bound=float)


def _ascending(bounds: tuple[N, N]) -> tuple[N, N]:
    if bounds[0] > bounds[1]:
        raise ValueError("A range gives its lower end first.")
    return bounds


def _both_ends(value: object) -> object:
    return value if isinstance(value, list | tuple) else (value, value)


def _drawn(rng: np.random.Generator, low: float, high: float) -> float:
    """With two decimals, which read well, unless that would leave the range."""
    value = float(rng.uniform(low, high))
    return round(value, 2) if low <= round(value, 2) <= high else value


Range = Annotated[
    tuple[N, N],
    BeforeValidator(_both_ends, json_schema_input_type=float | list[float]),
    AfterValidator(_ascending),
]
Side = Annotated[int, Field(ge=2, le=100)]


class RandomGrids(Family):
    """Each setting is one number or a range, [low, high], from which every map draws its own."""

    kind: Literal["random_grids"]
    rows: Range[Side] = (4, 8)
    columns: Range[Side] = (4, 8)
    walls: Range[Probability] = Field((0, 0), description="The share of cells that are walls.")
    goals: Range[Annotated[int, Field(ge=1, le=10_000)]] = (1, 1)
    hazards: Range[Annotated[int, Field(ge=0, le=10_000)]] = (0, 0)
    step_reward: Range[Reward] = (-1, -1)
    goal_reward: Range[Reward] = (10, 10)
    hazard_reward: Range[Reward] = (-10, -10)
    success: Range[Probability] = (1, 1)
    actions: tuple[Direction, ...] = COMPASS

    @model_validator(mode="after")
    def _leaves_room(self) -> Self:
        """On the smallest map, so that no assignment's secret can draw one that does not fit."""
        cells = self.rows[0] * self.columns[0]
        if round(self.walls[1] * cells) + self.goals[1] + self.hazards[1] >= cells:
            message = f"On a {self.rows[0]}x{self.columns[0]} map, the walls, goals and hazards can fill every cell."
            raise FieldError(f"{message} Ask for fewer, or for larger maps.")
        return self

    def member(self, name: str, hidden: bool, sources: Sources) -> Instance:
        rng = sources.rng(hidden, name)
        whole = {
            field: int(rng.integers(getattr(self, field)[0], getattr(self, field)[1] + 1))
            for field in ("rows", "columns", "goals", "hazards")
        }
        real = {
            field: _drawn(rng, *getattr(self, field))
            for field in ("walls", "step_reward", "goal_reward", "hazard_reward", "success")
        }
        try:
            grid = random_grid(rng, **whole, **real, actions=self.actions, max_steps=self.max_steps)  # type: ignore[arg-type]
        except ValueError as error:
            raise FieldError(str(error)) from None
        return Instance(name, grid.world(), hidden, generated=True)
