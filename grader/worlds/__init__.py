"""The kinds of world that a spec can declare, one file a kind. Each yields public and hidden instances."""

from typing import Annotated

from pydantic import Field

from grader.worlds.custom import CustomWorlds
from grader.worlds.grid import GridWorld
from grader.worlds.matrices import MatricesWorld
from grader.worlds.random_grids import RandomGrids
from grader.worlds.reward_matrices import RewardMatrices
from grader.worlds.toy_text import ToyTextWorld

AnyWorld = Annotated[
    GridWorld | RandomGrids | ToyTextWorld | MatricesWorld | RewardMatrices | CustomWorlds, Field(discriminator="kind")
]
