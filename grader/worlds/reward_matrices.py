"""Square grids whose rewards are a matrix, state by action: generated, or the instructor's own."""

from collections.abc import Mapping
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from grader.declaration import FieldError, Probability, Words
from grader.worlds.base import Instance, Sources, WorldDeclaration
from grader.worlds.random_grids import Range
from reference.hidden_rewards import generate_matrix, generate_task1_matrix, matrix_world, optimal_path
from reference.mdp import Floats, World

_GENERATED_BY_DEFAULT = 4
_GAMMAS_TRIED = 26


class RewardMatrices(WorldDeclaration):
    kind: Literal["reward_matrices"]
    gammas: Range[Probability] = Field((0.7, 0.95), description="A path is optimal if it is for one of these.")
    count: int | None = Field(None, ge=0, le=20, description="Generated hidden matrices: 4, or 0 with `hidden`.")
    hidden: Words = Field((), description="The spec's own .mat files, each with one hidden matrix.")
    public: str | None = Field(None, description="A .mat file for Task 1 and practice, else two are generated.")

    @model_validator(mode="after")
    def _hides_something(self) -> Self:
        if self.count == 0 and not self.hidden:
            raise FieldError("There is no hidden matrix. Raise count, or name a .mat file in `hidden`.", "count")
        return self

    def named_files(self) -> Mapping[str, tuple[str, ...]]:
        return {"hidden": self.hidden, "public": (self.public,) if self.public else ()}

    def instances(self, name: str, hidden: bool, sources: Sources) -> list[Instance]:
        if not hidden:
            matrix = self._own(self.public, "public", sources) if self.public else self._generated(0, False, sources)
            return [Instance("the practice matrix", matrix_world(matrix), False, matrix=matrix)]
        count = self.count if self.count is not None else 0 if self.hidden else _GENERATED_BY_DEFAULT
        matrices = [self._own(path, "hidden", sources) for path in self.hidden]
        matrices += [self._generated(number, True, sources) for number in range(count)]
        return [
            Instance(f"hidden matrix {number}", matrix_world(matrix), True, matrix=matrix)
            for number, matrix in enumerate(matrices, 1)
        ]

    def task1(self, sources: Sources) -> Instance:
        """A generated practice matrix would not do for Task 1: it has the same optimal path at every gamma."""
        if self.public:
            matrix = self._own(self.public, "public", sources)
        else:
            matrix = generate_task1_matrix(sources.rng(False, "task 1"))
        return Instance("task1.mat", matrix_world(matrix), False, matrix=matrix)

    def best_path(self, world: World) -> tuple[float, list[int]] | None:
        """The optimal path at the gamma nearest to the usual 0.9 at which it reaches the goal, and that gamma."""
        gammas = {
            min(max(0.9, self.gammas[0]), self.gammas[1]),
            *np.linspace(*self.gammas, _GAMMAS_TRIED).round(4),
        }
        for gamma in sorted(gammas, key=lambda gamma: abs(gamma - 0.9)):
            if path := optimal_path(world, gamma):
                return float(gamma), path
        return None

    def _generated(self, number: int, hidden: bool, sources: Sources) -> Floats:
        seed = int(sources.rng(hidden, "matrix", number).integers(2**63))
        side: Literal["above", "left"] = "left" if number % 2 else "above"

        def generate() -> list[list[float]]:
            try:
                return generate_matrix(np.random.default_rng(seed), self.gammas, side).tolist()  # type: ignore[no-any-return]
            except ValueError as error:
                raise FieldError(str(error), "gammas") from None

        return np.array(sources.remember(list[list[float]], ("matrix", seed, self.gammas, side), generate))

    def _own(self, path: str, field: str, sources: Sources) -> Floats:
        try:
            variables = sources.read_mat(sources.files[path])
            names = [name for name in ("qevalreward", "reward") if name in variables] or list(variables)
            if len(names) != 1 and "qevalreward" not in names:
                found = ", ".join(names) or "no matrix"
                raise ValueError(f"It holds {found}. Save one matrix, or call the right one qevalreward.")
            matrix = np.array(variables[names[0]])
            if self.best_path(matrix_world(matrix)) is None:
                low, high = self.gammas
                raise ValueError(f"For no gamma from {low} to {high} does its optimal policy reach the goal.")
        except ValueError as error:
            raise FieldError(f"{path}: {error}", field) from None
        return matrix
