"""Any function of a student's: the spec says what it is given and what it returns. A custom check judges it."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, JsonValue, field_validator, model_validator

from grader.declaration import FieldError, Identifier, Words, likely_meant
from grader.runs.base import Request, RunDeclaration
from grader.runs.solvable import require_dense, require_endings
from grader.runtimes.base import Language, Target
from grader.worlds.base import Instance

Length = Annotated[int, Field(ge=1)] | Literal["states", "actions", "any"]

_OF_THE_WORLD = ("env", "P", "R", "terminal", "start", "n_states", "n_actions")


class CustomRun(RunDeclaration):
    kind: Literal["custom"]
    given: Words = Field((), description=f"Of the world: {', '.join(_OF_THE_WORLD)}, or a generator's extras.")
    arguments: dict[Identifier, JsonValue] = Field({}, description="Numbers, and lists of them, which become arrays.")
    returns: Annotated[dict[Identifier, tuple[Length, ...]], Field(min_length=1, max_length=10)] = Field(
        description="The name and shape of each value that it returns, in order. A number has the shape []."
    )
    steps: int = Field(1_000_000, ge=1, le=10_000_000, description="The most that one call may take in `env`.")

    @field_validator("arguments")
    @classmethod
    def _are_numeric(cls, arguments: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name, value in arguments.items():
            try:
                _argument(value)
            except (ValueError, TypeError):
                raise FieldError("Give a number, or a list of numbers or of equally long lists.", name) from None
        return arguments

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        names = [*self.given, *self.arguments, *self.returns]
        for name in names:
            if names.count(name) > 1:
                raise FieldError(f"{name} stands twice in `given`, `arguments` and `returns`. Rename one.")
        return self

    @property
    def target(self) -> Target:
        return Target(self.function, (*sorted(self.given, key=lambda name: name != "env"), *self.arguments))

    def written_in(self) -> tuple[Language, ...]:
        return self.languages if len(self.returns) == 1 else ("python",)

    def validate_instance(self, instance: Instance) -> None:
        known = (*_OF_THE_WORLD, *instance.extras)
        for name in self.given:
            if name not in known:
                raise FieldError(f"{instance.name} has no {name}. {likely_meant(name, known)}", "given")
        if "P" in self.given:
            require_dense(instance)
        if "env" in self.given:
            require_endings(instance)

    def request(self, instance: Instance) -> Request:
        arguments = {name: _of(instance, name) for name in self.given if name != "env"}
        arguments |= {name: _argument(value) for name, value in self.arguments.items()}
        budget = self.steps if "env" in self.given else None
        if len(self.returns) == 1:
            return Request(instance, arguments, step_budget=budget)
        return Request(
            instance, arguments, step_budget=budget, driver="parts", driver_options={"names": [*self.returns]}
        )

    def shapes_on(self, instance: Instance) -> Mapping[str, tuple[int | None, ...]]:
        """None stands for any length."""
        mdp = instance.world.mdp
        named: dict[int | str, int | None] = {"states": mdp.n_states, "actions": mdp.n_actions, "any": None}
        return {
            name: tuple(length if isinstance(length, int) else named[length] for length in shape)
            for name, shape in self.returns.items()
        }


def _argument(value: JsonValue) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    if not isinstance(value, list) or not np.isfinite(array := np.array(value, dtype=np.float64)).all():
        raise ValueError
    return array


def _of(instance: Instance, name: str) -> Any:
    mdp = instance.world.mdp
    match name:
        case "P":
            return mdp.dense_transitions()
        case "R":
            return mdp.expected_rewards
        case "terminal":
            return mdp.terminal.astype(np.float64)
        case "start" | "n_states" | "n_actions":
            return getattr(mdp, name)
    return instance.extras[name]
