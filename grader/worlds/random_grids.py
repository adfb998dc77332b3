"""A seeded family of random maps."""

from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field

from grader.declaration import FieldError, Probability
from grader.worlds.base import Instance, Sources, WorldDeclaration
from reference.grids import COMPASS, random_grid
from reference.mdp import Direction

N = TypeVar("N", bound=float)


def _ascending(bounds: tuple[N, N]) -> tuple[N, N]:
    if bounds[0] > bounds[1]:
        raise ValueError("A range gives its lower end first.")
    return bounds


def _both_ends(value: object) -> object:
    return value if isinstance(value, list | tuple) else (value, value)


Range = Annotated[
    tuple[N, N],
    BeforeValidator(_both_ends, json_schema_input_type=float | list[float]),
    AfterValidator(_ascending),
]
Side = Annotated[int, Field(ge=2, le=100)]


class RandomGrids(WorldDeclaration):
    """Each setting is one number or a range, [low, high], from which every map draws its own."""

    kind: Literal["random_grids"]
    count: int = Field(3, ge=1, le=50, description="Hidden maps. One more is public, for practice.")
    rows: Range[Side] = (4, 8)
    columns: Range[Side] = (4, 8)
    walls: Range[Probability] = Field((0, 0), description="The share of cells that are walls.")
    goals: Range[int] = (1, 1)
    hazards: Range[int] = (0, 0)
    step_reward: Range[float] = (-1, -1)
    goal_reward: Range[float] = (10, 10)
    hazard_reward: Range[float] = (-10, -10)
    success: Range[Probability] = (1, 1)
    actions: tuple[Direction, ...] = COMPASS
    max_steps: int | None = Field(None, ge=1)

    def instances(self, name: str, hidden: bool, sources: Sources) -> list[Instance]:
        names = [f"hidden {name} {n}" for n in range(1, self.count + 1)] if hidden else [f"practice {name}"]
        return [self._instance(label, hidden, sources) for label in names]

    def _instance(self, name: str, hidden: bool, sources: Sources) -> Instance:
        rng = sources.rng(hidden, name)
        whole = {
            field: int(rng.integers(getattr(self, field)[0], getattr(self, field)[1] + 1))
            for field in ("rows", "columns", "goals", "hazards")
        }
        real = {
            field: round(float(rng.uniform(*getattr(self, field))), 2)
            for field in ("walls", "step_reward", "goal_reward", "hazard_reward", "success")
        }
        try:
            grid = random_grid(rng, **whole, **real, actions=self.actions, max_steps=self.max_steps)  # type: ignore[arg-type]
        except ValueError as error:
            raise FieldError(str(error)) from None
        return Instance(name, grid.world(), hidden, generated=True)
