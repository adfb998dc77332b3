"""The kinds of world that a spec can declare, one file a kind. Each yields public and hidden instances."""

from typing import Annotated

from pydantic import Field

from grader.worlds.grid import GridWorld
from grader.worlds.random_grids import RandomGrids
from grader.worlds.reward_matrices import RewardMatrices

AnyWorld = Annotated[GridWorld | RandomGrids | RewardMatrices, Field(discriminator="kind")]
