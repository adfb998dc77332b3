"""A function that builds a fully connected network for one-hot states."""

from dataclasses import replace
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from grader.runs.base import Request, RunDeclaration
from grader.runtimes.base import Target
from grader.worlds.base import Instance


class NetworkRun(RunDeclaration):
    languages: ClassVar = ("python",)

    kind: Literal["network"]
    hidden: tuple[Annotated[int, Field(ge=2, le=256)], ...] = Field(
        min_length=1, max_length=6, description="The widths of the hidden layers, each followed by ReLU."
    )

    @property
    def target(self) -> Target:
        return Target(self.function, ("n_states", "n_actions"))

    def request(self, instance: Instance, n_states: int, n_actions: int) -> Request:
        sized = replace(instance, name=f"{n_states} states and {n_actions} actions")
        return Request(sized, {"n_states": n_states, "n_actions": n_actions}, driver="network")
